#include "llvm-passes/launch/RuntimeCall.h"

#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

std::optional<RuntimeCall> RuntimeCall::of(CallBase &Call) {
  Function *Callee = directCallee(Call);
  const gpu::Function *Is = Callee ? gpu::lookUp(Callee->getName()) : nullptr;
  if (!Is || Call.arg_size() < Is->Parameters)
    return std::nullopt;
  unsigned Surplus = Call.arg_size() - Is->Parameters;
  bool HasDim3 = Is->Block == gpu::BlockIn::Dim3;
  RuntimeCall Found{&Call, Callee, Is, HasDim3 ? 1 + Surplus / 2 : 0};
  if (Is->Does == gpu::Role::Register || Is->Does == gpu::Role::LegacyLaunch)
    return Found;
  auto IsPointer = [&](unsigned At) {
    return Call.getArgOperand(At)->getType()->isPointerTy();
  };
  bool Fits = Call.getType()->isIntegerTy() && callMatches(Call, *Callee) &&
              (HasDim3 ? Surplus % 2 : Surplus) == 0 && IsPointer(Is->Handle) &&
              all_of(Is->Answers,
                     [&](auto &One) { return IsPointer(One.Parameter); }) &&
              (Is->Block != gpu::BlockIn::Config || IsPointer(Is->BlockAt)) &&
              (Is->Block != gpu::BlockIn::Number ||
               Call.getArgOperand(Is->BlockAt)->getType()->isIntegerTy());
  return Fits ? std::optional(Found) : std::nullopt;
}

static Value *loadAt(IRBuilderBase &Builder, Type *Ty, Value *Base,
                     uint64_t Offset) {
  return Builder.CreateAlignedLoad(
      Ty, Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Base, Offset),
      Align(4));
}

static Value *inMemory(IRBuilderBase &Builder, ArrayRef<Value *> Parts) {
  if (Parts.front()->getType()->isPointerTy())
    return Parts.front();
  BasicBlock &Entry = Builder.GetInsertBlock()->getParent()->front();
  StructType *Whole = StructType::get(
      Builder.getContext(),
      to_vector(map_range(Parts, std::mem_fn(&Value::getType))));
  Value *Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Whole);
  for (auto [Index, Part] : enumerate(Parts))
    Builder.CreateStore(Part, Builder.CreateStructGEP(Whole, Slot, Index));
  return Slot;
}

Value *RuntimeCall::threads(IRBuilderBase &Builder, Arguments Args) const {
  Type *Int = Builder.getInt32Ty(), *Wide = Builder.getInt128Ty();
  Value *Given = Args[Is->BlockAt];
  if (Is->Block == gpu::BlockIn::Nothing)
    return Builder.getInt64(1);
  if (Is->Block == gpu::BlockIn::Answer)
    Given = loadAt(Builder, Int, Given, 0);
  if (Is->Block == gpu::BlockIn::Answer || Is->Block == gpu::BlockIn::Number)
    return Builder.CreateZExt(Given, Builder.getInt64Ty());
  uint64_t Start = Dim3 == 0 ? gpu::BlockInConfig : 0;
  if (Dim3 != 0)
    Given = inMemory(Builder, Args.slice(1 + Dim3, Dim3));
  Value *Product = ConstantInt::get(Wide, 1), *One = Product;
  for (uint64_t Offset : {0, 4, 8})
    Product = Builder.CreateMul(
        Product, Builder.CreateZExt(Builder.CreateFreeze(loadAt(
                                        Builder, Int, Given, Start + Offset)),
                                    Wide));
  Value *Less = Builder.CreateBinaryIntrinsic(Intrinsic::umin,
                                              Builder.CreateSub(Product, One),
                                              ConstantInt::get(Wide, UINT_MAX));
  return Builder.CreateTrunc(Builder.CreateAdd(Less, One),
                             Builder.getInt64Ty());
}

Value *RuntimeCall::argumentArray(Arguments Args) const {
  return Args[Is->Handle + 1 + 2 * Dim3];
}

/// The size of the shared memory stands between the array and the stream.
Value *RuntimeCall::stream(IRBuilderBase &Builder, Arguments Args) const {
  return Dim3 != 0 ? Args[3 + 2 * Dim3]
                   : loadAt(Builder, Builder.getPtrTy(), Args[Is->BlockAt],
                            gpu::StreamInConfig);
}

} // namespace calltailor
