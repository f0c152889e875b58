#include "llvm-passes/launch/LaunchRemarks.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/Explain.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor {

/// What \p Call passes for the source's parameter that starts at \p Formal.
static KnownBytes bytesPassed(CallBase &Call, Argument &Formal,
                              KnownMemory &Memory) {
  const DataLayout &Layout = Call.getDataLayout();
  Value &Actual = *Call.getArgOperand(Formal.getArgNo());
  KnownBytes Bytes(limits::ObjectSize, Layout, Call.getContext());
  if (Formal.getType()->isPointerTy() && !marks::has(Formal, marks::Fields) &&
      !Memory.constantOf(Actual)) {
    Pointee From = pointeeOf(Actual, Layout);
    int64_t Size = Memory.sizeOf(*From.Base) - From.Offset;
    return Size > 0 ? Memory.before(Call, From, Size) : Bytes;
  }
  int64_t Offset = 0;
  for (auto [Part, Given] : drop_begin(
           zip(Formal.getParent()->args(), Call.args()), Formal.getArgNo()))
    if (marks::positionOf(Part) == marks::positionOf(Formal)) {
      Bytes.write(Offset, Memory.bytesOf(*Given));
      Offset += Layout.getPointerSize();
    }
  return Bytes;
}

static bool passes(CallBase &Call, unsigned ArgNo, Constant &Wanted,
                   KnownMemory &Memory) {
  if (!Wanted.getType()->isStructTy())
    return Memory.constantOf(*Call.getArgOperand(ArgNo)) == &Wanted;
  KnownBytes Bytes =
      bytesPassed(Call, *directCallee(Call)->getArg(ArgNo), Memory);
  return all_of(partsOf(Wanted, Call.getDataLayout()), [&](auto Part) {
    return Bytes.read(Part.first, Part.second->getType()) == Part.second;
  });
}

static std::string describeConstant(Argument &Formal, Constant &Value) {
  const DataLayout &Layout = Formal.getParent()->getDataLayout();
  SmallVector<std::string> Parts;
  for (auto [Offset, Part] : partsOf(Value, Layout))
    Parts.push_back(marks::parameterName(Formal) +
                    (Part == &Value ? "" : " at byte " + utostr(Offset)) +
                    " = " + describe(*Part, Layout));
  return join(Parts, ", ");
}

void reportLaunch(CallBase &Call, const LaunchOutcome &Decided,
                  KnownMemory &Memory, Engine &Copies) {
  Function &Stub = *directCallee(Call);
  const Variant *Best = find_if(Decided.Variants, [&](const Variant &One) {
    return Decided.Threads <= mostThreadsOf(One) &&
           all_of(One.Constants, [&](auto Fact) {
             return passes(Call, Fact.first, *Fact.second, Memory);
           });
  });
  Variant Picked = Best == Decided.Variants.end() ? Variant() : *Best;

  SmallVector<std::string> Values;
  for (auto [ArgNo, Value] : Picked.Constants)
    Values.push_back(describeConstant(*Stub.getArg(ArgNo), *Value));
  if (Picked.Threads != 0 && Decided.Threads != 0)
    Values.push_back("blocks of up to " + utostr(Picked.Threads) + " threads");
  else if (Picked.Threads != 0 &&
           !is_contained(Decided.Variants, Variant{Picked.Constants}))
    Values.push_back("if the block has at most " + utostr(Picked.Threads) +
                     " threads");
  if (!Values.empty())
    Copies.Client.report(
        {Call, Stub,
         Decided.IsSure
             ? "launched specialized"
             : "launched specialized, if the linked program has that kernel",
         join(Values, ", "), Remark::Kind::Done});

  for (Argument &Formal : Stub.args()) {
    unsigned ArgNo = Formal.getArgNo();
    // A struct may take several arguments.
    if (!isDemanded(Formal) ||
        is_contained(make_first_range(Picked.Constants), ArgNo) ||
        (ArgNo > 0 && marks::positionOf(Formal) &&
         marks::positionOf(Formal) ==
             marks::positionOf(*Stub.getArg(ArgNo - 1))))
      continue;
    Value &Actual = *Call.getArgOperand(ArgNo);
    Constant *Given = Memory.constantOf(Actual);
    Refusal Why = Given ? Decided.Why : whyNotConstant(Actual, Formal);
    SmallVector<Constant *> Listed = marks::valueList(Formal);
    if (demandOf(Formal) == Demand::Required)
      Reporter::error(Call,
                      marks::describeParameter(Formal) + " of " +
                          quotedName(Stub) + " must be specialized, but " +
                          Why.text(),
                      /*InCompiler=*/true);
    else if (Given ? !is_contained(Listed, Given)
                   : Listed.empty() &&
                         !isInUnusedGeneralBody(Call, Actual, Copies))
      Copies.Client.reportMissed(Call, Stub, "not specialized", Why);
  }
  if (Stub.hasFnAttribute(marks::Unplaced) && Stub.hasFnAttribute(marks::Must))
    Reporter::error(Call,
                    "a parameter of " + quotedName(Stub) +
                        " must be specialized, but " + Decided.Why.text(),
                    /*InCompiler=*/true);
}

} // namespace calltailor
