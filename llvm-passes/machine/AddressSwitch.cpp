#include "llvm-passes/machine/AddressSwitch.h"

#include "common/JitSite.h"
#include "common/Limits.h"

#include "llvm/IR/MDBuilder.h"

#include <map>

using namespace llvm;

namespace calltailor {

static void createSwitch(IRBuilderBase &Builder, Value &Number,
                         ArrayRef<AddressCase> Cases, BasicBlock &Otherwise) {
  SwitchInst *Choice = Builder.CreateSwitch(&Number, &Otherwise);
  SmallVector<uint32_t> Weights{1};
  for (const AddressCase &One : Cases) {
    Choice->addCase(Builder.getInt64(One.Address), One.Target);
    Weights.push_back(One.Weight);
  }
  Choice->setMetadata(
      LLVMContext::MD_prof,
      MDBuilder(Builder.getContext()).createBranchWeights(Weights));
}

void switchOverAddresses(IRBuilderBase &Builder, Value &Pointer,
                         ArrayRef<AddressCase> Cases, BasicBlock &Otherwise) {
  Value &Number = *Builder.CreateFreeze(
      Builder.CreatePtrToInt(&Pointer, Builder.getInt64Ty()));
  if (Cases.size() <= limits::ComparedEntries)
    return createSwitch(Builder, Number, Cases, Otherwise);

  // A table this sparse has few collisions, and is still a jump table.
  unsigned Shift = 64 - Log2_64_Ceil(2 * Cases.size());
  std::map<uint64_t, SmallVector<AddressCase, 2>> Buckets;
  for (const AddressCase &One : Cases)
    Buckets[One.Address * jit::KeyMixer >> Shift].push_back(One);
  SmallVector<AddressCase> Table;
  for (auto &[Hash, Bucket] : Buckets) {
    IRBuilderBase::InsertPointGuard Later(Builder);
    AddressCase &Slot = Table.emplace_back(AddressCase{
        Hash,
        BasicBlock::Create(Builder.getContext(), "", Otherwise.getParent()),
        0});
    for (const AddressCase &One : Bucket)
      Slot.Weight = SaturatingAdd(Slot.Weight, One.Weight);
    Builder.SetInsertPoint(Slot.Target);
    createSwitch(Builder, Number, Bucket, Otherwise);
  }
  createSwitch(
      Builder,
      *Builder.CreateLShr(
          Builder.CreateMul(&Number, Builder.getInt64(jit::KeyMixer)), Shift),
      Table, Otherwise);
}

} // namespace calltailor
