#include "suggest/Trial.h"

#include "common/IRMarks.h"
#include "llvm-passes/specialize/CallRewriter.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/References.h"
#include "suggest/Baseline.h"
#include "suggest/Work.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace calltailor {

/// Enough for a constant that shows only once a copy is simplified.
constexpr unsigned TrialRounds = 2;

/// Reads only the bodies that the copies for \p Site can need.
static void loadSlice(Module &M, CallBase &Site) {
  SetVector<Constant *> Needed;
  Needed.insert(directCallee(Site));
  for (Instruction &I : instructions(*Site.getFunction()))
    for (Use &Operand : I.operands())
      if (auto *Other = dyn_cast<CallBase>(&I);
          isa<Constant>(Operand) && !(Other && Other->isCallee(&Operand)))
        Needed.insert(cast<Constant>(Operand));
  addReferenced(Needed, [](Constant &C) {
    if (auto *F = dyn_cast<Function>(&C))
      cantFail(F->materialize());
    return true;
  });
  for (Function &F : M)
    if (F.isMaterializable()) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  cantFail(M.materializeAll());
}

/// Stands in for the test of a value list.
static CallBase &makeCall(Function &Callee, const Call &Site,
                          const std::set<std::string> &Marked) {
  Function *Caller =
      Function::Create(Callee.getFunctionType(), GlobalValue::ExternalLinkage,
                       "", Callee.getParent());
  CallBase &New =
      *forwardTo(Callee, *BasicBlock::Create(Callee.getContext(), "", Caller));
  for (const auto &[ArgNo, Value] : Site.Integers)
    if (Marked.count(marks::parameterName(*Callee.getArg(ArgNo))))
      New.setArgOperand(ArgNo, ConstantInt::get(Callee.getContext(), Value));
  return New;
}

/// The other calls in its function get a callee that has no demand.
static void demandOnlyAt(CallBase &Site, const std::set<std::string> &Marked) {
  Function &Callee = *directCallee(Site);
  Function *Plain = nullptr;
  for (CallBase *Other : directCallsOf(Callee)) {
    if (Other == &Site || Other->getFunction() != Site.getFunction())
      continue;
    ValueToValueMapTy Map;
    Plain = Plain ? Plain : CloneFunction(&Callee, Map);
    Other->setCalledOperand(Plain);
  }
  for (Argument &Arg : Callee.args())
    if (Marked.count(marks::parameterName(Arg)))
      Arg.addAttr(Attribute::get(Arg.getContext(), marks::Specialize));
}

static void specialize(const PassContext &Ctx, Engine &Copies, Function &Caller,
                       function_ref<bool()> Continues) {
  FunctionPassManager Simplify =
      Ctx.Builder.buildFunctionSimplificationPipeline(OptimizationLevel::O2,
                                                      ThinOrFullLTOPhase::None);
  CallRewriter Rewriter(Copies);
  SmallVector<Function *> Roots{&Caller};
  for (unsigned Round = 0; Round < TrialRounds; ++Round) {
    SetVector<Function *> Changed;
    for (Function *F : survivors(Rewriter.rewrite(Roots)))
      if (F != &Caller)
        Changed.insert(F);
    if (!Continues())
      return;
    for (Function *F : Changed) {
      Simplify.run(*F, Ctx.functionAnalyses());
      Copies.Gains.forget();
      // A second try would cost as much again, and seldom change the estimate.
      if (Specialization *Copy = Copies.Table.lookUp(*F);
          Copy && !Copy->Outcome.isEvaluated() && !Copy->Outcome.Stop)
        Copies.evaluate(*Copy);
    }
    Copies.Gains.forget();
    Roots.assign(Changed.begin(), Changed.end());
  }
}

static void measure(const PassContext &Ctx, const CopyTable &Table,
                    Function &Caller, Measurement &Into) {
  auto IsCopy = [&](Function &F) {
    Specialization *Found = Table.lookUp(F);
    return Found && Found->isCopy();
  };
  WorkMeter Meter(Ctx);
  for (CallBase *Site : realCallsIn(Caller)) {
    Function *Copy = directCallee(*Site);
    if (!Copy || !IsCopy(*Copy))
      continue;
    WorkMeter::Work Work = Meter.of(*Copy);
    if (Work.Unspecialized > Work.WithCallees)
      Into.Share = 1 - Work.WithCallees / Work.Unspecialized;
    SetVector<Constant *> Reached;
    Reached.insert(Copy);
    addReferenced(Reached, [&](Constant &C) {
      auto *F = dyn_cast<Function>(&C);
      if (!F || !IsCopy(*F))
        return !F;
      const Specialization &Found = *Table.lookUp(*F);
      Into.Evaluates |= Found.Outcome.isEvaluated() && !Found.Outcome.Stop &&
                        !Found.Data.empty();
      Into.Bytes += Meter.bytes(*F);
      collectProbes(*F, Into.Absorbed);
      return true;
    });
  }
}

Measurement tryCall(const Unit &File, StringRef Callee, const Call &Site,
                    const std::set<std::string> &Marked, Effort Limit) {
  Measurement Result;
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Message, void *Warns) {
        *static_cast<bool *>(Warns) |= Message->getSeverity() <= DS_Warning;
      },
      &Result.Warns);
  std::unique_ptr<Module> M =
      cantFail(getLazyBitcodeModule({File.Bitcode, ""}, Context));
  if (!Site.Caller.empty())
    cantFail(M->getFunction(Site.Caller)->materialize());
  CallBase &Call =
      Site.Caller.empty()
          ? makeCall(*M->getFunction(Callee), Site, Marked)
          : *realCallsIn(*M->getFunction(Site.Caller))[Site.Position];
  Function &Caller = *Call.getFunction();
  loadSlice(*M, Call);
  demandOnlyAt(Call, Marked);
  withTarget(*M, File.Level, [&](const PassContext &Ctx) {
    QuietHost Client(Ctx);
    Client.Limit = Limit;
    Engine Copies(Client, Options());
    specialize(Ctx, Copies, Caller,
               [&] { return Client.Spent.Copied <= Limit.Copied; });
    Ctx.invalidate();
    measure(Ctx, Copies.Table, Caller, Result);
    Result.Spent = Client.Spent;
  });
  return Result;
}

} // namespace calltailor
