#include "llvm-passes/machine/Threading.h"

#include "common/Limits.h"
#include "llvm-passes/support/Demote.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Threaded = "calltailor-threaded";

void restoreComputedGotos(Function &Loop) {
  Type *Pointer = Loop.getType();
  for (BasicBlock &Block : Loop) {
    auto *Choice = dyn_cast<SwitchInst>(Block.getTerminator());
    if (!Choice || !isa<UnreachableInst>(Choice->getDefaultDest()->front()) ||
        Choice->getNumCases() < limits::ThreadedCases || Block.isEntryBlock())
      continue;
    uint64_t Stride = 8, Last = 0;
    SmallPtrSet<BasicBlock *, 32> Targets{Choice->getDefaultDest()};
    for (auto &Case : Choice->cases()) {
      Stride = std::gcd(Stride, Case.getCaseValue()->getLimitedValue());
      Last = std::max(Last, Case.getCaseValue()->getLimitedValue());
      Targets.insert(Case.getCaseSuccessor());
    }
    if (Last / Stride > 4 * Choice->getNumCases() ||
        Targets.size() != Choice->getNumSuccessors())
      continue;
    IRBuilder<> Builder(Choice);
    SmallVector<Constant *> Labels(Last / Stride + 1,
                                   Constant::getNullValue(Pointer));
    for (auto &Case : Choice->cases())
      Labels[Case.getCaseValue()->getZExtValue() / Stride] =
          BlockAddress::get(Case.getCaseSuccessor());
    Constant *All =
        ConstantArray::get(ArrayType::get(Pointer, Labels.size()), Labels);
    auto *Table = new GlobalVariable(
        *Loop.getParent(), All->getType(), /*isConstant=*/true,
        GlobalValue::PrivateLinkage, All, "calltailor.dispatch");
    Table->setComdat(Loop.getComdat());
    IndirectBrInst *Jump = Builder.CreateIndirectBr(Builder.CreateLoad(
        Pointer,
        Builder.CreateGEP(Builder.getIntNTy(64 / Stride), Table,
                          Builder.CreateZExtOrTrunc(Choice->getCondition(),
                                                    Builder.getInt64Ty()))));
    for (auto &Case : Choice->cases())
      Jump->addDestination(Case.getCaseSuccessor());
    Choice->getDefaultDest()->removePredecessor(&Block);
    Choice->eraseFromParent();
  }
}

void askForThreading(Function &F) {
  if (!F.hasOptSize())
    F.addFnAttr(Threaded);
}

/// The blocks from where the handlers meet to \p Last, if they are short.
static SmallVector<BasicBlock *, 2> dispatchEndingIn(BasicBlock &Last) {
  SmallVector<BasicBlock *, 2> Chain{&Last};
  for (BasicBlock *Before : predecessors(&Last))
    if (Before->getSingleSuccessor() && pred_size(Before) > pred_size(Chain[0]))
      Chain = {Before, &Last};
  uint64_t Size = 0;
  for (BasicBlock *Block : Chain)
    for (Instruction &I : make_filter_range(
             *Block, [](Instruction &I) { return !isa<PHINode>(I); })) {
      if (isa<CallBase, AllocaInst>(I) || I.isEHPad())
        return {};
      ++Size;
    }
  return Size <= limits::ThreadedSize ? Chain : SmallVector<BasicBlock *, 2>();
}

static void thread(ArrayRef<BasicBlock *> Chain) {
  BasicBlock &Head = *Chain.front(), &Last = *Chain.back();
  Function &F = *Head.getParent();
  SmallSetVector<BasicBlock *, 32> Handlers(pred_begin(&Head), pred_end(&Head));
  Handlers.remove_if([](BasicBlock *One) {
    return !isa<BranchInst, SwitchInst>(One->getTerminator());
  });
  SmallSetVector<BasicBlock *, 32> Targets(succ_begin(&Last), succ_end(&Last));
  // Within the budget each handler gets one. Otherwise so many share one that
  // the back end does not go on copying.
  size_t Width = 1;
  for (BasicBlock *Block : Chain)
    Width = std::max<size_t>(Width, range_size(Block->phis()));
  size_t Copies =
      Handlers.size() * Targets.size() * Width <= limits::ThreadedOperands
          ? Handlers.size()
          : std::min<size_t>(Handlers.size() / limits::SharedDispatch,
                             limits::ThreadedOperands / Targets.size() / Width);
  if (Copies < 2 ||
      any_of(Chain, [&](BasicBlock *One) { return Targets.contains(One); }))
    return;
  SmallVector<AllocaInst *> Variables =
      demoteToStack(Chain, Targets.getArrayRef());
  SmallVector<BasicBlock *> Heads{&Head};
  for (size_t Number = 1; Number < Copies; ++Number) {
    ValueToValueMapTy Map;
    SmallVector<BasicBlock *, 2> Twins;
    for (BasicBlock *Block : Chain)
      Map[Block] = Twins.emplace_back(CloneBasicBlock(Block, Map, "", &F));
    remapInstructionsInBlocks(Twins, Map);
    Heads.push_back(Twins.front());
  }
  for (auto [Number, Handler] : enumerate(Handlers))
    Handler->getTerminator()->replaceSuccessorWith(&Head,
                                                   Heads[Number % Copies]);
  DominatorTree Dominators(F);
  PromoteMemToReg(Variables, Dominators);
}

bool threadDispatches(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasFnAttribute(Threaded))
      continue;
    F.removeFnAttr(Threaded);
    Changed = true;
    SmallVector<BasicBlock *, 1> Jumps;
    for (BasicBlock &Block : F)
      if (isa<IndirectBrInst>(Block.getTerminator()) && succ_size(&Block) > 0)
        Jumps.push_back(&Block);
    if (Jumps.size() == 1)
      if (auto Chain = dispatchEndingIn(*Jumps.front()); !Chain.empty())
        thread(Chain);
  }
  return Changed;
}

} // namespace calltailor
