#include "llvm-passes/machine/Cursors.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace calltailor {

/// The last place that comes before all uses of \p V.
static Instruction &beforeUsesOf(Instruction &V) {
  BasicBlock &Block = *V.getParent();
  if (isa<PHINode>(V))
    return *find_if_not(make_range(Block.getFirstInsertionPt(), Block.end()),
                        std::mem_fn(&Instruction::isLifetimeStartOrEnd));
  return *find_if(
      make_range(std::next(V.getIterator()), Block.end()), [&](Instruction &I) {
        return I.isTerminator() || is_contained(I.operand_values(), &V);
      });
}

/// LLVM has hoisted the addresses of fields out of the loop. Each would be one
/// more value to pass, so they go back to their uses.
static void sinkFieldAddresses(Function &F,
                               const SmallPtrSetImpl<Value *> &Kept) {
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : make_early_inc_range(reverse(*Block))) {
      auto *Field = dyn_cast<GetElementPtrInst>(&I);
      if (!Field || !Field->hasAllConstantIndices() || Kept.contains(Field))
        continue;
      SmallDenseMap<BasicBlock *, Instruction *> Twins;
      for (Use &U : make_early_inc_range(Field->uses())) {
        auto *Phi = dyn_cast<PHINode>(U.getUser());
        BasicBlock *There = Phi ? Phi->getIncomingBlock(U)
                                : cast<Instruction>(U.getUser())->getParent();
        if (There == Block)
          continue;
        Instruction *&Twin = Twins[There];
        if (!Twin)
          (Twin = Field->clone())
              ->insertInto(There, There->getFirstInsertionPt());
        U.set(Twin);
      }
      if (Field->use_empty())
        Field->eraseFromParent();
    }
}

/// A jump may add its distance first, and take off a bias later. This moves the
/// bias into the jump, so that its result lies in the code.
static Instruction &takeOffBias(Instruction &Jump) {
  SmallVector<std::pair<int64_t, GetElementPtrInst *>> Steps;
  for (User *One : Jump.users()) {
    auto *Step = dyn_cast<GetElementPtrInst>(One);
    APInt Offset(64, 0);
    if (!Step || !Step->accumulateConstantOffset(Jump.getDataLayout(), Offset))
      return Jump;
    Steps.emplace_back(Offset.getSExtValue(), Step);
  }
  if (Steps.empty())
    return Jump;
  int64_t Bias = min_element(Steps, less_first())->first;
  IRBuilder<> Builder(Jump.getNextNode());
  Instruction *Target = Builder.Insert(GetElementPtrInst::Create(
      Builder.getInt8Ty(), &Jump, Builder.getInt64(Bias)));
  for (auto [Offset, Step] : Steps) {
    Builder.SetInsertPoint(Step);
    Step->replaceAllUsesWith(
        Offset == Bias
            ? Target
            : Builder.CreatePtrAdd(Target, Builder.getInt64(Offset - Bias)));
    Step->eraseFromParent();
  }
  return *Target;
}

/// The loaded or carried number behind the one variable index of \p Address.
static Instruction *indexOf(Instruction &Address) {
  auto *Element = dyn_cast<GetElementPtrInst>(&Address);
  if (!Element || count_if(Element->indices(), IsaPred<Constant>) + 1 !=
                      Element->getNumIndices())
    return nullptr;
  Value *Index = *find_if_not(Element->indices(), IsaPred<Constant>);
  while (isa<ZExtInst, SExtInst>(Index))
    Index = cast<CastInst>(Index)->getOperand(0);
  return Index->getType()->getIntegerBitWidth() <= 64
             ? dyn_cast<Instruction>(Index)
             : nullptr;
}

/// Then what else is computed from a step's index comes after the pin.
static void computeEarly(GetElementPtrInst &Address, Instruction &Index) {
  BasicBlock &Block = *Address.getParent();
  Instruction *At = &*Block.getFirstInsertionPt();
  for (Value *Input : {Address.getPointerOperand(), cast<Value>(&Index)})
    if (auto *I = dyn_cast<Instruction>(Input);
        I && I->getParent() == &Block && !I->comesBefore(At))
      At = I->getNextNode();
  std::function<void(Value *)> Hoist = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || I->getParent() != &Block || I->comesBefore(At))
      return;
    for_each(I->operand_values(), Hoist);
    if (I == At)
      At = At->getNextNode();
    else
      I->moveBefore(Block, At->getIterator());
  };
  Hoist(&Address);
}

/// Lets each step remember its cursor, and tell whether the last was far away.
static void compareSteps(Function &F, MutableArrayRef<PinPlace> Steps) {
  IRBuilder<> Builder(&F.getEntryBlock().front());
  Type *Word = Builder.getInt64Ty();
  AllocaInst *Last = Builder.CreateAlloca(Word);
  Builder.CreateStore(Builder.getInt64(0), Last);
  for (PinPlace &One : Steps) {
    Builder.SetInsertPoint(One.At);
    Value *Now = Builder.CreatePtrToInt(One.Cursor, Word);
    One.Looks = Builder.CreateICmpULT(
        Builder.CreateSub(Builder.CreateLoad(Word, Last), Now),
        Builder.getInt64(-limits::NearStep));
    One.At = cast<Instruction>(Builder.CreatePtrToInt(One.Cursor, Word));
    Builder.CreateStore(One.At, Last);
  }
  DominatorTree Dominators(F);
  PromoteMemToReg(Last, Dominators);
}

SmallVector<PinPlace, 0> placePins(Function &F,
                                   ArrayRef<CursorWeb::Source> Sources) {
  SmallPtrSet<Value *, 32> Kept;
  for (const CursorWeb::Source &One : Sources)
    Kept.insert(One.Cursor);
  sinkFieldAddresses(F, Kept);
  SmallVector<PinPlace, 0> Places;
  SmallVector<WeakTrackingVH> Origins;
  for (auto [Cursor, Is, IsRelative] : Sources) {
    Origins.emplace_back(IsRelative ? Cursor->getOperand(0) : nullptr);
    Instruction *Index = Is == Pin::Step ? indexOf(*Cursor) : nullptr;
    if (Index)
      computeEarly(cast<GetElementPtrInst>(*Cursor), *Index);
    Places.push_back({nullptr, Is,
                      Is != Pin::Step && isa<GetElementPtrInst>(Cursor)
                          ? &takeOffBias(*Cursor)
                          : Cursor,
                      nullptr, Index});
  }
  for (auto [One, From] : zip_equal(Places, Origins)) {
    auto &Cursor = cast<Instruction>(*One.Cursor);
    One.At = One.Index ? Cursor.getNextNode() : &beforeUsesOf(Cursor);
    if (From)
      One.Looks = IRBuilder<>(One.At).CreateICmpULE(&Cursor, From);
  }
  if (Places.front().Is == Pin::Step)
    compareSteps(F, Places);
  return Places;
}

} // namespace calltailor
