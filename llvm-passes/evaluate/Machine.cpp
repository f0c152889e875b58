#include "llvm-passes/evaluate/Machine.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/CharacterClasses.h"
#include "llvm-passes/analysis/TextFunctions.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

constexpr int64_t Unbounded = AbstractValue::Unbounded;

Machine::Machine(Function &F, const Premises &Given, BindingTimes &Times,
                 Host &Client)
    : Memory(F.getDataLayout(), CopiedCells), F(F), Layout(F.getDataLayout()),
      Given(Given), Times(Times), Folder(F, Client) {}

void Machine::start() {
  IsInEntry = true;
  FromEntry.clear();
  Values.clear();
  CopiedCells = 0;
  Memory = AbstractMemory(Layout, CopiedCells);
  for (Argument &Arg : F.args()) {
    PointeeFacts Facts = Given.Arguments.lookup(&Arg);
    if (!Facts.Bytes)
      continue;
    FromEntry[&Arg] = AbstractValue::address(Arg);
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
      Memory.escape(FromEntry[&Arg]);
  }
}

void Machine::resume(const AbstractMemory &Then) {
  IsInEntry = false;
  Values.clear();
  Memory = Then;
}

void Machine::define(Instruction &I, const AbstractValue &Known) {
  (IsInEntry ? FromEntry : Values)[&I] = Known;
  if (Known.isKnown() && Known.FromData)
    Times.noteFolded(I);
}

AbstractValue Machine::withOrigin(Constant *C, bool FromData) const {
  if (!C || isa<UndefValue>(C))
    return {};
  return AbstractValue::constant(
      C, FromData || (C->getType()->isPointerTy() &&
                      Given.Data.contains(getUnderlyingObject(C))));
}

AbstractValue Machine::valueOf(Value &V) const {
  if (auto *C = dyn_cast<Constant>(&V))
    return withOrigin(isa<ConstantExpr>(C) ? canonical(C, Layout) : C, false);
  auto Found = Values.find(&V);
  return Found != Values.end() ? Found->second : FromEntry.lookup(&V);
}

/// 0 if it is not known.
int64_t Machine::lengthOf(Value &Length) const {
  auto *Bytes = dyn_cast_or_null<ConstantInt>(valueOf(Length).C);
  return Bytes && Bytes->getValue().ult(Unbounded)
             ? static_cast<int64_t>(Bytes->getZExtValue())
             : 0;
}

Function *Machine::calleeOf(CallBase &Call) const {
  Function *Direct = directCallee(Call);
  return Direct
             ? Direct
             : dyn_cast_or_null<Function>(valueOf(*Call.getCalledOperand()).C);
}

/// For an instruction that may do anything with its operands.
AbstractValue Machine::giveUp(Instruction &I) {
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

Machine::Outcome Machine::foldConstants(Instruction &I) {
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
  if (SmallVector<Instruction *> Path; !C) {
    C = foldCharacterClass(I, [&](Value &V) { return valueOf(V).C; }, Path);
    FromData |= C != nullptr;
    for (Instruction *Step : C ? ArrayRef(Path) : ArrayRef<Instruction *>())
      Times.noteFolded(*Step);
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

AbstractValue Machine::compareAddresses(ICmpInst &I) {
  AbstractValue A = valueOf(*I.getOperand(0)), B = valueOf(*I.getOperand(1));
  auto IsInside = [](const AbstractValue &Address) {
    return Address.isExactAddress() && Address.isInsideObject();
  };
  std::optional<bool> Holds;
  if (A.Object == B.Object && IsInside(A) && IsInside(B) && !I.isSigned())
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
std::optional<AbstractValue> Machine::computeAddress(Instruction &I) {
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

Machine::Outcome Machine::compute(Instruction &I) {
  if (auto *Slot = dyn_cast<AllocaInst>(&I))
    return {Slot->isStaticAlloca() &&
                    storeSize(Slot->getAllocatedType(), Layout) > 0 &&
                    !Slot->isSwiftError()
                ? AbstractValue::address(I)
                : AbstractValue::unknown(&I)};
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
    std::optional<AbstractValue> Address = computeAddress(I);
    return {Address ? *Address : giveUp(I), nullptr,
            /*IsFolded=*/Address && Address->C};
  }
  return {};
}

/// LLVM does not see that the length of a part of a local buffer is small, and
/// keeps all tests of it for overflow.
std::optional<OffsetRange> Machine::rangeOfLength(Instruction &I) const {
  if (auto *Call = dyn_cast<CallInst>(&I);
      Call && !Call->isMustTailCall() &&
      Folder.libraryFunctionOf(*Call) == LibFunc_strnlen)
    if (int64_t Most = lengthOf(*Call->getArgOperand(1)))
      return OffsetRange{0, Most};
  if (I.getOpcode() != Instruction::Sub || compat::isGPU(*F.getParent()))
    return std::nullopt;
  AbstractValue End = valueOf(*I.getOperand(0)),
                Begin = valueOf(*I.getOperand(1));
  if (End.Object != Begin.Object || !End.isInsideObject() ||
      !Begin.isInsideObject() || End.Low < Begin.High)
    return std::nullopt;
  return OffsetRange{End.Low - Begin.High, End.High - Begin.Low};
}

Machine::Outcome Machine::run(Instruction &I) {
  Outcome Result = compute(I);
  if (Result.Read)
    Times.noteRead(I);
  if (!Result.IsFolded)
    Result.Length = rangeOfLength(I);
  if (!I.getType()->isVoidTy())
    define(I, Result.Value);
  return Result;
}

} // namespace calltailor
