#include "llvm-passes/embed/States.h"

#include "common/IRMarks.h"
#include "common/JitSite.h"
#include "llvm-passes/analysis/StateData.h"
#include "llvm-passes/embed/EntryTest.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

static void markKey(Remainder &Rest, Argument &State,
                    const SetVector<Instruction *> &Data) {
  LLVMContext &Context = State.getContext();
  for (auto [Formal, Actual] :
       zip_equal(Rest.Body->args(), Rest.Entrances.front().Arguments)) {
    auto *Own = dyn_cast<Argument>(Actual);
    bool IsData = Data.contains(dyn_cast<Instruction>(Actual));
    if (!IsData && (!Own || Own == &State || !marks::isKey(*Own) ||
                    marks::structKeyOf(*Own)))
      continue;
    Formal.addAttr(Attribute::get(Context, marks::Specialize));
    Formal.addAttr(Attribute::get(Context, marks::SourceName,
                                  IsData ? marks::parameterName(State) + "->..."
                                         : marks::parameterName(*Own)));
    Formal.addAttr(Attribute::get(
        Context, marks::Jit,
        IsData || marks::countsByFrozenData(*Own) ? StringRef(marks::IfFrozen)
        : Own->getType()->isPointerTy()           ? StringRef(marks::ByAddress)
                                                  : ""));
  }
}

std::optional<StateSplit> splitAtState(Function &F) {
  if (!mayHaveRemainder(F))
    return std::nullopt;
  DominatorTree Dominators(F);
  for (Argument &State :
       make_filter_range(F.args(), marks::countsByFrozenData)) {
    SetVector<Instruction *> Data = dataBehind(State);
    Data.remove_if([&](Instruction *One) {
      return !Dominators.isReachableFromEntry(One->getParent());
    });
    if (Data.empty())
      continue;
    Instruction *Last = Data.front();
    for (Instruction *One : Data)
      Last = Dominators.dominates(Last, One) ? One : Last;
    Instruction *Place = Last->getNextNode();
    while (Place->isLifetimeStartOrEnd())
      Place = Place->getNextNode();
    if (any_of(labelValuesOf(F), [&](Instruction *Label) {
          return Dominators.dominates(Label, Place);
        }))
      continue;
    Remainder Rest =
        outlineRemainder(F, Place, F.getName() + CopySuffix + ".state");
    if (!Rest.Body)
      continue;
    markKey(Rest, State, Data);
    Rest.Body->setComdat(F.getComdat());
    State.addAttr(Attribute::get(F.getContext(), marks::State));
    return StateSplit{&State, std::move(Rest)};
  }
  return std::nullopt;
}

void connectState(const StateSplit &Split, GlobalVariable &Site,
                  Function &Test) {
  const Remainder::Entrance &Way = Split.Rest.Entrances.front();
  IRBuilder<> Builder(Way.At);
  Type *Word = Builder.getInt64Ty();
  Value *Table =
      Builder.CreateLoad(Builder.getPtrTy(), &Site, /*isVolatile=*/true);
  Value *Begin = Builder.CreateLoad(
      Word, Builder.CreateConstGEP1_64(Word, Table, jit::FrozenBegin),
      /*isVolatile=*/true);
  Value *Offset =
      Builder.CreateSub(Builder.CreatePtrToInt(Split.State, Word), Begin);
  BasicBlock &Leave =
      *SplitBlockAndInsertIfThen(
           Builder.CreateIsNotNull(Builder.CreateLShr(Offset, jit::FrozenBits)),
           Way.At->getIterator(), /*Unreachable=*/true)
           ->getParent();
  Leave.getTerminator()->eraseFromParent();
  returnCallOf(Test, Way.Arguments, Leave);
  allowJumps(*Leave.getParent());
}

} // namespace calltailor
