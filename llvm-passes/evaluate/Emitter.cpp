#include "llvm-passes/evaluate/Emitter.h"

#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {
namespace {

/// An alias scope that a loop declares holds for one iteration, and its exits
/// belong to the last. Once all iterations stand side by side it holds for
/// none. A domain goes as a whole: a shorter !alias.scope list would promise
/// more.
void dropScopesDeclaredIn(const Loop &L) {
  auto DomainOf = [](const Metadata *Scope) {
    return AliasScopeNode(cast<MDNode>(Scope)).getDomain();
  };
  SmallPtrSet<const MDNode *, 4> Domains;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I))
        Domains.insert(DomainOf(Declaration->getScopeList()->getOperand(0)));
  if (Domains.empty())
    return;
  for (Instruction &I : instructions(*L.getHeader()->getParent()))
    for (unsigned Kind : {LLVMContext::MD_noalias, LLVMContext::MD_alias_scope})
      if (MDNode *List = I.getMetadata(Kind)) {
        SmallVector<Metadata *> Scopes(List->operands());
        erase_if(Scopes,
                 [&](Metadata *S) { return Domains.contains(DomainOf(S)); });
        I.setMetadata(Kind, Scopes.empty()
                                ? nullptr
                                : MDNode::get(I.getContext(), Scopes));
      }
}

class Emitter {
public:
  Emitter(Loop &L, Trace &Plan, const ConstantFolder &Folder)
      : L(L), Plan(Plan), Folder(Folder), F(*L.getHeader()->getParent()) {
    for (const Loop *Inner : L.getLoopsInPreorder())
      if (Inner != &L && none_of(Plan.States, [&](const State &S) {
            return S.Block == Inner->getHeader() && movesCursor(S);
          }))
        for (BasicBlock *Latch : predecessors(Inner->getHeader()))
          if (Inner->contains(Latch))
            IntactLoops[Latch] = Inner->getHeader();
  }

  void run() {
    BasicBlock *Preheader = L.getLoopPreheader();
    // Every value is defined before it is used,
    // because each state follows one of its predecessors.
    BasicBlock *Entry = link(*Preheader, *Preheader, *L.getHeader(),
                             &Plan.States.front(), /*MayAppend=*/false);
    for (State &S : Plan.States)
      emit(S);
    Preheader->getTerminator()->setSuccessor(0, Entry);
    L.getHeader()->removePredecessor(Preheader, /*KeepOneInputPHIs=*/true);
    DeleteDeadBlocks(L.getBlocks(), nullptr, /*KeepOneInputPHIs=*/true);
  }

private:
  struct Site {
    BasicBlock *Block = nullptr;
    SmallVector<Value *> Inputs;
  };

  static bool movesCursor(const State &S) {
    auto Phis = S.Block->phis();
    return std::any_of(S.Inputs.begin(),
                       S.Inputs.begin() +
                           std::distance(Phis.begin(), Phis.end()),
                       [](Constant *C) { return C != nullptr; });
  }

  /// Null for a value of the loop that is not live here.
  Value *current(Value *V) const {
    auto *I = dyn_cast<Instruction>(V);
    return I && L.contains(I) ? Values.lookup(I) : V;
  }

  /// Passes the live values along the copy, out of \p Copy, of an edge.
  BasicBlock *link(BasicBlock &Copy, BasicBlock &From, BasicBlock &To,
                   State *Next, bool MayAppend) {
    if (!Next) {
      for (PHINode &Phi : To.phis())
        Phi.addIncoming(current(Phi.getIncomingValueForBlock(&From)), &Copy);
      return &To;
    }
    Site &There = Sites[Next];
    bool IsJoin = Next->IncomingEdges > 1, IsFirst = !There.Block;
    if (IsFirst)
      There.Block = MayAppend && !IsJoin
                        ? &Copy
                        : BasicBlock::Create(F.getContext(), To.getName(), &F,
                                             L.getHeader());
    for (auto [Index, Input] : enumerate(Plan.Inputs[&To])) {
      auto *Phi = dyn_cast<PHINode>(Input);
      Value *Passed = Next->Inputs[Index];
      bool Merges = !Passed && IsJoin;
      if (!Passed)
        Passed = current(Phi && Phi->getParent() == &To
                             ? Phi->getIncomingValueForBlock(&From)
                             : Input);
      if (IsFirst)
        There.Inputs.push_back(
            Merges ? PHINode::Create(Input->getType(), Next->IncomingEdges,
                                     Input->getName(), There.Block)
                   : Passed);
      if (Merges)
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

  Instruction &copy(Instruction &I, BasicBlock &Block) {
    Instruction &New = *I.clone();
    for (Use &Operand : New.operands())
      Operand.set(current(Operand));
    New.setName(I.getName());
    append(New, Block);
    if (!IntactLoops.contains(I.getParent()))
      New.setMetadata(LLVMContext::MD_loop, nullptr);
    Values[&I] = &New;
    return New;
  }

  void emit(State &S) {
    BasicBlock &Block = *Sites[&S].Block;
    Values.clear();
    ConstantMap Known;
    for (auto [Input, Value, C] :
         zip_equal(Plan.Inputs[S.Block], Sites[&S].Inputs, S.Inputs)) {
      Values[Input] = Value;
      if (C)
        Known[Input] = C;
    }
    Waiting = std::move(Carried[&S]);
    Instruction &End = *S.Block->getTerminator();
    for (Instruction &I : *S.Block) {
      copyDebugRecords(I);
      if (isa<PHINode, NoAliasScopeDeclInst>(I) || &I == &End)
        continue;
      Constant *C = foldWith(I, Known, Folder);
      if (C && !isa<UndefValue>(C))
        Values[&I] = Known[&I] = C;
      else
        copy(I, Block);
    }

    if (S.Undefined)
      return append(*new UnreachableInst(F.getContext()), Block);
    if (!S.Taken) {
      Instruction &New = copy(End, Block);
      for (auto [Index, Next] : enumerate(S.Next))
        New.setSuccessor(Index, link(Block, *S.Block, *End.getSuccessor(Index),
                                     Next, /*MayAppend=*/false));
      return;
    }
    BasicBlock *Target =
        link(Block, *S.Block, *S.Taken, S.Next.front(), /*MayAppend=*/true);
    if (S.Next.front() && S.Next.front()->IncomingEdges == 1) {
      Carried[S.Next.front()] = std::exchange(Waiting, {});
      return;
    }
    BranchInst *Jump = BranchInst::Create(Target);
    Jump->setDebugLoc(End.getDebugLoc());
    if (IntactLoops.lookup(S.Block) == S.Taken)
      Jump->copyMetadata(End, LLVMContext::MD_loop);
    append(*Jump, Block);
  }

  Loop &L;
  Trace &Plan;
  const ConstantFolder &Folder;
  Function &F;
  /// From latch to header, for the inner loops that stay loops. What !llvm.loop
  /// says of any other loop must not pass to the cycles that replace it.
  DenseMap<const BasicBlock *, const BasicBlock *> IntactLoops;
  DenseMap<const State *, Site> Sites;
  /// What each value of the loop is in the state being emitted.
  DenseMap<const Value *, Value *> Values;
  SmallVector<DbgRecord *, 0> Waiting;
  /// Records that wait for a state that continues its predecessor's block.
  DenseMap<const State *, SmallVector<DbgRecord *, 0>> Carried;
};

} // namespace

void emitLoop(Loop &L, Trace &Plan, const ConstantFolder &Folder) {
  dropScopesDeclaredIn(L);
  Emitter(L, Plan, Folder).run();
}

} // namespace calltailor
