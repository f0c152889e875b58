#include "llvm-passes/specialize/ValueLists.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/analysis/Uniformity.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

static const Instruction *convergentOperationIn(const Function &F) {
  for (const Instruction &I : instructions(F))
    if (isConvergent(I) && directCallee(cast<CallBase>(I)) != &F)
      return &I;
  return nullptr;
}

static bool isUniform(const ArgumentFact *Fact) {
  return Fact && Fact->Is == ArgumentFact::Kind::Uniform;
}

bool enablesTest(Value &Actual, const Argument &Formal,
                 const CopyTable &Table) {
  return compat::isGPU(*Formal.getParent()->getParent()) &&
         !marks::valueList(Formal).empty() &&
         convergentOperationIn(*Formal.getParent()) &&
         isUniformInBlock(Actual, [&](Argument &Arg) -> std::optional<bool> {
           const Specialization *Owner = Table.lookUp(*Arg.getParent());
           if (!Owner || !Owner->isCopy())
             return hasDemand(*Arg.getParent()) ? std::optional(false)
                                                : std::nullopt;
           return isUniform(
               Owner->Known.find(Owner->originalPositions()[Arg.getArgNo()]));
         });
}

MaybeRefusal whyNotTestLists(const Function &F, const ListTest &Plan) {
  if (MaybeRefusal Why = whyNot(Transformation::TestLists, F))
    return Why;
  // Threads with different values would wait at different copies of a barrier.
  if (const Instruction *Barrier = convergentOperationIn(F);
      Barrier && !Plan.IsUniform)
    return Refusal(Reason::Convergent, *Barrier);
  // With an exact copy in its cycle, GlobalsAA would believe the weak body.
  if (F.isInterposable() && isInRecursion(F))
    return Reason::Interposable;
  // The test would take a frame of its own at each level.
  if (byValueSize(F) > limits::FrameInRecursion &&
      any_of(instructions(F), [&](const Instruction &I) {
        return isRealCall(I) && directCallee(cast<CallBase>(I)) == &F;
      }))
    return Reason::RecursiveByValue;
  return std::nullopt;
}

bool hasFailedTest(Value &Actual, const Argument &Formal,
                   const Specialization &Caller) {
  auto *Arg = dyn_cast<Argument>(&Actual);
  SmallVector<Constant *> List = marks::valueList(Formal);
  if (!Arg || List.empty())
    return false;
  unsigned Position = Caller.originalPositions()[Arg->getArgNo()];
  const ArgumentFact *Fact = Caller.Known.find(Position);
  if (!Fact || Fact->Is != ArgumentFact::Kind::Unlisted)
    return false;
  SmallVector<Constant *> Tested =
      marks::valueList(*Caller.Set->Source->getArg(Position));
  return all_of(List, [&](Constant *C) { return is_contained(Tested, C); });
}

static bool listsEveryValue(const ListTest::List &One) {
  return One.Tested->getType()->isIntegerTy() &&
         Log2_64(One.Values.size()) ==
             One.Tested->getType()->getIntegerBitWidth();
}

ListTest planListTest(const Specialization &Tester, uint64_t Room) {
  ListTest Plan;
  uint64_t Combinations = 1, Outcomes = 1;
  SmallVector<unsigned> Positions = Tester.originalPositions();
  Plan.IsUniform = any_of(Positions, [&](unsigned Position) {
    return isUniform(Tester.Known.find(Position));
  });
  for (auto [Arg, Position] : zip_equal(Tester.function().args(), Positions)) {
    SmallVector<Constant *> Values =
        marks::valueList(*Tester.Set->Source->getArg(Position));
    const ArgumentFact *Fact = Tester.Known.find(Position);
    if (Values.empty() || (Plan.IsUniform ? !isUniform(Fact) : Fact != nullptr))
      continue;
    if (Values.size() * Combinations > Room) {
      Plan.IsCut = true;
      // With a part of a later list, most calls would miss all lists.
      Values.truncate(Combinations == 1 ? Room : 0);
    }
    Plan.Lists.push_back({&Arg, Position, Values});
    Combinations *= std::max<size_t>(Values.size(), 1);
    Outcomes = SaturatingMultiply<uint64_t>(
        Outcomes, Values.size() + !listsEveryValue(Plan.Lists.back()));
  }
  Plan.TestsEachAlone = Outcomes - 1 <= Room;
  return Plan;
}

Key unlistedKey(const Specialization &Tester, const ListTest &Plan) {
  Key Known = Tester.Known;
  Known.KeepsSignature = false;
  for (const ListTest::List &One : Plan.Lists)
    Known.add(ArgumentFact::unlisted(One.Position));
  return Known;
}

SmallVector<ListOutcome, 0> outcomesOf(const Specialization &Tester,
                                       const ListTest &Plan) {
  const Key Unlisted = unlistedKey(Tester, Plan);
  SmallVector<ListOutcome, 0> Outcomes{{Unlisted, Purpose::Listed}};
  bool MayMiss = false;
  for (const ListTest::List &One : Plan.Lists) {
    if (One.Values.empty())
      continue;
    MayMiss |= !listsEveryValue(One);
    for (const ListOutcome &SoFar : std::exchange(Outcomes, {})) {
      for (Constant *Value : One.Values)
        Outcomes.push_back(
            {Key(SoFar.Known).add(ArgumentFact::value(One.Position, *Value)),
             SoFar.For});
      if (Plan.TestsEachAlone && !listsEveryValue(One))
        Outcomes.push_back({SoFar.Known, Purpose::Mixed});
    }
  }
  if (MayMiss && !Plan.TestsEachAlone)
    Outcomes.push_back({Unlisted, Purpose::Fallback});
  else if (!(Outcomes.back().Known < Unlisted) &&
           !(Unlisted < Outcomes.back().Known))
    Outcomes.back().For = Purpose::Fallback;
  return Outcomes;
}

namespace {

class TestBuilder {
public:
  TestBuilder(const Specialization &Tester, const ListTest &Plan)
      : Tester(Tester), Plan(Plan), F(Tester.function()) {}

  SmallVector<std::pair<CallInst *, Key>, 0> run() {
    test(*clearBody(F), Plan.Lists, unlistedKey(Tester, Plan));
    return std::move(Outcomes);
  }

private:
  BasicBlock &addBlock(StringRef Name) {
    return *BasicBlock::Create(F.getContext(), Name, &F);
  }

  void finish(BasicBlock &Block, const Key &Known) {
    Outcomes.emplace_back(forwardTo(F, Block), Known);
    if (Tester.Set->HasMustTail)
      Outcomes.back().first->setTailCallKind(CallInst::TCK_MustTail);
  }

  BasicBlock &missed() {
    if (!Missed) {
      Missed = &addBlock("unlisted");
      finish(*Missed, unlistedKey(Tester, Plan));
    }
    return *Missed;
  }

  void test(BasicBlock &Block, ArrayRef<ListTest::List> Lists,
            const Key &Known) {
    if (Lists.empty())
      return finish(Block, Known);
    const ListTest::List &First = Lists.front();
    if (First.Values.empty())
      return test(Block, Lists.drop_front(), Known);
    IRBuilder<> Builder(&Block);
    // The body may have ignored an undefined argument; a branch on it may not.
    Value *Tested = Builder.CreateFreeze(First.Tested);
    for (Constant *Value : First.Values) {
      Key Found = Known;
      Found.add(ArgumentFact::value(First.Position, *Value));
      if (Value == First.Values.back() && listsEveryValue(First))
        return test(*Builder.GetInsertBlock(), Lists.drop_front(), Found);
      BasicBlock &Listed = addBlock("listed"), &Other = addBlock("other");
      Builder.CreateCondBr(Builder.CreateICmpEQ(Tested, Value), &Listed,
                           &Other);
      test(Listed, Lists.drop_front(), Found);
      Builder.SetInsertPoint(&Other);
    }
    if (Plan.TestsEachAlone)
      test(*Builder.GetInsertBlock(), Lists.drop_front(), Known);
    else
      Builder.CreateBr(&missed());
  }

  const Specialization &Tester;
  const ListTest &Plan;
  Function &F;
  BasicBlock *Missed = nullptr;
  SmallVector<std::pair<CallInst *, Key>, 0> Outcomes;
};

} // namespace

SmallVector<std::pair<CallInst *, Key>, 0>
buildListTest(const Specialization &Tester, const ListTest &Plan) {
  return TestBuilder(Tester, Plan).run();
}

} // namespace calltailor
