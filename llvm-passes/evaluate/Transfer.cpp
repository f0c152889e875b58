#include "llvm-passes/evaluate/Transfer.h"

#include "llvm-passes/analysis/CharacterClasses.h"
#include "llvm-passes/analysis/TextFunctions.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

static bool isTracked(const AllocaInst &Object) {
  return Object.isStaticAlloca() && !Object.isSwiftError() &&
         storeSize(Object.getAllocatedType(), Object.getDataLayout()) > 0;
}

bool isFixedAddress(Value &V, const DataLayout &Layout) {
  if (auto *Object = dyn_cast<AllocaInst>(&V))
    return Object->isStaticAlloca();
  auto *Object = isa<GetElementPtrInst>(V)
                     ? dyn_cast<AllocaInst>(splitOffset(V, Layout).first)
                     : nullptr;
  return Object && isTracked(*Object);
}

Transfer::Transfer(Function &F, const Premises &Given, Host &Client)
    : Memory(F.getDataLayout(), CopiedCells), F(F), Layout(F.getDataLayout()),
      Given(Given), Folder(F, Client) {
  for (Argument &Arg : F.args()) {
    PointeeFacts Facts = Given.Arguments.lookup(&Arg);
    if (!Facts.Bytes)
      continue;

    StoreTypes Ignored = 0;
    bool HasRoom = true;
    for (const MDOperand &Tag : Facts.IgnoredStores
                                    ? Facts.IgnoredStores->operands()
                                    : ArrayRef<MDOperand>()) {
      Ignored |= typeOf(cast<MDNode>(Tag));
      HasRoom &= typeOf(cast<MDNode>(Tag)) != AnyStore;
    }
    for (auto [Offset, Part] : knownPartsOf(*Facts.Bytes, Layout))
      if (HasRoom)
        Memory.write(Arg,
                     {Offset, storeSize(Part->getType(), Layout),
                      AbstractValue::constant(Part, /*FromData=*/true), Ignored,
                      /*IsFixed=*/Facts.Holds == Lasting::Throughout});
    if (Facts.Holds != Lasting::UntilWrittenHere)
      Memory.escape(AbstractValue::address(Arg));
  }
}

void Transfer::restart(const AbstractMemory &Then) {
  Values.clear();
  Memory = Then;
}

void Transfer::define(Value &V, const AbstractValue &Known) {
  Values[&V] = Known;
}

AbstractValue Transfer::withOrigin(Constant *C, bool FromData) const {
  if (!C || isa<UndefValue>(C))
    return {};
  return AbstractValue::constant(
      C, FromData || (C->getType()->isPointerTy() &&
                      Given.Data.contains(getUnderlyingObject(C))));
}

AbstractValue Transfer::valueOf(Value &V) const {
  if (auto *C = dyn_cast<Constant>(&V))
    return withOrigin(isa<ConstantExpr>(C) ? canonical(C, Layout) : C, false);
  if (auto Found = Values.find(&V); Found != Values.end())
    return Found->second;
  if (auto *Arg = dyn_cast<Argument>(&V))
    return Given.Arguments.lookup(Arg).Bytes ? AbstractValue::address(V)
                                             : AbstractValue();
  if (!isFixedAddress(V, Layout))
    return {};
  auto [Object, Offset] = splitOffset(V, Layout);
  if (!isTracked(cast<AllocaInst>(*Object)))
    return {};
  AbstractValue Address = AbstractValue::address(*Object);
  Address.Low = Address.High = Offset;
  return Address;
}

/// 0 if it is not known.
int64_t Transfer::lengthOf(Value &Length) const {
  auto *Bytes = dyn_cast_or_null<ConstantInt>(valueOf(Length).C);
  return Bytes && Bytes->getValue().ult(Unbounded)
             ? static_cast<int64_t>(Bytes->getZExtValue())
             : 0;
}

Function *Transfer::calleeOf(CallBase &Call) const {
  Function *Direct = directCallee(Call);
  return Direct
             ? Direct
             : dyn_cast_or_null<Function>(valueOf(*Call.getCalledOperand()).C);
}

/// For an instruction that may do anything with its operands.
AbstractValue Transfer::giveUp(Instruction &I) {
  Instruction *Cause = nullptr;
  for (Value *Operand : I.operands()) {
    AbstractValue Known = valueOf(*Operand);
    Memory.escape(Known);
    Cause = Cause ? Cause : Known.Cause;
  }
  if (I.mayWriteToMemory())
    Memory.clobberEscaped(AnyStore, I);
  return AbstractValue::unknown(Cause && !isa<CallBase>(I) ? Cause : &I);
}

Transfer::Outcome Transfer::foldConstants(Instruction &I) {
  SmallVector<Constant *, 4> Operands;
  bool FromData = false;
  for (Value *Operand : I.operands()) {
    AbstractValue Known = valueOf(*Operand);
    Operands.push_back(Known.C);
    FromData |= Known.FromData;
  }
  Outcome Result;
  Constant *C = nullptr;
  if (auto *Call = dyn_cast<CallInst>(&I); Call && !isa<IntrinsicInst>(I)) {
    if (std::optional<TextResult> Found =
            foldTextFunction(*Call, Operands, Folder)) {
      C = Found->Value;
      Result.End = Found->End ? canonical(Found->End, Layout) : nullptr;
      Result.Read = Operands[0];
    }
  } else if (I.getOpcode() == Instruction::And) {
    C = foldAlignmentTest(Operands[0], Operands[1], Layout);
  }
  if (!C) {
    C = foldCharacterClass(I, [&](Value &V) { return valueOf(V).C; });
    FromData |= C != nullptr;
  }
  if (!C && !is_contained(Operands, nullptr) && !I.mayWriteToMemory()) {
    C = Folder.fold(I, Operands);
    Result.Read = C && isa<LoadInst>(I) ? Operands[0] : nullptr;
  } else if (!C && I.getType()->isIntegerTy() &&
             isa<SelectInst, BinaryOperator>(I) &&
             any_of(Operands, [](Constant *One) {
               return One && (One->isNullValue() || One->isAllOnesValue());
             })) { // As in "x && false".
    SmallVector<Value *> Mixed;
    for (auto [Operand, Known] : zip_equal(I.operands(), Operands))
      Mixed.push_back(Known ? Known : Operand.get());
    C = dyn_cast_or_null<ConstantInt>(
        simplifyInstructionWithOperands(&I, Mixed, Layout));
  }
  if (C && isa<ConstantExpr>(C))
    C = canMoveToCopy(*C) ? canonical(C, Layout) : nullptr;
  Result.Value = withOrigin(C, FromData || Result.Read);
  Result.IsFolded = Result.Value.C != nullptr;
  return Result.IsFolded ? Result : Outcome();
}

AbstractValue Transfer::compareAddresses(ICmpInst &I) {
  AbstractValue A = valueOf(*I.getOperand(0)), B = valueOf(*I.getOperand(1));
  auto IsInside = [](const AbstractValue &Address) {
    return Address.isExactAddress() && Address.isInsideObject();
  };
  std::optional<bool> Holds;
  if (A.Object == B.Object && A.isExactAddress() && B.isExactAddress() &&
      (I.isEquality() || (IsInside(A) && IsInside(B) && !I.isSigned())))
    Holds =
        ICmpInst::compare(APInt(64, A.Low), APInt(64, B.Low), I.getPredicate());
  else if (IsInside(A) && B.C && isa<ConstantPointerNull>(B.C) &&
           I.isEquality() &&
           !NullPointerIsDefined(&F, B.C->getType()->getPointerAddressSpace()))
    Holds = I.getPredicate() == ICmpInst::ICMP_NE;
  return Holds ? AbstractValue::constant(
                     ConstantInt::getBool(I.getContext(), *Holds),
                     A.FromData || B.FromData)
               : AbstractValue::unknown(&I);
}

/// For an instruction that keeps track of the addresses among its operands.
std::optional<AbstractValue> Transfer::computeAddress(Instruction &I) {
  if (I.getType()->isVectorTy() || I.getNumOperands() == 0)
    return std::nullopt;
  AbstractValue First = valueOf(*I.getOperand(0));
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return compareAddresses(*Compare);
  if (isa<SelectInst>(I)) {
    AbstractValue Either =
        Memory.meet(valueOf(*I.getOperand(1)), valueOf(*I.getOperand(2)));
    Either.Cause = Either.Cause ? Either.Cause : &I;
    return Either;
  }
  if (!First.Object)
    return std::nullopt;
  if (isa<FreezeInst, AddrSpaceCastInst>(I) && First.isExactAddress())
    return First;
  if (isa<PtrToIntInst>(I) &&
      I.getOperand(0)->getType() == First.Object->getType() &&
      I.getType() == Layout.getIntPtrType(First.Object->getType()))
    return First;
  if (I.getOpcode() == Instruction::Sub) {
    AbstractValue Second = valueOf(*I.getOperand(1));
    if (First.Object != Second.Object)
      return std::nullopt;
    return First.isKnown() && Second.isKnown()
               ? AbstractValue::constant(
                     ConstantInt::getSigned(I.getType(),
                                            First.Low - Second.Low),
                     First.FromData || Second.FromData)
               : AbstractValue::unknown(&I);
  }
  auto *Element = dyn_cast<GEPOperator>(&I);
  if (!Element)
    return std::nullopt;
  for (Value *Index : Element->indices()) {
    AbstractValue Known = valueOf(*Index);
    Memory.escape(Known);
    First.FromData |= Known.FromData;
    First.Cause = First.Cause ? First.Cause : Known.Cause;
  }
  OffsetRange Moved = OffsetRange{First.Low, First.High}.plus(
      *Element, Layout, [&](Value &Index) { return valueOf(Index).C; });
  if (Element->isInBounds() && First.isInsideObject() && Moved.High >= 0 &&
      Moved.Low <= First.objectSize())
    Moved = {std::max<int64_t>(Moved.Low, 0),
             std::min(Moved.High, First.objectSize())};
  First.Low = Moved.Low;
  First.High = Moved.High;
  return First;
}

/// For an instruction that builds a struct or takes it apart.
std::optional<AbstractValue> Transfer::computeFields(Instruction &I) {
  if (!isa<InsertValueInst, ExtractValueInst>(I) ||
      !I.getOperand(0)->getType()->isStructTy())
    return std::nullopt;
  AbstractValue Whole = valueOf(*I.getOperand(0));
  Constant *Fields = Whole.C ? Whole.C : Whole.Fields;
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    Constant *Field =
        Fields
            ? ConstantFoldExtractValueInstruction(Fields, Extract->getIndices())
            : nullptr;
    if (!Field || isa<UndefValue>(Field) || Field->getType()->isAggregateType())
      return std::nullopt;
    return withOrigin(Field, Whole.FromData);
  }
  AbstractValue Field = valueOf(*I.getOperand(1));
  Memory.escape(Field);
  AbstractValue Result =
      AbstractValue::unknown(Field.Cause ? Field.Cause : Whole.Cause);
  Result.Fields = ConstantFoldInsertValueInstruction(
      Fields ? Fields : PoisonValue::get(I.getType()),
      Field.C ? Field.C : PoisonValue::get(I.getOperand(1)->getType()),
      cast<InsertValueInst>(I).getIndices());
  if (isa_and_nonnull<UndefValue>(Result.Fields))
    Result.Fields = nullptr;
  Result.FromData = Result.Fields && (Whole.FromData || Field.FromData);
  return Result;
}

Transfer::Outcome Transfer::compute(Instruction &I) {
  if (isFixedAddress(I, Layout))
    return {valueOf(I)};
  if (isa<AllocaInst>(I))
    return {AbstractValue::unknown(&I)};
  if (Value *Pointer = getLoadStorePointerOperand(&I);
      Pointer && I.isVolatile() && !I.isAtomic() && valueOf(*Pointer).Object)
    return {accessVolatile(I, valueOf(*Pointer))};
  if (I.isVolatile() || I.isAtomic())
    return {giveUp(I)};
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return load(*Load);
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value &Stored = *Store->getValueOperand();
    AbstractValue Known = valueOf(Stored);
    if (Known.Object && Stored.getType()->isPointerTy() &&
        Stored.getType() != Known.Object->getType()) {
      Memory.escape(Known);
      Known = {};
    }
    store(I, *Store->getPointerOperand(), storeSize(Stored.getType(), Layout),
          Known, typeOf(I.getMetadata(LLVMContext::MD_tbaa)));
  } else if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    copy(*Copy);
  } else if (auto *Fill = dyn_cast<MemSetInst>(&I)) {
    fill(*Fill);
  } else if (I.isLifetimeStartOrEnd()) {
    if (AbstractValue Slot = valueOf(*cast<CallBase>(I).args().end()[-1]);
        Slot.Object)
      Memory.clear(*Slot.Object);
  } else if (I.getType()->isVoidTy() &&
             (isAssumeLikeIntrinsic(&I) || isCheck(I))) {
    return {};
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    return call(*Call);
  } else if (I.getType()->isVoidTy() || I.isTerminator() || I.isEHPad()) {
    giveUp(I);
    return {AbstractValue::unknown(&I)};
  } else {
    AbstractValue Condition =
        isa<SelectInst>(I) ? valueOf(*I.getOperand(0)) : AbstractValue();
    if (isa_and_nonnull<ConstantInt>(Condition.C) &&
        !Condition.C->getType()->isVectorTy()) {
      AbstractValue Picked =
          valueOf(*I.getOperand(Condition.C->isOneValue() ? 1 : 2));
      Picked.FromData |= Condition.FromData && Picked.isKnown();
      return {Picked, nullptr, /*IsFolded=*/Picked.C != nullptr};
    }
    if (Outcome Result = foldConstants(I); Result.IsFolded)
      return Result;
    std::optional<AbstractValue> Known = computeFields(I);
    if (!Known)
      Known = computeAddress(I);
    return {Known ? *Known : giveUp(I), nullptr,
            /*IsFolded=*/Known && Known->C};
  }
  return {};
}

Transfer::Outcome Transfer::run(Instruction &I) {
  Outcome Result = compute(I);

  if (!I.getType()->isVoidTy())
    define(I, Result.Value);
  return Result;
}

} // namespace calltailor
