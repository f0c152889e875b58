#include "llvm-passes/machine/Expand.h"

#include "common/Limits.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/machine/AddressSwitch.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

#include <deque>
#include <map>

using namespace llvm;

namespace calltailor {
namespace {

/// What has happened since the last entrance.
enum class Effects : uint8_t {
  /// At most stores, whose values a second run would compute alike.
  Stores,
  /// And then loads.
  Loads,
  /// Something that must not happen twice.
  Lasting,
};

/// The two contexts that no pin has: that of the shared blocks, and that before
/// the first pin.
constexpr uint64_t Shared = 0, Outside = 1;

/// The start of a run of instructions that is emitted once.
struct Node {
  uint64_t Context;
  Instruction *At;
  Effects Done;
  /// It lies between an entry and the first dispatch. With blocks of their own,
  /// entries give a guest loop no second header.
  bool IsEntering;
  /// It starts at the pin of its context, right behind the test.
  bool IsTested = false;

  bool operator<(const Node &Other) const {
    return std::tie(Context, At, Done, IsEntering, IsTested) <
           std::tie(Other.Context, Other.At, Other.Done, Other.IsEntering,
                    Other.IsTested);
  }
};

class Expander {
public:
  Expander(Function &F, const Paths &Seen, const Surroundings &Around)
      : F(F), Seen(Seen), Around(Around), Builder(F.getContext()) {}

  void run();

private:
  BasicBlock *newBlock() { return BasicBlock::Create(F.getContext(), "", &F); }
  AllocaInst *newVariable(Type *Ty) {
    return IRBuilder<>(Entry, Entry->begin()).CreateAlloca(Ty);
  }
  Constant &pointerTo(uint64_t Address) {
    return *ConstantExpr::getIntToPtr(Builder.getInt64(Address),
                                      Builder.getPtrTy());
  }
  AllocaInst *variableOf(Value &V);
  Value *current(Value *V);
  void define(Value &Old, Value &New);
  Instruction &copy(Instruction &I);
  void passPhis(BasicBlock &From, BasicBlock &To);

  BasicBlock *blockFor(Node Wanted);
  BasicBlock *exitFor(uint64_t Context, bool Looks);
  BasicBlock *coldWay(Instruction &At);
  BasicBlock *edgeTo(BasicBlock &From, BasicBlock &To, uint64_t Context);
  std::optional<uint32_t> hitsOf(BasicBlock &Block) const;

  void enter(BasicBlock &Start);
  Instruction *emit(Instruction &I);
  Instruction *goTo(BasicBlock &From, BasicBlock &To);
  bool passGuard(CallInst &Guard);
  SmallVector<std::pair<uint64_t, uint32_t>> guessesAt(Pin One) const;
  void require(Value *Holds, BasicBlock *Otherwise);
  void requireFresh(Value &Test, BasicBlock *Otherwise);
  /// The model may not have looked at \p V, so that may be poison.
  Value *equals(Value &V, Constant &Guess) {
    return Builder.CreateFreeze(Builder.CreateICmpEQ(&V, &Guess));
  }
  void guess(Pin One);
  void assume(Pin One);
  void branch(Instruction &End);
  void invoke(InvokeInst &Call);

  Function &F;
  const Paths &Seen;
  const Surroundings &Around;
  IRBuilder<> Builder;
  BasicBlock *Entry = nullptr;
  DenseMap<const Value *, uint32_t> Numbers;
  SmallPtrSet<const BasicBlock *, 32> BlocksWithPins;
  /// The headers of the handlers' own loops with effects. Their first turn is
  /// not to be emitted apart.
  SmallPtrSet<const BasicBlock *, 8> WritingLoops;
  DenseMap<Value *, AllocaInst *> Variables;
  /// The arguments for the last entrance.
  SmallVector<AllocaInst *> Saved;
  std::map<Node, BasicBlock *> Blocks;
  std::deque<Node> Pending;
  DenseMap<std::pair<uint64_t, unsigned>, BasicBlock *> Exits;

  // Of the node that is being emitted.
  Node Here{};
  DenseMap<Value *, Value *> Values;
};

} // namespace

AllocaInst *Expander::variableOf(Value &V) {
  AllocaInst *&Variable = Variables[&V];
  return Variable ? Variable : Variable = newVariable(V.getType());
}

Value *Expander::current(Value *V) {
  if (!isa<Instruction, Argument>(V) || isa<AllocaInst>(V))
    return V;
  Value *Known = Values.lookup(V);
  return Known ? Known : Builder.CreateLoad(V->getType(), variableOf(*V));
}

void Expander::define(Value &Old, Value &New) {
  Values[&Old] = &New;
  auto *I = dyn_cast<Instruction>(&Old);
  if (!I || BlocksWithPins.contains(I->getParent()) ||
      any_of(I->users(), [&](User *One) {
        return isa<PHINode>(One) || cast<Instruction>(One)->isTerminator() ||
               cast<Instruction>(One)->getParent() != I->getParent();
      }))
    Builder.CreateStore(&New, variableOf(Old));
}

/// A scope or a loop of the model is none of the copy.
Instruction &Expander::copy(Instruction &I) {
  Instruction &New = *I.clone();
  for (Use &Operand : New.operands())
    Operand.set(current(Operand));
  for (unsigned Kind : {LLVMContext::MD_noalias, LLVMContext::MD_alias_scope,
                        LLVMContext::MD_loop, LLVMContext::MD_access_group,
                        LLVMContext::MD_DIAssignID})
    New.setMetadata(Kind, nullptr);
  New.insertInto(Builder.GetInsertBlock(), Builder.GetInsertPoint());
  if (!I.isTerminator() && !I.use_empty())
    define(I, New);
  return New;
}

void Expander::passPhis(BasicBlock &From, BasicBlock &To) {
  SmallVector<Value *> Passed;
  for (PHINode &Phi : To.phis())
    Passed.push_back(current(Phi.getIncomingValueForBlock(&From)));
  for (auto [Phi, New] : zip(To.phis(), Passed)) {
    Values[&Phi] = New;
    Builder.CreateStore(New, variableOf(Phi));
  }
}

BasicBlock *Expander::blockFor(Node Wanted) {
  if (Wanted.Context == Shared || WritingLoops.contains(Wanted.At->getParent()))
    Wanted = {Wanted.Context, Wanted.At, Effects::Lasting, false};
  BasicBlock *&Block = Blocks[Wanted];
  if (!Block) {
    Block = newBlock();
    Pending.push_back(Wanted);
  }
  return Block;
}

/// Goes on at the last entrance. Unless it \p Looks for a copy, which might be
/// this one, that is in the general loop.
BasicBlock *Expander::exitFor(uint64_t Context, bool Looks) {
  BasicBlock *&Block = Exits[{Context, Looks}];
  if (Block)
    return Block;
  IRBuilder<> Exit(Block = newBlock());
  Exit.SetCurrentDebugLocation(Builder.getCurrentDebugLocation());
  SmallVector<Value *> Arguments(map_range(Saved, [&](AllocaInst *One) {
    return Exit.CreateLoad(One->getAllocatedType(), One);
  }));
  Value *Code =
      Looks ? readSlotOr(Exit, *Around.Slots, *Arguments[1], *Around.Miss)
            : Around.Miss;
  jumpTo(Exit, *Code, Arguments);
  return Block;
}

/// For a path that has not run, and would go on with \p At.
BasicBlock *Expander::coldWay(Instruction &At) {
  return Here.Done == Effects::Lasting
             ? blockFor({Shared, &At, Effects::Lasting, false})
             : exitFor(Here.Context, /*Looks=*/false);
}

BasicBlock *Expander::edgeTo(BasicBlock &From, BasicBlock &To,
                             uint64_t Context) {
  BasicBlock *Target =
      blockFor({Context, &*To.getFirstNonPHIIt(), Here.Done, Here.IsEntering});
  if (To.phis().empty())
    return Target;
  IRBuilderBase::InsertPointGuard Later(Builder);
  DenseMap<Value *, Value *> Before = Values;
  BasicBlock *Edge = newBlock();
  Builder.SetInsertPoint(Edge);
  passPhis(From, To);
  Builder.CreateBr(Target);
  Values = std::move(Before);
  return Edge;
}

/// Nothing if it has never run in this context.
std::optional<uint32_t> Expander::hitsOf(BasicBlock &Block) const {
  const auto *In = Seen.Chosen.find(Here.Context);
  if (In == Seen.Chosen.end())
    return 0;
  auto Found = In->second.Events.find(Numbers.at(&Block));
  return Found != In->second.Events.end()
             ? std::optional(Found->second.front().second)
             : std::nullopt;
}

/// Returns whether the node goes on.
bool Expander::passGuard(CallInst &Guard) {
  Instruction &Choice = *Guard.getParent()->getTerminator();
  for (Instruction &I : *Choice.getSuccessor(0))
    if (auto *Call = dyn_cast<CallInst>(&I))
      for (auto [Passed, Variable] : zip_equal(Call->args(), Saved))
        Builder.CreateStore(current(Passed), Variable);
    else if (!I.isTerminator())
      copy(I);
  bool IsStation = guardOf(Guard) == Guard::AtStation;

  Here.Done = Effects::Stores;
  Here.IsEntering &= IsStation;
  if (Here.Context == Shared)
    Builder.CreateBr(exitFor(Shared, /*Looks=*/IsStation));
  return Here.Context != Shared;
}

/// The cursors, with their hits, the most frequent first.
SmallVector<std::pair<uint64_t, uint32_t>> Expander::guessesAt(Pin One) const {
  uint32_t Number = Numbers.at(One.Call);
  SmallVector<std::pair<uint64_t, uint32_t>> All;
  if (Here.Context == Outside) {
    for (const auto &[Name, In] : Seen.Chosen)
      if (In.IsEntry && jit::pinOf(Name) == Number)
        All.emplace_back(jit::cursorOf(Name), In.Hits);
  } else {
    append_range(All, Seen.Chosen.find(Here.Context)
                          ->second.Events.lookup(jit::Record::Pin + Number));
  }
  erase_if(All, [&](auto &Guess) {
    return !Seen.Chosen.contains(jit::contextOf(Number, Guess.first));
  });
  sort(All, [](auto &A, auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
  if (Here.Context != Outside && One.kind() >= Pin::Reload)
    All.truncate(std::min<size_t>(All.size(), limits::GuessedTargets));
  return All;
}

void Expander::require(Value *Holds, BasicBlock *Otherwise) {
  BasicBlock *Next = newBlock();
  Builder.CreateCondBr(Holds, Next, Otherwise,
                       MDBuilder(F.getContext()).createLikelyBranchWeights());
  Builder.SetInsertPoint(Next);
}

/// Other code may have come to lie at an address, unless \p Test of it folds.
void Expander::requireFresh(Value &Test, BasicBlock *Otherwise) {
  BasicBlock *Look = newBlock(), *Next = newBlock();
  Builder.CreateCondBr(Builder.CreateIntrinsic(Intrinsic::is_constant,
                                               {Test.getType()}, {&Test}),
                       Next, Look);
  Builder.SetInsertPoint(Look);
  require(Builder.CreateIsNotNull(
              Builder.CreateLoad(Builder.getInt8Ty(), Around.MayGuess)),
          Otherwise);
  Builder.CreateBr(Next);
  Builder.SetInsertPoint(Next);
}

static uint32_t weightOf(uint32_t Hits) {
  return (Hits + 1) * limits::ColdEdge * limits::ColdEdge;
}

/// Ends the node with a test of the cursor.
void Expander::guess(Pin One) {
  Instruction &After = *One.Call->getNextNode();
  auto Guesses = guessesAt(One);
  bool IsEntry = Here.Context == Outside;
  BasicBlock *Otherwise = One.kind() == Pin::Merge
                              ? coldWay(After)
                              : exitFor(Here.Context, /*Looks=*/!IsEntry);
  Value *Cursor = current(&One.cursor());
  auto Target = [&](uint64_t Address) {
    return blockFor({jit::contextOf(Numbers.at(One.Call), Address), One.Call,
                     Here.Done, Here.IsEntering, /*IsTested=*/true});
  };
  MDBuilder Odds(F.getContext());
  if (IsEntry)
    return switchOverAddresses(
        Builder, *Cursor,
        to_vector(map_range(Guesses,
                            [&](auto Guess) {
                              return AddressCase{Guess.first,
                                                 Target(Guess.first),
                                                 weightOf(Guess.second)};
                            })),
        *Otherwise);

  uint64_t Left = 1;
  for (auto [Address, Hits] : Guesses)
    Left += weightOf(Hits);
  for (auto [Address, Hits] : Guesses) {
    BasicBlock *Next = newBlock();
    Left -= weightOf(Hits);
    Value *Holds = equals(*Cursor, pointerTo(Address));
    if (One.kind() != Pin::Merge)
      requireFresh(*Holds, Otherwise);
    Builder.CreateCondBr(
        Holds, Target(Address), Next,
        Odds.createBranchWeights(weightOf(Hits),
                                 std::min<uint64_t>(Left, INT32_MAX)));
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateBr(Otherwise);
}

/// Starts a context, whose cursor has been tested.
void Expander::assume(Pin One) {
  const Paths::Context &In = Seen.Chosen.find(Here.Context)->second;
  auto Replace = [&](Value &Old, Constant &New) {
    Values[&Old] = &New;
    Builder.CreateStore(&New, variableOf(Old));
  };
  if (!isa<Constant>(One.cursor()))
    Replace(One.cursor(), pointerTo(jit::cursorOf(Here.Context)));
  auto Require = [&](Value &V, Constant *Usual) {
    if (!isa<Instruction, Argument>(V) || isa<AllocaInst>(V))
      return;
    BasicBlock *Otherwise = exitFor(Here.Context, /*Looks=*/false);
    Value *IsUsual = equals(*current(&V), *Usual);
    if (V.getType()->isPointerTy() && !Here.IsEntering)
      requireFresh(*IsUsual, Otherwise);
    require(IsUsual, Otherwise);
    Replace(V, *Usual);
  };
  if (std::optional<uint64_t> Usual = In.onlyValueOf(jit::Record::Index);
      Usual && One.index())
    Require(*One.index(),
            ConstantInt::get(
                One.index()->getType(),
                APInt(64, *Usual)
                    .trunc(One.index()->getType()->getIntegerBitWidth())));
  for (auto [Place, Companion] : enumerate(One.companions()))
    if (std::optional<uint64_t> Usual =
            In.onlyValueOf(jit::Record::Companion + Place);
        Usual && Around.IsFrozen(*Usual))
      Require(*Companion, &pointerTo(*Usual));
}

/// For a conditional branch or a switch.
void Expander::branch(Instruction &End) {
  BasicBlock &From = *End.getParent();
  SmallDenseMap<BasicBlock *, std::pair<BasicBlock *, uint32_t>> Ways;
  auto Way = [&](BasicBlock *To) {
    auto [Found, IsNew] = Ways.try_emplace(To);
    if (!IsNew)
      return Found->second;
    if (std::optional<uint32_t> Hits = hitsOf(*To))
      return Found->second = {edgeTo(From, *To, Here.Context), weightOf(*Hits)};
    return Found->second = {Here.Done == Effects::Lasting
                                ? edgeTo(From, *To, Shared)
                                : exitFor(Here.Context, /*Looks=*/false),
                            1};
  };
  Value *Condition = current(End.getOperand(0));
  MDBuilder Odds(F.getContext());
  auto *Old = dyn_cast<SwitchInst>(&End);
  auto [First, FirstWeight] = Way(End.getSuccessor(0));
  if (!Old) {
    auto [Second, SecondWeight] = Way(End.getSuccessor(1));
    Builder.CreateCondBr(Condition, First, Second,
                         Odds.createBranchWeights(FirstWeight, SecondWeight));
    return;
  }
  SwitchInst *New = SwitchInst::Create(Condition, First, 0);
  SmallVector<uint32_t> Weights{FirstWeight};
  for (auto &Case : Old->cases())
    if (auto [Target, Weight] = Way(Case.getCaseSuccessor()); Target != First) {
      New->addCase(Case.getCaseValue(), Target);
      Weights.push_back(Weight);
    }
  Builder.Insert(New)->setMetadata(LLVMContext::MD_prof,
                                   Odds.createBranchWeights(Weights));
}

void Expander::invoke(InvokeInst &Call) {
  auto &New = cast<InvokeInst>(copy(Call));
  DenseMap<Value *, Value *> Before = Values;
  New.setUnwindDest(newBlock());
  Builder.SetInsertPoint(New.getUnwindDest());
  LandingPadInst &Pad = *Call.getLandingPadInst();
  Builder.CreateStore(&copy(Pad), variableOf(Pad));
  passPhis(*Call.getParent(), *Call.getUnwindDest());
  Builder.CreateBr(coldWay(*Pad.getNextNode()));

  Values = std::move(Before);
  New.setNormalDest(newBlock());
  Builder.SetInsertPoint(New.getNormalDest());
  if (!Call.use_empty())
    define(Call, New);
  Builder.CreateBr(
      edgeTo(*Call.getParent(), *Call.getNormalDest(), Here.Context));
}

static bool onlyInforms(const Instruction &I) {
  return isa<AllocaInst, AssumeInst, NoAliasScopeDeclInst>(I);
}

static Effects after(Effects Before, const Instruction &I) {
  if (I.isLifetimeStartOrEnd())
    return Before;
  if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isSimple())
    return Before == Effects::Stores ? Before : Effects::Lasting;
  if (I.mayHaveSideEffects() || I.isTerminator())
    return Effects::Lasting;
  return I.mayReadFromMemory() ? std::max(Before, Effects::Loads) : Before;
}

/// Emits \p I, and returns the instruction with which the node goes on, if any.
Instruction *Expander::emit(Instruction &I) {
  if (I.getDebugLoc())
    Builder.SetCurrentDebugLocation(I.getDebugLoc());
  BasicBlock &Block = *I.getParent();
  if (std::optional<Pin> One = Pin::at(I))
    return Here.Context == Shared ? I.getNextNode() : (guess(*One), nullptr);
  if (guardOf(I))
    return passGuard(cast<CallInst>(I))
               ? goTo(Block, *Block.getTerminator()->getSuccessor(1))
               : nullptr;
  if (isa<BranchInst>(I) && I.getNumSuccessors() == 1)
    return goTo(Block, *I.getSuccessor(0));
  if (isa<BranchInst, SwitchInst>(I))
    return branch(I), nullptr;
  if (onlyInforms(I))
    return I.getNextNode();
  Here.Done = after(Here.Done, I);
  // What the entry has found to be fresh, a call may release.
  Here.IsEntering &= !I.mayHaveSideEffects() || I.isLifetimeStartOrEnd() ||
                     (isa<StoreInst>(I) && !I.isAtomic());
  if (auto *Call = dyn_cast<InvokeInst>(&I))
    invoke(*Call);
  else
    copy(I);
  return I.getNextNode();
}

/// Each way to a pin gets its own test, so that this can fold.
Instruction *Expander::goTo(BasicBlock &From, BasicBlock &To) {
  passPhis(From, To);
  Instruction &First = *To.getFirstNonPHIIt();
  if (Here.Context != Shared && (To.getSinglePredecessor() || Pin::at(First)))
    return &First;
  Builder.CreateBr(
      blockFor({Here.Context, &First, Here.Done, Here.IsEntering}));
  return nullptr;
}

/// The model starts with a choice of the entrance.
void Expander::enter(BasicBlock &Start) {
  for (Argument &Arg : F.args()) {
    define(Arg, Arg);
    Builder.CreateStore(&Arg, Saved.emplace_back(newVariable(Arg.getType())));
  }
  for (Instruction &I : make_early_inc_range(Start))
    if (isa<AllocaInst>(I))
      I.moveBefore(*Entry, Entry->begin());
    else if (!I.isTerminator())
      copy(I);
  require(Builder.CreateIsNull(Builder.CreateLoad(
              Builder.getInt64Ty(), Around.IsSampled, /*isVolatile=*/true)),
          exitFor(Outside, /*Looks=*/false));
  // A copy is entered only at a pin, and so not at the dispatch.
  SmallVector<BasicBlock *> Ways;
  for (BasicBlock *Way : successors(&Start))
    Ways.push_back(Pin::at(*Way->getSingleSuccessor()->getFirstNonPHIIt())
                       ? edgeTo(Start, *Way, Outside)
                       : exitFor(Outside, /*Looks=*/false));
  Instruction &Choice = copy(*Start.getTerminator());
  for (auto [Index, Way] : enumerate(Ways))
    Choice.setSuccessor(Index, Way);
}

static bool writesWithoutGuard(Loop &One) {
  bool Writes = false;
  for (BasicBlock *Block : One.blocks())
    for (Instruction &I : *Block) {
      if (guardOf(I))
        return false;
      Writes |= I.mayWriteToMemory();
    }
  return Writes;
}

void Expander::run() {
  SmallVector<BasicBlock *, 0> Old(make_pointer_range(F));
  for (auto [Number, Block] : enumerate(Old))
    Numbers[Block] = Number;
  for (auto [Index, One] : enumerate(pinsOf(F))) {
    Numbers[One.Call] = Index + 1;
    BlocksWithPins.insert(One.Call->getParent());
  }
  LoopInfo Loops{DominatorTree(F)};
  for (Loop *One : Loops.getLoopsInPreorder())
    if (One->isInnermost() && writesWithoutGuard(*One))
      WritingLoops.insert(One->getHeader());
  Builder.SetInsertPoint(Entry = newBlock());
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), 0, 0, Scope));
  Here = {Outside, nullptr, Effects::Stores, /*IsEntering=*/true};
  enter(*Old.front());
  for (; !Pending.empty(); Pending.pop_front()) {
    Here = Pending.front();
    Values.clear();
    Builder.SetInsertPoint(Blocks.at(Here));
    Instruction *I = Here.At;
    if (std::optional<Pin> Own = Here.IsTested ? Pin::at(*I) : std::nullopt) {
      assume(*Own);
      I = I->getNextNode();
    }
    while (I)
      I = emit(*I);
  }
  for (BasicBlock *Block : Old)
    Block->dropAllReferences();
  for (BasicBlock *Block : Old)
    Block->eraseFromParent();
}

void expandPaths(Function &Model, const Paths &Seen,
                 const Surroundings &Around) {
  Expander(Model, Seen, Around).run();
}

} // namespace calltailor
