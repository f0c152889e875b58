#include "llvm-passes/analysis/PointerAccesses.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/OwnBodies.h"

#include "llvm/Analysis/PtrUseVisitor.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace calltailor {

/// The only store to a stack slot that is otherwise just loaded.
static StoreInst *onlyStoreTo(Value &Slot) {
  if (!isa<AllocaInst>(Slot))
    return nullptr;
  StoreInst *Found = nullptr;
  for (User *U : Slot.users()) {
    auto *Store = dyn_cast<StoreInst>(U);
    auto *Load = dyn_cast<LoadInst>(U);
    if (Store && !Found && Store->isSimple() &&
        Store->getValueOperand() != &Slot)
      Found = Store;
    else if (!Load || !Load->isSimple() || !Load->getType()->isPointerTy())
      return nullptr;
  }
  return Found;
}

Value *valueBehindSlot(Value &Loaded) {
  auto *Load = dyn_cast<LoadInst>(&Loaded);
  StoreInst *Store = Load ? onlyStoreTo(*Load->getPointerOperand()) : nullptr;
  return Store && Store->getValueOperand()->getType() == Load->getType()
             ? Store->getValueOperand()
             : nullptr;
}

Pointee pointeeOf(Value &Pointer, const DataLayout &Layout) {
  Pointee Direct{&Pointer, 0}, Found = Direct;
  for (unsigned Step = 0; Found.Base && Step < limits::PointerSlots; ++Step) {
    APInt Offset(Layout.getIndexTypeSizeInBits(Found.Base->getType()), 0);
    Value *Base = Found.Base->stripAndAccumulateConstantOffsets(
        Layout, Offset, /*AllowNonInbounds=*/true);
    if (Offset.abs().uge(limits::AccessExtent))
      break;
    Found = {Base, Found.Offset + Offset.getSExtValue()};
    // A slot may hold what an instruction gave in an earlier turn of a loop.
    if (!isa<Instruction>(Base) || isa<AllocaInst>(Base))
      return Found;
    if (Step == 0)
      Direct = Found;
    Found.Base = valueBehindSlot(*Base);
  }
  return Direct;
}

bool pointsInto(const Value &Pointer, const Value &Base) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Pointer, Objects);
  return Objects.size() == 1 && Objects.front() == &Base;
}

bool PointerAccessCache::maySummarize(const Function &F) {
  auto [Entry, IsNew] = Summarizable.try_emplace(&F);
  if (IsNew)
    Entry->second = !whyNot(Transformation::Summarize, F);
  return Entry->second;
}

Argument *PointerAccessCache::receiverOf(CallBase &Call, unsigned ArgNo,
                                         Function *Callee) {
  Argument *Formal = Callee && !Callee->isDeclaration() &&
                             callMatches(Call, *Callee) &&
                             ArgNo < Callee->arg_size()
                         ? Callee->getArg(ArgNo)
                         : callbackParameter(Call, ArgNo);
  return Formal && !Formal->hasByValAttr() && maySummarize(*Formal->getParent())
             ? Formal
             : nullptr;
}

class PointerWalk : public PtrUseVisitor<PointerWalk> {
public:
  PointerWalk(Value &Base, const DataLayout &Layout, PointerAccessCache &Cache)
      : PtrUseVisitor(Layout), Base(Base), Cache(Cache) {}

  PointerAccesses run() {
    // LLVM 19 cannot start at an argument. So the uses are queued by hand, and
    // the visit starts at an instruction that has none.
    for (Use &First : Base.uses())
      Worklist.push_back({{&First, true},
                          APInt(DL.getIndexTypeSizeInBits(Base.getType()), 0)});
    unique_value Start(new FreezeInst(PoisonValue::get(Base.getType())));
    visitPtr(cast<Instruction>(*Start));
    if (PassedOnShifted)
      for (Access &Any : concat<Access>(Uses.Reads, Uses.Writes))
        Any.Start = {};
    // A pointer to the object itself, such as that to the top of its own stack,
    // escapes only when it is read.
    for (int64_t Field : OwnFields) {
      Uses.IsCaptured = true;
      for (const Access &Read : Uses.Reads)
        if (Read.begin() < Field + DL.getPointerTypeSize(Base.getType()) &&
            Read.end() > Field)
          Uses.Escapes.push_back(Read.At);
    }
    // A call of the function itself does all that the function does.
    const SmallVector<Access> Writes = Uses.Writes;
    for (Instruction *Call : SelfCalls) {
      for (Access Write : Writes) {
        Write.At = Call;
        Uses.Writes.push_back(Write);
      }
      if (!Uses.Escapes.empty())
        Uses.Escapes.push_back(Call);
    }
    return std::move(Uses);
  }

private:
  friend PtrUseVisitor;
  friend InstVisitor;

  OffsetRange position() const {
    if (!IsOffsetKnown)
      return Ranges.lookup(U->get());
    return Offset.abs().ult(limits::AccessExtent)
               ? OffsetRange{Offset.getSExtValue(), Offset.getSExtValue()}
               : OffsetRange();
  }

  void record(SmallVector<Access> &List, Instruction &At, int64_t Size) {
    if (At.isVolatile() || At.isAtomic())
      return visitInstruction(At);
    List.push_back(
        {&At, position(), Size > 0 && Size < limits::AccessExtent ? Size : 0,
         dyn_cast<LoadInst>(&At),
         isa<LoadInst, StoreInst>(At) ? At.getMetadata(LLVMContext::MD_tbaa)
                                      : nullptr});
  }

  void followAnywhere(Instruction &Derived) {
    IsOffsetKnown = false;
    enqueueUsers(Derived);
  }

  void visitInstruction(Instruction &I) { Uses.Escapes.push_back(&I); }
  void visitPtrToIntInst(PtrToIntInst &I) { visitInstruction(I); }
  void visitPHINode(PHINode &I) { followAnywhere(I); }
  void visitSelectInst(SelectInst &I) { followAnywhere(I); }

  void visitGetElementPtrInst(GetElementPtrInst &I) {
    if (!I.getType()->isPointerTy())
      return visitInstruction(I);
    if (!IsOffsetKnown || !I.hasAllConstantIndices())
      Ranges[&I] = position().plus(cast<GEPOperator>(I), DL);
    PtrUseVisitor::visitGetElementPtrInst(I);
  }

  void visitAddrSpaceCastInst(AddrSpaceCastInst &I) {
    Uses.NeedsIdentity |= isa<Argument>(Base); // It may assume the stack.
    if (IsOffsetKnown)
      Offset = Offset.sextOrTrunc(DL.getIndexTypeSizeInBits(I.getType()));
    enqueueUsers(I);
  }

  void visitICmpInst(ICmpInst &I) {
    Uses.NeedsIdentity |= !all_of(I.operands(), [&](Value *Side) {
      return isa<ConstantPointerNull>(Side) || pointsInto(*Side, Base);
    });
  }

  void visitLoadInst(LoadInst &I) {
    record(Uses.Reads, I, storeSize(I.getType(), DL));
  }

  void visitStoreInst(StoreInst &I) {
    if (U->getOperandNo() == StoreInst::getPointerOperandIndex())
      return record(Uses.Writes, I,
                    storeSize(I.getValueOperand()->getType(), DL));
    if (onlyStoreTo(*I.getPointerOperand()) != &I)
      return visitCapture(I);
    for (User *Load : I.getPointerOperand()->users())
      if (Load != &I)
        enqueueUsers(*cast<Instruction>(Load));
  }

  /// The pointer goes into a field of a local object, such as a closure. It is
  /// followed through each load of that field, if nothing else reads the field.
  void visitCapture(StoreInst &I) {
    Pointee Field = pointeeOf(*I.getPointerOperand(), DL);
    if (I.isSimple() && Field.Base == &Base && isa<AllocaInst>(Base) &&
        U->get()->getType() == Base.getType())
      return OwnFields.push_back(Field.Offset);
    if (!I.isSimple() || !isa<AllocaInst>(Field.Base) ||
        !Cache.mayStart(*Field.Base))
      return visitInstruction(I);
    std::optional<SmallVector<Access>> Loads =
        Cache.of(*Field.Base)
            .loadsOf(Field.Offset, I.getValueOperand()->getType());
    if (!Loads || any_of(*Loads, [&](const Access &One) {
          return !Cache.mayStart(*One.Load);
        }))
      return visitInstruction(I);
    Uses.IsCaptured = true;
    for (const Access &One : *Loads)
      if (One.At == One.Load) // The field may hold another pointer by then.
        followCapture(*One.Load);
      else
        include(Cache.of(*One.Load), *One.At);
  }

  void followCapture(LoadInst &Load) {
    SaveAndRestore Forget(IsOffsetKnown, false);
    enqueueUsers(Load);
  }

  void visitMemIntrinsic(MemIntrinsic &I) {
    auto *Length = dyn_cast<ConstantInt>(I.getLength());
    record(U->getOperandNo() == 0 ? Uses.Writes : Uses.Reads, I,
           Length ? Length->getSExtValue() : 0);
  }

  void visitIntrinsicInst(IntrinsicInst &I) {
    if (I.getIntrinsicID() == Intrinsic::lifetime_start && U->get() == &Base)
      Uses.Starts.push_back(&I);
    // A read after this one is the sanitizer's to report.
    if (I.getIntrinsicID() == Intrinsic::lifetime_end &&
        checksAccesses(*I.getFunction()))
      Uses.Writes.push_back({&I});
    if (!I.isLifetimeStartOrEnd() && !I.isDroppable())
      visitCallBase(I);
  }

  void visitCallBase(CallBase &Call) {
    if (!Call.isArgOperand(U) || Call.isVolatile())
      return visitInstruction(Call);
    unsigned ArgNo = Call.getArgOperandNo(U);
    Function *Callee = directCallee(Call);
    if (Callee && !Callee->isDeclaration() &&
        Cache.receiverOf(Call, ArgNo, Callee) == &Base) {
      SelfCalls.push_back(&Call);
      PassedOnShifted |= position().Low != 0 || position().High != 0;
      Uses.Bodies.insert(Callee);
      return;
    }
    include(Cache.ofArgument(Call, ArgNo, Callee), Call);
  }

  void include(const PointerAccesses &Inner, Instruction &At) {
    OffsetRange Here = position();
    auto Add = [](int64_t A, int64_t B, int64_t None) {
      return A == None || B == None || std::abs(A + B) >= limits::AccessExtent
                 ? None
                 : A + B;
    };
    auto Append = [&](SmallVector<Access> &To, ArrayRef<Access> From) {
      if (From.size() > limits::AccessesPerCallee)
        return To.push_back({&At});
      for (const Access &One : From)
        To.push_back({&At,
                      {Add(Here.Low, One.Start.Low, -limits::AccessExtent),
                       Add(Here.High, One.Start.High, limits::AccessExtent)},
                      One.Size,
                      One.Load,
                      One.Type});
    };
    Append(Uses.Reads, Inner.Reads);
    Append(Uses.Writes, Inner.Writes);
    Uses.NeedsIdentity |= Inner.NeedsIdentity;
    Uses.IsCaptured |= Inner.IsCaptured;
    Uses.Bodies.set_union(Inner.Bodies);
    if (!Inner.Escapes.empty())
      Uses.Escapes.push_back(&At);
  }

  Value &Base;
  PointerAccessCache &Cache;
  PointerAccesses Uses;
  /// For the derived pointers that have no one offset.
  DenseMap<Value *, OffsetRange> Ranges;
  SmallVector<Instruction *> SelfCalls;
  SmallVector<int64_t> OwnFields;
  /// The function calls itself with the pointer moved, so no offset is fixed.
  bool PassedOnShifted = false;
};

std::optional<SmallVector<Access>> PointerAccesses::loadsOf(int64_t Offset,
                                                            Type *Ty) const {
  SmallVector<Access> Loads;
  for (const Access &Read : Reads) {
    if (Read.end() <= Offset ||
        Read.begin() >= Offset + storeSize(Ty, Read.At->getDataLayout()))
      continue;
    if (!Read.Load || !Read.isExact() || Read.begin() != Offset ||
        Read.Load->getType() != Ty)
      return std::nullopt;
    Loads.push_back(Read);
  }
  return Escapes.empty() ? std::optional(Loads) : std::nullopt;
}

bool PointerAccessCache::mayStart(Value &Base) const {
  return !InProgress.contains(&Base) &&
         InProgress.size() < limits::AccessCallDepth;
}

PointerAccesses PointerAccessCache::ofArgument(CallBase &Call, unsigned ArgNo,
                                               Function *Callee) {
  PointerAccesses Uses;
  if (Call.isByValArgument(ArgNo)) {
    Uses.Reads.push_back(
        {&Call,
         {0, 0},
         storeSize(Call.getParamByValType(ArgNo), Call.getDataLayout())});
    return Uses;
  }
  if (isCheck(Call))
    return Uses;
  if (Argument *Formal = receiverOf(Call, ArgNo, Callee);
      Formal && mayStart(*Formal)) {
    Uses = walk(*Formal);
    Uses.Bodies.insert(Formal->getParent());
    if (!Uses.Escapes.empty()) // No other body could do more.
      Uses.Bodies.clear();
    noteAnswer(Uses);
  } else if (!Call.doesNotCapture(ArgNo)) {
    Uses.Escapes.push_back(&Call);
  } else {
    Uses.Reads.push_back({&Call});
    if (!Call.onlyReadsMemory(ArgNo) && !Call.onlyReadsMemory())
      Uses.Writes.push_back({&Call});
  }
  return Uses;
}

void PointerAccessCache::noteAnswer(const PointerAccesses &Uses) {
  if (InProgress.empty())
    Consulted.set_union(Uses.Bodies);
}

void PointerAccessCache::relyOnAnswers() {
  for (Function *Body : Consulted.takeVector())
    requireOwnBody(*Body);
}

const PointerAccesses &PointerAccessCache::of(Value &Base) {
  const PointerAccesses &Uses = walk(Base);
  noteAnswer(Uses);
  return Uses;
}

const PointerAccesses &PointerAccessCache::walk(Value &Base) {
  if (auto Found = Done.find(&Base); Found != Done.end())
    return Found->second;
  InProgress.insert(&Base);
  auto *Arg = dyn_cast<Argument>(&Base);
  Function &F =
      Arg ? *Arg->getParent() : *cast<Instruction>(Base).getFunction();
  PointerAccesses Uses = PointerWalk(Base, F.getDataLayout(), *this).run();
  InProgress.erase(&Base);
  return Done[&Base] = std::move(Uses);
}

} // namespace calltailor
