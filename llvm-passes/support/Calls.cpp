#include "llvm-passes/support/Calls.h"

#include "llvm-passes/support/VerifyCalls.h"

#include "llvm/IR/AbstractCallSite.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

Function *directCallee(const CallBase &Call) {
  Value *Callee = Call.getCalledOperand();
  while (auto *Alias = dyn_cast<GlobalAlias>(Callee)) {
    if (Alias->isInterposable())
      return nullptr;
    Callee = Alias->getAliasee();
  }
  return dyn_cast<Function>(Callee);
}

SmallVector<CallBase *> directCallsOf(Function &F) {
  SmallVector<CallBase *> Calls;
  SmallVector<GlobalValue *> Names{&F};
  while (!Names.empty())
    for (Use &U : Names.pop_back_val()->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      if (Call && Call->isCallee(&U) && directCallee(*Call) == &F)
        Calls.push_back(Call);
      else if (auto *Alias = dyn_cast<GlobalAlias>(U.getUser()))
        Names.push_back(Alias);
    }
  return Calls;
}

Argument *callbackParameter(const CallBase &Call, unsigned ArgNo) {
  // These return only when all calls of the callback have. A thread's start,
  // which has the same metadata, does not.
  const Function *Broker = Call.getCalledFunction();
  if (!Broker || !Broker->isDeclaration() ||
      !is_contained({"__kmpc_fork_call", "__kmpc_fork_teams"},
                    Broker->getName()))
    return nullptr;
  SmallVector<const Use *> Callbacks;
  AbstractCallSite::getCallbackUses(Call, Callbacks);
  if (Callbacks.size() != 1)
    return nullptr;
  AbstractCallSite Site(Callbacks.front());
  Function *Callback = Site ? Site.getCalledFunction() : nullptr;
  if (!Callback || !Callback->hasLocalLinkage() ||
      Callback->arg_size() != Site.getNumArgOperands())
    return nullptr;
  for (Argument &Formal : Callback->args())
    if (Site.getCallArgOperandNo(Formal) == static_cast<int>(ArgNo) &&
        Formal.getType() == Call.getArgOperand(ArgNo)->getType())
      return &Formal;
  return nullptr;
}

Argument *parameterFor(const CallBase &Call, unsigned ArgNo, Function &Target) {
  if (directCallee(Call) != &Target)
    return callbackParameter(Call, ArgNo);
  return ArgNo < Target.arg_size() ? Target.getArg(ArgNo) : nullptr;
}

bool callMatches(const CallBase &Call, const Function &Callee) {
  return Call.getFunctionType() == Callee.getFunctionType() &&
         Call.getCallingConv() == Callee.getCallingConv();
}

bool isRealCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !isa<IntrinsicInst>(I) && !Call->isInlineAsm();
}

SmallVector<CallBase *> realCallsIn(Function &F) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (isRealCall(I))
      Calls.push_back(cast<CallBase>(&I));
  return Calls;
}

bool hasMustTailCall(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    return Block.getTerminatingMustTailCall() != nullptr;
  });
}

bool isConvergent(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  // __builtin_constant_p has the attribute only to keep its block together.
  return Call && Call->isConvergent() &&
         Call->getIntrinsicID() != Intrinsic::is_constant;
}

bool asksOptimizer(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && is_contained({Intrinsic::is_constant, Intrinsic::objectsize,
                               Intrinsic::allow_runtime_check},
                              Call->getIntrinsicID());
}

/// The pad of the Windows exception handler that \p Block is in, or null. The
/// back end deletes the rest of a handler at a call that does not name it.
static Value *funcletOf(BasicBlock &Block) {
  Function &F = *Block.getParent();
  if (!F.hasPersonalityFn() || !Block.getTerminator() ||
      !isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
    return nullptr;
  for (BasicBlock *Entry : colorEHFunclets(F).lookup(&Block))
    for (Instruction &I : *Entry)
      if (isa<FuncletPadInst>(I))
        return &I;
  return nullptr;
}

CallInst *createCall(IRBuilderBase &Builder, FunctionCallee Callee,
                     ArrayRef<Value *> Args) {
  Function &Caller = *Builder.GetInsertBlock()->getParent();
  SmallVector<OperandBundleDef, 1> Bundles;
  if (Value *Pad = funcletOf(*Builder.GetInsertBlock()))
    Bundles.emplace_back("funclet", Pad);
  CallInst *Call = Builder.CreateCall(Callee, Args, Bundles);
  if (const auto *Target = dyn_cast<Function>(Callee.getCallee())) {
    Call->setCallingConv(Target->getCallingConv());
    Call->setAttributes(
        Target->getAttributes().removeFnAttributes(Caller.getContext()));
  }
  if (Caller.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  // The verifier demands a location of each call that could be inlined.
  if (DISubprogram *Scope = Caller.getSubprogram();
      Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(Caller.getContext(), 0, 0, Scope));
  return Call;
}

void retarget(CallBase &Call, Function &To) {
  Function *From = directCallee(Call);
  if (From && differenceFromCallee(Call, *From))
    excuseDifference(Call);
  Call.setCalledOperand(&To);
  dropLibraryKnowledge(Call);
}

void dropLibraryKnowledge(CallBase &Call) {
  if (Call.getAttributes().hasFnAttr(Attribute::Builtin))
    for (Attribute::AttrKind Kind : {Attribute::Builtin, Attribute::Memory})
      Call.removeFnAttr(Kind);
}

static std::string identityText(StringRef Purpose) {
  return ("${:comment} " + Purpose).str();
}

CallInst *createIdentity(IRBuilderBase &Builder, Value &V, StringRef Purpose) {
  CallInst *Call = createCall(
      Builder,
      InlineAsm::get(FunctionType::get(V.getType(), V.getType(), false),
                     identityText(Purpose), "=r,0", false),
      &V);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

Value *operandOfIdentity(Value &V, StringRef Purpose) {
  auto *Call = dyn_cast<CallInst>(&V);
  auto *Assembly =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Assembly && Assembly->getAsmString() == identityText(Purpose)
             ? Call->getArgOperand(0)
             : nullptr;
}

BasicBlock *clearBody(Function &F) {
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  while (!F.empty())
    F.begin()->eraseFromParent();
  return BasicBlock::Create(F.getContext(), "", &F);
}

CallInst *returnCallOf(Function &Target, ArrayRef<Value *> Args,
                       BasicBlock &Block) {
  Function &F = *Block.getParent();
  IRBuilder<> Builder(&Block);
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
  CallInst *Call = createCall(Builder, &Target, Args);
  // A chain of guaranteed tail calls must not grow the stack here either.
  if (hasMustTailCall(Target) && callMatches(*Call, F))
    Call->setTailCallKind(CallInst::TCK_MustTail);
  verifyCall(*Call);
  if (Call->getType()->isVoidTy())
    Builder.CreateRetVoid();
  else
    Builder.CreateRet(Call);
  return Call;
}

CallInst *forwardTo(Function &Target, BasicBlock &Block) {
  SmallVector<Value *> Args(make_pointer_range(Block.getParent()->args()));
  return returnCallOf(Target, Args, Block);
}

} // namespace calltailor
