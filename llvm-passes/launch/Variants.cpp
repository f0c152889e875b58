#include "llvm-passes/launch/Variants.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <set>

using namespace llvm;

namespace calltailor {

static bool canBeTested(const Argument &Arg, const Constant &Value) {
  return marks::positionOf(Arg) && !Arg.getType()->isVectorTy() &&
         isa<ConstantInt, ConstantFP, ConstantPointerNull>(Value);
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
    if (Values.empty() || is_contained(make_first_range(Known), Arg.getArgNo()))
      continue;
    for (const Variant &SoFar : std::exchange(Found, {}))
      for (Constant *Value : ArrayRef(Values).take_front(Room - Found.size())) {
        Found.push_back(SoFar);
        Found.back().push_back({Arg.getArgNo(), Value});
        sort(Found.back(), less_first());
      }
  }
  return Found;
}

VariantPlan planVariants(const Function &F, size_t Room) {
  VariantPlan Plan;
  std::set<Variant> Seen;
  auto Add = [&](ArrayRef<Variant> Wanted) {
    for (const Variant &One : Wanted)
      if (!One.empty() && Seen.insert(One).second)
        Plan.Variants.push_back(One);
  };
  SmallVector<Variant> Launches = marks::launches(F);
  for (Variant &One : Launches)
    erase_if(One, [&](auto &Fact) {
      return !canBeTested(*F.getArg(Fact.first), *Fact.second);
    });
  Add(Launches);
  Add(withLists(F, {}, Room + 1));
  for (const Variant &One : Launches)
    if (Plan.Variants.size() <= Room)
      Add(withLists(F, One, Room + 1));
  Plan.IsCut = Plan.Variants.size() > Room;
  Plan.Variants.truncate(std::min(Plan.Variants.size(), Room));
  std::multimap<size_t, Variant, std::greater<>> BySize;
  for (Variant &One : std::exchange(Plan.Variants, {}))
    BySize.emplace(One.size(), std::move(One));
  append_range(Plan.Variants, make_second_range(BySize));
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
  for (auto [ArgNo, Value] : Known)
    Text += ';' + utostr(marks::positionOf(*F.getArg(ArgNo)).value_or(0)) +
            '=' +
            toString(bitsOf(*Value, F.getDataLayout()), 16, /*Signed=*/false);
  // With all its digits, a number ends even where the next name follows at
  // once.
  constexpr uint64_t Least = 1000000000000000000;
  return Least + xxh3_64bits(Text) % (9 * Least);
}

std::string variantName(StringRef KernelName, uint64_t Number, bool IsCUDA) {
  return (KernelName + variantTag(IsCUDA) + Twine(Number)).str();
}

} // namespace calltailor
