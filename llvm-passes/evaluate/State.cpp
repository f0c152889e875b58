#include "llvm-passes/evaluate/State.h"

using namespace llvm;

namespace calltailor {

Value &Edge::sourceOf(Value &V, const ProgramPoint &Target) const {
  Value *Source = &V;
  if (auto *Arg = dyn_cast<Argument>(&V);
      Arg && Entered && Arg->getParent() == Target.Owner->Body)
    return *Entered->getArgOperand(Arg->getArgNo());
  if (auto *Phi = dyn_cast<PHINode>(&V);
      Phi && From && Phi->getParent() == Target.At->getParent())
    Source = Phi->getIncomingValueForBlock(From);
  return Source == Subject && Becomes ? *Becomes : *Source;
}

void State::follow(const State &From) {
  State *Last = From.Header;
  while (Last && !Last->At->Loop->contains(At->Loop))
    Last = Last->Outer;
  Header = At->IsHeader ? this : Last;
  if (!At->IsHeader)
    return;
  Previous = Last && Last->At == At ? Last : nullptr;
  Outer = Previous ? Previous->Outer : Last;
  First = Previous ? Previous->First : this;
  Iteration = Previous ? Previous->Iteration + 1 : 0;
}

/// One that \p After does not know has a null base.
SmallVector<CursorValue, 2> differences(const Context &Before,
                                        const Context &After) {
  SmallVector<CursorValue, 2> Found;
  for (const CursorValue &One : After.Cursors)
    if (!is_contained(Before.Cursors, One))
      Found.push_back(One);
  for (const CursorValue &One : Before.Cursors)
    if (none_of(After.Cursors,
                [&](const CursorValue &Now) { return Now.Name == One.Name; }))
      Found.push_back({One.Name, nullptr, 0, One.IsCounter});
  return Found;
}

} // namespace calltailor
