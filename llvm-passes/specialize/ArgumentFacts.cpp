#include "llvm-passes/specialize/ArgumentFacts.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/specialize/PackedFields.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace calltailor {

/// Bytes that the callee never reads must not tell two copies apart.
static BitVector bytesRead(const PointerAccesses &Uses, int64_t Start,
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
                                  const KnownMemory &Known) {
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
static ArgumentFact asConstantObject(Argument &Formal, const KnownBytes &Bytes,
                                     int64_t Start, KnownAlignment Alignment) {
  auto Padding = static_cast<int64_t>(Alignment.plus(-Start).Remainder);
  KnownBytes Padded(Padding + Bytes.size(), Formal.getParent()->getDataLayout(),
                    Formal.getContext());
  Padded.leaveUnset(0, Padding);
  Padded.write(Padding, Bytes);
  return {Formal.getArgNo(), ArgumentFact::Kind::Object, Padded.toConstant(),
          Padding + Start, Alignment.Modulus.value()};
}

static std::optional<ArgumentFact> findObjectFact(CallBase &Call, Pointee From,
                                                  Argument &Formal,
                                                  KnownMemory &Known) {
  const DataLayout &Layout = Call.getDataLayout();
  int64_t Size = Known.sizeOf(*From.Base);
  if (From.Offset < 0 || From.Offset > Size || Size > limits::ObjectSize)
    return std::nullopt;
  const PointerAccesses &Uses = Known.Accesses.of(Formal);
  bool ByValue = Formal.hasByValAttr();
  if (ByValue)
    Size = From.Offset + storeSize(Formal.getParamByValType(), Layout);
  // A guaranteed tail call can hand on only the object that came in.
  bool MustStay = Formal.hasByRefAttr() ||
                  (ByValue && hasMustTailCall(*Formal.getParent()));
  bool GetsOwnObject =
      ByValue && !MustStay && Size - From.Offset <= limits::OwnObjectSize;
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
  KnownBytes Bytes = ByValue ? Known.before(Call, From, Size)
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
    return ArgumentFact{Formal.getArgNo(), ArgumentFact::Kind::OwnContents,
                        Bytes.toConstant()};
  return ArgumentFact{
      Formal.getArgNo(), ArgumentFact::Kind::Contents, Bytes.toConstant(),
      static_cast<int64_t>(Alignment.Remainder), Alignment.Modulus.value()};
}

std::optional<ArgumentFact> findFact(CallBase &Call, unsigned ArgNo,
                                     Argument &Formal, KnownMemory &Known) {
  const DataLayout &Layout = Call.getDataLayout();
  Value *Actual = Call.getArgOperand(ArgNo);
  if (Formal.hasSwiftErrorAttr() || isa<UndefValue>(Actual))
    return std::nullopt;
  if (Constant *C = Known.constantOf(*Actual)) {
    // What is passed by value is the object, not its address.
    if (!Formal.hasByValAttr() && canMoveToCopy(*C))
      return ArgumentFact{Formal.getArgNo(), ArgumentFact::Kind::Value,
                          canonical(C, Layout)};
    Actual = C;
  }
  if (!Actual->getType()->isPointerTy()) {
    if (!marks::has(Formal, marks::Fields))
      return std::nullopt;
    KnownBytes Bytes = findFields(*Actual, Layout);
    if (!Bytes.hasValues())
      return std::nullopt;
    return ArgumentFact{Formal.getArgNo(), ArgumentFact::Kind::Fields,
                        Bytes.toConstant()};
  }
  Pointee From = pointeeOf(*Actual, Layout);
  if (Known.sizeOf(*From.Base) == 0)
    return std::nullopt;
  return findObjectFact(Call, From, Formal, Known);
}

} // namespace calltailor
