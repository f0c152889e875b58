#include "llvm-passes/specialize/Budget.h"

#include "common/Limits.h"

using namespace llvm;

namespace calltailor {

static bool isRecursive(const CopySet &Set, const Specialization *Requester) {
  for (; Requester; Requester = Requester->Requester)
    if (Requester->Set == &Set)
      return true;
  return false;
}

MaybeRefusal Budget::admit(const CopySet &Set,
                           const Specialization *Requester) {
  Account &Spent = Accounts[&Set];
  if (Set.Copies.size() >= MaxClones)
    return Spent.Exhausted =
               Refusal(Reason::TooManyCopies, std::to_string(MaxClones));
  if (Spent.Size > limits::SizePerClone * MaxClones ||
      (Spent.RecursiveSize > limits::RecursiveSizePerClone * MaxClones &&
       isRecursive(Set, Requester)))
    return Spent.Exhausted = Refusal(Reason::CopiesTooLarge,
                                     std::to_string(Set.Copies.size()),
                                     std::to_string(Spent.Size));
  return std::nullopt;
}

void Budget::charge(const Specialization &Copy) {
  uint64_t Size =
      Copy.function().getInstructionCount() +
      Copy.Set->Source->getInstructionCount() / limits::CopiedPerCharged;
  Account &Spent = Accounts[Copy.Set];
  Spent.Size += Size;
  if (isRecursive(*Copy.Set, Copy.Requester))
    Spent.RecursiveSize += Size;
}

} // namespace calltailor
