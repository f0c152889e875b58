// Follow.h: decides which constants follow from a copy into unmarked
// parameters. One follows where it removes work, unless the call is cold or the
// constant stood in the source all along. Nothing here changes a function.
#pragma once

#include "common/IRMarks.h"
#include "llvm-passes/specialize/Engine.h"

namespace calltailor {

/// The address of a variable tells nothing.
bool isWorthKnowing(llvm::Constant &C);

/// Valid until the copy changes.
class Follower {
public:
  Follower(Engine &Copies, const Specialization &Caller, KnownMemory &Memory);

  /// The function that \p Call runs, if a constant may follow into it. That may
  /// be an OpenMP region, which the runtime calls back.
  llvm::Function *targetOf(llvm::CallBase &Call) const;
  /// Adds to \p Known what follows into \p Target. Returns whether anything
  /// does.
  bool addFacts(llvm::CallBase &Call, llvm::Function &Target, Key &Known,
                bool HasReason) const;
  /// Whether something might, once a link has brought the callee's body.
  bool mayFollowAtLink(llvm::CallBase &Call) const;

private:
  std::optional<ArgumentFact> factFor(llvm::CallBase &Call, unsigned ArgNo,
                                      llvm::Argument &Formal) const;
  bool isWarm(llvm::CallBase &Call) const;
  bool isLiteral(llvm::Argument &Formal) const;

  Engine &Copies;
  const Specialization &Caller;
  KnownMemory &Memory;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 32> Warm;
};

/// Whether a compile has left it to the link to follow \p Call.
inline bool continuesFollowing(const llvm::CallBase &Call) {
  return Call.getAttributes().hasFnAttr(marks::Follows);
}

/// Call attribute, for one round: a copy made this call through a pointer.
constexpr llvm::StringLiteral WasIndirect = "calltailor-was-indirect";

/// Whether the constants of \p Call come from a mark, wherever it stands now.
inline bool comesFromCopy(const llvm::CallBase &Call) {
  return continuesFollowing(Call) ||
         Call.getAttributes().hasFnAttr(WasIndirect);
}

/// Whether \p Fact leads to constant data that only a link can read.
bool needsForeignData(const ArgumentFact &Fact, llvm::Argument &Formal,
                      Engine &Copies);

/// At any call of a marked function, the end of the marked data belongs to it:
/// an unmarked argument, or a field that it points to, that points into the
/// same data.
void addEndsOfData(llvm::CallBase &Call, llvm::Function &Source, Key &Known,
                   KnownMemory &Memory);

} // namespace calltailor
