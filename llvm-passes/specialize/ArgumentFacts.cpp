#include "llvm-passes/specialize/ArgumentFacts.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/ComparedFields.h"
#include "llvm-passes/analysis/StateData.h"
#include "llvm-passes/analysis/TypeAliasing.h"
#include "llvm-passes/specialize/Instantiate.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

using Range = std::pair<int64_t, int64_t>;

/// The ranges that the callee may read of \p Size bytes, if its pointer is
/// \p Start bytes into them. Other bytes must not tell two copies apart.
static SmallVector<Range>
rangesRead(const PointerAccesses &Uses, int64_t Start, int64_t Size,
           function_ref<bool(const Access &)> IsWanted = nullptr) {
  SmallVector<Range> Ranges, Merged;
  for (const Access &Read : Uses.Reads)
    if (!IsWanted || IsWanted(Read))
      Ranges.emplace_back(Start + Read.begin(),
                          std::min(Start + Read.end(), Size));
  if (!Uses.Escapes.empty() || any_of(Ranges, [&](Range R) {
        return R.first < 0 || R.first >= R.second;
      }))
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
      if (Read.isExact() && Read.Size <= limits::BlankBytes)
        Bytes.write(Start + Read.begin(),
                    All.slice(Start + Read.begin(), Read.Size));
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
  return ArgumentFact::object(Formal.getArgNo(), *Padded.toConstant(),
                              Padding + Start, Alignment.Modulus);
}

/// A write at a run-time index may seem to hit any field, but a load of another
/// type cannot see it. Returns the types of the writes that were so ignored, or
/// null.
static MDNode *addTypedFields(KnownBytes &Bytes, CallBase &Call, Pointee From,
                              int64_t Start, const PointerAccesses &Uses,
                              KnownMemory &Known, FactWishes Wishes) {
  SmallSetVector<Metadata *, 4> Stores = Known.doubtfulStores(*From.Base),
                                Ignored;
  for (const Access &Read :
       Stores.empty() ? ArrayRef<Access>() : ArrayRef(Uses.Reads)) {
    if (!Read.Type || !Read.isExact() ||
        Bytes.knows(Start + Read.begin(), Read.Size) ||
        (Wishes.IsWanted && !Wishes.IsWanted(Read)))
      continue;
    KnownBytes Field =
        Known.throughout(Call, {From.Base, From.Offset + Start + Read.begin()},
                         Read.Size, Read.Type);
    if (!Field.hasValues())
      continue;
    Bytes.write(Start + Read.begin(), Field);
    for (Metadata *Store : Stores)
      if (!typesMayAlias(Read.Type, cast<MDNode>(Store), *Call.getFunction(),
                         Known.Folder.Client))
        Ignored.insert(Store);
  }
  Stores.remove_if([&](Metadata *Store) { return !Ignored.contains(Store); });
  return Stores.empty() ? nullptr
                        : MDTuple::get(Call.getContext(), Stores.getArrayRef());
}

/// A field that points to another local object, as a capture by reference does,
/// may point to a constant one instead if the callee only reads through it.
static void addCapturedObjects(KnownBytes &Bytes, CallBase &Call, Pointee From,
                               const PointerAccesses &Uses,
                               KnownMemory &Known) {
  const DataLayout &Layout = Call.getDataLayout();
  for (const Access &Read : Uses.Reads) {
    if (!Read.Load || !Read.isExact() || Bytes.knows(Read.begin(), Read.Size) ||
        Read.Load->getType() != PointerType::getUnqual(Call.getContext()))
      continue;
    Value *Stored = Known.storedThroughout(
        Call, {From.Base, From.Offset + Read.begin()}, Read.Load->getType());
    Pointee Inner = Stored ? pointeeOf(*Stored, Layout) : Pointee{};
    auto *Slot = dyn_cast_or_null<AllocaInst>(Inner.Base);
    std::optional<SmallVector<Access>> Loads =
        Slot ? Uses.loadsOf(Read.begin(), Stored->getType()) : std::nullopt;
    if (!Loads || Known.sizeOf(*Slot) > limits::OwnObjectSize ||
        !all_of(*Loads, [&](const Access &One) {
          return Known.Accesses.of(*One.Load).onlyReads();
        }))
      continue;
    KnownBytes Object = Known.throughout(Call, {Slot, 0}, Known.sizeOf(*Slot));
    if (Object.hasValues() && Object.knows(0, Object.size()) &&
        Known.Folder.canInitialize(*Object.toConstant(), *Call.getModule()))
      Bytes.write(Read.begin(),
                  *replacementFor(*Call.getModule(),
                                  ArgumentFact::object(0, *Object.toConstant(),
                                                       Inner.Offset,
                                                       Slot->getAlign())));
  }
}

/// This covers every way along which PointerAccesses follows a pointer.
static bool mayComeFrom(Value &Pointer, Value &Base) {
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&Pointer);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Sources[Next], Objects, nullptr, /*MaxLookup=*/0);
    for (const Value *One : Objects) {
      Value &Object = const_cast<Value &>(*One);
      Value *Stored = valueBehindSlot(Object);
      Sources.insert(Stored ? Stored : &Object);
    }
  }
  return Sources.contains(&Base);
}

/// For an object that the callee changes or hands on, such as a machine or one
/// with a vtable. It counts only if it leads to constant data or code.
static std::optional<ArgumentFact>
findInitialFact(CallBase &Call, unsigned ArgNo, Pointee From, Argument &Formal,
                KnownMemory &Known, FactWishes Wishes) {
  const PointerAccesses &Uses = Known.Accesses.of(Formal);
  int64_t Size = Known.sizeOf(*From.Base) - From.Offset;
  if (Formal.hasByValAttr() || Known.neverChanges(*From.Base) ||
      From.Offset < 0 || Size <= 0 ||
      (Uses.Escapes.empty() && Uses.Writes.empty()))
    return std::nullopt;
  KnownBytes Bytes(Size, Call.getDataLayout(), Call.getContext());
  for (auto [Begin, End] : rangesRead(Uses, 0, Size, Wishes.IsWanted))
    Bytes.write(Begin, Known.before(Call, {From.Base, From.Offset + Begin},
                                    End - Begin));
  Bytes.forgetSymbolsIf([&](Constant &C) {
    auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(&C));
    return Variable && !Variable->isConstant();
  });
  if (!(Wishes.WantsNumbers ? Bytes.hasValues() : Bytes.hasSymbols()))
    return std::nullopt;
  Bytes.forgetBlanksOver(limits::BlankBytes);
  bool IsShared = Known.Accesses.of(*From.Base).IsCaptured ||
                  any_of(Call.data_ops(), [&](const Use &Other) {
                    return Other->getType()->isPointerTy() &&
                           Other.getOperandNo() != ArgNo &&
                           mayComeFrom(*Other, *From.Base);
                  });
  return ArgumentFact::pointee(
      Formal.getArgNo(),
      {Bytes.toConstant(), alignmentAt(Formal, From, Known),
       IsShared ? Lasting::UntilAnyWrite : Lasting::UntilWrittenHere});
}

static std::optional<ArgumentFact> findObjectFact(CallBase &Call, Pointee From,
                                                  Argument &Formal,
                                                  KnownMemory &Known,
                                                  FactWishes Wishes) {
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
    return Read.begin() < 0;
  });
  KnownAlignment Alignment = alignmentAt(Formal, From, Known);
  int64_t Start = MayGoBack ? From.Offset : 0;
  From.Offset -= Start;
  Size -= From.Offset;
  KnownBytes Bytes(Size, Layout, Call.getContext()), Padded = Bytes;
  Padded.leaveUnset(0, Size);
  SmallVector<Range> Ranges = rangesRead(Uses, Start, Size);
  for (auto [Begin, End] : rangesRead(Uses, Start, Size, Wishes.IsWanted)) {
    Pointee Part{From.Base, From.Offset + Begin};
    Bytes.write(Begin, ByValue ? Known.before(Call, Part, End - Begin)
                               : Known.throughout(Call, Part, End - Begin));
  }
  if (ByValue && !GetsOwnObject)
    for (const Access &Write : Uses.Writes)
      Bytes.forget(Write.begin(), Write.end() - Write.begin());
  MDNode *Ignored =
      ByValue ? nullptr
              : addTypedFields(Bytes, Call, From, Start, Uses, Known, Wishes);
  // A sanitizer guards the caller's object, and knows how long that lives.
  bool MayStandIn = !checksAccesses(*Formal.getParent());
  if (MayStandIn && Wishes.MayChange && Start == 0 && Uses.Writes.empty())
    addCapturedObjects(Bytes, Call, From, Uses, Known);
  forgetBlanks(Bytes, Uses, Start);
  if (!Bytes.hasValues())
    return std::nullopt;

  for (auto [Begin, End] : Ranges)
    Padded.write(Begin, Bytes.slice(Begin, End - Begin));
  // Of an argument, only the bytes from its pointer on are described.
  bool LacksStart =
      MayGoBack && isa<Argument>(From.Base) && !Known.isWholeObject(*From.Base);
  if (MayStandIn && Uses.onlyReads() && !MustStay && !Ignored && !LacksStart &&
      Formal.getType()->getPointerAddressSpace() == 0 &&
      !Padded.forgetBlanksOver(limits::BlankBytes) && Padded.knows(0, Size) &&
      Known.Folder.canInitialize(*Padded.toConstant(), *Call.getModule()))
    return asConstantObject(Formal, Padded, Start, Alignment);
  // Contents cannot describe bytes before the pointer. If the callee may read
  // such bytes, an unknown one at the end says that this is not the whole
  // object.
  Bytes = Bytes.slice(Start, Size - Start + (Start > 0 || LacksStart));
  if (!Bytes.hasValues())
    return std::nullopt;
  if (GetsOwnObject)
    return ArgumentFact::ownContents(Formal.getArgNo(), *Bytes.toConstant());
  return ArgumentFact::pointee(
      Formal.getArgNo(),
      {Bytes.toConstant(), Alignment, Lasting::Throughout, Ignored});
}

std::optional<ArgumentFact> findFact(CallBase &Call, unsigned ArgNo,
                                     Argument &Formal, KnownMemory &Known,
                                     FactWishes Wishes) {
  const DataLayout &Layout = Call.getDataLayout();
  Value *Actual = Call.getArgOperand(ArgNo);
  if (Formal.hasSwiftErrorAttr() || isa<UndefValue>(Actual))
    return std::nullopt;
  if (Constant *C = Known.constantOf(*Actual)) {
    // What is passed by value is the object, not its address.
    if (!Formal.hasByValAttr() && canMoveToCopy(*C))
      return ArgumentFact::value(Formal.getArgNo(), *canonical(C, Layout));
    Actual = C;
  }
  if (!Actual->getType()->isPointerTy()) {
    if (!marks::has(Formal, marks::Fields))
      return std::nullopt;
    KnownBytes Bytes = Known.bytesOf(*Actual);
    if (!Bytes.hasValues())
      return std::nullopt;
    return ArgumentFact::fields(Formal.getArgNo(), *Bytes.toConstant());
  }
  Pointee From = pointeeOf(*Actual, Layout);
  if (Known.sizeOf(*From.Base) > 0) {
    std::optional<ArgumentFact> Lasting =
        findObjectFact(Call, From, Formal, Known, Wishes);
    std::optional<ArgumentFact> Initial =
        Wishes.MayChange
            ? findInitialFact(Call, ArgNo, From, Formal, Known, Wishes)
            : std::nullopt;
    if (Lasting || Initial)
      return Initial && !(Lasting && Lasting->C == Initial->C) ? Initial
                                                               : Lasting;
  }
  if (!Wishes.MayChange || Formal.hasByValAttr())
    return std::nullopt;
  KnownBytes Compared = findComparedFields(Call, *Actual);
  forgetPossibleEnds(Compared, Formal, Known.Accesses);
  if (!Compared.hasValues())
    return std::nullopt;
  return ArgumentFact::pointee(Formal.getArgNo(),
                               {Compared.toConstant(),
                                alignmentAt(Formal, From, Known),
                                Lasting::UntilAnyWrite});
}

bool isAboutState(const ArgumentFact &Fact, Argument &Formal) {
  auto IsWritable = [](Constant *C) {
    auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(C));
    return Variable && !Variable->isConstant();
  };
  auto IsData = [&](auto Part) {
    return isa<GlobalVariable>(getUnderlyingObject(Part.second)) &&
           !IsWritable(Part.second);
  };
  Function &F = *Formal.getParent();
  return marks::countsByFrozenData(Formal) &&
         !marks::has(Formal, marks::Must) && !F.hasFnAttribute(marks::Must) &&
         (Fact.Is == ArgumentFact::Kind::Value
              ? IsWritable(Fact.C)
              : Fact.C && none_of(knownPartsOf(*Fact.C, F.getDataLayout()),
                                  IsData)) &&
         isState(Formal);
}

} // namespace calltailor
