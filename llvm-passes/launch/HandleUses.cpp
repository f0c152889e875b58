#include "llvm-passes/launch/HandleUses.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/launch/OwnMemory.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The address is not to be had from the result.
bool hashes(User &By) {
  return isa<TruncInst>(By) ||
         is_contained({Instruction::Xor, Instruction::Mul, Instruction::URem,
                       Instruction::Shl, Instruction::LShr},
                      Operator::getOpcode(&By));
}

/// Follows the address through values, local memory and the module's functions.
/// At depth 0 a value may be the address, and at depth N it may point to an
/// object that holds a value of depth N - 1.
class HandleFlow {
public:
  explicit HandleFlow(GlobalValue &Handle) : Handle(Handle) {}

  HandleUses run() {
    reach(&Handle, 0);
    for (size_t Next = 0; Next < Reached.size() && !Found.Escape; ++Next) {
      auto [V, Depth, Through] = Reached[Next];
      Replaceable = Through;
      for (Use &U : V->uses())
        follow(U, Depth);
    }
    if (IsInContainer && !Found.Escape)
      addAllUnknown();
    if (Unwrapped && Found.Inexact.empty())
      escape(*Unwrapped);
    return std::move(Found);
  }

private:
  void reach(Value *V, unsigned Depth, CallBase *Through = nullptr) {
    Reached.insert({V, Depth, Replaceable ? Replaceable : Through});
  }

  void escape(User &By) {
    if (Found.Escape)
      return;
    Found.EscapesAt = dyn_cast<Instruction>(&By);
    auto *Call = dyn_cast<CallBase>(&By);
    Function *Callee = Call ? directCallee(*Call) : nullptr;
    Found.Escape = {Reason::HandleEscapes,
                    Callee && !Callee->isIntrinsic()
                        ? quotedName(*Callee)
                        : "code that cannot be seen here"};
  }

  void storeIn(Value &Pointer, unsigned Depth, User &By) {
    Value *Object = getUnderlyingObject(&Pointer);
    auto *Global = dyn_cast<GlobalVariable>(Object);
    if (Depth <= limits::AddressDepth &&
        (isa<AllocaInst>(Object) || (Global && isPrivate(*Global))))
      reach(Object, Depth);
    else if (isInStaticContainer(*Object))
      IsInContainer = true;
    else
      escape(By);
  }

  /// What comes out of a container may be the address.
  void addAllUnknown() {
    for (Function &F : *Handle.getParent())
      for (CallBase *Call : realCallsIn(F))
        if (std::optional<RuntimeCall> Is = RuntimeCall::of(*Call);
            Is && !isa<Constant>(Call->getArgOperand(Is->Is->Handle)) &&
            !gpu::isInRuntime(F.getName()))
          add(*Is);
  }

  void add(const RuntimeCall &One) {
    if (One.Is->Does != gpu::Role::Register &&
        One.Is->Does != gpu::Role::LegacyLaunch &&
        Listed.insert(One.Call).second)
      (One.Is->Does == gpu::Role::Launch ? Found.Launches : Found.Settings)
          .push_back(One);
  }

  void followIntoRuntime(CallBase &Call, unsigned ArgNo, unsigned Depth) {
    Found.ReachesRuntime = true;
    std::optional<RuntimeCall> One = RuntimeCall::of(Call);
    if (!One)
      return escape(Call);
    if (ArgNo != One->Is->Handle || Depth > 0)
      return;
    if (One->Is->Does == gpu::Role::Register) {
      if (Call.getArgOperand(ArgNo) != &Handle ||
          std::exchange(Found.Registration, &Call))
        escape(Call);
      return;
    }
    if (One->Is->Does == gpu::Role::LegacyLaunch) {
      Found.HasLegacyStub |= marks::handleOf(*Call.getFunction()) == &Handle;
      return;
    }
    add(*One);
    // The linker may take another file's body, which has no wrapper.
    Found.NeedsOwnBodies |= Replaceable != nullptr;
    if (Replaceable && One->Is->Does != gpu::Role::Launch)
      Unwrapped = Replaceable;
  }

  void followInitializer(GlobalVariable &Global, unsigned Depth) {
    if (Global.getName().starts_with("llvm."))
      return;
    if (Global.getName().starts_with(".offloading.entry.") &&
        is_contained(Global.getInitializer()->operand_values(), &Handle))
      Found.Entry = &Global;
    else
      storeIn(Global, Depth + 1, Global);
  }

  void followArgument(CallBase &Call, unsigned ArgNo, unsigned Depth) {
    Function *Callee = directCallee(Call);
    if (Callee && gpu::isInRuntime(Callee->getName())) {
      followIntoRuntime(Call, ArgNo, Depth);
    } else if (auto *Copy = dyn_cast<MemTransferInst>(&Call);
               Copy && Depth > 0) {
      if (ArgNo == 1)
        storeIn(*Copy->getRawDest(), Depth, Call);
    } else if (Callee && !Callee->isDeclaration() &&
               !Callee->isInterposable() && callMatches(Call, *Callee) &&
               ArgNo < Callee->arg_size()) {
      if (!Callee->hasExactDefinition() &&
          !whyNot(Transformation::Bypass, *Callee))
        Found.Inexact.insert(Callee);
      reach(Callee->getArg(ArgNo), Depth,
            Callee->hasExactDefinition() ? nullptr : &Call);
    } else if (!isAssumeLikeIntrinsic(&Call) && !isa<MemSetInst>(Call)) {
      escape(Call);
    }
  }

  void noteStubCall(Use &U) {
    if (auto *Call = dyn_cast<CallBase>(U.getUser());
        Call && Call->isCallee(&U) && Call->isIndirectCall()) {
      Found.StubCalls.insert(Call);
      Found.NeedsOwnBodies |= Replaceable != nullptr;
    }
  }

  void follow(Use &U, unsigned Depth) {
    User &By = *U.getUser();
    if (auto *Global = dyn_cast<GlobalVariable>(&By))
      return followInitializer(*Global, Depth);
    if (auto *Call = dyn_cast<CallBase>(&By)) {
      if (Call->isArgOperand(&U))
        followArgument(*Call, Call->getArgOperandNo(&U), Depth);
      else
        noteStubCall(U);
    } else if (isa<LoadInst>(By)) {
      if (Depth == 0) // HIP reads the stub to call it.
        for_each(By.uses(), [&](Use &Read) { noteStubCall(Read); });
      else if (!By.getType()->isIntegerTy() ||
               By.getType()->getIntegerBitWidth() >= 64)
        reach(&By, Depth - 1);
    } else if (auto *Store = dyn_cast<StoreInst>(&By)) {
      if (U.getOperandNo() == 0)
        storeIn(*Store->getPointerOperand(), Depth + 1, By);
    } else if (auto *Return = dyn_cast<ReturnInst>(&By)) {
      Function &F = *Return->getFunction();
      if (!F.isDiscardableIfUnused() || F.hasAddressTaken())
        return escape(By);
      for (CallBase *Call : directCallsOf(F))
        reach(Call, Depth);
    } else if (isa<PHINode, SelectInst, FreezeInst, GEPOperator,
                   PtrToIntOperator, IntToPtrInst, AddOperator,
                   ConstantAggregate, InsertValueInst, ExtractValueInst>(By)) {
      reach(&By, Depth);
    } else if (!isa<ICmpInst>(By) && !(Depth == 0 && hashes(By))) {
      escape(By);
    }
  }

  GlobalValue &Handle;
  HandleUses Found;
  SetVector<std::tuple<Value *, unsigned, CallBase *>> Reached;
  /// The first call of an inline function on the way to the current value.
  CallBase *Replaceable = nullptr;
  /// Such a call on the way to a setting or a query.
  CallBase *Unwrapped = nullptr;
  SmallPtrSet<CallBase *, 8> Listed;
  bool IsInContainer = false;
};

} // namespace

HandleUses findUses(GlobalValue &Handle) {
  Handle.removeDeadConstantUsers();
  return HandleFlow(Handle).run();
}

} // namespace calltailor
