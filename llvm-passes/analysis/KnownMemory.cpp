#include "llvm-passes/analysis/KnownMemory.h"

#include "common/Limits.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace calltailor {

KnownMemory::KnownMemory(Function &F, ConstantFolder Folder,
                         ArgumentContents Arguments)
    : Folder(Folder), F(F), Layout(F.getDataLayout()),
      Arguments(std::move(Arguments)),
      ReturnsTwice(F.callsFunctionThatReturnsTwice()) {}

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

static bool reaches(Instruction &From, Instruction &To,
                    Instruction *Avoiding = nullptr) {
  BasicBlock *Block = From.getParent();
  if (Block == To.getParent() && From.comesBefore(&To))
    return true;
  SmallPtrSet<BasicBlock *, 1> Excluded;
  if (Avoiding) {
    if (Avoiding->getParent() == To.getParent())
      return false;
    Excluded.insert(Avoiding->getParent());
  }
  SmallVector<BasicBlock *> Next(successors(Block));
  return !Next.empty() &&
         isPotentiallyReachableFromMany(Next, To.getParent(), &Excluded);
}

int64_t KnownMemory::sizeOf(Value &Base) const {
  if (auto *Slot = dyn_cast<AllocaInst>(&Base)) {
    // Each time that an alloca runs, it makes another object.
    if (!Slot->isStaticAlloca() && (ReturnsTwice || reaches(*Slot, *Slot)))
      return 0;
    std::optional<TypeSize> Size = Slot->getAllocationSize(Layout);
    return Size && !Size->isScalable() ? static_cast<int64_t>(*Size) : 0;
  }
  if (auto *Global = dyn_cast<GlobalVariable>(&Base))
    return Folder.Client.readConstantMemory(*Global)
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

void KnownMemory::applyWrite(KnownBytes &Bytes, const Access &Write,
                             int64_t Start) {
  if (!Write.Offset)
    return Bytes.forget(0, Bytes.size());
  int64_t Offset = *Write.Offset - Start;
  Bytes.forget(Offset, Write.Size);
  if (auto *Store = dyn_cast<StoreInst>(Write.At)) {
    if (Constant *Stored = constantOf(*Store->getValueOperand()))
      Bytes.write(Offset, *Stored);
  } else if (auto *Fill = dyn_cast<MemSetInst>(Write.At)) {
    if (auto *Byte =
            dyn_cast_or_null<ConstantInt>(constantOf(*Fill->getValue())))
      Bytes.fill(Offset, Write.Size, Byte->getZExtValue());
  } else if (auto *Copy = dyn_cast<MemTransferInst>(Write.At)) {
    int64_t Begin = std::max<int64_t>(Offset, 0);
    int64_t End = std::min(Offset + Write.Size, Bytes.size());
    Value *Source = Copy->getRawSource();
    if (Constant *Known = constantOf(*Source))
      Source = Known;
    Pointee From = pointeeOf(*Source, Layout);
    From.Offset += Begin - Offset;
    Bytes.write(Begin, before(*Copy, From, End - Begin));
  }
}

/// The writes that dominate \p At happen in a fixed order. Any other write
/// spoils its bytes, unless each path from it to \p At passes a later one.
void KnownMemory::replayWrites(KnownBytes &Bytes, Instruction &At,
                               Pointee From) {
  SmallVector<Access> Certain, Possible;
  DominatorTree &Tree = dominators();
  for (const Access &Write : Accesses.of(*From.Base).Writes) {
    if (Write.Offset && (*Write.Offset >= From.Offset + Bytes.size() ||
                         *Write.Offset + Write.Size <= From.Offset))
      continue;
    (Tree.dominates(Write.At, &At) ? Certain : Possible).push_back(Write);
  }
  sort(Certain, [&](const Access &A, const Access &B) {
    return Tree.dominates(A.At, B.At);
  });
  Bytes.leaveUnset(0, Bytes.size());
  auto SpoilUnless = [&](Instruction *Overwrite) {
    erase_if(Possible, [&](const Access &Write) {
      return !reaches(*Write.At, At, Overwrite);
    });
    for (const Access &Write : Possible)
      Bytes.forget(Write.Offset ? *Write.Offset - From.Offset : 0,
                   Write.Offset ? Write.Size : Bytes.size());
  };
  SpoilUnless(nullptr);
  for (const Access &Write : Certain) {
    applyWrite(Bytes, Write, From.Offset);
    SpoilUnless(Write.At);
  }
}

KnownBytes KnownMemory::before(Instruction &At, Pointee From, int64_t Size) {
  KnownBytes Bytes(Size, Layout, F.getContext());
  if (From.Offset < 0 || From.Offset + Size > sizeOf(*From.Base) || Size == 0 ||
      Depth >= limits::ValueDepth)
    return Bytes;
  NestedReplays = Depth <= 1 ? 0 : NestedReplays + 1;
  if (NestedReplays > limits::NestedReplays && isa<AllocaInst>(From.Base))
    return Bytes;
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (auto *Global = dyn_cast<GlobalVariable>(From.Base))
    Bytes.write(-From.Offset, *Folder.Client.readConstantMemory(*Global));
  else if (auto *Arg = dyn_cast<Argument>(From.Base))
    Bytes.write(-From.Offset, *Arguments.lookup(Arg).Bytes);
  // longjmp adds paths that the CFG does not show. A slot that is written
  // once, such as that of a parameter, has the same value on all of them.
  else if (const PointerAccesses &All = Accesses.of(*From.Base);
           (!ReturnsTwice || (All.Writes.size() == 1 && All.Escapes.empty())) &&
           dominators().isReachableFromEntry(At.getParent()) &&
           none_of(All.Escapes,
                   [&](Instruction *Escape) { return reaches(*Escape, At); }))
    replayWrites(Bytes, At, From);
  return Bytes;
}

KnownBytes KnownMemory::throughout(CallBase &Call, Pointee From, int64_t Size) {
  KnownBytes Bytes = before(Call, From, Size);
  if (!isa<AllocaInst>(From.Base))
    return Bytes;
  const PointerAccesses &All = Accesses.of(*From.Base);
  if (is_contained(All.Escapes, &Call))
    Bytes.forget(0, Size);
  for (const Access &Write : All.Writes)
    if (Write.At == &Call)
      Bytes.forget(Write.Offset ? *Write.Offset - From.Offset : 0,
                   Write.Offset ? Write.Size : Size);
  return Bytes;
}

} // namespace calltailor
