// TransferMemory.cpp: Transfer's loads, stores and calls.
#include "llvm-passes/evaluate/Transfer.h"

#include "llvm-passes/analysis/TypeAliasing.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/support/CheckedAccesses.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

StoreTypes Transfer::typeOf(MDNode *Tag) {
  size_t Index = find(StoreTags, Tag) - StoreTags.begin();
  if (!Tag || Index == std::numeric_limits<StoreTypes>::digits)
    return AnyStore;
  if (Index == StoreTags.size())
    StoreTags.push_back(Tag);
  return StoreTypes(1) << Index;
}

StoreTypes Transfer::harmlessTo(LoadInst &Load) {
  StoreTypes Harmless = 0;
  for (auto [Index, Tag] : enumerate(StoreTags))
    if (!typesMayAlias(Load.getMetadata(LLVMContext::MD_tbaa), Tag, F,
                       Folder.Client))
      Harmless |= StoreTypes(1) << Index;
  return Harmless;
}

static bool isPastTheEnd(Constant &Pointer, const DataLayout &Layout) {
  APInt Offset(Layout.getIndexTypeSizeInBits(Pointer.getType()), 0);
  auto *Data = dyn_cast<GlobalVariable>(
      Pointer.stripAndAccumulateConstantOffsets(Layout, Offset, true));
  return Data && constantContentsOf(*Data) &&
         Offset.uge(Layout.getTypeAllocSize(Data->getValueType()));
}

Transfer::Outcome Transfer::load(LoadInst &I) {
  AbstractValue From = valueOf(*I.getPointerOperand());
  if (!From.Object) {
    if (From.C && isPastTheEnd(*From.C, Layout))
      return {{}, nullptr, false, nullptr, /*IsUndefined=*/true};
    Outcome Result = foldConstants(I);
    if (!Result.IsFolded)
      Result.Value.Cause = &I;
    return Result;
  }
  int64_t Size = storeSize(I.getType(), Layout);
  AbstractValue Found;
  if (From.isExactAddress() && Size > 0) {

    bool IsSuspect =
        any_of(Memory.cellsIn(*From.Object, From.Low, From.Low + Size),
               [](const Cell &One) { return One.Overwritten != 0; });
    Found = Memory.read(*From.Object, From.Low, I.getType(),
                        IsSuspect ? harmlessTo(I) : 0);
    if (Found.C)
      Found = withOrigin(canonical(Found.C, Layout), Found.FromData);
  }
  if (!Found.C && !Found.Object) {
    Memory.escapeContents(*From.Object, From.Low,
                          Size > 0 ? From.High + Size : Unbounded);
    Instruction *Cause =
        From.isExactAddress() ? Memory.lastClobber(*From.Object) : From.Cause;
    Found = AbstractValue::unknown(Cause ? Cause : &I);
  }
  return {Found, nullptr, /*IsFolded=*/Found.C != nullptr};
}

/// A \p Size of 0 is unknown.
void Transfer::store(Instruction &I, Value &Pointer, int64_t Size,
                     const AbstractValue &Stored, StoreTypes Type) {
  AbstractValue To = valueOf(Pointer);
  if (!To.Object) {
    Memory.escape(Stored);
    return Memory.clobberEscaped(
        Type, I, /*OnlyArguments=*/
        isa<GlobalVariable>(getUnderlyingObject(To.C ? To.C : &Pointer)));
  }
  if (isa<Argument>(To.Object) && Memory.hasEscaped(*To.Object))
    Memory.clobberEscaped(Type, I, /*OnlyArguments=*/true);
  if (!To.isExactAddress() || Size == 0) {
    Memory.escape(Stored);
    return Memory.clobber(*To.Object, To.Low,
                          Size > 0 ? To.High + Size : Unbounded, Type, I);
  }

  Memory.write(*To.Object, {To.Low, Size,
                            Stored.C || Stored.Object
                                ? Stored
                                : AbstractValue::unknown(
                                      Stored.Cause ? Stored.Cause : &I)});
}

void Transfer::copy(MemTransferInst &I) {
  AbstractValue To = valueOf(*I.getRawDest()),
                From = valueOf(*I.getRawSource());
  int64_t Size = lengthOf(*I.getLength());
  if (Size > 0 && To.isExactAddress() && From.isExactAddress() &&
      !isa<Argument>(To.Object))
    return Memory.copy(*To.Object, To.Low, *From.Object, From.Low, Size, I);
  if (From.Object)
    Memory.escapeContents(*From.Object, From.Low,
                          Size > 0 ? From.High + Size : Unbounded);
  AbstractValue Copied;
  if (From.C && To.isExactAddress() && Size > 0 && Size <= limits::BlankBytes) {
    Pointee Source = pointeeOf(*From.C, Layout);
    auto *Global = dyn_cast<GlobalVariable>(Source.Base);
    if (Constant *Contents = Global ? constantContentsOf(*Global) : nullptr) {
      KnownBytes Bytes(Size, Layout, I.getContext());
      Bytes.write(-Source.Offset, *Contents);
      Copied = AbstractValue::constant(Bytes.toConstant(), From.FromData);
    }
  }
  store(I, *I.getRawDest(), Size, Copied, AnyStore);
}

void Transfer::fill(MemSetInst &I) {
  int64_t Size = lengthOf(*I.getLength());
  auto *Byte = dyn_cast_or_null<ConstantInt>(valueOf(*I.getValue()).C);
  AbstractValue Filled;
  if (Byte && Byte->isZero() && Size > 0)
    Filled.C = Constant::getNullValue(ArrayType::get(Byte->getType(), Size));
  else if (Byte && Size > 0 && Size <= limits::BlankBytes)
    Filled.C = ConstantDataArray::getString(
        I.getContext(),
        std::string(Size, static_cast<char>(Byte->getZExtValue())),
        /*AddNull=*/false);
  store(I, *I.getRawDest(), Size, Filled, AnyStore);
}

PointerAccesses Transfer::accessesOf(CallBase &Call, unsigned ArgNo) {
  Function *Callee = calleeOf(Call);
  return Accesses.ofArgument(
      Call, ArgNo,
      Callee == &F || (Callee && isFallback(*Callee)) ? nullptr : Callee);
}

/// Whether the access behind \p Hidden needs no sanitizer if it goes to \p At.
bool Transfer::isValidAccess(Instruction &Hidden,
                             const AbstractValue &At) const {
  if (At.C)
    return isValidRead(Hidden, *At.C);
  // The caller has had these bytes in hand.
  return At.isExactAddress() && isa<Argument>(At.Object) &&
         all_of(Hidden.users(), [&](User *U) {
           return isa<LoadInst>(U) &&
                  Memory.read(*At.Object, At.Low, U->getType(), 0).C;
         });
}

Transfer::Outcome Transfer::call(CallBase &Call) {
  if (Value *Address = addressHiddenBy(Call);
      Address && isValidAccess(Call, valueOf(*Address)))
    return {valueOf(*Address), nullptr, /*IsFolded=*/true};
  if (Outcome Result = isa<CallInst>(Call) && !Call.isMustTailCall() &&
                               !Call.getType()->isVoidTy()
                           ? foldConstants(Call)
                           : Outcome();
      Result.IsFolded) {
    if (Result.End)
      store(Call, *Call.getArgOperand(1),
            storeSize(Result.End->getType(), Layout),
            AbstractValue::constant(Result.End, /*FromData=*/true), AnyStore);
    return Result;
  }
  if (Call.getIntrinsicID() ==
      Intrinsic::ptrmask) { // As va_arg aligns its pointer.
    AbstractValue Address = valueOf(*Call.getArgOperand(0));
    auto *Mask =
        dyn_cast_or_null<ConstantInt>(valueOf(*Call.getArgOperand(1)).C);
    if (Mask && Address.isExactAddress() && Address.isInsideObject() &&
        Call.getType() == Address.Object->getType() &&
        (~Mask->getValue())
            .ult(cast<AllocaInst>(Address.Object)->getAlign().value())) {
      Address.Low = Address.High &= Mask->getSExtValue();
      return {Address};
    }
  }
  // All reads come first, since a write may lose an address that was read.
  SmallVector<std::pair<AbstractValue, PointerAccesses>, 2> Passed;
  for (Use &Operand : Call.operands()) {
    AbstractValue Address = valueOf(*Operand);
    if (!Address.Object)
      continue;
    if (!Call.isArgOperand(&Operand) || !Operand->getType()->isPointerTy()) {
      Memory.escape(Address);
      continue;
    }
    PointerAccesses Uses = accessesOf(Call, Call.getArgOperandNo(&Operand));
    if (!Uses.Escapes.empty()) {

      Memory.escape(Address);
      Uses.Writes = {{&Call}};
    }
    for (const Access &Read : Uses.Reads)
      Memory.escapeContents(*Address.Object, Address.Low + Read.begin(),
                            Address.High + Read.end());
    Passed.emplace_back(Address, std::move(Uses));
  }
  if (!Call.onlyReadsMemory() && !Call.onlyAccessesInaccessibleMemory()) {
    for (auto &[Address, Uses] : Passed)
      for (const Access &Write : Uses.Writes)
        Memory.clobber(*Address.Object, Address.Low + Write.begin(),
                       Address.High + Write.end(), AnyStore, Call);
    Memory.clobberEscaped(AnyStore, Call);
  }
  return {isFreshAllocation(Call) ? allocate(Call)
                                  : AbstractValue::unknown(&Call)};
}

AbstractValue Transfer::allocate(CallBase &Call) {
  Memory.renew(Call);
  for (auto &[V, Known] : Values)
    if (Known.Object == &Call)
      Known = AbstractValue::unknown(&Call);
  return AbstractValue::address(Call);
}

/// Its value is never known, but it tells nobody the object's address.
AbstractValue Transfer::accessVolatile(Instruction &I,
                                       const AbstractValue &At) {
  int64_t Size = storeSize(getLoadStoreType(&I), Layout);
  int64_t End = Size > 0 ? At.High + Size : Unbounded;
  Memory.escapeContents(*At.Object, At.Low, End);
  Memory.clobber(*At.Object, At.Low, End, AnyStore, I);
  Memory.clobberEscaped(AnyStore, I);
  if (isa<StoreInst>(I))
    Memory.escape(valueOf(*I.getOperand(0)));
  return AbstractValue::unknown(&I);
}

} // namespace calltailor
