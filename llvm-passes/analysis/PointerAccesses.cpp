#include "llvm-passes/analysis/PointerAccesses.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/PtrUseVisitor.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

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

Pointee pointeeOf(Value &Pointer, const DataLayout &Layout) {
  Pointee Result{&Pointer, 0};
  for (unsigned Step = 0; Step < limits::PointerSlots; ++Step) {
    APInt Offset(Layout.getIndexTypeSizeInBits(Result.Base->getType()), 0);
    Value *Base = Result.Base->stripAndAccumulateConstantOffsets(
        Layout, Offset, /*AllowNonInbounds=*/true);
    if (Offset.abs().uge(limits::AccessExtent))
      break;
    Result = {Base, Result.Offset + Offset.getSExtValue()};
    auto *Load = dyn_cast<LoadInst>(Base);
    StoreInst *Store = Load ? onlyStoreTo(*Load->getPointerOperand()) : nullptr;
    if (!Store || Store->getValueOperand()->getType() != Load->getType())
      break;
    Result.Base = Store->getValueOperand();
  }
  return Result;
}

bool pointsInto(const Value &Pointer, const Value &Base) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Pointer, Objects);
  return Objects.size() == 1 && Objects.front() == &Base;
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
        Any.Offset.reset();
    return std::move(Uses);
  }

private:
  friend PtrUseVisitor;
  friend InstVisitor;
  using Position = std::optional<int64_t>;

  Position position() const {
    return IsOffsetKnown && Offset.abs().ult(limits::AccessExtent)
               ? Position(Offset.getSExtValue())
               : std::nullopt;
  }

  void record(SmallVector<Access> &List, Instruction &At, int64_t Size) {
    if (At.isVolatile() || At.isAtomic())
      return visitInstruction(At);
    bool IsBounded = Size > 0 && Size < limits::AccessExtent;
    List.push_back({&At, IsBounded ? position() : std::nullopt, Size});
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
      return visitInstruction(I);
    for (User *Load : I.getPointerOperand()->users())
      if (Load != &I)
        enqueueUsers(*cast<Instruction>(Load));
  }

  void visitMemIntrinsic(MemIntrinsic &I) {
    auto *Length = dyn_cast<ConstantInt>(I.getLength());
    record(U->getOperandNo() == 0 ? Uses.Writes : Uses.Reads, I,
           Length ? Length->getSExtValue() : 0);
  }

  void visitIntrinsicInst(IntrinsicInst &I) {
    if (!I.isLifetimeStartOrEnd() && !I.isDroppable())
      visitCallBase(I);
  }

  void visitCallBase(CallBase &Call) {
    if (!Call.isArgOperand(U) || Call.isVolatile())
      return visitInstruction(Call);
    unsigned ArgNo = Call.getArgOperandNo(U);
    if (Call.isByValArgument(ArgNo))
      return record(Uses.Reads, Call,
                    storeSize(Call.getParamByValType(ArgNo), DL));

    Function *Callee = directCallee(Call);
    if (Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
        !Callee->hasFnAttribute(Attribute::Naked) &&
        callMatches(Call, *Callee) && ArgNo < Callee->arg_size()) {
      // Another file's build of the body gives the same results, but may make
      // accesses on the way that were optimized out of this one.
      Uses.NeedsIdentity |= !Callee->hasExactDefinition() &&
                            !Callee->hasFnAttribute(Attribute::AlwaysInline);
      Argument &Formal = *Callee->getArg(ArgNo);
      if (&Formal == &Base) {
        PassedOnShifted |= position() != 0;
        return;
      }
      if (!Cache.InProgress.contains(&Formal) &&
          Cache.InProgress.size() < limits::AccessCallDepth)
        return include(Cache.of(Formal), Call, position());
    }
    if (!Call.doesNotCapture(ArgNo))
      return Uses.Escapes.push_back(&Call);
    Uses.Reads.push_back({&Call, std::nullopt});
    if (!Call.onlyReadsMemory(ArgNo) && !Call.onlyReadsMemory())
      Uses.Writes.push_back({&Call, std::nullopt});
  }

  void include(const PointerAccesses &Inner, CallBase &Call, Position Start) {
    auto Append = [&](SmallVector<Access> &To, ArrayRef<Access> From) {
      if (From.size() > limits::AccessesPerCallee)
        return To.push_back({&Call, std::nullopt});
      for (const Access &One : From)
        To.push_back({&Call,
                      Start && One.Offset ? Position(*Start + *One.Offset)
                                          : std::nullopt,
                      One.Size});
    };
    Append(Uses.Reads, Inner.Reads);
    Append(Uses.Writes, Inner.Writes);
    Uses.NeedsIdentity |= Inner.NeedsIdentity;
    if (!Inner.Escapes.empty())
      Uses.Escapes.push_back(&Call);
  }

  Value &Base;
  PointerAccessCache &Cache;
  PointerAccesses Uses;
  /// The function calls itself with the pointer moved, so no offset is fixed.
  bool PassedOnShifted = false;
};

const PointerAccesses &PointerAccessCache::of(Value &Base) {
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
