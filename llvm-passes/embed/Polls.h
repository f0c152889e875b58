// Polls.h: decides where a general body counts its turns, and where it looks at
// the countdown. From such a poll, a long call may move to a copy of its rest.
#pragma once

#include "llvm-passes/evaluate/Remainder.h"
#include "llvm-passes/support/Host.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace calltailor {

struct Polls {
  /// Each comes before its instruction. No label is live at those that can
  /// move.
  llvm::SmallVector<llvm::Instruction *, 0> Places;
  /// The site for the rest of a call is that of its body, whose key is the
  /// entrance and the values that the marked arguments decide there.
  Remainder Rest;
};

/// \p F goes on doing what it did.
Polls placePolls(llvm::Function &F, Host &Client);

/// It assumes, as the vectorizer may, that no counter wraps around.
const llvm::SCEV *likelyTurnsOf(const llvm::Loop &L,
                                llvm::ScalarEvolution &Evolution);

/// Whether the turns of \p L can be counted before it starts. It is then left
/// as it is, for the vectorizer.
bool isCountedAhead(const llvm::Loop &L,
                    llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
