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

static std::optional<int64_t> offsetOf(User &One) {
  auto *Step = dyn_cast<GetElementPtrInst>(&One);
  APInt Offset(64, 0);
  return Step && Step->accumulateConstantOffset(Step->getDataLayout(), Offset)
             ? std::optional(Offset.getSExtValue())
             : std::nullopt;
}

/// A jump may add its distance first, and a constant later. Only then does it
/// lie in the code.
static std::optional<int64_t> biasOf(Instruction &Jump, ArrayRef<Value *> Web) {
  std::optional<int64_t> Least;
  for (User *One : Jump.users()) {
    if (!is_contained(Web, One) && !isa<LoadInst>(One))
      continue;
    std::optional<int64_t> Offset = offsetOf(*One);
    if (!Offset || !isa<GetElementPtrInst>(Jump))
      return std::nullopt;
    Least = std::min(*Offset, Least.value_or(*Offset));
  }
  return Least;
}

/// Gives \p Jump plus \p Bias, from which all its uses then start.
static Instruction &takeOffBias(Instruction &Jump, int64_t Bias) {
  IRBuilder<> Builder(Jump.getNextNode());
  SmallVector<Use *> Uses(make_pointer_range(Jump.uses()));
  auto *Target =
      cast<Instruction>(Builder.CreatePtrAdd(&Jump, Builder.getInt64(Bias)));
  Value *Back = nullptr;
  for (Use *U : Uses) {
    if (std::optional<int64_t> Offset = offsetOf(*U->getUser())) {
      auto &Step = cast<Instruction>(*U->getUser());
      Step.replaceAllUsesWith(IRBuilder<>(&Step).CreatePtrAdd(
          Target, Builder.getInt64(*Offset - Bias)));
      Step.eraseFromParent();
    } else {
      U->set(Back =
                 Back ? Back
                      : Builder.CreatePtrAdd(Target, Builder.getInt64(-Bias)));
    }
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

SmallVector<PinPlace, 0> placePins(Function &F, const CursorWeb &Web) {
  SmallPtrSet<Value *, 32> Kept;
  for (const CursorWeb::Source &One : Web.Sources)
    Kept.insert({One.Cursor, One.Restart});
  SmallVector<std::optional<int64_t>> Biases(
      map_range(Web.Sources, [&](const CursorWeb::Source &One) {
        return One.Is != Pin::Step ? biasOf(*One.Cursor, Web.Parts)
                                   : std::nullopt;
      }));
  sinkFieldAddresses(F, Kept);
  SmallVector<PinPlace, 0> Places;
  SmallVector<WeakTrackingVH> Origins;
  for (auto [Source, Bias] : zip_equal(Web.Sources, Biases)) {
    const auto &[Cursor, Is, IsRelative, Restart] = Source;
    Origins.emplace_back(IsRelative && Is != Pin::Merge
                             ? Cursor->getOperand(0)
                             : static_cast<Value *>(Restart));
    Instruction *Index = Is == Pin::Step ? indexOf(*Cursor) : nullptr;
    if (Index)
      computeEarly(cast<GetElementPtrInst>(*Cursor), *Index);
    Places.push_back({nullptr, Is, Bias ? &takeOffBias(*Cursor, *Bias) : Cursor,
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
