// LocalCopy.h: the one way in which a pass copies a function.
// Invariant: a copy acts as this module's body of its original does, has debug
// info of its own, and is invisible outside the module.
#pragma once

#include "llvm/IR/InstrTypes.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

#include <optional>

namespace calltailor {

/// Demanglers show a suffix of the form ".word.digits" as a clone of the name.
constexpr llvm::StringLiteral CopySuffix = ".tailored";
constexpr llvm::StringLiteral InternalPrefix = "__internal_";

/// The function that a call reaches, through aliases that the linker cannot
/// replace, even if the call has another type. Null for an indirect call.
llvm::Function *directCallee(const llvm::CallBase &Call);
/// The calls for which directCallee gives \p F.
llvm::SmallVector<llvm::CallBase *> directCallsOf(llvm::Function &F);
bool callMatches(const llvm::CallBase &Call, const llvm::Function &Callee);

bool hasMustTailCall(const llvm::Function &F);
/// Whether GPU threads must reach \p I together, as they must a barrier.
bool isConvergent(const llvm::Instruction &I);

/// Why a second body of \p F would not act like the first, if it would not.
std::optional<llvm::StringRef> whyNotCopy(const llvm::Function &F);
/// Why calls of \p F may not go to a copy, if they may not.
std::optional<llvm::StringRef> whyNotCallCopy(const llvm::Function &F);

/// Arguments that \p Map already holds are replaced and leave the signature.
llvm::Function *makeLocalCopy(llvm::Function &F, const llvm::Twine &Name,
                              llvm::ValueToValueMapTy &Map);
llvm::Function *makeLocalCopy(llvm::Function &F, const llvm::Twine &Name);

/// Leaves \p F with one empty block, and everything else that it had.
llvm::BasicBlock *clearBody(llvm::Function &F);
/// Why the body of \p F cannot be a call that hands its arguments on.
std::optional<llvm::StringRef> whyNotForward(const llvm::Function &F);
/// Ends \p Block by returning what \p Target gives for the own arguments.
llvm::CallInst *forwardTo(llvm::Function &Target, llvm::BasicBlock &Block);

/// Erases those of \p Seeds, and of what they refer to, that nothing else uses.
void eraseUnused(llvm::ArrayRef<llvm::Function *> Seeds);

} // namespace calltailor
