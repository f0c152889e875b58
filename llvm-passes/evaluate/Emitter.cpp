#include "llvm-passes/evaluate/Emitter.h"

#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/evaluate/Printer.h"

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/NoFolder.h"

using namespace llvm;

namespace calltailor {
namespace {

/// An alias scope holds from one run of its declaration to the next. Once the
/// copies of the declaration stand side by side it holds for none. A domain
/// goes as a whole: a shorter !alias.scope list would promise more.
SmallPtrSet<Instruction *, 4> dropDuplicatedScopes(const Plan &Chosen) {
  auto DomainOf = [](const Metadata *Scope) {
    return AliasScopeNode(cast<MDNode>(Scope)).getDomain();
  };
  SmallPtrSet<const MDNode *, 4> Domains;
  SmallPtrSet<Instruction *, 4> Declarations;
  SmallVector<Instruction *, 0> All(make_pointer_range(instructions(Chosen.F)));
  for (Frame *One : Chosen.Entered)
    append_range(All, make_pointer_range(instructions(*One->Body)));
  for (Instruction &I : make_pointee_range(All))
    if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I);
        Declaration && Chosen.copiesOf(I) > 1) {
      Domains.insert(DomainOf(Declaration->getScopeList()->getOperand(0)));
      Declarations.insert(&I);
    }
  if (Domains.empty())
    return Declarations;
  for (Instruction &I : make_pointee_range(All))
    for (unsigned Kind : {LLVMContext::MD_noalias, LLVMContext::MD_alias_scope})
      if (MDNode *List = I.getMetadata(Kind)) {
        SmallVector<Metadata *> Scopes(List->operands());
        erase_if(Scopes,
                 [&](Metadata *S) { return Domains.contains(DomainOf(S)); });
        I.setMetadata(Kind, Scopes.empty()
                                ? nullptr
                                : MDNode::get(I.getContext(), Scopes));
      }
  return Declarations;
}

class Emitter {
public:
  explicit Emitter(const Plan &Chosen)
      : Chosen(Chosen), F(Chosen.F), Layout(F.getDataLayout()),
        Dropped(dropDuplicatedScopes(Chosen)) {}

  void run() {
    SmallVector<BasicBlock *, 0> Old(make_pointer_range(F));
    countDefinitions();
    for (Frame *One : Chosen.Entered) {
      AttributeFuncs::mergeAttributesForInlining(F, *One->Callee);
      if (One->Body->hasPersonalityFn())
        F.setPersonalityFn(One->Body->getPersonalityFn());
    }
    Entry = Sites[Chosen.States.front()].Block =
        BasicBlock::Create(F.getContext(), Old.front()->getName(), &F);
    // Every value is defined before it is used, because each state follows one
    // of its predecessors.
    for (const State *S : Chosen.States)
      emit(*S);
    for (BasicBlock *Block : Old)
      Block->dropAllReferences();
    for (BasicBlock *Block : Old)
      Block->eraseFromParent();
  }

private:
  struct Site {
    BasicBlock *Block = nullptr;
    unsigned IncomingEdges = 0;
    /// Null for an input that needs nothing passed.
    SmallVector<Value *, 0> Inputs;
    /// Debug records that wait for a state that continues its predecessor's
    /// block.
    SmallVector<DbgRecord *, 0> Carried;
  };

  /// Whether \p V gets its value on the way to \p At, as a phi does.
  static bool isDefinedAt(const Value &V, const ProgramPoint &At) {
    BasicBlock &Block = *At.At->getParent();
    Instruction *First = &*Block.getFirstNonPHIIt();
    if (const auto *Arg = dyn_cast<Argument>(&V))
      return At.Owner->Caller && Arg->getParent() == At.Owner->Body &&
             Block.isEntryBlock() && At.At == First;
    return isa<PHINode>(V) && cast<PHINode>(V).getParent() == &Block &&
           (At.At == First ||
            (First->isEHPad() && At.At == First->getNextNode()));
  }

  void countDefinitions() {
    for (const State *S : Chosen.States) {
      for (const ProgramPoint::Input &One : S->At->Inputs)
        Definitions[One.V] += isDefinedAt(*One.V, *S->At);
      for (const Edge &Next : S->Ran.Next) {
        ++Sites[Next.To].IncomingEdges;
        if (Next.Subject)
          Definitions[Next.Subject] = 2;
      }
    }
  }

  /// The one state that defines a value dominates all that use it, so such a
  /// value needs no phis.
  bool isUnique(Value &V) const {
    auto *I = dyn_cast<Instruction>(&V);
    return Definitions.lookup(&V) + (I ? Chosen.copiesOf(*I) : 0) == 1;
  }

  void define(Value &Old, Value &New) {
    (isUnique(Old) ? Unique : Values)[&Old] = &New;
  }

  /// Null for a value that is not live here.
  Value *current(Value *V) {
    if (!isa<Instruction, Argument>(V))
      return V;
    if (Value *Here = Values.lookup(V))
      return Here;
    if (auto *Arg = dyn_cast<Argument>(V); Arg && Arg->getParent() == &F)
      return V;
    if (!isFixedAddress(*V, Layout))
      return Unique.lookup(V);
    auto [Object, Offset] = splitOffset(*V, Layout);
    return &addressIn(*Object, Offset);
  }

  /// All objects of the function and its frames stand in the entry block.
  Value &addressIn(Value &Object, int64_t Offset) {
    if (Value *Known = Addresses.lookup({&Object, Offset}))
      return *Known;
    if (Offset == 0 && isa<Argument>(Object))
      return Object;
    Instruction *New = nullptr;
    if (Offset == 0) {
      New = cast<AllocaInst>(Object).clone();
      New->setName(Object.getName());
      New->insertInto(Entry, LastObject ? std::next(LastObject->getIterator())
                                        : Entry->begin());
      LastObject = New;
    } else {
      Value &Base = addressIn(Object, 0);
      New = GetElementPtrInst::Create(
          Type::getInt8Ty(F.getContext()), &Base,
          ConstantInt::getSigned(Layout.getIndexType(Base.getType()), Offset));
      New->insertInto(Entry, LastObject ? std::next(LastObject->getIterator())
                                        : Entry->begin());
    }
    return *(Addresses[{&Object, Offset}] = New);
  }

  /// What stands for a known value of type \p Ty anywhere, or null.
  Value *materialize(const AbstractValue &Known, Type *Ty) {
    return Known.isExactAddress() && Ty == Known.Object->getType() &&
                   isa<AllocaInst, Argument>(Known.Object)
               ? &addressIn(*Known.Object, Known.Low)
               : Known.C;
  }

  /// Passes the live values along the copy, out of \p Copy, of an edge.
  BasicBlock *link(BasicBlock &Copy, const Edge &Way, bool MayAppend = false) {
    const State &Next = *Way.To;
    Site &There = Sites.find(&Next)->second;
    bool IsJoin = There.IncomingEdges > 1, IsFirst = !There.Block;
    if (IsFirst)
      There.Block = MayAppend && !IsJoin
                        ? &Copy
                        : BasicBlock::Create(F.getContext(), nameOf(Next), &F);
    const auto *Known = Next.Inputs.begin();
    for (auto [Index, Input] : enumerate(Next.At->Inputs)) {
      Value &Live = *Input.V;
      Value *Passed = Known != Next.Inputs.end() && Known->first == Index
                          ? materialize(Known++->second, Live.getType())
                          : nullptr;
      bool Moves = !Passed && (isDefinedAt(Live, *Next.At) || !isUnique(Live));
      if (Moves)
        Passed = current(&Way.sourceOf(Live, *Next.At));
      if (IsFirst)
        There.Inputs.push_back(
            Moves && IsJoin
                ? PHINode::Create(Live.getType(), There.IncomingEdges,
                                  Live.getName(), There.Block)
                : Passed);
      if (Moves && IsJoin)
        cast<PHINode>(There.Inputs[Index])->addIncoming(Passed, &Copy);
    }
    return There.Block;
  }

  /// Debug records wait at the end of the block for the next instruction.
  void copyDebugRecords(Instruction &From) {
    for (DbgVariableRecord &Record : filterDbgVars(From.getDbgRecordRange())) {
      DbgVariableRecord *Copy = Record.clone();
      for (unsigned Index : seq(Record.getNumVariableLocationOps())) {
        Value *Location = Record.getVariableLocationOp(Index);
        if (!Location)
          continue;
        Value *Now = current(Location);
        Copy->replaceVariableLocationOp(
            Index, Now ? Now : PoisonValue::get(Location->getType()));
      }
      if (Value *Address = Record.isDbgAssign() ? Record.getAddress() : nullptr)
        Copy->setAddress(current(Address)
                             ? current(Address)
                             : PoisonValue::get(Address->getType()));
      Waiting.push_back(Copy);
    }
  }

  void append(Instruction &New, BasicBlock &Block) {
    New.insertInto(&Block, Block.end());
    for (DbgRecord *Record : std::exchange(Waiting, {}))
      Block.insertDbgRecordBefore(Record, New.getIterator());
  }

  /// What !llvm.loop says of a loop must not pass to the cycles that replace
  /// it.
  bool keepsLoopHints(const State &S) const {
    return all_of(successors(S.Ran.Last), [&](const BasicBlock *To) {
      const FrameLoop *Loop = Chosen.Graph.loopOf(*S.At->Owner, *To);
      return !Loop || Loop->Blocks->getHeader() != To ||
             !Loop->contains(S.At->Loop) ||
             !Chosen.totalsOf(*Loop).isUnrolled();
    });
  }

  Instruction &copy(Instruction &I, BasicBlock &Block) {
    Instruction &New = *I.clone();
    for (Use &Operand : New.operands())
      Operand.set(current(Operand));
    New.setName(I.getName());
    append(New, Block);
    define(I, New);
    return New;
  }

  void emitFolded(const State::Fold &Folded, BasicBlock &Block) {
    Instruction &I = *Folded.At;
    Value *Known = materialize(Folded.Value, I.getType());
    define(I, Known ? *Known : copy(I, Block));
    if (!Folded.End)
      return;
    auto *Store = new StoreInst(Folded.End, current(I.getOperand(1)),
                                /*isVolatile=*/false,
                                Layout.getABITypeAlign(Folded.End->getType()));
    Store->setDebugLoc(I.getDebugLoc());
    append(*Store, Block);
  }

  void emitJump(const State &S, BasicBlock &Block) {
    const Edge &Way = S.Ran.Next.front();
    BasicBlock *Target = link(Block, Way, /*MayAppend=*/true);
    if (Site &There = Sites.find(Way.To)->second; There.IncomingEdges == 1) {
      There.Carried = std::exchange(Waiting, {});
      return;
    }
    BranchInst *Jump = BranchInst::Create(Target);
    Jump->setDebugLoc(S.Ran.Last->getDebugLoc());
    if (isa<BranchInst, SwitchInst>(S.Ran.Last) && Way.To->At->IsHeader &&
        Way.To->At->Loop->contains(S.At->Loop) && keepsLoopHints(S))
      Jump->copyMetadata(*S.Ran.Last, LLVMContext::MD_loop);
    append(*Jump, Block);
  }

  /// Each freeze makes InstCombine walk up the dominator tree, which in a long
  /// program takes quadratic time.
  static Value *defined(Value &New, const Value &Old, IRBuilderBase &Builder) {
    const auto *I = dyn_cast<Instruction>(&Old);
    return I && (I->hasMetadata(LLVMContext::MD_noundef) || mustBeDefined(*I))
               ? &New
               : Builder.CreateFreeze(&New);
  }

  /// If the states then merge, SimplifyCFG makes the select again.
  void emitChoice(const State &S, BasicBlock &Block) {
    Instruction &Old = *S.Ran.Last;
    IRBuilder<NoFolder> Builder(&Block);
    Builder.SetCurrentDebugLocation(Old.getDebugLoc());
    Value *Condition =
        defined(*hiddenConditionOf(cast<Instruction>(*current(&Old)), Builder),
                Old, Builder);
    BasicBlock *IfTrue = link(Block, S.Ran.Next[0]);
    Builder.CreateCondBr(
        Condition, IfTrue, link(Block, S.Ran.Next[1]),
        isa<SelectInst>(Old) ? Old.getMetadata(LLVMContext::MD_prof) : nullptr);
  }

  /// One switch for each object that the cases point into.
  void emitTest(const State &S, BasicBlock &First) {
    const Edge &Lost = S.Ran.Next.back();
    IRBuilder<NoFolder> Builder(&First);
    if (S.Ran.Last)
      Builder.SetCurrentDebugLocation(S.Ran.Last->getDebugLoc());
    Value *Tested = defined(*current(Lost.Subject), *Lost.Subject, Builder);
    bool IsPointer = Tested->getType()->isPointerTy();
    MapVector<Value *, SmallVector<const Edge *>> ByObject;
    for (const Edge &One : drop_end(S.Ran.Next))
      ByObject[IsPointer ? splitOffset(*One.Case, Layout).first : nullptr]
          .push_back(&One);
    MDBuilder Odds(F.getContext());
    for (auto &[Object, Cases] : ByObject) {
      if (Object) // No other object may share its bytes.
        cast<GlobalVariable>(Object)->setUnnamedAddr(
            GlobalValue::UnnamedAddr::None);
      BasicBlock &Block = *Builder.GetInsertBlock();
      BasicBlock *Otherwise = Object == ByObject.back().first
                                  ? link(Block, Lost)
                                  : BasicBlock::Create(F.getContext(), "", &F);
      if (Cases.size() == 1) {
        Builder.CreateCondBr(Builder.CreateICmpEQ(Tested, Cases.front()->Case),
                             link(Block, *Cases.front()), Otherwise,
                             Odds.createLikelyBranchWeights());
      } else {
        Type *Ty = Object ? Layout.getIntPtrType(Tested->getType())
                          : Tested->getType();
        SwitchInst *Choice = Builder.CreateSwitch(
            Object ? Builder.CreateSub(
                         Builder.CreatePtrToInt(Tested, Ty),
                         ConstantExpr::getPtrToInt(cast<Constant>(Object), Ty))
                   : Tested,
            Otherwise);
        for (const Edge *One : Cases)
          Choice->addCase(
              cast<ConstantInt>(
                  Object ? ConstantInt::get(
                               Ty, splitOffset(*One->Case, Layout).second)
                         : One->Case),
              link(Block, *One));
        SmallVector<uint32_t> Weights(1 + Cases.size(),
                                      limits::ColdEdge * limits::ColdEdge);
        Weights.front() = 1;
        Choice->setMetadata(LLVMContext::MD_prof,
                            Odds.createBranchWeights(Weights));
      }
      Builder.SetInsertPoint(Otherwise);
    }
  }

  void emit(const State &S) {
    Site &Here = Sites.find(&S)->second;
    BasicBlock &Block = *Here.Block;
    Values.clear();
    for (auto [Input, Passed] : zip(S.At->Inputs, Here.Inputs))
      if (Passed && isDefinedAt(*Input.V, *S.At))
        define(*Input.V, *Passed);
      else if (Passed)
        Values[Input.V] = Passed;
    Waiting = std::move(Here.Carried);
    ArrayRef<State::Fold> Folds = S.Ran.Folds;
    for (Instruction &I : S.instructions()) {
      copyDebugRecords(I);
      if (&I == S.Ran.Last && S.Ran.How == Exit::Undefined)
        return append(*new UnreachableInst(F.getContext()), Block);
      if (&I == S.Ran.Last && S.Ran.How == Exit::Jump)
        return emitJump(S, Block);
      if (!Folds.empty() && Folds.front().At == &I) {
        emitFolded(Folds.front(), Block);
        Folds = Folds.drop_front();
      } else if (!isFixedAddress(I, Layout) && !Dropped.contains(&I)) {
        copy(I, Block);
      }
    }
    if (S.Ran.How == Exit::Choice)
      return emitChoice(S, Block);
    if (S.Ran.How == Exit::Test)
      return emitTest(S, Block);
    Instruction &End = Block.back();
    if (!keepsLoopHints(S))
      End.setMetadata(LLVMContext::MD_loop, nullptr);
    for (auto [Index, Way] : enumerate(S.Ran.Next))
      End.setSuccessor(Index, link(Block, Way));
  }

  const Plan &Chosen;
  Function &F;
  const DataLayout &Layout;
  const SmallPtrSet<Instruction *, 4> Dropped;
  DenseMap<const State *, Site> Sites;
  /// How many states give each value its value on the way in.
  DenseMap<const Value *, unsigned> Definitions;
  /// What each old value is: in the state being emitted, and in all states.
  DenseMap<const Value *, Value *> Values, Unique;
  DenseMap<std::pair<Value *, int64_t>, Value *> Addresses;
  BasicBlock *Entry = nullptr;
  Instruction *LastObject = nullptr;
  SmallVector<DbgRecord *, 0> Waiting;
};

} // namespace

void emit(const Plan &Chosen) { Emitter(Chosen).run(); }

} // namespace calltailor
