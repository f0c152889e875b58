#include "llvm-passes/evaluate/Prepare.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

static const Cycle *outermost(const Cycle *Loop) {
  while (Loop && Loop->getParentCycle())
    Loop = Loop->getParentCycle();
  return Loop;
}

SmallVector<GuardPlace, 0> placeGuards(Function &F,
                                       const CursorAnalysis &Cursors) {
  SmallPtrSet<Instruction *, 16> Dispatches;
  for (Instruction *One : Cursors.dispatches())
    if (One->getFunction() == &F)
      Dispatches.insert(One);
  SmallVector<GuardPlace, 0> Places;
  if (Dispatches.empty())
    return Places;
  CycleInfo Cycles;
  Cycles.compute(F);
  DominatorTree Dominators(F);
  // What a copy would hold if it stayed: all that comes only after a block.
  DenseMap<BasicBlock *, uint64_t> Behind;
  for (DomTreeNode *Node : post_order(Dominators.getRootNode()))
    if (DomTreeNode *Parent = Node->getIDom();
        Parent && outermost(Cycles.getCycle(Node->getBlock())) ==
                      outermost(Cycles.getCycle(Parent->getBlock()))) {
      uint64_t Size =
          Behind.lookup(Node->getBlock()) + Node->getBlock()->size();
      Behind[Parent->getBlock()] += Size;
    }

  SmallPtrSet<const Cycle *, 4> Steered, Guarded;
  for (DomTreeNode *Node : depth_first(Dominators.getRootNode())) {
    BasicBlock *Block = Node->getBlock();
    const Cycle *Loop = outermost(Cycles.getCycle(Block));
    for (Instruction &I : *Block) {
      if (!Loop || !Dispatches.contains(&I) ||
          !Cursors.isFetched(*deciderOf(I)))
        continue;
      Steered.insert(Loop);
      bool IsFirst = none_of(Places, [&](const GuardPlace &One) {
        return outermost(Cycles.getCycle(One.At->getParent())) == Loop &&
               Dominators.dominates(One.At->getParent(), Block);
      });
      if (Behind.lookup(Block) >= limits::SmallHelper &&
          (IsFirst || isa<SwitchInst, IndirectBrInst>(I))) {
        Places.push_back({&I, Guard::AtFetch});
        Guarded.insert(Loop);
      }
    }
  }
  bool Guesses = any_of(Cursors.fields(),
                        [](const CursorField &One) { return !One.Object; });
  for (Instruction &I : instructions(F)) {
    const Cycle *Loop = outermost(Cycles.getCycle(I.getParent()));
    if (returnsTwice(I) || isa<CallBrInst>(I)) {
      if (Steered.contains(Loop))
        Places.push_back({&I, Guard::Always});
    } else if (Guesses && isa<SwitchInst>(I) && Guarded.contains(Loop) &&
               Behind.lookup(I.getParent()) >= limits::SmallHelper &&
               none_of(Places,
                       [&](const GuardPlace &One) { return One.At == &I; })) {
      Places.push_back({&I, Guard::AfterLoss});
    }
  }
  return Places;
}

Function &Preparer::bodyOf(Function &F) const {
  Function *Body = Bodies.lookup(&F);
  return Body ? *Body : F;
}

void Preparer::prepare(Function &Root, ArrayRef<unsigned> Positions,
                       ArrayRef<Constant *> Sample) {
  if (Positions.empty() || Root.hasMinSize() ||
      !Seen.emplace(&Root, Positions).second)
    return;
  Premises Given;
  for (unsigned Position : Positions)
    Given.Data.insert(Root.getArg(Position));
  auto Itself = [](Function &F) -> Function & { return F; };
  DataFlow Flows(Root, Given, Client, Itself, /*AllConstantsAreData=*/false,
                 Sample);
  CursorAnalysis Cursors(Flows);
  for (Function *F : Flows.functions()) {
    if (Bodies.contains(F) || hasGuards(*F) || !Client.mayInline(*F))
      continue;
    SmallVector<GuardPlace, 0> Places = placeGuards(*F, Cursors);
    if (Places.empty() || !mayHaveFallback(*F))
      continue;
    ValueToValueMapTy Map;
    Function &Body = *makeLocalCopy(*F, F->getName() + CopySuffix, Map);
    SmallVector<BasicBlock *> Blocks;
    for (GuardPlace &One : Places) {
      Blocks.push_back(cast<BasicBlock>(Map[One.At->getParent()]));
      One.At = isa<IndirectBrInst>(One.At) ? nullptr
                                           : cast<Instruction>(Map[One.At]);
    }
    replaceIndirectBranches(Body, Map);
    for (auto [One, Block] : zip_equal(Places, Blocks))
      One.At = One.At ? One.At : Block->getTerminator();
    Bodies[F] = &Body;
    Fallbacks.push_back(outlineFallback(Body, Places,
                                        F->getName().split(CopySuffix).first +
                                            CopySuffix + ".general"));
  }
}

void Preparer::adopt(Function &F) {
  Bodies[&F] = makeLocalCopy(F, F.getName() + CopySuffix);
  removeGuards(F);
}

SmallVector<Function *> Preparer::finish() {
  Module *M = Bodies.empty() ? nullptr : Bodies.back().second->getParent();
  auto Erase = [&](Function &F) {
    Client.analyses().clear(F, "");
    F.eraseFromParent();
  };
  for (auto [Original, Body] : Bodies.takeVector())
    Erase(*Body);
  Seen.clear();
  SmallVector<Function *> Used;
  for (Value *One : std::exchange(Fallbacks, {}))
    if (One && One->use_empty())
      Erase(cast<Function>(*One));
    else if (One)
      Used.push_back(cast<Function>(One));
  if (Function *Test = M ? M->getFunction(GuardName) : nullptr;
      Test && Test->use_empty())
    Test->eraseFromParent();
  return Used;
}

} // namespace calltailor
