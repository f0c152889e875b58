#include "llvm-passes/embed/Machines.h"

#include "common/IRMarks.h"
#include "llvm-passes/embed/Countdown.h"
#include "llvm-passes/embed/EntryTest.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/machine/DeferredCalls.h"
#include "llvm-passes/machine/Pins.h"
#include "llvm-passes/machine/Recorder.h"
#include "llvm-passes/machine/Threading.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

static void markKey(Function &Model, const Stations &Found) {
  LLVMContext &Context = Model.getContext();
  for (Argument &Arg : Model.args()) {
    unsigned Position = Arg.getArgNo();
    if (Position > 1 &&
        (!Arg.getType()->isPointerTy() || Found.Strays.contains(Position)))
      continue;
    Arg.addAttr(Attribute::get(Context, marks::SourceName,
                               Position == 0   ? "place"
                               : Position == 1 ? "cursor"
                                               : "local"));
    Arg.addAttr(Attribute::get(Context, marks::Jit,
                               Position > 1 ? StringRef(marks::IfFrozen) : ""));
  }
}

std::optional<EmbeddedMachine> prepareMachine(Function &F, Host &Client,
                                              FunctionFilter MayEmbed) {
  MaybeRefusal Why;
  std::optional<Stations> Found = outlineMachine(F, Why);
  if (Why)
    SpecializeReport.missed(F, F, "is not compiled as a virtual machine", *Why);
  if (!Found)
    return std::nullopt;
  SpecializeReport.done(F, F, "is compiled as a virtual machine",
                        "it can enter a copy at " +
                            std::to_string(Found->InMarked.size()) + " places");
  for (Function *Part : {Found->Loop, Found->Enter}) {
    allowJumps(*Part);
    Part->addFnAttr(Attribute::NoInline);
  }
  Function &Model =
      makeModel(*Found->Loop, F.getName() + CopySuffix + ".model", Client,
                [&](Function &Callee) {
                  return MayEmbed(Callee) && !whyNotEmbed(Callee, F);
                });
  markKey(Model, *Found);
  // Only a copy for the whole call knows a marked number.
  bool IsLarge = F.getInstructionCount() > limits::LargeMachine &&
                 all_of(make_filter_range(F.args(), marks::isKey),
                        marks::countsByFrozenData);
  for (Argument &Arg : make_filter_range(F.args(), marks::countsByFrozenData))
    Arg.addAttr(
        Attribute::get(F.getContext(), marks::State, IsLarge ? "large" : ""));
  for (Function *Part : {Found->Loop, Found->Enter, &Model})
    Part->setComdat(F.getComdat());
  return EmbeddedMachine{*Found, &Model};
}

namespace {

class Connector {
public:
  Connector(const EmbeddedMachine &Parts, GlobalVariable &Site);

  void connectMarked(Function &General);
  /// \p Looks says whether its stations look for copies, or only count.
  void lowerGuards(Function &F, bool Looks);
  void buildEnter();
  void buildMiss();

  Function *Recorder, *Miss;

private:
  GlobalVariable *addVariable(Type *Ty, const Twine &Name);
  Value *endsCountdown(IRBuilder<> &Builder);
  void test(IRBuilder<> &Builder, Value &Cursor, Value *IsDue, bool Looks,
            BasicBlock &Leave, BasicBlock &Stay);

  const EmbeddedMachine &Parts;
  LLVMContext &Context;
  GlobalVariable *Slots, *Machine;
};

} // namespace

GlobalVariable *Connector::addVariable(Type *Ty, const Twine &Name) {
  auto *New = new GlobalVariable(
      *Parts.Loop->getParent(), Ty, /*isConstant=*/false,
      GlobalValue::PrivateLinkage, Constant::getNullValue(Ty), Name);
  New->setComdat(Parts.Loop->getComdat());
  New->setAlignment(Align(8));
  return New;
}

Connector::Connector(const EmbeddedMachine &Parts, GlobalVariable &Site)
    : Parts(Parts), Context(Site.getContext()) {
  Type *Word = Type::getInt64Ty(Context), *Pointer = Site.getType();
  Slots = addVariable(ArrayType::get(Pointer, 1 << jit::MachineSlotBits),
                      "calltailor.slots");
  auto *Layout = StructType::get(Word, Word, Pointer, Pointer, Pointer, Pointer,
                                 Pointer, Pointer);
  Machine = addVariable(Layout, "calltailor.machine");
  StringRef Name = Parts.Model->getName().rsplit('.').first;
  Recorder = &makeRecorder(*Parts.Model, Name + ".recorder", *Machine);
  for_each(Recorder->args(), [](Argument &Arg) {
    Arg.getParent()->removeParamAttr(Arg.getArgNo(), marks::Jit);
  });
  Miss = makeLocalShell(*Parts.Loop, Parts.Loop->getFunctionType(),
                        Name + ".count");
  Miss->setComdat(Parts.Loop->getComdat());
  Machine->setInitializer(ConstantStruct::get(
      Layout, ConstantInt::get(Word, jit::AlwaysAsk), ConstantInt::get(Word, 0),
      Parts.Loop, &Site, Parts.Loop, Recorder, Miss, Slots));
}

Value *Connector::endsCountdown(IRBuilder<> &Builder) {
  return countDown(Builder, *Builder.CreateLoad(Builder.getInt64Ty(), Machine,
                                                /*isVolatile=*/true));
}

/// Ends the builder's block.
void Connector::test(IRBuilder<> &Builder, Value &Cursor, Value *IsDue,
                     bool Looks, BasicBlock &Leave, BasicBlock &Stay) {
  auto Branch = [&](Value *Condition, BasicBlock &To, MDNode *Odds) {
    BasicBlock *Next = BasicBlock::Create(Context, "", Stay.getParent(), &Stay);
    Builder.CreateCondBr(Builder.CreateFreeze(Condition), &To, Next, Odds);
    Builder.SetInsertPoint(Next);
  };
  MDNode *Seldom = MDBuilder(Context).createUnlikelyBranchWeights();
  if (IsDue)
    Branch(Builder.CreateNot(IsDue), Stay, nullptr);
  if (Looks)
    Branch(Builder.CreateIsNotNull(readSlot(Builder, *Slots, Cursor)), Leave,
           Seldom);
  Branch(endsCountdown(Builder), Leave, Seldom);
  Builder.CreateBr(&Stay);
}

void Connector::connectMarked(Function &General) {
  for (const Stations::Own &One : Parts.InMarked) {
    BasicBlock &Before = *One.At->getParent(),
               &Stay = *Before.splitBasicBlock(One.At);
    BasicBlock &Leave = *BasicBlock::Create(Context, "leave", &General);
    makeDeferredCallAfter(*returnCallOf(*Parts.Enter, One.Arguments, Leave));
    Before.getTerminator()->eraseFromParent();
    IRBuilder<> Builder(&Before);
    Builder.SetCurrentDebugLocation(One.At->getDebugLoc());
    test(Builder, *One.Cursor, One.Looks,
         /*Looks=*/true, Leave, Stay);
  }
  allowJumps(General);
}

void Connector::lowerGuards(Function &F, bool Looks) {
  removePins(F);
  SmallVector<CallInst *> Guards;
  for (Instruction &I : instructions(F))
    if (guardOf(I) == Guard::AtStation)
      Guards.push_back(cast<CallInst>(&I));
  for (CallInst *One : Guards) {
    BasicBlock &Block = *One->getParent();
    BasicBlock &Leave = *Block.getTerminator()->getSuccessor(0),
               &Stay =
                   *SplitEdge(&Block, Block.getTerminator()->getSuccessor(1));
    FoldSingleEntryPHINodes(&Stay);
    Block.getTerminator()->eraseFromParent();
    IRBuilder<> Builder(&Block);
    Builder.SetCurrentDebugLocation(One->getDebugLoc());
    test(Builder, *One->getArgOperand(1),
         One->arg_size() > 2 ? One->getArgOperand(2) : nullptr, Looks, Leave,
         Stay);
    One->eraseFromParent();
    if (!Looks)
      Leave.getTerminatingMustTailCall()->setCalledFunction(Miss);
  }
  removeGuards(F);
}

static IRBuilder<> startOf(Function &F) {
  F.setSubprogram(nullptr);
  F.setPersonalityFn(nullptr);
  for (Attribute::AttrKind Kind :
       {Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq})
    F.removeFnAttr(Kind);
  return IRBuilder<>(BasicBlock::Create(F.getContext(), "", &F));
}

void Connector::buildEnter() {
  Function &F = *Parts.Enter;
  IRBuilder<> Builder = startOf(F);
  jumpTo(Builder, *readSlotOr(Builder, *Slots, *F.getArg(1), *Miss),
         SmallVector<Value *>(make_pointer_range(F.args())));
}

void Connector::buildMiss() {
  IRBuilder<> Builder = startOf(*Miss);
  SmallVector<Value *> Arguments(make_pointer_range(Miss->args()));
  Value *Key = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt64Ty(), describeKey(*Parts.Model).size()));
  BasicBlock *Ask = BasicBlock::Create(Context, "", Miss),
             *Go = BasicBlock::Create(Context, "", Miss);
  Builder.CreateCondBr(endsCountdown(Builder), Ask, Go,
                       MDBuilder(Context).createUnlikelyBranchWeights());
  Builder.SetInsertPoint(Go);
  Value *Next = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Machine,
                                           offsetof(jit::Machine, Next));
  jumpTo(Builder,
         *Builder.CreateLoad(Builder.getPtrTy(), Next, /*isVolatile=*/true),
         Arguments);
  Builder.SetInsertPoint(Ask);
  storeKey(Builder, *Parts.Model, Arguments, *Key);
  Type *Pointer = Builder.getPtrTy();
  CallInst *Code = createCall(Builder,
                              Miss->getParent()->getOrInsertFunction(
                                  jit::EnterSymbol, Pointer, Pointer, Pointer),
                              {Machine, Key});
  Code->setDoesNotThrow();
  jumpTo(Builder, *Code, Arguments);
}

void connectMachine(Function &General, const EmbeddedMachine &Parts,
                    GlobalVariable &Site) {
  Connector All(Parts, Site);
  All.connectMarked(General);
  All.lowerGuards(*Parts.Loop, /*Looks=*/true);
  // The entrance at the dispatch must not split the block that is copied.
  for (BasicBlock &Block : make_early_inc_range(*Parts.Loop))
    MergeBlockIntoPredecessor(&Block);
  restoreComputedGotos(*Parts.Loop);
  askForThreading(*Parts.Loop);
  askForThreading(General);
  All.lowerGuards(*All.Recorder, /*Looks=*/false);
  All.buildEnter();
  All.buildMiss();
}

} // namespace calltailor
