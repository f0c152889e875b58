#include "llvm-passes/specialize/Budget.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace calltailor {

void Budget::store(const Specialization &One) const {
  const Account &Spent = *Accounts.lookup(One.Set);
  if (Spent.All.Copies > 0)
    One.function().addFnAttr(marks::Spent,
                             formatv("{0} {1} {2} {3} {4}", Spent.Origin,
                                     Spent.All.Copies, Spent.All.Size,
                                     Spent.Recursive.Size, Spent.RanOutAt)
                                 .str());
}

void Budget::open(const CopySet &Set) {
  Account Stored;
  Stored.Origin = Set.Original->getGUID();
  StringRef Text =
      Set.Original->getFnAttribute(marks::Spent).getValueAsString();
  for (uint64_t *Field : {&Stored.Origin, &Stored.All.Copies, &Stored.All.Size,
                          &Stored.Recursive.Size, &Stored.RanOutAt}) {
    std::ignore = Text.consumeInteger(10, *Field);
    Text = Text.ltrim();
  }
  Accounts[&Set] = &ByOrigin.try_emplace(Stored.Origin, Stored).first->second;
}

bool Budget::isRecursive(const CopySet &Set,
                         const Specialization *Requester) const {
  const Account *Own = Accounts.lookup(&Set);
  for (; Requester; Requester = Requester->Requester)
    if (Accounts.lookup(Requester->Set) == Own)
      return true;
  return false;
}

static bool isDerived(const Specialization *Requester) {
  return Requester && Requester->isCopy();
}

uint64_t Budget::room(const CopySet &Set) const {
  const Account &Spent = *Accounts.lookup(&Set);
  return whyNot(Spent, /*IsDerived=*/false) ? 0 : MaxClones - Spent.All.Copies;
}

/// A chain that only hands its constants on has one copy for each direct one.
bool Budget::hasMultiplied(const Account &Spent) const {
  return Spent.All.Copies >= limits::FirstFewCopies + Direct.Copies;
}

MaybeRefusal Budget::whyNot(const Account &Spent, bool IsDerived) const {
  if (Spent.All.Copies >= MaxClones)
    return Refusal(Reason::TooManyCopies, utostr(MaxClones));
  if (Spent.All.Size > limits::SizePerClone * MaxClones)
    return Refusal(Reason::CopiesTooLarge, utostr(Spent.All.Copies),
                   utostr(Spent.All.Size));
  if (IsDerived && hasMultiplied(Spent) &&
      (Derived.Copies >= limits::DerivedPerClone * MaxClones + Direct.Copies ||
       Derived.Size > limits::SizePerClone * MaxClones + Direct.Size))
    return Refusal(Reason::ModuleBudget, utostr(Derived.Copies));
  return std::nullopt;
}

MaybeRefusal Budget::admit(const CopySet &Set, const Specialization *Requester,
                           Purpose For) {
  Account &Spent = *Accounts.lookup(&Set);
  if (For == Purpose::Fallback)
    return std::nullopt;
  // For must_specialize a refusal is an error, which other functions must not
  // cause.
  MaybeRefusal Why =
      whyNot(Spent, isDerived(Requester) &&
                        none_of(Set.Original->args(), [](Argument &Arg) {
                          return demandOf(Arg) == Demand::Required;
                        }));
  if (!hasDemand(*Set.Original) &&
      Followed.Size > limits::FollowedSizePerClone * MaxClones + Direct.Size)
    Why = Refusal(Reason::ModuleBudget, utostr(Followed.Copies));
  if ((Spent.RanOutAt > 0 || (Why && Spent.Recursive.Copies > 0) ||
       Spent.Recursive.Size > limits::RecursiveSizePerClone * MaxClones) &&
      isRecursive(Set, Requester)) {
    Spent.RanOutAt = std::max(Spent.RanOutAt, Spent.All.Copies);
    Why = Refusal(Reason::EndlessRecursion, utostr(Spent.RanOutAt));
  }
  if (Why)
    Spent.Exhausted = Why;
  return Why;
}

void Budget::charge(const Specialization &Copy, Purpose For) {
  if (For == Purpose::Fallback)
    return;
  Account &Spent = *Accounts.lookup(Copy.Set);
  Receipt &New = Receipts[&Copy];
  New.Cost = {For == Purpose::Mixed ? 0U : 1U,
              Copy.function().getInstructionCount() +
                  Copy.Set->Source->getInstructionCount() /
                      limits::CopiedPerCharged};
  New.ChargedTo.push_back(&Spent.All);
  if (Copy.Requester && !hasDemand(*Copy.Set->Original))
    New.ChargedTo.push_back(&Followed);
  else if (!isDerived(Copy.Requester))
    New.ChargedTo.push_back(&Direct);
  else if (hasMultiplied(Spent))
    New.ChargedTo.push_back(&Derived);
  if (isRecursive(*Copy.Set, Copy.Requester)) {
    New.Depth = Spent.Recursive.Copies;
    New.ChargedTo.push_back(&Spent.Recursive);
  }
  for (Amount *Sum : New.ChargedTo)
    *Sum = {Sum->Copies + New.Cost.Copies, Sum->Size + New.Cost.Size};
}

void Budget::refund(const Specialization &Copy) {
  Receipt Old = std::exchange(Receipts[&Copy], {});
  for (Amount *Sum : Old.ChargedTo)
    *Sum = {Sum->Copies - Old.Cost.Copies, Sum->Size - Old.Cost.Size};
}

bool Budget::isSurplus(const Specialization &Copy,
                       const Specialization *Requester) const {
  return Accounts.lookup(Copy.Set)->RanOutAt > 0 &&
         Receipts.lookup(&Copy).Depth >= limits::FirstFewCopies &&
         isRecursive(*Copy.Set, Requester);
}

} // namespace calltailor
