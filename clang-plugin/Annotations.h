// Annotations.h: what carries a mark from the AST through Clang's code
// generator to LowerAnnotations. It travels as the text of an annotate
// attribute, which only this file writes and reads. None of it is public.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace calltailor {

struct Annotation {
  enum Kind : uint8_t {
    // As the attributes leave them. Their arguments are still unchecked. On a
    // member function, the first three mark its object.
    Always,
    Must,
    Jit,
    List,
    ImplementedBy,
    CallsOriginal,
    Internalize,

    // Added to a parameter once its function is complete.
    Named,
    /// The parameter is a struct.
    Fields,
    /// It is one, and is marked for run time. The Integers are its size, and
    /// then the three members of each marks::KeyField.
    KeyFields,
    /// The parameter is a pointer to a function.
    Code,
    /// A checked value list: its Integers, and the functions of the Listed with
    /// the same Identity. It has no arguments, since on AMDGPU Clang makes
    /// invalid IR of them.
    Values,
    /// It is the parameter of a kernel at Position, and a launch can test it.
    Launched,

    /// On a function that may have no body to annotate a parameter in.
    Declared,
    /// On a variable made for the purpose. It holds a function, its
    /// implementation and the vector variants. The function may stand alone.
    Anchor,
    /// On such a variable too. It holds the functions in a value list.
    Listed,

    /// On a kernel with marks, or on the host on its stub. The next two are on
    /// variables, and have its Identity.
    Kernel,
    /// It holds the address by which the host names the kernel.
    Handle,
    /// The Integers have for each launch its threads or 0, and how many
    /// follow. Those are four for each constant: its position, its offset, the
    /// size of a field or 0, and its bits.
    Launches,

    /// On a variable, or on an anchor that holds its address. The Name and the
    /// Distance are the file and line of the rule.
    ReadOnly,
  };

  /// From which end a parameter's IR argument can be counted, leaving out sret.
  /// From neither, if only the calling convention knows.
  enum class Side : uint8_t { Neither, Front, Back };

  Annotation(Kind Is) : Is(Is) {}

  std::string encode() const;
  /// Nothing for a text that is not ours.
  static std::optional<Annotation> decode(llvm::StringRef Text);

  /// Whether a user wrote it, and it is not derived from what they wrote.
  bool isWritten() const { return Is <= Internalize; }
  /// For such a one, the attribute's name.
  const char *spelling() const;

  Kind Is;
  /// For Named and Declared: the parameter's name.
  std::string Name;
  /// For Declared and Launched. Only a kernel's parameter has a position.
  bool IsMust = false;
  int Position = -1;
  /// For Kernel: no other file can name it.
  bool IsInternal = false;
  /// For Declared.
  Side CountedFrom = Side::Neither;
  unsigned Distance = 0;
  /// For Anchor: the attribute's place, as Clang encodes it.
  uint64_t Location = 0;
  /// For those that say so above. A kernel's Declared has its value list.
  uint64_t Identity = 0;
  llvm::SmallVector<int64_t, 0> Integers;
};

/// The name of each anchor has this in it, also when it is mangled.
constexpr llvm::StringLiteral AnchorName = "__calltailor_anchor_";

/// With this before its name, a library function is one of Clang's builtins.
constexpr llvm::StringLiteral BuiltinPrefix = "__builtin_";

/// Clang records where the calls of a function with a warning attribute are,
/// even without -g. The text is seen only if the passes never run.
constexpr llvm::StringLiteral MustWarning =
    "must_specialize needs the calltailor plugin when code is generated";

} // namespace calltailor
