// CallRewriter.h: sends calls with constant demanded arguments to the engine's
// copies, and then the calls in those copies, until none asks for more.
// Invariant: an original keeps its symbol and signature, so other callers still
// link. No module pass runs here.
#pragma once

#include "llvm-passes/analysis/ColdCode.h"
#include "llvm-passes/specialize/Follow.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace calltailor {

class CallRewriter {
public:
  explicit CallRewriter(Engine &Copies) : Copies(Copies) {}

  /// Rewrites \p Roots and the functions with a demand that they go on calling.
  /// Returns the functions that are new or changed.
  llvm::SmallVector<llvm::WeakVH>
  rewrite(llvm::ArrayRef<llvm::Function *> Roots);

  /// The calls that have kept their data from a copy, in the last rewrite.
  llvm::ArrayRef<llvm::WeakVH> smallCalls() const { return SmallCalls; }

private:
  struct Request {
    llvm::CallBase *Call;
    Specialization *Callee;
    Key Known;
  };
  /// A call that is to go to a copy.
  struct Link {
    /// Null in the test of a value list, whose calls go there at once.
    llvm::CallBase *Call;
    Specialization *Callee, *Copy;
  };

  void visit(llvm::Function &F);
  std::optional<Key> keyFor(llvm::CallBase &Call, llvm::Function &Target,
                            const Specialization *Caller, KnownMemory &Memory,
                            const Follower *Follows);
  bool trimKey(Key &Known, llvm::CallBase &Call, llvm::Function &Target,
               KnownMemory &Memory, std::optional<ColdCode> &Cold,
               bool HasConstants);
  void findLinksIn(llvm::Function &F);
  void link(const Request &Wanted);
  void linkHandlers();
  bool testValueLists(Specialization &Tester);
  Specialization *request(Specialization &From, const Key &Known,
                          const Specialization *Requester,
                          Purpose For = Purpose::Call);
  bool dropSurplusCopies();
  void sendCalls();
  void send(llvm::CallBase &Call, const Specialization &From,
            Specialization &To);

  Engine &Copies;
  std::deque<llvm::Function *> Pending;
  llvm::SmallPtrSet<llvm::Function *, 32> Visited;
  /// By caller. Calls move only once it is known which copies are kept.
  llvm::MapVector<llvm::Function *, llvm::SmallVector<Link, 0>> Links;
  /// By handler. Their keys are chosen together, once all are known.
  llvm::MapVector<llvm::Function *, llvm::SmallVector<Request, 0>> HandlerCalls;
  llvm::SmallVector<llvm::WeakVH, 0> SmallCalls;
  llvm::SetVector<Specialization *> NewCopies;
  llvm::SmallVector<llvm::WeakVH> Changed;
  llvm::SmallPtrSet<const Specialization *, 8> ListsHandled;
  llvm::MapVector<const CopySet *, MaybeRefusal> Refused;
  llvm::SmallPtrSet<const CopySet *, 4> Warned;
};

} // namespace calltailor
