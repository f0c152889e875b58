#include "llvm-passes/analysis/KnownMemory.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/TypeAliasing.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace calltailor {

KnownMemory::KnownMemory(Function &F, ConstantFolder Folder,
                         ArgumentContents Arguments)
    : Folder(Folder), F(F), Layout(F.getDataLayout()),
      Arguments(std::move(Arguments)),
      ReturnsTwice(FunctionProperties(F).has(Property::ReturnsTwice)) {
  for (Argument &Arg : F.args())
    if (this->Arguments.lookup(&Arg).Holds == Lasting::UntilAnyWrite)
      this->Arguments.erase(&Arg);
}

bool PointeeFacts::holdFor(MDNode *LoadType, Function &F, Host &Client) const {
  return !IgnoredStores ||
         none_of(IgnoredStores->operands(), [&](const MDOperand &Store) {
           return typesMayAlias(LoadType, cast<MDNode>(Store), F, Client);
         });
}

bool KnownMemory::isWholeObject(Value &Base) const {
  PointeeFacts Facts = Arguments.lookup(dyn_cast<Argument>(&Base));
  return Facts.Bytes && Facts.Holds == Lasting::Throughout &&
         !Facts.IgnoredStores &&
         KnownBytes(*Facts.Bytes, Layout).knows(0, sizeOf(Base));
}

SmallSetVector<Metadata *, 4> KnownMemory::doubtfulStores(Value &Base) {
  auto [Entry, IsNew] = Doubtful.try_emplace(&Base);
  if (MDNode *Earlier =
          IsNew ? Arguments.lookup(dyn_cast<Argument>(&Base)).IgnoredStores
                : nullptr)
    Entry->second.insert(Earlier->op_begin(), Earlier->op_end());
  if (IsNew && !neverChanges(Base))
    for (const Access &Write : Accesses.of(Base).Writes)
      if (!Write.isExact() && Write.Type)
        Entry->second.insert(Write.Type);
  return Entry->second;
}

DominatorTree &KnownMemory::dominators() {
  if (!Dominators)
    Dominators.emplace(F);
  return *Dominators;
}

Constant *KnownMemory::constantOf(Value &V) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return dyn_cast<Constant>(&V);
  auto [Entry, IsNew] = Computed.try_emplace(I, nullptr);
  if (!IsNew || Depth >= limits::ValueDepth)
    return Entry->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  Constant *Result = compute(*I);
  return Computed[I] = Result && !isa<UndefValue>(Result) ? Result : nullptr;
}

Constant *KnownMemory::compute(Instruction &I) {
  if (isa<PHINode, AllocaInst>(I) || I.mayHaveSideEffects() || I.isEHPad() ||
      I.isTerminator() || I.getType()->isVoidTy())
    return nullptr;
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Pointee From = pointeeOf(*Load->getPointerOperand(), Layout);
    if (isa<AllocaInst, Argument>(From.Base))
      return before(I, From, storeSize(I.getType(), Layout))
          .read(0, I.getType());
  }
  SmallVector<Constant *> Operands;
  for (Value *Operand : I.operands()) {
    Operands.push_back(constantOf(*Operand));
    if (!Operands.back())
      return nullptr;
  }
  return Folder.fold(I, Operands);
}

static bool isInCycle(BasicBlock &Block) {
  SmallVector<BasicBlock *> Next(successors(&Block));
  return !Next.empty() && isPotentiallyReachableFromMany(Next, &Block, nullptr);
}

int64_t KnownMemory::sizeOf(Value &Base) const {
  if (auto *Slot = dyn_cast<AllocaInst>(&Base)) {
    // Each time that an alloca runs, it makes another object.
    if (!Slot->isStaticAlloca() &&
        (ReturnsTwice || isInCycle(*Slot->getParent())))
      return 0;
    std::optional<TypeSize> Size = Slot->getAllocationSize(Layout);
    return Size && !Size->isScalable() ? static_cast<int64_t>(*Size) : 0;
  }
  if (auto *Global = dyn_cast<GlobalVariable>(&Base))
    return constantContentsOf(*Global)
               ? storeSize(Global->getValueType(), Layout)
               : 0;
  Constant *Contents = Arguments.lookup(dyn_cast<Argument>(&Base)).Bytes;
  return Contents ? storeSize(Contents->getType(), Layout) : 0;
}

KnownAlignment KnownMemory::alignmentOf(Pointee From) const {
  auto Found = Arguments.find(dyn_cast<Argument>(From.Base));
  return (Found == Arguments.end()
              ? KnownAlignment{From.Base->getPointerAlignment(Layout)}
              : Found->second.Alignment)
      .plus(From.Offset);
}

KnownBytes KnownMemory::bytesOf(Value &V) {
  Type *Ty = V.getType();
  KnownBytes Bytes(storeSize(Ty, Layout), Layout, F.getContext());
  if (Constant *C = constantOf(V)) {
    Bytes.write(0, *C);
    return Bytes;
  }
  if (Depth >= limits::ValueDepth)
    return Bytes;
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (auto *Load = dyn_cast<LoadInst>(&V); Load && Load->isSimple())
    return before(*Load, pointeeOf(*Load->getPointerOperand(), Layout),
                  Bytes.size());
  if (auto *Part = dyn_cast<ExtractValueInst>(&V);
      Part && Part->getNumIndices() == 1) {
    Value &Whole = *Part->getAggregateOperand();
    if (elementCount(Whole.getType(), Layout) > 0)
      return bytesOf(Whole).slice(
          elementOffset(Whole.getType(), Part->getIndices()[0], Layout),
          Bytes.size());
  } else if (Ty->isIntegerTy() && Layout.typeSizeEqualsStoreSize(Ty)) {
    KnownBits Bits = computeKnownBits(&V, Layout);
    for (unsigned Index : seq<unsigned>(Bytes.size()))
      if (KnownBits Byte = Bits.extractBits(8, 8 * Index); Byte.isConstant())
        Bytes.fill(Layout.isBigEndian() ? Bytes.size() - 1 - Index : Index, 1,
                   Byte.getConstant().getZExtValue());
  } else if (Bytes.size() <= limits::OwnObjectSize) {
    for (unsigned Index : seq(elementCount(Ty, Layout)))
      if (Value *Part = Ty->isVectorTy() ? findScalarElement(&V, Index)
                                         : FindInsertedValue(&V, Index))
        Bytes.write(elementOffset(Ty, Index, Layout), bytesOf(*Part));
  }
  return Bytes;
}

/// The \p Size bytes that \p Write leaves at \p Begin.
KnownBytes KnownMemory::writtenBy(const Access &Write, int64_t Begin,
                                  int64_t Size) {
  KnownBytes Bytes(Size, Layout, F.getContext());
  if (!Write.isExact())
    return Bytes;
  int64_t Skipped = Begin - Write.begin();
  if (auto *Store = dyn_cast<StoreInst>(Write.At))
    return bytesOf(*Store->getValueOperand()).slice(Skipped, Size);
  if (auto *Copy = dyn_cast<MemTransferInst>(Write.At)) {
    Constant *Known = constantOf(*Copy->getRawSource());
    Pointee From = pointeeOf(Known ? *Known : *Copy->getRawSource(), Layout);
    return before(*Copy, {From.Base, From.Offset + Skipped}, Size);
  }
  if (auto *Fill = dyn_cast<MemSetInst>(Write.At))
    if (auto *Byte =
            dyn_cast_or_null<ConstantInt>(constantOf(*Fill->getValue())))
      Bytes.fill(0, Size, Byte->getZExtValue());
  return Bytes;
}

SmallVector<ReachingWrites::Span>
KnownMemory::lastWrites(ReachingWrites::Moment Then, Pointee From, int64_t Size,
                        MDNode *Type) {
  const PointerAccesses &All = Accesses.of(*From.Base);
  // longjmp adds paths that the CFG does not show. A slot that is written
  // once, such as that of a parameter, has the same value on all of them.
  if ((ReturnsTwice && (All.Writes.size() != 1 || !All.Escapes.empty() ||
                        !isa<AllocaInst>(From.Base))) ||
      !dominators().isReachableFromEntry(Then.At.getParent()))
    return {};
  auto Counts = [&](const Access &Write) {
    return Write.isExact() || typesMayAlias(Type, Write.Type, F, Folder.Client);
  };
  ReachingWrites &Reaching =
      Writes
          .try_emplace({From.Base, Type}, All, sizeOf(*From.Base), dominators(),
                       Counts)
          .first->second;
  if (Reaching.hasEscaped(Then))
    return {};
  return Reaching.find(Then, From.Offset, From.Offset + Size);
}

Value *KnownMemory::storedThroughout(CallBase &Call, Pointee Field, Type *Ty) {
  int64_t Size = storeSize(Ty, Layout);
  if (!isa<AllocaInst>(Field.Base) || Field.Offset < 0 ||
      Field.Offset + Size > sizeOf(*Field.Base))
    return nullptr;
  SmallVector<ReachingWrites::Span> Spans =
      lastWrites({Call, /*IsAfter=*/true}, Field, Size);
  const Access *Write =
      Spans.size() == 1 && Spans[0].End - Spans[0].Begin == Size
          ? Spans[0].Write
          : nullptr;
  auto *Store = Write && Write->isExact() && Write->begin() == Field.Offset
                    ? dyn_cast<StoreInst>(Write->At)
                    : nullptr;
  return Store && Store->getValueOperand()->getType() == Ty
             ? Store->getValueOperand()
             : nullptr;
}

KnownBytes KnownMemory::bytesAt(ReachingWrites::Moment Then, Pointee From,
                                int64_t Size, MDNode *Type) {
  KnownBytes Bytes(Size, Layout, F.getContext());
  int64_t Whole = sizeOf(*From.Base);
  if (From.Offset < 0 || From.Offset + Size > Whole || Size == 0 ||
      Depth >= limits::ValueDepth)
    return Bytes;
  PointeeFacts OnEntry = Arguments.lookup(dyn_cast<Argument>(From.Base));
  if (!OnEntry.holdFor(Type, F, Folder.Client))
    return Bytes;
  if (!isa<AllocaInst>(From.Base) && OnEntry.Holds == Lasting::Throughout) {
    auto *Global = dyn_cast<GlobalVariable>(From.Base);
    Bytes.write(-From.Offset,
                Global ? *constantContentsOf(*Global) : *OnEntry.Bytes);
    return Bytes;
  }
  NestedReplays = Depth <= 1 ? 0 : NestedReplays + 1;
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (NestedReplays > limits::NestedReplays)
    return Bytes;
  for (auto [Begin, End, Write] : lastWrites(Then, From, Size, Type))
    if (Write)
      Bytes.write(Begin - From.Offset, writtenBy(*Write, Begin, End - Begin));
    else if (OnEntry.Bytes)
      Bytes.write(Begin - From.Offset,
                  KnownBytes(*OnEntry.Bytes, Layout).slice(Begin, End - Begin));
    else if (!checksAccesses(F))
      Bytes.leaveUnset(Begin - From.Offset, End - Begin);
  return Bytes;
}

} // namespace calltailor
