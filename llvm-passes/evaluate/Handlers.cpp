#include "llvm-passes/evaluate/Handlers.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

SmallSetVector<BasicBlock *, 32>
Handlers::blocksFrom(BasicBlock &Start, const BasicBlock &Before,
                     const DominatorTree &Dominators) const {
  SmallSetVector<BasicBlock *, 32> Blocks;
  Blocks.insert(&Start);
  // What has run before the handler must not run again within it, or a value
  // would both go in and come out.
  for (size_t Next = 0; Next < Blocks.size(); ++Next)
    for (BasicBlock *To : successors(Blocks[Next]))
      if (Movable.contains(To) && !Dominators.dominates(To, &Before))
        Blocks.insert(To);
  return Blocks;
}

static bool isTiedToFrame(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return I.isEHPad() || isa<AllocaInst, VAStartInst>(I) ||
         (I.isTerminator() && !isa<BranchInst, SwitchInst>(I)) ||
         (Call && (Call->hasOperandBundles() ||
                   Call->getIntrinsicID() == Intrinsic::stacksave));
}

namespace {

class Finder {
public:
  Finder(Function &F, const CursorMoves &Own, bool All)
      : F(F), Own(Own), All(All), Dominators(F) {
    Cycles.compute(F);
  }

  Handlers run() {
    for (Instruction *One : Own.Dispatches)
      Steered.insert(Cycles.getTopLevelParentCycle(One->getParent()));
    Steered.erase(nullptr);
    findMovable();
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      place(*Block);
    for (Instruction *Phi : make_filter_range(Own.Moves, IsaPred<PHINode>))
      Found.Cursors.insert(Phi);
    return std::move(Found);
  }

private:
  void findMovable();
  bool mayOutliveItsScope(Instruction &Marker);
  bool onlyDecodes(BasicBlock &Block) const;
  bool isWorthACall(BasicBlock &Start);
  void place(BasicBlock &Block);

  Function &F;
  const CursorMoves &Own;
  const bool All;
  DominatorTree Dominators;
  CycleInfo Cycles;
  SmallPtrSet<const Cycle *, 4> Steered;
  SmallPtrSet<Value *, 4> Unscoped;
  uint64_t UnscopedBytes = 0, Outlined = 0;
  Handlers Found;
};

} // namespace

/// A handler's objects stay in its caller's frame, each in a slot of its own.
bool Finder::mayOutliveItsScope(Instruction &Marker) {
  auto *Object =
      dyn_cast<AllocaInst>(*std::prev(cast<CallBase>(Marker).arg_end()));
  if (!Object || Unscoped.contains(Object))
    return Object != nullptr;
  uint64_t Bytes =
      Object->getAllocationSize(F.getDataLayout())->getKnownMinValue();
  if (UnscopedBytes + Bytes > limits::RevealedArrays)
    return false;
  UnscopedBytes += Bytes;
  return Unscoped.insert(Object).second;
}

void Finder::findMovable() {
  for (BasicBlock &Block : F)
    if (Steered.contains(Cycles.getTopLevelParentCycle(&Block)) &&
        none_of(Block, [&](Instruction &I) {
          return Own.Moves.contains(&I) || isTiedToFrame(I) ||
                 (I.isLifetimeStartOrEnd() && !mayOutliveItsScope(I));
        }))
      Found.Movable.insert(&Block);
}

bool Finder::onlyDecodes(BasicBlock &Block) const {
  return Own.Dispatches.contains(Block.getTerminator()) &&
         none_of(Block,
                 [](Instruction &I) {
                   // A trial's probe is no part of the program.
                   auto *Call = dyn_cast<CallBase>(&I);
                   return I.mayWriteToMemory() && !isAssumeLikeIntrinsic(&I) &&
                          !(Call && Call->onlyAccessesInaccessibleMemory());
                 }) &&
         all_of(predecessors(&Block),
                [&](BasicBlock *From) { return Found.Decoder.contains(From); });
}

/// A call is cheap beside a loop, and beside much code.
bool Finder::isWorthACall(BasicBlock &Start) {
  SmallSetVector<BasicBlock *, 32> Blocks =
      Found.blocksFrom(Start, Start, Dominators);
  uint64_t Size = 0, Called = 0;
  bool Loops = false;
  for (BasicBlock *Block : Blocks) {
    Size += Block->size();
    const Cycle *Inner = Cycles.getCycle(Block);
    Loops |= Inner->getHeader() == Block &&
             all_of(Inner->blocks(),
                    [&](BasicBlock *One) { return Blocks.contains(One); });
    for (Instruction &I : *Block)
      if (Function *Callee =
              isRealCall(I) ? directCallee(cast<CallBase>(I)) : nullptr)
        Called += Callee->getInstructionCount();
  }
  if ((!All && Size + Called < (Loops ? limits::LoopingHandler
                                      : limits::StraightHandler)) ||
      Outlined + Size > limits::HandlersSize)
    return false;
  Outlined += Size;
  return true;
}

void Finder::place(BasicBlock &Block) {
  bool IsMovable = Found.Movable.contains(&Block);
  if (IsMovable && none_of(predecessors(&Block), [&](BasicBlock *From) {
        return Found.Decoder.contains(From);
      }))
    return; // It lies within handlers.
  if (IsMovable && !onlyDecodes(Block) && isWorthACall(Block))
    Found.Starts.push_back(&Block);
  else
    Found.Decoder.insert(&Block);
}

Handlers findHandlers(Function &F, const CursorMoves &Own, bool All) {
  return Finder(F, Own, All).run();
}

} // namespace calltailor
