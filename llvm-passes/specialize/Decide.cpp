#include "llvm-passes/specialize/Decide.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Constants.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/Report.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace calltailor {

/// Larger objects are not searched for constants.
constexpr int64_t MaxObjectSize = 1 << 20;
/// A copy's own object doubles the stack that an argument by value takes.
constexpr int64_t MaxOwnObjectSize = 256;

std::optional<StringRef> whyNotSpecialize(const Function &Callee) {
  if (Callee.hasFnAttribute(WasCoroutine))
    return "it is a coroutine";
  if (marks::isKernel(Callee))
    return "it is a kernel";
  for (const Argument &Arg : Callee.args())
    if (Arg.hasInAllocaAttr() || Arg.hasPreallocatedAttr())
      return "its arguments are built in place on the stack";
  return whyNotCallCopy(Callee);
}

std::optional<StringRef> whyNotRedirect(const CallBase &Call,
                                        const Function &Callee) {
  if (!callMatches(Call, Callee))
    return "the call does not match its type";
  if (isa<CallBrInst>(Call))
    return "the call is a callbr";
  return std::nullopt;
}

/// Bytes that the callee never reads must not tell two copies apart.
static BitVector bytesRead(const PointerUses &Uses, int64_t Start,
                           int64_t Size) {
  BitVector Read(Size, !Uses.Escapes.empty());
  for (const Access &One : Uses.Reads) {
    if (!One.Offset || Start + *One.Offset < 0 ||
        Start + *One.Offset + One.Size > Size)
      return Read.set();
    Read.set(Start + *One.Offset, Start + *One.Offset + One.Size);
  }
  return Read;
}

/// What holds of the address that the callee sees.
static KnownAlignment alignmentAt(Argument &Formal, Pointee From,
                                  const KnownValues &Known) {
  Align Declared = Formal.getParamAlign().valueOrOne();
  if (Formal.hasByValAttr())
    return {
        std::max(Declared, Formal.getParent()->getDataLayout().getPrefTypeAlign(
                               Formal.getParamByValType()))};
  KnownAlignment Found = Known.alignmentOf(From);
  return Found.Modulus >= Declared ? Found : KnownAlignment{Declared};
}

/// The pointer is \p Start bytes into \p Bytes. Padding in front gives it, and
/// so each field, the alignment that it has in the caller's object.
static Binding asConstantObject(Argument &Formal, const Image &Bytes,
                                int64_t Start, KnownAlignment Alignment) {
  auto Padding = static_cast<int64_t>(Alignment.plus(-Start).Remainder);
  Image Padded(Padding + Bytes.size(), Formal.getParent()->getDataLayout(),
               Formal.getContext());
  Padded.leaveUnset(0, Padding);
  Padded.write(Padding, Bytes);
  return {Formal.getArgNo(), Binding::Kind::Object, Padded.toConstant(),
          Padding + Start, Alignment.Modulus.value()};
}

static std::optional<Binding> bindObject(CallBase &Call, Pointee From,
                                         Argument &Formal, KnownValues &Known) {
  const DataLayout &Layout = Call.getDataLayout();
  int64_t Size = Known.sizeOf(*From.Base);
  if (From.Offset < 0 || From.Offset > Size || Size > MaxObjectSize)
    return std::nullopt;
  const PointerUses &Uses = Known.Uses.of(Formal);
  bool ByValue = Formal.hasByValAttr();
  if (ByValue)
    Size = From.Offset + storeSize(Formal.getParamByValType(), Layout);
  // A guaranteed tail call can hand on only the object that came in.
  bool MustStay = Formal.hasByRefAttr() ||
                  (ByValue && hasMustTailCall(*Formal.getParent()));
  bool GetsOwnObject =
      ByValue && !MustStay && Size - From.Offset <= MaxOwnObjectSize;
  if (!GetsOwnObject && !Uses.Escapes.empty())
    return std::nullopt;

  // Look at the bytes from the pointer on, or at all if the callee may go back.
  bool MayGoBack = !ByValue && any_of(Uses.Reads, [](const Access &Read) {
    return Read.Offset.value_or(-1) < 0;
  });
  KnownAlignment Alignment = alignmentAt(Formal, From, Known);
  int64_t Start = MayGoBack ? From.Offset : 0;
  From.Offset -= Start;
  Size -= From.Offset;
  Image Bytes = ByValue ? Known.before(Call, From, Size)
                        : Known.throughout(Call, From, Size);
  if (ByValue && !GetsOwnObject)
    for (const Access &Write : Uses.Writes)
      Bytes.forget(Write.Offset.value_or(0), Write.Offset ? Write.Size : Size);
  BitVector Unread = bytesRead(Uses, Start, Size).flip();
  for (unsigned At : Unread.set_bits())
    Bytes.leaveUnset(At, 1);
  if (!Bytes.hasValues())
    return std::nullopt;

  if (Uses.onlyReads() && Bytes.knows(0, Size) && !MustStay &&
      Formal.getType()->getPointerAddressSpace() == 0 &&
      Known.Folder.canInitialize(*Bytes.toConstant(), *Call.getModule()))
    return asConstantObject(Formal, Bytes, Start, Alignment);
  for (unsigned At : Unread.set_bits())
    Bytes.forget(At, 1);
  if (Start != 0) // Contents cannot describe bytes before the pointer.
    return std::nullopt;
  if (GetsOwnObject)
    return Binding{Formal.getArgNo(), Binding::Kind::OwnContents,
                   Bytes.toConstant()};
  return Binding{Formal.getArgNo(), Binding::Kind::Contents, Bytes.toConstant(),
                 static_cast<int64_t>(Alignment.Remainder),
                 Alignment.Modulus.value()};
}

/// Writes what is known of a value that packs several fields.
static void findFields(Value &Packed, int64_t Offset, Image &Bytes,
                       const DataLayout &Layout) {
  Type *Ty = Packed.getType();
  if (auto *C = dyn_cast<Constant>(&Packed)) {
    if (!isa<UndefValue>(C))
      Bytes.write(Offset, *C);
  } else if (Ty->isIntegerTy() && Layout.typeSizeEqualsStoreSize(Ty)) {
    KnownBits Bits = computeKnownBits(&Packed, Layout);
    unsigned Size = Bits.getBitWidth() / 8;
    for (unsigned Index : seq(Size))
      if (KnownBits Byte = Bits.extractBits(8, 8 * Index); Byte.isConstant())
        Bytes.fill(Offset + (Layout.isBigEndian() ? Size - 1 - Index : Index),
                   1, Byte.getConstant().getZExtValue());
  } else if (unsigned Count = elementCount(Ty, Layout)) {
    int64_t Step = storeSize(Ty->getContainedType(0), Layout);
    for (unsigned Index : seq(Count))
      if (Value *Part = Ty->isArrayTy() ? FindInsertedValue(&Packed, Index)
                                        : findScalarElement(&Packed, Index))
        findFields(*Part, Offset + Index * Step, Bytes, Layout);
  }
}

static std::optional<Binding> bindFields(Value &Packed, Argument &Formal) {
  const DataLayout &Layout = Formal.getParent()->getDataLayout();
  Image Bytes(storeSize(Packed.getType(), Layout), Layout, Packed.getContext());
  findFields(Packed, 0, Bytes, Layout);
  if (!Bytes.hasValues())
    return std::nullopt;
  return Binding{Formal.getArgNo(), Binding::Kind::Fields, Bytes.toConstant()};
}

std::optional<Binding> bindArgument(CallBase &Call, unsigned ArgNo,
                                    Argument &Formal, KnownValues &Known) {
  const DataLayout &Layout = Call.getDataLayout();
  Value *Actual = Call.getArgOperand(ArgNo);
  if (Formal.hasSwiftErrorAttr() || isa<UndefValue>(Actual))
    return std::nullopt;
  if (Constant *C = Known.constantOf(*Actual)) {
    // What is passed by value is the object, not its address.
    if (!Formal.hasByValAttr() && canMoveToCopy(*C))
      return Binding{Formal.getArgNo(), Binding::Kind::Value,
                     canonical(C, Layout)};
    Actual = C;
  }
  if (!Actual->getType()->isPointerTy())
    return marks::has(Formal, marks::Fields) ? bindFields(*Actual, Formal)
                                             : std::nullopt;
  Pointee From = pointeeOf(*Actual, Layout);
  if (Known.sizeOf(*From.Base) == 0)
    return std::nullopt;
  return bindObject(Call, From, Formal, Known);
}

Argument *sourceParameter(Value &V) {
  constexpr size_t MaxSteps = 32;
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&V);
  for (size_t Next = 0; Next < Sources.size() && Next < MaxSteps; ++Next) {
    Value *Source = Sources[Next];
    if (auto *Arg = dyn_cast<Argument>(Source))
      return Arg;
    if (isa<AllocaInst>(Source)) { // The slot of an unoptimized parameter.
      for (User *U : Source->users())
        if (auto *Store = dyn_cast<StoreInst>(U))
          Sources.insert(Store->getValueOperand());
    } else if (auto *I = dyn_cast<Instruction>(Source);
               I && !isa<CallBase, PHINode>(I) && !I->isVolatile()) {
      Sources.insert(I->op_begin(), I->op_end());
    }
  }
  return nullptr;
}

std::string whyNotConstant(CallBase &Call, unsigned ArgNo) {
  Value &Actual = *Call.getArgOperand(ArgNo);
  std::string Reason =
      "the argument for " +
      marks::describeParameter(*directCallee(Call)->getArg(ArgNo));
  if (auto *C = dyn_cast<Constant>(&Actual); C && !canMoveToCopy(*C))
    return Reason + " is an address that cannot be used outside its caller";
  Reason += " is not a constant";
  if (Actual.getType()->isPointerTy() &&
      isa<AllocaInst>(getUnderlyingObject(&Actual)))
    return Reason + "; it is a local object that holds no constant that is "
                    "sure to stay the same during the call";
  Argument *Source = sourceParameter(Actual);
  if (!Source)
    return Reason;
  std::string Caller = "'" + displayName(*Call.getFunction()) + "'";
  if (marks::isMarked(*Source))
    return Reason + " in the general body of " + Caller;
  return Reason + "; it comes from " + marks::describeParameter(*Source) +
         " of " + Caller + ", which is not marked";
}

} // namespace calltailor
