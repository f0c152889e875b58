// Annotations.h: the annotate strings that carry marks from the AST through
// Clang's code generator to LowerAnnotations. None of them is public.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace calltailor::annotation {

constexpr llvm::StringLiteral Prefix = "calltailor.";

// As the attributes leave them. The arguments are still unchecked.
constexpr llvm::StringLiteral Always = "calltailor.always_specialize";
constexpr llvm::StringLiteral Must = "calltailor.must_specialize";
constexpr llvm::StringLiteral List = "calltailor.list";
constexpr llvm::StringLiteral ImplementedBy = "calltailor.implemented_by";
constexpr llvm::StringLiteral Internalize = "calltailor.internalize";

// Added to a parameter once its function is complete.
/// Followed by the parameter's name.
constexpr llvm::StringLiteral Name = "calltailor.name:";
/// The parameter is a struct.
constexpr llvm::StringLiteral Fields = "calltailor.fields:";
/// Followed by a number for the list, a colon, and 64-bit integers that each
/// end in a comma. It has no arguments: on AMDGPU, Clang makes invalid IR of
/// them.
constexpr llvm::StringLiteral Values = "calltailor.values:";

/// On a function that has no body to annotate a parameter in. Followed by
/// "always" or "must", the parameter's place and its name, joined by colons.
/// The place is "<N" or ">N" if N IR arguments come before or after it, not
/// counting sret, and "?" if the calling convention must be asked.
constexpr llvm::StringLiteral Declared = "calltailor.declared:";

/// On a variable made for the purpose. The arguments are a function, its
/// implementation and the vector forms.
constexpr llvm::StringLiteral Anchor = "calltailor.anchor";

/// On such a variable too, followed by the number of a value list. The
/// arguments are the functions in that list.
constexpr llvm::StringLiteral Listed = "calltailor.listed:";

/// With this before its name, a library function is one of Clang's builtins.
constexpr llvm::StringLiteral BuiltinPrefix = "__builtin_";

/// Clang records where the calls of a function with a warning attribute are,
/// even without -g. The text is seen only if the passes never run.
constexpr llvm::StringLiteral MustWarning =
    "must_specialize needs the calltailor plugin when code is generated";

} // namespace calltailor::annotation
