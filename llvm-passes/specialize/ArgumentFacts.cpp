#include "llvm-passes/specialize/ArgumentFacts.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

using Range = std::pair<int64_t, int64_t>;

/// The ranges that the callee may read of \p Size bytes, if its pointer is
/// \p Start bytes into them. Other bytes must not tell two copies apart.
static SmallVector<Range> rangesRead(const PointerAccesses &Uses, int64_t Start,
                                     int64_t Size) {
  SmallVector<Range> Ranges, Merged;
  for (const Access &Read : Uses.Reads)
    Ranges.emplace_back(Start + Read.begin(), Start + Read.end());
  if (!Uses.Escapes.empty() ||
      any_of(Ranges, [&](Range R) { return R.first < 0 || R.second > Size; }))
    return {{0, Size}};
  sort(Ranges);
  for (Range Next : Ranges)
    if (!Merged.empty() && Next.first <= Merged.back().second)
      Merged.back().second = std::max(Merged.back().second, Next.second);
    else
      Merged.push_back(Next);
  return Merged;
}

/// Long blank stretches would take room in the object file for each copy. Only
/// what is read from them at a fixed place stays known.
static void forgetBlanks(KnownBytes &Bytes, const PointerAccesses &Uses,
                         int64_t Start) {
  KnownBytes All = Bytes;
  if (Bytes.forgetBlanksOver(limits::BlankBytes))
    for (const Access &Read : Uses.Reads)
      if (Read.Offset && Read.Size <= limits::BlankBytes)
        Bytes.write(Start + *Read.Offset,
                    All.slice(Start + *Read.Offset, Read.Size));
  if (!Bytes.hasValues()) // All the objects that are only blank share one.
    Bytes = All;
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
  KnownBytes Bytes(Size, Layout, Call.getContext()), Padded = Bytes;
  Padded.leaveUnset(0, Size);
  SmallVector<Range> Ranges = rangesRead(Uses, Start, Size);
  for (auto [Begin, End] : Ranges) {
    Pointee Part{From.Base, From.Offset + Begin};
    Bytes.write(Begin, ByValue ? Known.before(Call, Part, End - Begin)
                               : Known.throughout(Call, Part, End - Begin));
  }
  if (ByValue && !GetsOwnObject)
    for (const Access &Write : Uses.Writes)
      Bytes.forget(Write.begin(), Write.end() - Write.begin());
  forgetBlanks(Bytes, Uses, Start);
  if (!Bytes.hasValues())
    return std::nullopt;

  for (auto [Begin, End] : Ranges)
    Padded.write(Begin, Bytes.slice(Begin, End - Begin));
  if (Uses.onlyReads() && !MustStay &&
      Formal.getType()->getPointerAddressSpace() == 0 &&
      !Padded.forgetBlanksOver(limits::BlankBytes) && Padded.knows(0, Size) &&
      Known.Folder.canInitialize(*Padded.toConstant(), *Call.getModule()))
    return asConstantObject(Formal, Padded, Start, Alignment);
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
    KnownBytes Bytes = Known.bytesOf(*Actual);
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
