#include "llvm-passes/analysis/PointerAccesses.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/support/Calls.h"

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

class PointerWalk {
public:
  PointerWalk(Value &Base, PointerAccessCache &Cache)
      : Base(Base), Cache(Cache) {}

  PointerAccesses run() {
    follow(Base, 0);
    while (!Pending.empty()) {
      auto [Pointer, Offset] = Pending.pop_back_val();
      for (Use &U : Pointer->uses())
        visit(U, Offset);
    }
    if (PassedOnShifted)
      for (Access &Any : concat<Access>(Uses.Reads, Uses.Writes))
        Any.Offset.reset();
    return std::move(Uses);
  }

private:
  using Position = std::optional<int64_t>;

  void follow(Value &Derived, Position Offset) {
    if (Seen.insert(&Derived).second)
      Pending.emplace_back(&Derived, Offset);
  }

  static Access access(Instruction &At, Position Offset, int64_t Size) {
    return {&At,
            Size > 0 && Size < limits::AccessExtent ? Offset : std::nullopt,
            Size};
  }

  static Access access(Instruction &At, Position Offset, Type *Ty) {
    return access(At, Offset, storeSize(Ty, At.getDataLayout()));
  }

  void visit(Use &U, Position Offset) {
    auto &I = *cast<Instruction>(U.getUser());
    if (I.isLifetimeStartOrEnd() || I.isDroppable())
      return;
    if (I.isVolatile() || I.isAtomic())
      return Uses.Escapes.push_back(&I);
    if (isa<LoadInst>(I))
      return Uses.Reads.push_back(access(I, Offset, I.getType()));
    if (auto *Store = dyn_cast<StoreInst>(&I))
      return visitStore(*Store, U, Offset);
    if (auto *Element = dyn_cast<GetElementPtrInst>(&I);
        Element && I.getType()->isPointerTy()) {
      const DataLayout &Layout = I.getDataLayout();
      APInt Step(Layout.getIndexTypeSizeInBits(I.getType()), 0);
      bool Fixed = Offset && Element->accumulateConstantOffset(Layout, Step) &&
                   Step.abs().ult(limits::AccessExtent);
      return follow(I, Fixed ? Position(*Offset + Step.getSExtValue())
                             : std::nullopt);
    }
    if (isa<AddrSpaceCastInst>(I)) {
      Uses.NeedsIdentity |= isa<Argument>(Base); // It may assume the stack.
      return follow(I, Offset);
    }
    if (isa<PHINode, SelectInst>(I))
      return follow(I, std::nullopt);
    if (isa<ICmpInst>(I)) {
      Uses.NeedsIdentity |= !all_of(I.operands(), [&](Value *Side) {
        return isa<ConstantPointerNull>(Side) || pointsInto(*Side, Base);
      });
      return;
    }
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && Call->isArgOperand(&U))
      return visitCall(*Call, Call->getArgOperandNo(&U), Offset);
    Uses.Escapes.push_back(&I);
  }

  void visitStore(StoreInst &Store, Use &U, Position Offset) {
    if (U.getOperandNo() == StoreInst::getPointerOperandIndex())
      return Uses.Writes.push_back(
          access(Store, Offset, Store.getValueOperand()->getType()));
    if (onlyStoreTo(*Store.getPointerOperand()) != &Store)
      return Uses.Escapes.push_back(&Store);
    for (User *Load : Store.getPointerOperand()->users())
      if (Load != &Store)
        follow(*Load, Offset);
  }

  void visitCall(CallBase &Call, unsigned ArgNo, Position Offset) {
    if (auto *Bulk = dyn_cast<MemIntrinsic>(&Call)) {
      auto *Length = dyn_cast<ConstantInt>(Bulk->getLength());
      (ArgNo == 0 ? Uses.Writes : Uses.Reads)
          .push_back(access(Call, Offset, Length ? Length->getSExtValue() : 0));
      return;
    }
    if (Call.isByValArgument(ArgNo))
      return Uses.Reads.push_back(
          access(Call, Offset, Call.getParamByValType(ArgNo)));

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
        PassedOnShifted |= Offset != 0;
        return;
      }
      if (!Cache.InProgress.contains(&Formal) &&
          Cache.InProgress.size() < limits::AccessCallDepth)
        return include(Cache.of(Formal), Call, Offset);
    }
    if (!Call.doesNotCapture(ArgNo))
      return Uses.Escapes.push_back(&Call);
    Uses.Reads.push_back({&Call, std::nullopt});
    if (!Call.onlyReadsMemory(ArgNo) && !Call.onlyReadsMemory())
      Uses.Writes.push_back({&Call, std::nullopt});
  }

  void include(const PointerAccesses &Inner, CallBase &Call, Position Offset) {
    auto Append = [&](SmallVector<Access> &To, ArrayRef<Access> From) {
      if (From.size() > limits::AccessesPerCallee)
        return To.push_back({&Call, std::nullopt});
      for (const Access &One : From)
        To.push_back({&Call,
                      Offset && One.Offset ? Position(*Offset + *One.Offset)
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
  SmallVector<std::pair<Value *, Position>> Pending;
  SmallPtrSet<Value *, 16> Seen;
  /// The function calls itself with the pointer moved, so no offset is fixed.
  bool PassedOnShifted = false;
};

const PointerAccesses &PointerAccessCache::of(Value &Base) {
  if (auto Found = Done.find(&Base); Found != Done.end())
    return Found->second;
  InProgress.insert(&Base);
  PointerAccesses Uses = PointerWalk(Base, *this).run();
  InProgress.erase(&Base);
  return Done[&Base] = std::move(Uses);
}

} // namespace calltailor
