// Frames.h: lets a trace go into a callee. LLVM's inliner puts the callee's
// body beside the call, behind a switch that each state decides for itself:
//
//   r = call f(p)       =>       switch 0 { default: r = call f(p)
//                                           case 1:  r = the body of f }
//
// Invariant: either way does the same, if the call goes to that callee. The
// emitter keeps only the ways that some state takes.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace calltailor {

class Frames {
public:
  explicit Frames(llvm::Function &F) : F(F) {}

  /// Whether the body of \p Callee can stand for \p Call, and there is room.
  bool mayEnter(llvm::CallBase &Call, llvm::Function &Callee,
                llvm::FunctionAnalysisManager &Analyses);
  /// Adds the way through the body of \p Callee.
  void add(llvm::CallBase &Call, llvm::Function &Callee);

  /// The call whose ways \p Terminator chooses between, or null.
  llvm::CallBase *callAt(const llvm::Instruction &Terminator) const {
    return Calls.lookup(&Terminator);
  }
  /// Where the frame of \p Callee starts: nothing if it was not tried, and null
  /// if that failed.
  std::optional<llvm::BasicBlock *> entryOf(llvm::CallBase &Call,
                                            llvm::Function &Callee) const;
  /// The value that the rest of the function gets from \p Call.
  llvm::Value &resultOf(llvm::CallBase &Call) const;
  bool isWithin(llvm::CallBase &Call, llvm::Function &Callee) const {
    return llvm::is_contained(Stacks.lookup(&Call), &Callee);
  }

  /// How many frames lie within another one of the same callee.
  unsigned recursiveFrames() const { return RecursiveFrames; }
  /// Closes the frames that would keep much stack while the function may be
  /// called again. Only what runs in a block for which \p Runs holds counts.
  /// Returns whether there were any.
  bool
  closeLargeFrames(llvm::function_ref<bool(const llvm::BasicBlock &)> Runs);
  bool empty() const { return Sites.empty(); }

private:
  struct Site {
    llvm::SwitchInst *Choice = nullptr;
    llvm::BasicBlock *After = nullptr;
    llvm::PHINode *Result = nullptr;
    llvm::SmallDenseMap<llvm::Function *, llvm::BasicBlock *, 2> Entries;
  };
  Site makeSite(llvm::CallBase &Call);

  llvm::Function &F;
  llvm::DenseMap<llvm::CallBase *, Site> Sites;
  llvm::DenseMap<const llvm::Instruction *, llvm::CallBase *> Calls;
  /// The callees in whose frames each call lies.
  llvm::DenseMap<llvm::CallBase *, llvm::SmallVector<llvm::Function *, 4>>
      Stacks;
  llvm::DenseMap<llvm::Function *, bool> Suitable;
  struct Frame {
    llvm::CallBase *Call;
    llvm::Function *Callee;
    llvm::SmallVector<llvm::AllocaInst *, 4> Slots;
  };
  llvm::SmallVector<Frame, 0> Open;
  uint64_t Added = 0;
  unsigned RecursiveFrames = 0;
};

} // namespace calltailor
