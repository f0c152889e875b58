#include "llvm-passes/specialize/CopyTable.h"

#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

SmallVector<unsigned> Specialization::originalPositions() const {
  SmallVector<unsigned> Positions;
  for (unsigned ArgNo : seq<unsigned>(
           Set->ParameterCount +
           (Known.VariableTypes ? Known.VariableTypes->getNumElements() : 0)))
    if (Known.passes(ArgNo))
      Positions.push_back(ArgNo);
  return Positions;
}

ArgumentContents Specialization::argumentContents() const {
  ArgumentContents Contents;
  SmallVector<unsigned> Positions = originalPositions();
  for (auto [Arg, Position] : zip_equal(function().args(), Positions))
    if (const ArgumentFact *Fact = Known.find(Position);
        Fact && Fact->describesPointee())
      Contents[&Arg] = Fact->asPointee();
  return Contents;
}

Specialization *CopyTable::lookUp(Function &F) const {
  // A function may reuse the address of a copy that the inliner has erased.
  Specialization *Found = ByFunction.lookup(&F);
  return Found && Found->Body == &F ? Found : nullptr;
}

Specialization &CopyTable::addOriginal(Function &F, MaybeRefusal Refused) {
  assert(!lookUp(F) && "already in the table");
  Sets.push_back(
      {&F, &F, F.arg_size(), hasMustTailCall(F), std::move(Refused)});
  All.push_back({&Sets.back(), &F, Key()});
  return *(ByFunction[&F] = &All.back());
}

Specialization &CopyTable::addCopy(CopySet &Set, const Key &Known,
                                   Function &Body,
                                   const Specialization *Requester) {
  All.push_back({&Set, &Body, Known, Requester});
  assert(All.back().originalPositions().size() == Body.arg_size() &&
         "the body does not take what its key passes");
  return *(ByFunction[&Body] = Set.Copies[Known] = &All.back());
}

} // namespace calltailor
