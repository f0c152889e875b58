#include "llvm-passes/implement/Fortified.h"

#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

static Function *checkingForm(const Module &M, const Replacement &R) {
  return R.HasOnlyVectors ? nullptr : M.getFunction("__" + R.Name + "_chk");
}

/// These write as many bytes as their last argument says.
static bool isCounted(StringRef Name) {
  return is_contained({"memcpy", "memmove", "memset", "mempcpy", "strncpy",
                       "stpncpy", "explicit_bzero"},
                      Name);
}

static bool copiesText(StringRef Name) {
  return is_contained({"strcpy", "stpcpy", "strcat", "strncat"}, Name);
}

static Value *bytesNeeded(IRBuilder<> &Builder, StringRef Name,
                          ArrayRef<Value *> Args, Type *Size) {
  if (isCounted(Name))
    return Args.back();
  auto Length = [&](StringRef Counter, ArrayRef<Value *> Of) -> Value * {
    SmallVector<Type *> Types(map_range(Of, std::mem_fn(&Value::getType)));
    return createCall(
        Builder,
        Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
            Counter, FunctionType::get(Size, Types, false)),
        Of);
  };
  Value *Bytes =
      Length(Name == "strncat" ? "strnlen" : "strlen", Args.drop_front());
  if (Name.ends_with("cat"))
    Bytes = Builder.CreateAdd(Bytes, Length("strlen", Args.front()));
  return Builder.CreateAdd(Bytes, ConstantInt::get(Size, 1));
}

/// Makes \p Call run only if \p Needed exceeds its last argument, and else
/// calls \p F.
static void split(CallBase &Call, Value &Needed, Function &F,
                  ArrayRef<Value *> Args) {
  IRBuilder<> Builder(&Call);
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      Builder.CreateICmpULE(&Needed, Call.getArgOperand(Call.arg_size() - 1)),
      Call.getIterator(), &Then, &Else);
  Builder.SetInsertPoint(Then);
  CallInst *Plain = createCall(Builder, &F, Args);
  if (!Call.use_empty()) {
    PHINode *Result =
        PHINode::Create(Call.getType(), 2, "", Call.getIterator());
    Call.replaceAllUsesWith(Result);
    Result->addIncoming(Plain, Then->getParent());
    Result->addIncoming(&Call, Else->getParent());
  }
  Call.moveBefore(*Else->getParent(), Else->getIterator());
}

static CallBase *checkIn(Function *Wrapper) {
  for (CallBase *Call :
       Wrapper ? realCallsIn(*Wrapper) : SmallVector<CallBase *>())
    if (Function *Callee = directCallee(*Call);
        Callee && Callee->getName().ends_with("_chk"))
      return Call;
  return nullptr;
}

/// The header's inline definition makes the check, so calls keep going through
/// it.
static void separateWrapper(Function &F, const Replacement &R) {
  Function *Wrapper = F.getParent()->getFunction(R.Name + ".inline");
  if (F.hasAvailableExternallyLinkage() && checkIn(&F)) {
    Wrapper = makeLocalCopy(F, R.Name + ".inline");
    F.deleteBody();
    F.removeFnAttr(Attribute::AlwaysInline);
    for (CallBase *Call : directCallsOf(F))
      if (Call->getFunction() != Wrapper)
        Call->setCalledOperand(Wrapper);
  }
  CallBase *Check = checkIn(Wrapper);
  if (!Check || directCallee(*Check) == checkingForm(*F.getParent(), R))
    return;
  // These two are checked as memset and memmove.
  if (is_contained({"bzero", "bcopy"}, R.Name) && isa<CallInst>(Check) &&
      Check->use_empty() && Check->arg_size() == 4)
    return split(*Check, *Check->getArgOperand(2), F,
                 SmallVector<Value *>(make_pointer_range(Wrapper->args())));
  if (SmallVector<CallBase *> Calls = directCallsOf(*Wrapper); !Calls.empty())
    warnUnserved(R, *Calls.front()->getFunction(),
                 {Reason::FortifiedCall, quotedName(*directCallee(*Check))});
}

void splitFortifiedCalls(Function &F, const Replacement &R) {
  if (!R.HasOnlyVectors)
    separateWrapper(F, R);
  Function *Checking = checkingForm(*F.getParent(), R);
  if (!Checking || !Checking->isDeclaration() ||
      (!isCounted(R.Name) && !copiesText(R.Name)) || F.arg_size() < 2 ||
      Checking->getReturnType() != F.getReturnType() || Checking->arg_empty() ||
      Checking->getFunctionType()->params().drop_back() !=
          F.getFunctionType()->params())
    return;
  for (CallBase *Call : directCallsOf(*Checking)) {
    if (!isa<CallInst>(Call) || !callMatches(*Call, *Checking))
      continue;
    SmallVector<Value *> Args(Call->args());
    Type *Size = Args.pop_back_val()->getType();
    IRBuilder<> Builder(Call);
    split(*Call, *bytesNeeded(Builder, R.Name, Args, Size), F, Args);
  }
}

void reportFortifiedCalls(Module &M, const Replacement &R) {
  Function *Checking = checkingForm(M, R);
  if (!Checking || isCounted(R.Name) || copiesText(R.Name))
    return;
  SetVector<GlobalObject *> Own = reachedBy(R);
  for (CallBase *Call : directCallsOf(*Checking))
    if (!Own.contains(Call->getFunction()))
      return warnUnserved(R, *Call->getFunction(),
                          {Reason::FortifiedCall, quotedName(*Checking)});
}

} // namespace calltailor
