// LocalCopy.h: the one way in which a pass copies a function.
// Invariant: a copy acts as this module's body of its original does, has debug
// info of its own, and is invisible outside the module.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace calltailor {

/// Demanglers show a suffix of the form ".word.digits" as a clone of the name.
constexpr llvm::StringLiteral CopySuffix = ".tailored";
constexpr llvm::StringLiteral InternalPrefix = "__internal_";

/// Arguments that \p Map already holds are replaced and leave the signature.
llvm::Function *makeLocalCopy(llvm::Function &F, const llvm::Twine &Name,
                              llvm::ValueToValueMapTy &Map);
llvm::Function *makeLocalCopy(llvm::Function &F, const llvm::Twine &Name);

/// A copy that stands in for \p F at its direct calls, named after it.
llvm::Function *makeInternalCopy(llvm::Function &F);

/// The name by which debuggers show a copy.
void setLinkageName(llvm::DISubprogram &Subprogram, llvm::StringRef Text);

/// Whether a pass has made \p F.
bool isMadeByPass(const llvm::Function &F);

/// Makes \p F itself like such a copy, once another function has its symbol.
void makeLocal(llvm::Function &F);

/// A function of another type, still without a body, that is compiled and
/// debugged as \p F is.
llvm::Function *makeLocalShell(llvm::Function &F, llvm::FunctionType *Type,
                               const llvm::Twine &Name);
/// The same, but it takes the body of the local copy \p Model, with the uses of
/// that one's arguments.
llvm::Function &takeBodyAs(llvm::Function &Model, llvm::FunctionType *Type,
                           const llvm::Twine &Name);

} // namespace calltailor
