#include "llvm-passes/evaluate/OutlineHandlers.h"

#include "llvm-passes/analysis/PointerAccesses.h"
#include "llvm-passes/evaluate/Handlers.h"
#include "llvm-passes/evaluate/Liveness.h"
#include "llvm-passes/evaluate/Slots.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral HandlerAttribute = "calltailor-handler";

bool isHandler(const Function &F) { return F.hasFnAttribute(HandlerAttribute); }

namespace {

/// Edges that leave a handler for the same block, with the same cursors.
struct WayOut {
  BasicBlock *To;
  SmallSetVector<BasicBlock *, 4> From{};
  /// What goes out: the phis of To that the handler chooses for, and its own
  /// values that are live there. Each has a field of the result.
  SmallVector<std::pair<PHINode *, unsigned>> Chosen{};
  SmallVector<std::pair<Instruction *, unsigned>> Live{};
  SmallVector<bool> IsFieldTaken{};
};

class HandlerOutliner {
public:
  /// \p Before has nothing but phis and a jump to \p Start.
  HandlerOutliner(const Handlers &Found, BasicBlock &Before, BasicBlock &Start)
      : Found(Found), F(*Start.getParent()), Layout(F.getDataLayout()),
        Before(Before), Start(Start),
        Blocks(Found.blocksFrom(Start, Before, DominatorTree(F))),
        Fields{Type::getInt32Ty(F.getContext())} {}

  Function &run(const Twine &Name) {
    findExits();
    findOutputs();
    findInputs();
    Function &Handler = makeHandler(Name);
    call(Handler);
    return Handler;
  }

private:
  bool isInside(Value *V) const {
    return isa<Instruction>(V) &&
           Blocks.contains(cast<Instruction>(V)->getParent());
  }
  /// An address in an object or argument is computed again from its start.
  Value *carrierOf(Value *V) const {
    Value *Base =
        V->getType()->isPointerTy() ? splitOffset(*V, Layout).first : V;
    return isa<AllocaInst, Argument>(Base) && Base->getType() == V->getType()
               ? Base
               : V;
  }
  unsigned takeField(WayOut &Way, Type *Ty);
  void findExits();
  void findOutputs();
  void findInputs();
  bool isSoleWayTo(Value &Object) const;
  void addReturn(const WayOut &Way, unsigned Number, Function &Handler,
                 ValueToValueMapTy &Map) const;
  Function &makeHandler(const Twine &Name) const;
  void call(Function &Handler);

  const Handlers &Found;
  Function &F;
  const DataLayout &Layout;
  BasicBlock &Before, &Start;
  const SmallSetVector<BasicBlock *, 32> Blocks;
  SmallVector<WayOut, 0> Exits;
  /// The first is the number of the exit.
  SmallVector<Type *> Fields;
  SetVector<Value *> Inputs, Passed;
};

} // namespace

void HandlerOutliner::findExits() {
  for (BasicBlock *From : Blocks)
    for (BasicBlock *To : successors(From)) {
      if (Blocks.contains(To))
        continue;
      auto *Same = find_if(Exits, [&](const WayOut &Way) {
        return Way.To == To && all_of(To->phis(), [&](PHINode &Phi) {
                 return !Found.Cursors.contains(&Phi) ||
                        Phi.getIncomingValueForBlock(From) ==
                            Phi.getIncomingValueForBlock(Way.From.front());
               });
      });
      (Same == Exits.end() ? Exits.emplace_back(WayOut{To}) : *Same)
          .From.insert(From);
    }
}

/// The exits share the fields of a type.
unsigned HandlerOutliner::takeField(WayOut &Way, Type *Ty) {
  Way.IsFieldTaken.resize(Fields.size() + 1);
  unsigned Field = 1;
  while (Field < Fields.size() &&
         (Fields[Field] != Ty || Way.IsFieldTaken[Field]))
    ++Field;
  if (Field == Fields.size())
    Fields.push_back(Ty);
  Way.IsFieldTaken[Field] = true;
  return Field;
}

void HandlerOutliner::findOutputs() {
  for (WayOut &Way : Exits)
    for (PHINode &Phi : Way.To->phis()) {
      Value *First = Phi.getIncomingValueForBlock(Way.From.front());
      if (isInside(First) || any_of(Way.From, [&](BasicBlock *From) {
            return Phi.getIncomingValueForBlock(From) != First;
          }))
        Way.Chosen.emplace_back(&Phi, takeField(Way, Phi.getType()));
    }
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      SmallPtrSet<BasicBlock *, 32> Live = blocksLiveInto(I);
      for (WayOut &Way : Exits)
        if (Live.contains(Way.To))
          Way.Live.emplace_back(&I, takeField(Way, I.getType()));
    }
}

void HandlerOutliner::findInputs() {
  auto Need = [&](Value *V) {
    if (isa<Instruction, Argument>(V) && !isInside(V) && Inputs.insert(V))
      Passed.insert(carrierOf(V));
  };
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      for (Use &Operand : I.operands()) {
        BasicBlock *From = isa<PHINode>(I)
                               ? cast<PHINode>(I).getIncomingBlock(Operand)
                               : Block;
        if (From == &Before || Blocks.contains(From))
          Need(Operand);
      }
  for (const WayOut &Way : Exits)
    for (PHINode *Phi : make_first_range(Way.Chosen))
      for (BasicBlock *From : Way.From)
        Need(Phi->getIncomingValueForBlock(From));
}

/// Whether the handler can reach the local \p Object through no other pointer.
bool HandlerOutliner::isSoleWayTo(Value &Object) const {
  PointerAccessCache Accesses;
  const PointerAccesses &Uses = Accesses.of(Object);
  return Uses.Escapes.empty() && !Uses.IsCaptured && Uses.Bodies.empty() &&
         none_of(Passed, [&](Value *Other) {
           SmallVector<const Value *> Sources;
           if (Other != &Object && Other->getType()->isPointerTy())
             getUnderlyingObjects(Other, Sources, nullptr, /*MaxLookup=*/0);
           return is_contained(Sources, &Object);
         });
}

void HandlerOutliner::addReturn(const WayOut &Way, unsigned Number,
                                Function &Handler,
                                ValueToValueMapTy &Map) const {
  auto Twin = [&](Value *V) -> Value * {
    return isa<Constant>(V) ? V : static_cast<Value *>(Map[V]);
  };
  BasicBlock *Return =
      BasicBlock::Create(F.getContext(), Way.To->getName(), &Handler);
  IRBuilder<> Builder(Return);
  SmallVector<std::pair<Value *, unsigned>> Results{
      {Builder.getInt32(Number), 0}};
  for (auto [Phi, Field] : Way.Chosen) {
    PHINode *Choice = Builder.CreatePHI(Phi->getType(), Way.From.size());
    for (auto [Incoming, From] :
         zip_equal(Phi->incoming_values(), Phi->blocks()))
      if (Way.From.contains(From))
        Choice->addIncoming(Twin(Incoming), cast<BasicBlock>(Map[From]));
    Results.emplace_back(Choice, Field);
  }
  for (auto [I, Field] : Way.Live)
    Results.emplace_back(Twin(I), Field);
  Value *Result = PoisonValue::get(Handler.getReturnType());
  for (auto [V, Field] : Results)
    Result = Builder.CreateInsertValue(Result, V, Field);
  Builder.CreateRet(Result);
  for (BasicBlock *From : Way.From)
    cast<BasicBlock>(Map[From])->getTerminator()->replaceSuccessorWith(
        cast<BasicBlock>(Map[Way.To]), Return);
}

Function &HandlerOutliner::makeHandler(const Twine &Name) const {
  LLVMContext &Context = F.getContext();
  ValueToValueMapTy Map;
  Function &Clone = *makeLocalCopy(F, "", Map);
  Function &Handler = takeBodyAs(
      Clone,
      FunctionType::get(
          StructType::get(Context, Fields),
          SmallVector<Type *>(map_range(Passed, std::mem_fn(&Value::getType))),
          false),
      Name);
  Handler.setCallingConv(CallingConv::C);
  for (Attribute::AttrKind Kind :
       {Attribute::AlwaysInline, Attribute::InlineHint, Attribute::Memory,
        Attribute::NoInline, Attribute::NoReturn, Attribute::Speculatable})
    Handler.removeFnAttr(Kind);
  Handler.addFnAttr(HandlerAttribute);
  if (F.getEntryCount())
    Handler.setEntryCount(0);
  for (auto [Number, Way] : enumerate(Exits))
    addReturn(Way, Number, Handler, Map);

  IRBuilder<> Builder(
      BasicBlock::Create(Context, "", &Handler, &Handler.getEntryBlock()));
  auto &First = *cast<BasicBlock>(Map[&Start]);
  First.replacePhiUsesWith(cast<BasicBlock>(Map[&Before]),
                           Builder.GetInsertBlock());
  cast<BasicBlock>(Map[&Before])->getTerminator()->eraseFromParent();
  IRBuilder<>(cast<BasicBlock>(Map[&Before])).CreateUnreachable();
  for (Value *Input : Inputs) {
    Value *Carrier = carrierOf(Input);
    Argument *Formal = Handler.getArg(find(Passed, Carrier) - Passed.begin());
    Formal->setName(Carrier->getName());
    Map[Input]->replaceAllUsesWith(
        Carrier == Input
            ? Formal
            : Builder.CreatePtrAdd(
                  Formal,
                  ConstantInt::getSigned(Layout.getIndexType(Input->getType()),
                                         splitOffset(*Input, Layout).second)));
  }
  Builder.CreateBr(&First);
  for (auto [Formal, Actual] : zip_equal(Handler.args(), Passed))
    if (isa<AllocaInst>(Actual) && isSoleWayTo(*Actual))
      Formal.addAttr(Attribute::NoAlias);

  SmallVector<BasicBlock *> Others;
  for (BasicBlock &Block : F)
    if (!Blocks.contains(&Block))
      Others.push_back(cast<BasicBlock>(Map[&Block]));
  // The exits have lost edges that their phis still name.
  for (BasicBlock *Block : Others)
    for (PHINode &Phi : make_early_inc_range(Block->phis())) {
      Phi.replaceAllUsesWith(PoisonValue::get(Phi.getType()));
      Phi.eraseFromParent();
    }
  DeleteDeadBlocks(Others, nullptr, /*KeepOneInputPHIs=*/true);
  for (Argument &Arg : Clone.args())
    Arg.replaceAllUsesWith(PoisonValue::get(Arg.getType()));
  Clone.eraseFromParent();
  // The objects that it is given are not those that the records describe.
  at::deleteAll(&Handler);
  return Handler;
}

void HandlerOutliner::call(Function &Handler) {
  LLVMContext &Context = F.getContext();
  Start.removePredecessor(&Before, /*KeepOneInputPHIs=*/true);
  Before.getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Before);
  Builder.SetCurrentDebugLocation(Start.getFirstNonPHIIt()->getDebugLoc());
  CallInst *Result = createCall(Builder, &Handler, Passed.getArrayRef());
  Result->setIsNoInline();
  if (Exits.empty()) {
    Builder.CreateUnreachable();
    return;
  }

  SmallVector<BasicBlock *> Landings;
  for (const WayOut &Way : Exits)
    Landings.push_back(BasicBlock::Create(Context, "", &F, Way.To));
  SwitchInst *Choice = Builder.CreateSwitch(
      Builder.CreateExtractValue(Result, 0), Landings.front());
  MapVector<Instruction *, SmallVector<Instruction *>> Returned;
  for (auto [Number, Way, Landing] : enumerate(Exits, Landings)) {
    if (Number > 0)
      Choice->addCase(Builder.getInt32(Number), Landing);
    Builder.SetInsertPoint(Landing);
    for (PHINode &Phi : Way.To->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(Way.From.front()), Landing);
    for (auto [Phi, Field] : Way.Chosen)
      Phi->setIncomingValueForBlock(Landing,
                                    Builder.CreateExtractValue(Result, Field));
    for (auto [I, Field] : Way.Live)
      Returned[I].push_back(
          cast<Instruction>(Builder.CreateExtractValue(Result, Field)));
    Builder.CreateBr(Way.To);
  }
  for (auto &[I, Twins] : Returned) {
    SSAUpdater Updater;
    Updater.Initialize(I->getType(), I->getName());
    Updater.AddAvailableValue(I->getParent(), I);
    for (Instruction *Twin : Twins)
      Updater.AddAvailableValue(Twin->getParent(), Twin);
    for (Use *U : SmallVector<Use *>(make_pointer_range(I->uses())))
      if (auto *User = cast<Instruction>(U->getUser());
          isa<PHINode>(User) || User->getParent() != I->getParent())
        Updater.RewriteUse(*U);
    Updater.UpdateDebugValues(I);
  }
}

/// Neither the life of an object nor an alias scope can span two functions.
static void dropScopes(Function &F, const Handlers &Found) {
  auto ObjectOf = [](Instruction &Marker) {
    return std::prev(cast<CallBase>(Marker).arg_end())->get();
  };
  SmallPtrSet<Value *, 4> Objects;
  for (BasicBlock *Block : Found.Movable)
    for (Instruction &I : *Block)
      if (I.isLifetimeStartOrEnd())
        Objects.insert(ObjectOf(I));
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    if (isa<NoAliasScopeDeclInst>(I) ||
        (I.isLifetimeStartOrEnd() && Objects.contains(ObjectOf(I))))
      I.eraseFromParent();
  }
}

/// Lets a handler start right after a move.
static void splitAfterMoves(Function &F, const CursorMoves &Own) {
  for (BasicBlock *Block : SmallVector<BasicBlock *>(make_pointer_range(F))) {
    auto Last = find_if(reverse(*Block),
                        [&](Instruction &I) { return Own.Moves.contains(&I); });
    if (Last != Block->rend() && !Last->isTerminator() && !Block->isEHPad() &&
        !Block->isEntryBlock())
      Block->splitBasicBlock(isa<PHINode>(*Last)
                                 ? Block->getFirstNonPHIIt()
                                 : std::next(Last->getIterator()),
                             Block->getName());
  }
}

SmallVector<Function *> outlineHandlers(Function &F, const CursorMoves &Own,
                                        bool All, const Twine &Name) {
  splitAfterMoves(F, Own);
  Handlers Found = findHandlers(F, Own, All);
  SmallVector<Function *> Made;
  if (Found.Starts.empty())
    return Made;
  dropScopes(F, Found);
  for (BasicBlock *Start : Found.Starts) {
    SmallSetVector<BasicBlock *, 4> From;
    for (BasicBlock *One : predecessors(Start))
      if (Found.Decoder.contains(One))
        From.insert(One);
    BasicBlock *Before =
        SplitBlockPredecessors(Start, From.getArrayRef(), ".call");
    // That is also so if an earlier handler was the only way there.
    if (!DominatorTree(F).dominates(Start, Before))
      Made.push_back(&HandlerOutliner(Found, *Before, *Start)
                          .run(Name + "." + Twine(Made.size())));
  }
  EliminateUnreachableBlocks(F, nullptr, /*KeepOneInputPHIs=*/true);
  return Made;
}

} // namespace calltailor
