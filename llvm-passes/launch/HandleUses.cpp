#include "llvm-passes/launch/HandleUses.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace calltailor {
namespace {

enum class Role : uint8_t {
  Other,
  Register,
  Launch,
  LegacyLaunch,
  Set,
  /// Any other function of the runtime, even if this module has its body.
  Ask
};

/// What follows "hip" or "cuda" in the name of a runtime's function, or
/// nothing.
StringRef nameInRuntime(const Function &F) {
  StringRef Name = F.getName();
  Name.consume_front("__");
  return (Name.consume_front("hip") || Name.consume_front("cuda")) &&
                 !Name.empty() && isUpper(Name.front())
             ? Name
             : "";
}

Role roleOf(const CallBase &Call) {
  const Function *Callee = directCallee(Call);
  StringRef Name = Callee ? nameInRuntime(*Callee) : "";
  if (Name.empty())
    return Role::Other;
  // These are for a default stream in each thread.
  Name.consume_back("_spt");
  Name.consume_back("_ptsz");
  if (Name == "RegisterFunction" && Call.arg_size() > 3)
    return Role::Register;
  if (Name == "LaunchKernel" && Call.arg_size() > 5 &&
      Call.getType()->isIntegerTy() && callMatches(Call, *Callee))
    return Role::Launch;
  if (Name == "Launch" || Name == "LaunchByPtr")
    return Role::LegacyLaunch;

  return is_contained({"FuncSetAttribute", "FuncSetCacheConfig",
                       "FuncSetSharedMemConfig"},
                      Name) &&
                 Call.getType()->isIntegerTy()
             ? Role::Set
             : Role::Ask;
}

/// Other code finds a variable by its name, or by walking its section.
bool isPrivate(const GlobalVariable &Global) {
  return Global.hasLocalLinkage() &&
         (!Global.hasSection() || Global.getSection() == "llvm.metadata");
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
    else
      escape(By);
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
    Role Is = Depth == 0 ? roleOf(Call) : Role::Other;
    Function *Callee = directCallee(Call);
    Found.ReachesRuntime |= Is != Role::Other;
    if (Is == Role::Register && Call.getArgOperand(1) == &Handle &&
        !Found.Registration) {
      Found.Registration = &Call;
    } else if (ArgNo == 0 && Is == Role::Launch) {
      Found.Launches.insert({&Call, Callee});
    } else if (ArgNo == 0 && Is == Role::LegacyLaunch) {
      Found.HasLegacyStub |= marks::handleOf(*Call.getFunction()) == &Handle;
    } else if (ArgNo == 0 && Is == Role::Set) {
      Found.Settings.insert(&Call);
      // The linker may take another file's body, which passes no setting on.
      if (Replaceable)
        escape(*Replaceable);
    } else if (auto *Copy = dyn_cast<MemTransferInst>(&Call);
               Copy && Depth > 0) {
      if (ArgNo == 1)
        storeIn(*Copy->getRawDest(), Depth, Call);
    } else if (Is == Role::Other && Callee && !Callee->isDeclaration() &&
               !Callee->isInterposable() && callMatches(Call, *Callee) &&
               ArgNo < Callee->arg_size()) {
      reach(Callee->getArg(ArgNo), Depth,
            Callee->hasExactDefinition() ? nullptr : &Call);
    } else if (!isAssumeLikeIntrinsic(&Call) && !isa<MemSetInst>(Call)) {
      escape(Call);
    }
  }

  void follow(Use &U, unsigned Depth) {
    User &By = *U.getUser();
    if (auto *Global = dyn_cast<GlobalVariable>(&By))
      return followInitializer(*Global, Depth);
    if (auto *Call = dyn_cast<CallBase>(&By)) {
      if (Call->isArgOperand(&U))
        followArgument(*Call, Call->getArgOperandNo(&U), Depth);
    } else if (isa<LoadInst>(
                   By)) { // At depth 0, HIP reads the stub to call it.
      if (Depth > 0 && (!By.getType()->isIntegerTy() ||
                        By.getType()->getIntegerBitWidth() >= 64))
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
                   ConstantAggregate, InsertValueInst, ExtractValueInst>(By)) {
      reach(&By, Depth);
    } else if (!isa<ICmpInst>(By)) {
      escape(By);
    }
  }

  GlobalValue &Handle;
  HandleUses Found;
  SetVector<std::tuple<Value *, unsigned, CallBase *>> Reached;
  /// The first call of an inline function on the way to the current value.
  CallBase *Replaceable = nullptr;
};

} // namespace

bool isRuntimeFunction(const Function &F) { return !nameInRuntime(F).empty(); }

HandleUses findUses(GlobalValue &Handle) {
  Handle.removeDeadConstantUsers();
  return HandleFlow(Handle).run();
}

} // namespace calltailor
