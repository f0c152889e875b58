#include "llvm-passes/evaluate/Emitter.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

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
  for (Instruction &I : instructions(Chosen.Graph.F))
    if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I);
        Declaration && Chosen.statesOf(*I.getParent()) > 1) {
      Domains.insert(DomainOf(Declaration->getScopeList()->getOperand(0)));
      Declarations.insert(&I);
    }
  if (Domains.empty())
    return Declarations;
  for (Instruction &I : instructions(Chosen.Graph.F))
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

/// \p Length, in a form that shows LLVM its \p Range and costs no instruction.
/// It must be the last one in its block.
Value &withRange(Instruction &Length, OffsetRange Range) {
  IRBuilder<> Builder(&Length);
  auto *Call = dyn_cast<CallInst>(&Length);
  if (!Call) {
    // LoopStrengthReduce would count the length beside the pointer, in each
    // iteration.
    if (auto *Begin = dyn_cast<PtrToIntInst>(Length.getOperand(1)))
      Length.setOperand(
          1, Builder.CreatePtrToInt(
                 Builder.CreateStripInvariantGroup(Begin->getPointerOperand()),
                 Length.getType()));
    // Only a call can have a range. Unlike an assumption, that allows poison.
    Builder.SetInsertPoint(Length.getParent());
    Call = createIdentity(Builder, Length, "length");
  }
  unsigned Width = Length.getType()->getIntegerBitWidth();
  Call->addRangeRetAttr(ConstantRange::getNonEmpty(
      APInt(Width, Range.Low), APInt(Width, Range.High) + 1));
  return *Call;
}

class Emitter {
public:
  explicit Emitter(const Plan &Chosen)
      : Chosen(Chosen), Graph(Chosen.Graph), F(Graph.F),
        Dropped(dropDuplicatedScopes(Chosen)) {}

  void run() {
    SmallVector<BasicBlock *, 0> Old(make_pointer_range(F));
    Sites[Chosen.States.front()].Block =
        BasicBlock::Create(F.getContext(), "", &F);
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
    /// Null for an input that needs nothing passed.
    SmallVector<Value *, 0> Inputs;
    /// Debug records that wait for a state that continues its predecessor's
    /// block.
    SmallVector<DbgRecord *, 0> Carried;
  };

  /// Null for a value that is not live here.
  Value *current(Value *V) const {
    if (!isa<Instruction>(V))
      return V;
    Value *Here = Values.lookup(V);
    return Here ? Here : Unique.lookup(V);
  }

  /// The one copy of a block dominates the copies of all that the block did, so
  /// its values need no phis.
  void define(Instruction &I, Value &New) {
    (Chosen.statesOf(*I.getParent()) == 1 ? Unique : Values)[&I] = &New;
  }

  /// What stands for a known value of type \p Ty anywhere, or null.
  Value *materialize(const AbstractValue &Known, Type *Ty) {
    if (!Known.isExactAddress() || Ty != Known.Object->getType())
      return Known.C;
    Value *Base = current(Known.Object);
    if (Known.Low == 0)
      return Base;
    Value *&Address = Addresses[{Base, Known.Low}];
    if (!Address) {
      auto *New = GetElementPtrInst::Create(
          Type::getInt8Ty(F.getContext()), Base,
          ConstantInt::getSigned(F.getDataLayout().getIndexType(Ty),
                                 Known.Low));
      BasicBlock &Entry = *Sites[Chosen.States.front()].Block;
      New->insertInto(&Entry,
                      isa<Argument>(Base)
                          ? Entry.begin()
                          : std::next(cast<Instruction>(Base)->getIterator()));
      Address = New;
    }
    return Address;
  }

  /// Passes the live values along the copy, out of \p Copy, of an edge.
  BasicBlock *link(BasicBlock &Copy, BasicBlock &From, const State &Next,
                   bool MayAppend) {
    unsigned Edges = Chosen.IncomingEdges.lookup(&Next);
    Site &There = Sites[&Next];
    bool IsJoin = Edges > 1, IsFirst = !There.Block;
    if (IsFirst)
      There.Block =
          MayAppend && !IsJoin
              ? &Copy
              : BasicBlock::Create(F.getContext(), Next.Block->getName(), &F);
    for (auto [Index, Input] : enumerate(Graph[*Next.Block].Inputs)) {
      Instruction &Live = *Input.Value;
      auto *Phi =
          Live.getParent() == Next.Block ? cast<PHINode>(&Live) : nullptr;
      Value *Passed = materialize(Next.Inputs[Index], Live.getType());
      bool Moves = !Passed && (Phi || Chosen.statesOf(*Live.getParent()) > 1);
      if (Moves)
        Passed = current(Phi ? Phi->getIncomingValueForBlock(&From) : &Live);
      if (IsFirst)
        There.Inputs.push_back(
            Moves && IsJoin ? PHINode::Create(Live.getType(), Edges,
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
  bool keepsLoopHints(const Instruction &End) const {
    return all_of(successors(&End), [&](const BasicBlock *To) {
      const Cycle *Loop = Graph.loopAt(*To);
      return !Loop || !Graph.contains(*Loop, *End.getParent()) ||
             !Chosen.totalsOf(*Loop).isUnrolled();
    });
  }

  Instruction &copy(Instruction &I, BasicBlock &Block) {
    Instruction &New = *I.clone();
    for (Use &Operand : New.operands())
      Operand.set(current(Operand));
    New.setName(I.getName());
    append(New, Block);
    if (I.isTerminator() && !keepsLoopHints(I))
      New.setMetadata(LLVMContext::MD_loop, nullptr);
    define(I, New);
    return New;
  }

  void emitFolded(const State::Fold &Folded, BasicBlock &Block) {
    Instruction &I = *Folded.At;
    Value *Known = materialize(Folded.Value, I.getType());
    if (!Known)
      Known = &copy(I, Block);
    if (Folded.Length)
      Known = &withRange(*cast<Instruction>(Known), *Folded.Length);
    define(I, *Known);
    if (!Folded.End)
      return;
    auto *Store = new StoreInst(
        Folded.End, current(I.getOperand(1)), /*isVolatile=*/false,
        F.getDataLayout().getABITypeAlign(Folded.End->getType()));
    Store->setDebugLoc(I.getDebugLoc());
    append(*Store, Block);
  }

  void emit(const State &S) {
    BasicBlock &Block = *Sites[&S].Block;
    Values.clear();
    for (auto [Input, Passed] :
         zip_equal(Graph[*S.Block].Inputs, Sites[&S].Inputs))
      if (Passed && Input.Value->getParent() == S.Block)
        define(*Input.Value, *Passed);
      else if (Passed)
        Values[Input.Value] = Passed;
    Waiting = std::move(Sites[&S].Carried);
    Instruction &End = *S.Block->getTerminator();
    ArrayRef<State::Fold> Folds = S.Ran.Folds;
    for (Instruction &I : *S.Block) {
      copyDebugRecords(I);
      if (&I == S.Ran.Undefined)
        return append(*new UnreachableInst(F.getContext()), Block);
      if (!Folds.empty() && Folds.front().At == &I) {
        emitFolded(Folds.front(), Block);
        Folds = Folds.drop_front();
      } else if (!isa<PHINode>(I) && &I != &End && !Dropped.contains(&I)) {
        copy(I, Block);
      }
    }

    if (!S.Ran.Taken) {
      Instruction &New = copy(End, Block);
      for (auto [Index, Next] : enumerate(S.Ran.Next))
        New.setSuccessor(Index,
                         link(Block, *S.Block, *Next, /*MayAppend=*/false));
      return;
    }
    const State &Next = *S.Ran.Next.front();
    BasicBlock *Target = link(Block, *S.Block, Next, /*MayAppend=*/true);
    if (Chosen.IncomingEdges.lookup(&Next) == 1) {
      Sites[&Next].Carried = std::exchange(Waiting, {});
      return;
    }
    BranchInst *Jump = BranchInst::Create(Target);
    Jump->setDebugLoc(End.getDebugLoc());
    if (Graph.loopAt(*S.Ran.Taken) && keepsLoopHints(End) &&
        Graph.contains(*Graph.loopAt(*S.Ran.Taken), *S.Block))
      Jump->copyMetadata(End, LLVMContext::MD_loop);
    append(*Jump, Block);
  }

  const Plan &Chosen;
  const FlowGraph &Graph;
  Function &F;
  const SmallPtrSet<Instruction *, 4> Dropped;
  std::map<const State *, Site> Sites;
  /// What each old value is: in the state being emitted, and in all states.
  DenseMap<const Value *, Value *> Values, Unique;
  DenseMap<std::pair<Value *, int64_t>, Value *> Addresses;
  SmallVector<DbgRecord *, 0> Waiting;
};

} // namespace

void emit(const Plan &Chosen) { Emitter(Chosen).run(); }

} // namespace calltailor
