#include "llvm-passes/launch/HostCode.h"

#include "common/Compat.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// The count of a variant that is not registered. No kernel's count reaches it.
constexpr int64_t Unregistered = -1;
/// The argument of __hipRegisterFunction after the module's. Two names follow.
constexpr unsigned HandleArgument = 1;

StringRef deviceNameOf(const HandleUses &Uses) {
  StringRef Name;
  if (Uses.Registration)
    getConstantStringInfo(Uses.Registration->getArgOperand(HandleArgument + 1),
                          Name);
  else if (Uses.Entry)
    Name = Uses.Entry->getName().split(".entry.").second;
  return Name;
}

// CUDA has no handle beside the stub.
bool isCUDA(const GlobalValue &Handle) { return isa<Function>(Handle); }

/// A word that is as visible as \p Handle is.
static GlobalVariable &countOf(GlobalValue &Handle, const Twine &Suffix,
                               int64_t Initial) {
  Module &M = *Handle.getParent();
  IntegerType *Word = Type::getInt64Ty(M.getContext());
  auto *Count = new GlobalVariable(
      M, Word, /*isConstant=*/false,
      Handle.hasLocalLinkage() ? GlobalValue::InternalLinkage
                               : GlobalValue::WeakODRLinkage,
      ConstantInt::getSigned(Word, Initial), Handle.getName() + Suffix);
  Count->setAlignment(Align(8));
  Count->setVisibility(Handle.getVisibility());
  if (!Handle.hasLocalLinkage() && compat::tripleOf(M).supportsCOMDAT())
    Count->setComdat(M.getOrInsertComdat(Count->getName()));
  return *Count;
}

static GlobalVariable &settingsOf(GlobalValue &Handle) {
  return countOf(Handle, ".tailored.settings", 0);
}

static Value *readCount(IRBuilderBase &Builder, GlobalVariable &Count) {
  LoadInst *Load = Builder.CreateLoad(Count.getValueType(), &Count);
  Load->setAtomic(AtomicOrdering::Acquire);
  return Load;
}

static void addToCount(IRBuilderBase &Builder, GlobalVariable &Count,
                       Value *Amount) {
  Builder.CreateAtomicRMW(AtomicRMWInst::Add, &Count, Amount, Align(8),
                          AtomicOrdering::AcquireRelease);
}

static BasicBlock *addBlock(Function &F) {
  return BasicBlock::Create(F.getContext(), "", &F);
}

static Function &addHelper(GlobalValue &Handle, StringRef Job,
                           FunctionType *Type) {
  Function *F = Function::createWithDefaultAttr(
      Type, GlobalValue::InternalLinkage, 0,
      Handle.getName() + ".tailored." + Job, Handle.getParent());
  addBlock(*F);
  return *F;
}

/// Goes on in a new block if \p Condition holds, and in \p Otherwise if not.
static void require(IRBuilderBase &Builder, Value *Condition,
                    BasicBlock *Otherwise) {
  BasicBlock *Then = addBlock(*Otherwise->getParent());
  Builder.CreateCondBr(Condition, Then, Otherwise);
  Builder.SetInsertPoint(Then);
}

/// Returns the end of its body.
static Instruction *addConstructor(GlobalValue &Handle, StringRef Job,
                                   int Priority) {
  Function &F =
      addHelper(Handle, Job,
                FunctionType::get(Type::getVoidTy(Handle.getContext()), false));
  appendToGlobalCtors(*Handle.getParent(), &F, Priority);
  return IRBuilder<>(&F.getEntryBlock()).CreateRetVoid();
}

/// Until then, a launch from a user's constructor runs the general kernel.
static void noteRegistered(IRBuilderBase &Builder, GlobalVariable &Count) {
  Builder.CreateAtomicRMW(AtomicRMWInst::Max, &Count, Builder.getInt64(0),
                          Align(8), AtomicOrdering::AcquireRelease);
}

void disableVariants(GlobalValue &Handle) {
  if (Handle.hasLocalLinkage())
    return;
  constexpr int BeforeUsers = 100;
  IRBuilder<> Builder(addConstructor(Handle, "disable", BeforeUsers));
  addToCount(Builder, settingsOf(Handle), Builder.getInt64(1));
}

namespace {

class HostWriter {
public:
  HostWriter(Function &Stub, ArrayRef<NamedVariant> Variants,
             DeviceImages &Images)
      : Stub(Stub), M(*Stub.getParent()), Handle(*marks::handleOf(Stub)),
        Variants(Variants), Images(Images), Settings(settingsOf(Handle)) {
    for (const NamedVariant &One : Variants)
      Counts.push_back(
          &countOf(Handle, ".tailored." + Twine(One.Number), Unregistered));
  }

  void registerAfter(CallBase &Registration);
  void addEntries(GlobalVariable &Entry);
  void passOn(CallBase &Setting);
  void tryVariantAt(CallBase &Launch, Function &Runtime);

private:
  Function &picker();

  Function &Stub;
  Module &M;
  GlobalValue &Handle;
  ArrayRef<NamedVariant> Variants;
  DeviceImages &Images;
  GlobalVariable &Settings;
  SmallVector<GlobalVariable *> Counts;
  Function *Picker = nullptr;
};

} // namespace

void HostWriter::registerAfter(CallBase &Registration) {
  Instruction *After = &*Registration.getInsertionPointAfterDef().value_or(
      Registration.getIterator());
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    IRBuilder<> Builder(After);
    Constant *Name = Builder.CreateGlobalString(One.Name);
    if (Images.comesLater())
      Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          Images.createSearch(Builder, *Name, One.Name.size()),
          After->getIterator(), /*Unreachable=*/false));
    SmallVector<Value *> Args(Registration.args());
    Args[HandleArgument] = Count;
    Args[HandleArgument + 1] = Args[HandleArgument + 2] = Name;
    createCall(
        Builder,
        {Registration.getFunctionType(), Registration.getCalledOperand()},
        Args);
    noteRegistered(Builder, *Count);
  }
}

void HostWriter::addEntries(GlobalVariable &Entry) {
  // The driver's own constructor registers the entries, at priority 101.
  IRBuilder<> Builder(addConstructor(Handle, "register", 102));
  auto *Model = cast<ConstantStruct>(Entry.getInitializer());
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    SmallVector<Constant *> Fields;
    for (Value *Field : Model->operand_values()) {
      auto *OldName = dyn_cast<GlobalVariable>(Field);
      if (Field == &Handle || !OldName) {
        Fields.push_back(Field == &Handle ? Count : cast<Constant>(Field));
        continue;
      }
      GlobalVariable *Name =
          Builder.CreateGlobalString(One.Name, OldName->getName());
      Name->setSection(OldName->getSection());
      Fields.push_back(Name);
    }
    auto *New = new GlobalVariable(
        M, Model->getType(), /*isConstant=*/true, Entry.getLinkage(),
        ConstantStruct::get(Model->getType(), Fields),
        ".offloading.entry." + One.Name);
    New->copyAttributesFrom(&Entry);
    noteRegistered(Builder, *Count);
  }
}

/// The call goes to a wrapper, since it may be an invoke.
void HostWriter::passOn(CallBase &Setting) {
  FunctionCallee Set(Setting.getFunctionType(), Setting.getCalledOperand());
  Function &F = addHelper(Handle, "set", Set.getFunctionType());
  Setting.setCalledOperand(&F);
  SmallVector<Value *> Args(make_pointer_range(F.args()));
  IRBuilder<> Builder(&F.getEntryBlock());
  Value *Result = createCall(Builder, Set, Args);
  BasicBlock *Done = addBlock(F);
  IRBuilder<>(Done).CreateRet(Result);
  require(Builder, Builder.CreateICmpEQ(Args.front(), &Handle), Done);
  addToCount(Builder, Settings, Builder.getInt64(1));
  for (GlobalVariable *Count : Counts) {
    BasicBlock *Next = addBlock(F);
    require(Builder, Builder.CreateIsNotNeg(readCount(Builder, *Count)), Next);
    Args.front() = Count;
    Value *IsSame =
        Builder.CreateICmpEQ(createCall(Builder, Set, Args), Result);
    addToCount(Builder, *Count,
               Builder.CreateZExt(IsSame, Count->getValueType()));
    Builder.CreateBr(Next);
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateBr(Done);
}

/// handle pick(handle, array of pointers to the arguments)
Function &HostWriter::picker() {
  if (Picker)
    return *Picker;
  IRBuilder<> Builder(M.getContext());
  Type *Pointer = Builder.getPtrTy();
  Picker = &addHelper(Handle, "pick",
                      FunctionType::get(Pointer, {Pointer, Pointer}, false));
  Picker->setDoesNotThrow();
  Value *Given = Picker->getArg(0), *Array = Picker->getArg(1);
  BasicBlock *General = addBlock(*Picker);
  IRBuilder<>(General).CreateRet(Given);
  Builder.SetInsertPoint(&Picker->getEntryBlock());
  require(Builder, Builder.CreateICmpEQ(Given, &Handle), General);
  require(Builder, Builder.CreateIsNotNull(Array), General);
  Value *Wanted = readCount(Builder, Settings);
  DenseMap<unsigned, Value *> Actual;
  for (const NamedVariant &One : Variants)
    for (auto [ArgNo, Known] : One.Known) {
      if (Actual.contains(ArgNo))
        continue;
      Value *Slot = Builder.CreateConstGEP1_32(
          Pointer, Array, marks::positionOf(*Stub.getArg(ArgNo)).value_or(0));
      // The kernel may ignore an undefined argument; a branch on it may not.
      Actual[ArgNo] = Builder.CreateFreeze(Builder.CreateAlignedLoad(
          Builder.getIntNTy(bitsOf(*Known, M.getDataLayout()).getBitWidth()),
          Builder.CreateLoad(Pointer, Slot), Align(1)));
    }
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    BasicBlock *Next = addBlock(*Picker);
    for (auto [ArgNo, Known] : One.Known)
      require(
          Builder,
          Builder.CreateICmpEQ(
              Actual[ArgNo], Builder.getInt(bitsOf(*Known, M.getDataLayout()))),
          Next);
    require(Builder, Builder.CreateICmpEQ(readCount(Builder, *Count), Wanted),
            Next);
    Builder.CreateRet(Count);
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateBr(General);
  return *Picker;
}

/// Calls the runtime's function \p Name, and gives 0 if the runtime has none.
static Value *askRuntime(IRBuilderBase &Builder, const Twine &Name,
                         ArrayRef<Value *> Args) {
  BasicBlock *Before = Builder.GetInsertBlock(),
             *After = addBlock(*Before->getParent());
  Module &M = *Before->getModule();
  bool IsNew = M.getNamedValue(Name.str()) == nullptr;
  FunctionCallee Callee = M.getOrInsertFunction(
      Name.str(),
      FunctionType::get(
          Builder.getInt32Ty(),
          to_vector(map_range(Args, std::mem_fn(&Value::getType))), false));
  // Windows has no weak reference to a library.
  if (IsNew && !compat::tripleOf(M).isOSWindows())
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

/// The call goes to a wrapper, which launches a variant if nothing can tell.
void HostWriter::tryVariantAt(CallBase &Launch, Function &Runtime) {
  FunctionCallee Next(Launch.getFunctionType(), Launch.getCalledOperand());
  Function &F = addHelper(Handle, "launch", Next.getFunctionType());
  F.setAttributes(
      Runtime.getAttributes()
          .removeFnAttributes(M.getContext())
          .addFnAttributes(M.getContext(),
                           {M.getContext(), F.getAttributes().getFnAttrs()}));
  Launch.setCalledOperand(&F);

  // It ends in the array of arguments, the shared memory and the stream. The
  // two dim3 before those take as many arguments as the convention likes.
  SmallVector<Value *> Args(make_pointer_range(F.args()));
  auto [Api, PerThread] = Runtime.getName().split("LaunchKernel");
  BasicBlock *General = addBlock(F), *Failed = addBlock(F);
  IRBuilder<> Builder(General);
  Builder.CreateRet(createCall(Builder, Next, Args));
  Builder.SetInsertPoint(&F.getEntryBlock());
  Value *Status = Builder.CreateAlloca(Builder.getInt32Ty());
  Value *Variant =
      createCall(Builder, &picker(), {Args.front(), Args.end()[-3]});
  require(Builder, Builder.CreateICmpNE(Variant, Args.front()), General);

  // A failure of the variant would replace an error that is yet to be read.
  require(
      Builder,
      Builder.CreateIsNull(askRuntime(Builder, Api + "PeekAtLastError", {})),
      General);
  // Any file may give the node of a graph other arguments.
  Builder.CreateStore(Builder.getInt32(0), Status);
  require(Builder,
          Builder.CreateIsNull(askRuntime(Builder,
                                          Api + "StreamIsCapturing" + PerThread,
                                          {Args.back(), Status})),
          Failed);
  require(
      Builder,
      Builder.CreateIsNull(Builder.CreateLoad(Builder.getInt32Ty(), Status)),
      General);

  // It may need more registers, or lack a setting from a file without the mark.
  Args.front() = Variant;
  Value *Result = createCall(Builder, &Runtime, Args);
  require(Builder, Builder.CreateIsNull(Result), Failed);
  Builder.CreateRet(Result);
  Builder.SetInsertPoint(Failed);
  askRuntime(Builder, Api + "GetLastError", {});
  Builder.CreateBr(General);
}

void addVariantsToHost(Function &Stub, const HandleUses &Uses,
                       ArrayRef<NamedVariant> Variants, DeviceImages &Images) {
  if (Variants.empty() &&
      (Uses.Settings.empty() || marks::handleOf(Stub)->hasLocalLinkage()))
    return;
  HostWriter Writer(Stub, Variants, Images);
  for (CallBase *Setting : Uses.Settings)
    Writer.passOn(*Setting);
  if (Variants.empty())
    return;
  if (Uses.Registration)
    Writer.registerAfter(*Uses.Registration);
  else
    Writer.addEntries(*Uses.Entry);
  for (auto [Launch, Runtime] : Uses.Launches)
    Writer.tryVariantAt(*Launch, *Runtime);
}

} // namespace calltailor
