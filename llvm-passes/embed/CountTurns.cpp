#include "llvm-passes/embed/CountTurns.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "llvm-passes/embed/Countdown.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The countdown stays in a local variable while the function runs.
class TurnCounter {
public:
  TurnCounter(Function &F, Host &Client) : F(F), Client(Client) {
    Client.invalidate(F);
    IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
    Left = Builder.CreateAlloca(Builder.getInt64Ty());
  }

  /// Returns the places after which an outermost loop is counted ahead.
  SmallVector<Instruction *> countInCycles();
  void finish(const SetVector<Function *> &Callees);

  AllocaInst *Left;

private:
  void subtract(IRBuilder<> &Builder, Value *Turns) {
    Builder.CreateStore(
        Builder.CreateSub(Builder.CreateLoad(Builder.getInt64Ty(), Left),
                          Turns),
        Left);
  }
  bool countAhead(Loop &L);

  Function &F;
  Host &Client;
};

} // namespace

/// A guard before the loop may yet skip it, so the count is only a guess.
bool TurnCounter::countAhead(Loop &L) {
  auto &Evolution = Client.analyses().getResult<ScalarEvolutionAnalysis>(F);
  auto Expander =
      compat::makeExpander<SCEVExpander>(Evolution, F.getDataLayout());
  const SCEV *Turns = likelyTurnsOf(L, Evolution);
  Instruction *Before = L.getLoopPredecessor()->getTerminator();
  if (!Expander.isSafeToExpandAt(Turns, Before))
    return false;
  IRBuilder<> Builder(Before);
  Value *Count =
      Builder.CreateZExtOrTrunc(Builder.CreateFreeze(Expander.expandCodeFor(
                                    Turns, Turns->getType(), Before)),
                                Builder.getInt64Ty());
  // Where the loop is skipped, that number is mostly -1.
  Value *IsLikely = Builder.CreateICmpULT(Count, Builder.getInt64(INT32_MAX));
  subtract(Builder, Builder.CreateSelect(
                        IsLikely, Builder.CreateAdd(Count, Builder.getInt64(1)),
                        Builder.getInt64(0)));
  return true;
}

SmallVector<Instruction *> TurnCounter::countInCycles() {
  CycleInfo Cycles;
  Cycles.compute(F);
  LoopInfo &Loops = Client.analyses().getResult<LoopAnalysis>(F);
  SmallVector<Instruction *> Ahead;
  SetVector<BasicBlock *> Headers, Exits;
  for (const Cycle *Outer : Cycles.toplevel_cycles()) {
    for (const Cycle *One : depth_first(Outer)) {
      Loop *Natural = Loops.getLoopFor(One->getHeader());
      if (!Natural || Natural->getHeader() != One->getHeader() ||
          !isCountedAhead(*Natural, Client.analyses()))
        Headers.insert(One->getHeader());
      else if (countAhead(*Natural) && One == Outer)
        Ahead.push_back(Natural->getLoopPredecessor()->getTerminator());
    }
    SmallVector<BasicBlock *> Own;
    Outer->getExitBlocks(Own);
    Exits.insert(Own.begin(), Own.end());
  }
  for (BasicBlock *Header : Headers)
    if (!Header->isEHPad()) {
      IRBuilder<> Builder(Header, Header->getFirstInsertionPt());
      subtract(Builder, Builder.getInt64(1));
    }
  for (BasicBlock *Exit : Exits)
    if (!Exit->isEHPad() && !isa<UnreachableInst>(Exit->getTerminator())) {
      IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
      writeCountdown(Builder, *Builder.CreateLoad(Builder.getInt64Ty(), Left));
    }
  return Ahead;
}

void TurnCounter::finish(const SetVector<Function *> &Callees) {
  for (Function *Callee : Callees)
    for (CallBase *Call : directCallsOf(*Callee)) {
      if (Call->getFunction() != &F)
        continue;
      IRBuilder<> Builder(Call);
      writeCountdown(Builder, *Builder.CreateLoad(Builder.getInt64Ty(), Left));
      if (Call->isMustTailCall())
        continue;
      auto *Invoke = dyn_cast<InvokeInst>(Call);
      Builder.SetInsertPoint(
          Invoke ? Invoke->getNormalDest()->getFirstInsertionPt()
                 : std::next(Call->getIterator()));
      Builder.CreateStore(readCountdown(Builder), Left);
    }
  IRBuilder<> Builder(Left->getNextNode());
  Builder.CreateStore(readCountdown(Builder), Left);
  DominatorTree Dominators(F);
  PromoteMemToReg(Left, Dominators);
  F.setMemoryEffects(F.getMemoryEffects() |
                     MemoryEffects::inaccessibleMemOnly());
  Client.invalidate(F);
}

void countTurns(const SetVector<Function *> &Callees, Host &Client) {
  constexpr StringLiteral Counts = "calltailor-counts-turns";
  for (Function *One : Callees)
    if (hasCycle(*One) && !One->hasFnAttribute(Counts)) {
      One->addFnAttr(Counts);
      TurnCounter Counter(*One, Client);
      Counter.countInCycles();
      Counter.finish(Callees);
    }
}

/// Ends the builder's block with a call of \p Code for the rest.
static void moveTo(Value &Code, Function &Rest, ArrayRef<Value *> Arguments,
                   IRBuilder<> &Builder) {
  CallInst *Call =
      createCall(Builder, {Rest.getFunctionType(), &Code}, Arguments);
  Call->setTailCallKind(CallInst::TCK_NoTail);
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
}

void countAndPoll(Function &F, const Polls &Where, const Function &Marked,
                  GlobalVariable &Site, GlobalVariable *RestSite,
                  const SetVector<Function *> &Callees, Host &Client) {
  TurnCounter Counter(F, Client);
  SmallVector<Instruction *> Places = Counter.countInCycles();
  append_range(Places, Where.Places);

  IRBuilder<> Builder(Counter.Left);
  Type *Word = Builder.getInt64Ty();
  PointerType *Pointer = Builder.getPtrTy();
  Function *Rest = RestSite ? Where.Rest.Body : nullptr;
  Value *Null = ConstantPointerNull::get(Pointer);
  Value *Key =
      Builder.CreateAlloca(ArrayType::get(Word, describeKey(Marked).size()));
  Value *RestKey = Rest ? Builder.CreateAlloca(
                              ArrayType::get(Word, describeKey(*Rest).size()))
                        : Null;
  Type *Noted = ArrayType::get(Word, sizeof(jit::Progress) / 8);
  Value *Progress = Rest ? Builder.CreateAlloca(Noted) : Null;
  if (Rest)
    IRBuilder<>(Counter.Left->getNextNode())
        .CreateStore(Constant::getNullValue(Noted), Progress);
  FunctionCallee Poll = F.getParent()->getOrInsertFunction(
      jit::PollSymbol, Pointer, Pointer, Pointer, Pointer, Pointer, Pointer);
  SmallVector<Value *> Own(make_pointer_range(F.args()));
  bool MayChangeKey = any_of(Marked.args(), [](const Argument &Arg) {
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg);
    return Struct && Struct->IsInMemory && !Arg.onlyReadsMemory();
  });
  Builder.SetInsertPoint(Counter.Left->getNextNode());
  if (MayChangeKey)
    storeKey(Builder, Marked, Own, *Key);

  for (Instruction *Place : Places) {
    const auto *Way =
        find_if(Where.Rest.Entrances, [&](const Remainder::Entrance &One) {
          return One.At == Place;
        });
    bool Moves = Rest && Way != Where.Rest.Entrances.end();
    Builder.SetInsertPoint(Place);
    Value *Left = Builder.CreateLoad(Word, Counter.Left);
    Instruction *Back = SplitBlockAndInsertIfThen(
        Builder.CreateIsNeg(Left), Place->getIterator(), /*Unreachable=*/false,
        MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    Builder.SetInsertPoint(Back);
    writeCountdown(Builder, *Left);
    if (!MayChangeKey)
      storeKey(Builder, Marked, Own, *Key);
    if (Moves)
      storeKey(Builder, *Rest, Way->Arguments, *RestKey);
    CallInst *Code =
        createCall(Builder, Poll,
                   {&Site, Key, Moves ? RestSite : Null, RestKey, Progress});
    Code->setOnlyAccessesInaccessibleMemOrArgMem();
    Code->setDoesNotThrow();
    Code->addFnAttr(Attribute::Cold);
    Builder.CreateStore(readCountdown(Builder), Counter.Left);
    if (!Moves)
      continue;
    Instruction *End = SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Code),
                                                 Back->getIterator(),
                                                 /*Unreachable=*/true);
    Builder.SetInsertPoint(End);
    moveTo(*Code, *Rest, Way->Arguments, Builder);
    End->eraseFromParent();
  }
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
    F.removeFnAttr(Kind);
  Counter.finish(Callees);
}

} // namespace calltailor
