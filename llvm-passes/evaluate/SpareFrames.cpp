#include "llvm-passes/evaluate/SpareFrames.h"

using namespace llvm;

namespace calltailor {

std::optional<SpareFrames::Recipe>
SpareFrames::recipeOf(CallBase &Call, Function &Root, Function &Prepared,
                      Constant *Personality) {
  // A location or a scope belongs to one function.
  auto *Plain = dyn_cast<CallInst>(&Call);
  if (!Plain || Call.hasMetadata())
    return std::nullopt;
  AttributeList OfRoot = AttributeList::get(
      Root.getContext(), Root.getAttributes().getFnAttrs(), {}, {});
  Recipe All{Root.getCallingConv(), Plain->getTailCallKind(),
             Call.getRawSubclassOptionalData()};
  for (void *Part : std::initializer_list<void *>{
           &Prepared, Personality, OfRoot.getRawPointer(),
           Call.getAttributes().getRawPointer()})
    All.push_back(reinterpret_cast<uintptr_t>(Part));
  append_range(All, map_range(Call.args(), IsaPred<ConstantPointerNull>));
  return All;
}

std::optional<FrameBody> SpareFrames::take(const Recipe &Wanted) {
  auto Found = All.lower_bound(Wanted);
  if (Found == All.end() || Found->first != Wanted)
    return std::nullopt;
  return std::move(All.extract(Found).mapped());
}

void SpareFrames::clear() {
  for (auto &[MadeBy, Body] : std::exchange(All, {}))
    Body.Scratch->eraseFromParent();
}

} // namespace calltailor
