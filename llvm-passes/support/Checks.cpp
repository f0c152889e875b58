#include "llvm-passes/support/Checks.h"

#include "common/Compat.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral CheckerName = "calltailor.check";

/// The first two point just past their bytes. Given the start of a local object
/// that it takes for unchanged, MemCpyOpt passes its initializer instead.
enum Parameter : uint8_t {
  Actual,
  Expected,
  Size,
  Mask,
  Remainder,
  Text,
  Length
};

bool isCheck(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName().starts_with(CheckerName);
}

/// A freestanding program may lack the function.
static void callLibrary(IRBuilder<> &Builder, StringRef Name, Type *Result,
                        ArrayRef<Value *> Args, bool IsHosted) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  Module &M = *F.getParent();
  if (GlobalValue *Own = M.getNamedValue(Name); Own && Own->hasLocalLinkage())
    Own->setName(Name + ".own");
  bool IsNew = M.getNamedValue(Name) == nullptr;
  FunctionCallee Callee = M.getOrInsertFunction(
      Name,
      FunctionType::get(
          Result, to_vector(map_range(Args, std::mem_fn(&Value::getType))),
          false));
  if (IsNew && !IsHosted)
    cast<Function>(Callee.getCallee())
        ->setLinkage(GlobalValue::ExternalWeakLinkage);
  BasicBlock *Present = BasicBlock::Create(M.getContext(), "", &F),
             *After = BasicBlock::Create(M.getContext(), "", &F);
  Builder.CreateCondBr(Builder.CreateIsNotNull(Callee.getCallee()), Present,
                       After);
  Builder.SetInsertPoint(Present);
  Builder.CreateCall(Callee, Args);
  Builder.CreateBr(After);
  Builder.SetInsertPoint(After);
}

static void buildChecker(Function &F, bool IsHosted) {
  auto Block = [&] { return BasicBlock::Create(F.getContext(), "", &F); };
  BasicBlock *Entry = Block(), *Loop = Block(), *Compare = Block(),
             *Done = Block(), *Failed = Block();
  IRBuilder<> Builder(Entry);
  Type *Word = F.getArg(Size)->getType();
  Value *LowBits = Builder.CreateAnd(
      Builder.CreatePtrToInt(F.getArg(Actual), Word), F.getArg(Mask));
  Builder.CreateCondBr(Builder.CreateICmpEQ(LowBits, F.getArg(Remainder)), Loop,
                       Failed);

  Builder.SetInsertPoint(Loop);
  PHINode *Index = Builder.CreatePHI(Word, 2);
  Index->addIncoming(ConstantInt::get(Word, 0), Entry);
  Builder.CreateCondBr(Builder.CreateICmpEQ(Index, F.getArg(Size)), Done,
                       Compare);

  Builder.SetInsertPoint(Compare);
  auto ByteOf = [&](Parameter Bytes) {
    return Builder.CreateLoad(
        Builder.getInt8Ty(),
        Builder.CreatePtrAdd(F.getArg(Bytes),
                             Builder.CreateSub(Index, F.getArg(Size))),
        /*isVolatile=*/true);
  };
  Index->addIncoming(Builder.CreateAdd(Index, ConstantInt::get(Word, 1)),
                     Compare);
  Value *Found = ByteOf(Actual);
  Builder.CreateCondBr(Builder.CreateICmpEQ(Found, ByteOf(Expected)), Loop,
                       Failed);
  IRBuilder<>(Done).CreateRetVoid();

  Builder.SetInsertPoint(Failed);
  if (!compat::isGPU(*F.getParent())) {
    constexpr unsigned StandardError = 2;
    callLibrary(
        Builder, "write", Word,
        {Builder.getInt32(StandardError), F.getArg(Text), F.getArg(Length)},
        IsHosted);
    callLibrary(Builder, "abort", Builder.getVoidTy(), {}, IsHosted);
  }
  Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::trap,
                          ArrayRef<Value *>());
  Builder.CreateUnreachable();
}

/// No pass looks into it: it is neither exact, nor optimized, nor inlined.
static Function &checkerFor(Function &Caller) {
  Module &M = *Caller.getParent();
  // A link may make a file's checker local, and fit it to the calls it has.
  std::string Name = CheckerName.str();
  for (; Function *Found = M.getFunction(Name); Name += ".link")
    if (Found->hasLinkOnceODRLinkage())
      return *Found;
  Type *Pointer = PointerType::getUnqual(M.getContext()),
       *Word = M.getDataLayout().getIntPtrType(Pointer);
  Function &F = *Function::createWithDefaultAttr(
      FunctionType::get(Type::getVoidTy(M.getContext()),
                        {Pointer, Pointer, Word, Word, Word, Pointer, Word},
                        false),
      GlobalValue::LinkOnceODRLinkage, Caller.getAddressSpace(), Name, &M);
  F.setVisibility(GlobalValue::HiddenVisibility);
  if (compat::tripleOf(M).supportsCOMDAT() && !compat::isGPU(M))
    F.setComdat(M.getOrInsertComdat(Name));
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoUnwind,
        Attribute::NoRecurse, Attribute::NoMerge})
    F.addFnAttr(Kind);
  F.setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref) |
                     MemoryEffects::inaccessibleMemOnly());
  for (Parameter Read : {Actual, Expected, Text}) {
    compat::setDoesNotCapture(*F.getArg(Read));
    F.addParamAttr(Read, Attribute::ReadOnly);
  }
  buildChecker(F, /*IsHosted=*/!Caller.hasFnAttribute("no-builtins"));
  return F;
}

static void check(IRBuilderBase &Builder, Value &First, Value &Second,
                  ArrayRef<uint64_t> Numbers, StringRef Message) {
  Function &Checker = checkerFor(*Builder.GetInsertBlock()->getParent());
  Type *Word = Checker.getArg(Size)->getType();
  auto Generic = [&](Value *Pointer) {
    return Builder.CreatePointerBitCastOrAddrSpaceCast(Pointer,
                                                       Builder.getPtrTy());
  };
  SmallVector<Value *> Args{Generic(&First), Generic(&Second)};
  for (uint64_t Number : Numbers)
    Args.push_back(ConstantInt::get(Word, Number));
  Args.push_back(Generic(Builder.CreateGlobalString(
      Message, "calltailor.message",
      Checker.getDataLayout().getDefaultGlobalsAddressSpace())));
  Args.push_back(ConstantInt::get(Word, Message.size()));
  createCall(Builder, &Checker, Args);
}

void checkBytes(IRBuilderBase &Builder, Value &Actual, Value &Expected,
                uint64_t Size, StringRef Message) {
  auto End = [&](Value &Start) -> Value & {
    return *Builder.CreatePtrAdd(&Start, Builder.getInt64(Size));
  };
  Value &ActualEnd = End(Actual);
  check(Builder, ActualEnd, End(Expected), {Size, 0, 0}, Message);
}

void checkAlignment(IRBuilderBase &Builder, Value &Pointer, Align Modulus,
                    uint64_t Remainder, StringRef Message) {
  check(Builder, Pointer, Pointer, {0, Modulus.value() - 1, Remainder},
        Message);
}

} // namespace calltailor
