#include "llvm-passes/launch/Wrappers.h"

#include "llvm-passes/launch/HostHelpers.h"
#include "llvm-passes/support/Calls.h"

using namespace llvm;

namespace calltailor {

Directory Directory::none(LLVMContext &Context) {
  Constant *Null = ConstantPointerNull::get(PointerType::getUnqual(Context));
  return {Null, Null};
}

FunctionType *Directory::pickerType(LLVMContext &Context) {
  Type *Pointer = PointerType::getUnqual(Context);
  return FunctionType::get(Pointer, {Pointer, Type::getInt64Ty(Context)},
                           false);
}

StructType *Directory::rowType(LLVMContext &Context) {
  return StructType::get(PointerType::getUnqual(Context),
                         Type::getInt64Ty(Context));
}

/// Calls the runtime's function \p Stem, and gives 0 if the runtime has none.
static Value *askRuntime(IRBuilderBase &Builder, const RuntimeCall &Beside,
                         StringRef Stem, ArrayRef<Value *> Args = {}) {
  std::string Name = gpu::siblingOf(Beside.Callee->getName(), Stem,
                                    /*TakesStream=*/!Args.empty());
  BasicBlock *Before = Builder.GetInsertBlock(),
             *After = addBlock(*Before->getParent());
  Module &M = *Before->getModule();
  bool IsNew = M.getNamedValue(Name) == nullptr;
  FunctionCallee Callee = M.getOrInsertFunction(
      Name,
      FunctionType::get(
          Builder.getInt32Ty(),
          to_vector(map_range(Args, std::mem_fn(&Value::getType))), false));
  if (IsNew && hasWeakReferences(M))
    cast<Function>(Callee.getCallee())
        ->setLinkage(GlobalValue::ExternalWeakLinkage);
  require(Builder, Builder.CreateIsNotNull(Callee.getCallee()), After);
  CallInst *Answer = Builder.CreateCall(Callee, Args);
  Builder.CreateBr(After);
  Builder.SetInsertPoint(After);
  PHINode *Either = Builder.CreatePHI(Answer->getType(), 2);
  Either->addIncoming(Builder.getInt32(0), Before);
  Either->addIncoming(Answer, Answer->getParent());
  return Either;
}

namespace {

/// A function that stands between a call and its callee so far.
struct Wrapper {
  Wrapper(const RuntimeCall &Wrapped, GlobalValue &Handle, StringRef Job)
      : Next(Wrapped.Call->getFunctionType(), Wrapped.Call->getCalledOperand()),
        F(addHelper(Handle, Job, Next.getFunctionType())),
        Args(make_pointer_range(F.args())), Builder(&F.getEntryBlock()) {
    LLVMContext &Context = F.getContext();
    F.setAttributes(
        Wrapped.Callee->getAttributes()
            .removeFnAttributes(Context)
            .addFnAttributes(Context,
                             {Context, F.getAttributes().getFnAttrs()}));
    Wrapped.Call->setCalledOperand(&F);
  }

  FunctionCallee Next;
  Function &F;
  SmallVector<Value *> Args;
  IRBuilder<> Builder;
};

} // namespace

void wrapLaunch(const RuntimeCall &Launch, GlobalValue &Handle,
                const Directory &Variants) {
  Wrapper Made(Launch, Handle, "launch");
  auto &[Next, F, Args, Builder] = Made;
  Value *Status = Builder.CreateAlloca(Builder.getInt32Ty());
  BasicBlock *General = addBlock(F), *Failed = addBlock(F);
  IRBuilder<> Otherwise(General);
  Otherwise.CreateRet(createCall(Otherwise, Next, Args));

  Value *&Kernel = Args[Launch.Is->Handle];
  require(Builder, Builder.CreateICmpEQ(Kernel, &Handle), General);
  require(Builder, Builder.CreateIsNotNull(Variants.Picker), General);
  require(Builder, Builder.CreateIsNotNull(Launch.argumentArray(Args)),
          General);
  if (Launch.Is->Block == gpu::BlockIn::Config)
    require(Builder, Builder.CreateIsNotNull(Args[Launch.Is->BlockAt]),
            General);
  Value *Variant = Builder.CreateCall(
      Directory::pickerType(F.getContext()), Variants.Picker,
      {Launch.argumentArray(Args), Launch.threads(Builder, Args)});
  require(Builder, Builder.CreateIsNotNull(Variant), General);

  // A failure of the variant would replace an error that is yet to be read.
  require(Builder,
          Builder.CreateIsNull(askRuntime(Builder, Launch, "PeekAtLastError")),
          General);
  // Any file may give the node of a graph other arguments.
  Builder.CreateStore(Builder.getInt32(0), Status);
  Value *Stream = Launch.stream(Builder, Args);
  require(Builder,
          Builder.CreateIsNull(askRuntime(Builder, Launch, "StreamIsCapturing",
                                          {Stream, Status})),
          Failed);
  require(
      Builder,
      Builder.CreateIsNull(Builder.CreateLoad(Builder.getInt32Ty(), Status)),
      General);

  // It may need more registers, or lack a setting from a file without the mark.
  Kernel = Variant;
  Value *Result = createCall(Builder, Launch.Callee, Args);
  require(Builder, Builder.CreateIsNull(Result), Failed);
  Builder.CreateRet(Result);
  Builder.SetInsertPoint(Failed);
  askRuntime(Builder, Launch, "GetLastError");
  Builder.CreateBr(General);
}

/// Lets the caller's answer hold for a variant too. One that the variant gives
/// as 0 means that it cannot run so, and then the general kernel will.
static void mergeAnswer(IRBuilderBase &Builder, const gpu::Answer &What,
                        Value &Callers, Value &Variants) {
  Type *Ty = Builder.getIntNTy(What.Bits);
  auto Within = [&](Value &Object) {
    return Builder.CreateConstGEP1_32(Builder.getInt8Ty(), &Object,
                                      What.Offset);
  };
  BasicBlock *Done = addBlock(*Builder.GetInsertBlock()->getParent());
  Value *New = Builder.CreateLoad(Ty, Within(Variants));
  require(Builder, Builder.CreateIsNotNull(New), Done);
  Builder.CreateStore(
      Builder.CreateBinaryIntrinsic(
          What.Holds == gpu::Answer::Least ? Intrinsic::umin : Intrinsic::umax,
          Builder.CreateLoad(Ty, Within(Callers)), New),
      Within(Callers));
  Builder.CreateBr(Done);
  Builder.SetInsertPoint(Done);
}

/// Repeats the call for \p Variant. It ends in the current block if that gives
/// \p Result too, and else in \p Next.
static void repeatFor(Value &Variant, const RuntimeCall &Setting, Wrapper &Made,
                      Value &Result, BasicBlock &Next) {
  constexpr uint64_t LargestAnswer = 1024;
  auto &[Inner, F, Given, Builder] = Made;
  SmallVector<Value *> Args(Given);
  Args[Setting.Is->Handle] = &Variant;
  for (const gpu::Answer &One : Setting.Is->Answers) {
    Args[One.Parameter] = IRBuilder<>(&F.front(), F.front().begin())
                              .CreateAlloca(ArrayType::get(Builder.getInt64Ty(),
                                                           LargestAnswer / 8));
    Builder.CreateMemSet(Args[One.Parameter], Builder.getInt8(0), LargestAnswer,
                         Align(1));
  }
  Value *Unread = askRuntime(Builder, Setting, "PeekAtLastError");
  BasicBlock *Failed = addBlock(F);
  require(
      Builder,
      Builder.CreateICmpEQ(createCall(Builder, Setting.Callee, Args), &Result),
      Failed);
  for (const gpu::Answer &One : Setting.Is->Answers)
    mergeAnswer(Builder, One, *Given[One.Parameter], *Args[One.Parameter]);

  IRBuilder<> Otherwise(Failed);
  require(Otherwise, Otherwise.CreateIsNull(Unread), &Next);
  askRuntime(Otherwise, Setting, "GetLastError");
  Otherwise.CreateBr(&Next);
}

void passOn(const RuntimeCall &Setting, GlobalValue &Handle,
            const Directory &Variants) {
  Wrapper Made(Setting, Handle,
               Setting.Is->Does == gpu::Role::Set ? "set" : "ask");
  auto &[Inner, F, Args, Builder] = Made;
  Value *Result = createCall(Builder, Inner, Args);
  BasicBlock *Done = addBlock(F);
  IRBuilder<>(Done).CreateRet(Result);
  require(Builder, Builder.CreateICmpEQ(Args[Setting.Is->Handle], &Handle),
          Done);
  if (Setting.Is->Does == gpu::Role::Ask)
    require(Builder, Builder.CreateIsNull(Result), Done);
  addToCount(Builder, settingsOf(Handle), Builder.getInt64(1));
  require(Builder, Builder.CreateIsNotNull(Variants.Table), Done);

  BasicBlock *Before = Builder.GetInsertBlock(), *Header = addBlock(F),
             *Count = addBlock(F), *Next = addBlock(F);
  Builder.CreateBr(Header);
  Builder.SetInsertPoint(Header);
  StructType *RowType = Directory::rowType(F.getContext());
  PHINode *Row = Builder.CreatePHI(Builder.getPtrTy(), 2);
  Value *Variant = Builder.CreateLoad(Builder.getPtrTy(), Row);
  require(Builder, Builder.CreateIsNotNull(Variant), Done);
  require(Builder, Builder.CreateIsNotNeg(readCount(Builder, *Variant)), Next);
  // A variant that such a block never runs has no part in the answer.
  Value *Bound = Builder.CreateLoad(Builder.getInt64Ty(),
                                    Builder.CreateStructGEP(RowType, Row, 1));
  require(Builder, Builder.CreateICmpULE(Setting.threads(Builder, Args), Bound),
          Count);
  repeatFor(*Variant, Setting, Made, *Result, *Next);
  Builder.CreateBr(Count);

  Builder.SetInsertPoint(Count);
  addToCount(Builder, *Variant, Builder.getInt64(1));
  Builder.CreateBr(Next);
  Builder.SetInsertPoint(Next);
  Row->addIncoming(Variants.Table, Before);
  Row->addIncoming(Builder.CreateConstGEP1_32(RowType, Row, 1), Next);
  Builder.CreateBr(Header);
}

} // namespace calltailor
