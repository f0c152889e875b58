#include "llvm-passes/launch/Variants.h"

#include "llvm-passes/analysis/KnownBytes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <set>

using namespace llvm;

namespace calltailor {

static bool isNumber(const Constant &Value) {
  return !Value.getType()->isVectorTy() &&
         isa<ConstantInt, ConstantFP, ConstantPointerNull>(Value);
}

SmallVector<std::pair<int64_t, Constant *>> partsOf(Constant &Value,
                                                    const DataLayout &Layout) {
  if (Value.getType()->isStructTy())
    return knownPartsOf(Value, Layout);
  return {{0, &Value}};
}

static bool canBeTested(const Argument &Arg, Constant &Value) {
  return marks::positionOf(Arg) &&
         all_of(partsOf(Value, Arg.getParent()->getDataLayout()),
                [](auto Part) { return isNumber(*Part.second); });
}

/// \p Known with each combination of the lists that it leaves open, up to \p
/// Room.
static SmallVector<Variant, 0> withLists(const Function &F,
                                         const Variant &Known, size_t Room) {
  SmallVector<Variant, 0> Found{Known};
  for (const Argument &Arg : F.args()) {
    SmallVector<Constant *> Values = marks::valueList(Arg);
    erase_if(Values,
             [&](Constant *Value) { return !canBeTested(Arg, *Value); });
    if (Values.empty() ||
        is_contained(make_first_range(Known.Constants), Arg.getArgNo()))
      continue;
    for (const Variant &SoFar : std::exchange(Found, {}))
      for (Constant *Value : ArrayRef(Values).take_front(Room - Found.size())) {
        Found.push_back(SoFar);
        Found.back().Constants.push_back({Arg.getArgNo(), Value});
        sort(Found.back().Constants, less_first());
      }
  }
  return Found;
}

/// It stops soon after \p Room.
static SmallVector<Variant, 0>
variantsFor(const Function &F, ArrayRef<Variant> Launches, size_t Room) {
  SmallVector<Variant, 0> Found;
  std::set<std::pair<decltype(Variant::Constants), unsigned>> Seen;
  auto Add = [&](ArrayRef<Variant> Wanted) {
    for (const Variant &One : Wanted)
      if (!One.Constants.empty() &&
          Seen.insert({One.Constants, One.Threads}).second)
        Found.push_back(One);
  };
  Add(Launches);
  if (none_of(Launches, std::mem_fn(&Variant::Threads)))
    Add(withLists(F, {}, Room + 1));
  for (const Variant &One : Launches)
    if (Found.size() <= Room)
      Add(withLists(F, One, Room + 1));
  return Found;
}

VariantPlan planVariants(const Function &F, size_t Room) {
  SmallVector<Variant> Launches = marks::launches(F);
  for (Variant &One : Launches)
    erase_if(One.Constants, [&](auto &Fact) {
      return !canBeTested(*F.getArg(Fact.first), *Fact.second);
    });
  SmallVector<Variant, 0> Wanted = variantsFor(F, Launches, Room);
  // Constants come before bounds.
  if (Wanted.size() > Room) {
    for (Variant &One : Launches)
      One.Threads = 0;
    Wanted = variantsFor(F, Launches, Room);
  }
  VariantPlan Plan;
  Plan.IsCut = Wanted.size() > Room;
  std::multimap<std::pair<int, unsigned>, Variant> InOrder;
  for (const Variant &One : ArrayRef(Wanted).take_front(Room)) {
    int Assumed = 0;
    for (Constant *Value : make_second_range(One.Constants))
      Assumed += partsOf(*Value, F.getDataLayout()).size();
    InOrder.insert({{-Assumed, mostThreadsOf(One)}, One});
  }
  append_range(Plan.Variants, make_second_range(InOrder));
  return Plan;
}

APInt bitsOf(const Constant &Value, const DataLayout &Layout) {
  unsigned Width = Layout.getTypeStoreSizeInBits(Value.getType());
  if (const auto *Real = dyn_cast<ConstantFP>(&Value))
    return Real->getValue().bitcastToAPInt();
  const auto *Integer = dyn_cast<ConstantInt>(&Value);
  return Integer ? Integer->getValue().zext(Width) : APInt::getZero(Width);
}

StringRef variantTag(bool IsCUDA) {
  return IsCUDA ? "__tailored_kernel_" : ".tailored.kernel.";
}

uint64_t variantNumber(const Function &F, StringRef KernelName,
                       const Variant &Known) {
  std::string Text = KernelName.str();
  for (auto [ArgNo, Whole] : Known.Constants)
    for (auto [Offset, Value] : partsOf(*Whole, F.getDataLayout())) {
      APInt Bits = bitsOf(*Value, F.getDataLayout());
      Text += ';' + utostr(marks::positionOf(*F.getArg(ArgNo)).value_or(0));
      if (Value != Whole)
        Text += '+' + utostr(Offset) + ':' + utostr(Bits.getBitWidth());
      Text += '=' + toString(Bits, 16, /*Signed=*/false);
    }
  if (Known.Threads != 0)
    Text += '/' + utostr(Known.Threads);
  // With all its digits, a number ends even where the next name follows at
  // once.
  constexpr uint64_t Least = 1000000000000000000;
  return Least + xxh3_64bits(Text) % (9 * Least);
}

std::string variantName(StringRef KernelName, uint64_t Number, bool IsCUDA) {
  return (KernelName + variantTag(IsCUDA) + Twine(Number)).str();
}

} // namespace calltailor
