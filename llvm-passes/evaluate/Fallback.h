// Fallback.h: the general loop of a function, as a function of its own that
// all copies share. A guard is a place from which a copy may leave for it:
//
//   switch (op) ...     =>     if (guard(op)) return f.general(2, op, pc, sum);
//                              switch (op) ...
//
// Invariant: both ways of a guard do the same, so it may be given either value.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

constexpr llvm::StringLiteral GuardName = "calltailor.guard";

/// When the solver is to leave.
enum class Guard : uint8_t {
  /// If the operand, which fetches give, is not known.
  AtFetch,
  /// Only if a guess has failed before.
  AfterLoss,
  /// What follows cannot be copied.
  Always,
  /// If the operand, a cursor that another copy may know, is not known.
  AtStation,
  /// It has no branch, and only marks a place.
  Never,
};

struct GuardPlace {
  /// The guard goes before this dispatch or call.
  llvm::Instruction *At;
  Guard Kind;
};

/// Puts the guards into \p F, and returns the function that they lead to. That
/// is null if no place will do.
llvm::Function *outlineFallback(llvm::Function &F,
                                llvm::ArrayRef<GuardPlace> Places,
                                const llvm::Twine &Name);

llvm::CallInst *createGuard(llvm::IRBuilderBase &Builder, Guard Kind,
                            llvm::ArrayRef<llvm::Value *> Operands);
/// For the place of an entrance. Returns the empty block to which it leaves.
llvm::BasicBlock &addGuardBefore(llvm::Instruction &At, Guard Kind,
                                 llvm::ArrayRef<llvm::Value *> Operands);
void markFallback(llvm::Function &F);

std::optional<Guard> guardOf(const llvm::Instruction &I);
bool isGuardFunction(const llvm::Value &V);
bool isFallback(const llvm::Function &F);
bool hasGuards(const llvm::Function &F);

/// Lets every guard of \p F stay.
void removeGuards(llvm::Function &F);

} // namespace calltailor
