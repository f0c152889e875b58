#include "llvm-passes/support/Gate.h"

namespace calltailor {

using Properties = uint32_t;
static_assert(PropertyCount <= 32);

template <class... List> constexpr Properties setOf(List... Members) {
  return ((Properties(1) << static_cast<unsigned>(Members)) | ...);
}

static Properties copesWith(Transformation What) {
  using P = Property;
  // inlineCall, and a call that createCall makes, get these right.
  constexpr Properties Ordinary = setOf(P::Inexact, P::ByValueArguments);
  constexpr Properties Sanitized = setOf(P::ChecksAccesses, P::Instrumented);
  // These hold of a body wherever it stands, as long as it has its own frame.
  constexpr Properties OwnFrame =
      setOf(P::ReturnsTwice, P::MustTailCalls, P::SwiftError, P::Unoptimized);
  // These tie the body to the frame that the caller has set up.
  constexpr Properties CallersFrame = setOf(P::Variadic, P::InspectsFrame);
  // These say how a call reaches the body.
  constexpr Properties Symbol = setOf(P::Interposable, P::Patchable);
  constexpr Properties Entry =
      setOf(P::Kernel, P::InterruptHandler, P::ArgumentsInPlace);
  constexpr Properties Movable = Ordinary | Sanitized | OwnFrame;

  switch (What) {
  case Transformation::Duplicate:
    return Movable | CallersFrame | Symbol | Entry |
           setOf(P::StartsCoroutine, P::Stub);
  case Transformation::Bypass:
    return Movable | CallersFrame |
           setOf(P::StartsCoroutine, P::Stub, P::Kernel, P::ArgumentsInPlace);
  case Transformation::Specialize:
    return Movable | CallersFrame | setOf(P::JumpsByTables);
  case Transformation::Forward:
    return Movable | Symbol |
           setOf(P::StartsCoroutine, P::Stub, P::NoDuplicate, P::KeepsLabels,
                 P::JumpsByTables);
  case Transformation::TestLists:
    return Movable | Symbol;
  case Transformation::TestEntry:
    return Movable | setOf(P::JumpsByTables);
  case Transformation::Embed:
    return Ordinary | OwnFrame | CallersFrame | setOf(P::JumpsByTables);
  case Transformation::Enter:
    return Ordinary | Sanitized | setOf(P::SwiftError);
  case Transformation::Merge:
    return Ordinary | Sanitized;
  case Transformation::Outline:
    return Ordinary | setOf(P::Variadic, P::ReturnsTwice, P::JumpsByTables);
  case Transformation::Share:
    return Ordinary | setOf(P::Variadic);
  case Transformation::Evaluate: // The plan looks at what each state runs.
    return Ordinary | Sanitized | CallersFrame | Symbol | Entry |
           setOf(P::MustTailCalls, P::SwiftError, P::NoDuplicate,
                 P::ReturnsTwice);
  case Transformation::Summarize:
    return Movable | CallersFrame | Entry |
           setOf(P::StartsCoroutine, P::NoDuplicate, P::KeepsLabels,
                 P::JumpsByTables, P::FrameEscapes);
  }
  llvm_unreachable("no such transformation");
}

MaybeRefusal whyNot(Transformation What, const FunctionProperties &Has) {
  Properties Accepted = copesWith(What);
  for (unsigned Index : llvm::seq(PropertyCount))
    if (auto Which = static_cast<Property>(Index);
        Has.has(Which) && (Accepted & setOf(Which)) == 0)
      return Has.reasonFor(Which);
  return What == Transformation::Summarize && Has.has(Property::Inexact)
             ? whyNot(Transformation::Bypass, Has)
             : std::nullopt;
}

} // namespace calltailor
