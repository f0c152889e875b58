#include "llvm-passes/implement/Fortified.h"

#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/support/Calls.h"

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

void splitFortifiedCalls(Function &F, const Replacement &R) {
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
    Value *Room = Args.pop_back_val();
    IRBuilder<> Builder(Call);
    Value *Fits = Builder.CreateICmpULE(
        bytesNeeded(Builder, R.Name, Args, Room->getType()), Room);
    Instruction *Then = nullptr, *Else = nullptr;
    SplitBlockAndInsertIfThenElse(Fits, Call->getIterator(), &Then, &Else);
    Builder.SetInsertPoint(Then);
    CallInst *Plain = createCall(Builder, &F, Args);
    if (!Call->getType()->isVoidTy()) {
      PHINode *Result =
          PHINode::Create(Call->getType(), 2, "", Call->getIterator());
      Call->replaceAllUsesWith(Result);
      Result->addIncoming(Plain, Then->getParent());
      Result->addIncoming(Call, Else->getParent());
    }
    Call->moveBefore(*Else->getParent(), Else->getIterator());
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
