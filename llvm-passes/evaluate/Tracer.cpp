#include "llvm-passes/evaluate/Tracer.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

#include <map>

using namespace llvm;

namespace calltailor {

Constant *lookUp(Value &V, const ConstantMap &Known) {
  auto *C = dyn_cast<Constant>(&V);
  return C ? C : Known.lookup(&V);
}

Constant *foldWith(Instruction &I, const ConstantMap &Known,
                   const ConstantFolder &Folder) {
  if (I.getType()->isVoidTy() || I.isTerminator() || I.isEHPad() ||
      isa<AllocaInst, PHINode>(I) ||
      (I.mayWriteToMemory() && !Folder.isStringLength(I)))
    return nullptr;
  const DataLayout &Layout = I.getDataLayout();
  SmallVector<Constant *> Operands;
  for (Value *Operand : I.operands())
    Operands.push_back(lookUp(*Operand, Known));

  Constant *Result = nullptr;
  if (!is_contained(Operands, nullptr)) {
    Result = Folder.fold(I, Operands);
  } else if (isa<SelectInst>(I) && isa_and_nonnull<ConstantInt>(Operands[0])) {
    Result = Operands[Operands[0]->isOneValue() ? 1 : 2];
  } else if (I.getType()->isIntegerTy(1) &&
             isa<SelectInst, BinaryOperator>(I)) { // As in "x && false".
    SmallVector<Value *> Mixed;
    for (auto [Operand, C] : zip_equal(I.operands(), Operands))
      Mixed.push_back(C ? C : Operand.get());
    Result = dyn_cast_or_null<ConstantInt>(
        simplifyInstructionWithOperands(&I, Mixed, Layout));
  }
  if (!Result || (isa<UndefValue>(Result) && !isa<LoadInst>(I)))
    return nullptr;
  return canonical(Result, Layout);
}

namespace {

class Tracer {
public:
  Tracer(Loop &L, const BindingTimes &Times, const PhiSet &Tracked)
      : L(L), Times(Times), Tracked(Tracked) {
    for (const Loop *Inner : L.getLoopsInPreorder())
      Headers.insert(Inner->getHeader());
    findInputs();
  }

  Trace run(bool StraightOnly) {
    enter(*L.getLoopPreheader(), *L.getHeader(), ConstantMap());
    for (size_t Next = 0;
         Next < Result.States.size() && Result.Ended == Trace::Ending::Complete;
         ++Next) {
      step(Result.States[Next]);
      Result.Reads = Addresses.size();
      if (StraightOnly && Result.RunTimeBranches > 0)
        Result.Ended = Trace::Ending::RunTimeBranch;
      else if (Result.Iterations > limits::FreeIterations +
                                       limits::IterationsPerRead * Result.Reads)
        Result.Ended = Trace::Ending::NeverRepeats;
      else if (Result.Remaining > limits::EvaluatedSize ||
               Result.States.size() > limits::EvaluatedStates)
        Result.Ended = Trace::Ending::TooLarge;
    }
    size_t Most = 0;
    for (auto &[Phi, Values] : ValuesOfPhi)
      if (Values.size() > Most)
        std::tie(Result.Busiest, Most) = std::pair(Phi, Values.size());
    return std::move(Result);
  }

private:
  void findInputs() {
    for (BasicBlock *Block : L.blocks())
      append_range(Result.Inputs[Block], make_pointer_range(Block->phis()));
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        markLive(I);
  }

  /// Walks up from each use to the definition.
  void markLive(Instruction &I) {
    SmallVector<BasicBlock *> Pending;
    for (Use &U : I.uses()) {
      auto *User = cast<Instruction>(U.getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      Pending.push_back(Phi ? Phi->getIncomingBlock(U) : User->getParent());
    }
    while (!Pending.empty()) {
      BasicBlock *Block = Pending.pop_back_val();
      if (Block == I.getParent() || !L.contains(Block))
        continue;
      SmallVector<Instruction *> &Inputs = Result.Inputs[Block];
      if (!Inputs.empty() && Inputs.back() == &I)
        continue;
      Inputs.push_back(&I);
      append_range(Pending, predecessors(Block));
    }
  }

  State *enter(BasicBlock &From, BasicBlock &To, const ConstantMap &Known) {
    if (!L.contains(&To))
      return nullptr;
    std::vector<Constant *> Inputs;
    for (Instruction *Input : Result.Inputs[&To]) {
      auto *Phi = dyn_cast<PHINode>(Input);
      Constant *C = nullptr;
      if (!Phi || Phi->getParent() != &To)
        C = Known.lookup(Input);
      else if (Tracked.contains(Phi))
        C = lookUp(*Phi->getIncomingValueForBlock(&From), Known);
      C = C && !isa<UndefValue>(C) ? canonical(C, To.getDataLayout()) : nullptr;
      if (C && Phi && Headers.contains(Phi->getParent()))
        ValuesOfPhi[Phi].insert(C);
      Inputs.push_back(C);
    }
    State *&Found = Seen[{&To, Inputs}];
    if (!Found) {
      Found = &Result.States.emplace_back(State{&To, std::move(Inputs)});
      Result.Iterations += Headers.contains(&To);
    }
    ++Found->IncomingEdges;
    return Found;
  }

  bool isPastTheEnd(Instruction &Load, const ConstantMap &Known) const {
    const DataLayout &Layout = Load.getDataLayout();
    Constant *Pointer = lookUp(*Load.getOperand(0), Known);
    APInt Offset(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
    auto *Data = dyn_cast<GlobalVariable>(
        Pointer->stripAndAccumulateConstantOffsets(Layout, Offset, true));
    return Data && Times.Folder.Client.readConstantMemory(*Data) &&
           Offset.uge(Layout.getTypeAllocSize(Data->getValueType()));
  }

  void countChoices(Instruction &I, const ConstantMap &Known) {
    auto IsChosen = [&](Value *V) {
      return Known.contains(V) && Times.comesFromData(*V);
    };
    if (isa<SelectInst>(I)) {
      Result.Choices +=
          IsChosen(I.getOperand(0)) && !I.getType()->isIntegerTy(1);
    } else if (auto *Call = dyn_cast<CallBase>(&I)) {
      Function *Callee = Call->getCalledFunction();
      Result.Choices += IsChosen(Call->getCalledOperand()) ||
                        (Callee && any_of(Callee->args(), [&](Argument &Arg) {
                           return isDemanded(Arg) &&
                                  IsChosen(Call->getArgOperand(Arg.getArgNo()));
                         }));
    } else if (auto *Element = dyn_cast<GetElementPtrInst>(&I)) {
      auto *Array = dyn_cast<AllocaInst>(getUnderlyingObject(Element));
      std::optional<TypeSize> Size =
          Array ? Array->getAllocationSize(I.getDataLayout()) : std::nullopt;
      if (!Size || Size->getKnownMinValue() > limits::RegisterArray)
        return;
      Result.Choices += any_of(Element->indices(), IsChosen);
      Result.LocalIndices += any_of(
          Element->indices(), [&](Value *V) { return Known.contains(V); });
    }
  }

  static BasicBlock *successorFor(Instruction &End, const ConstantMap &Known) {
    Value *Condition = conditionOf(End);
    if (!Condition)
      return isa<BranchInst>(End) ? End.getSuccessor(0) : nullptr;
    auto *Value = dyn_cast_or_null<ConstantInt>(lookUp(*Condition, Known));
    if (!Value)
      return nullptr;
    if (auto *Switch = dyn_cast<SwitchInst>(&End))
      return Switch->findCaseValue(Value)->getCaseSuccessor();
    return End.getSuccessor(Value->isOne() ? 0 : 1);
  }

  void step(State &Here) {
    ConstantMap Known;
    for (auto [Input, C] : zip_equal(Result.Inputs[Here.Block], Here.Inputs))
      if (C)
        Known[Input] = C;
    for (Instruction &I : *Here.Block) {
      if (isa<PHINode, BranchInst, SwitchInst>(I) || isAssumeLikeIntrinsic(&I))
        continue;
      Constant *C = foldWith(I, Known, Times.Folder);
      if (isa<LoadInst>(I) && C && isPastTheEnd(I, Known)) {
        Here.Undefined = true;
        return;
      }
      if (!C || isa<UndefValue>(C)) {
        ++Result.Remaining;
        countChoices(I, Known);
        continue;
      }
      ++Result.Folded;
      Known[&I] = C;
      if (isa<LoadInst>(I))
        Addresses.insert(lookUp(*I.getOperand(0), Known));
    }

    Instruction &End = *Here.Block->getTerminator();
    Value *Condition = conditionOf(End);
    Here.Taken = successorFor(End, Known);
    if (!Here.Taken) {
      Result.RunTimeBranches += Condition != nullptr;
      Result.Remaining += Condition != nullptr;
      for (BasicBlock *To : successors(Here.Block))
        Here.Next.push_back(enter(*Here.Block, *To, Known));
      return;
    }
    Here.Next.push_back(enter(*Here.Block, *Here.Taken, Known));
    if (!Condition)
      return;
    ++Result.Folded;
    Result.Choices += Times.comesFromData(*Condition) &&
                      count_if(successors(Here.Block), [&](BasicBlock *To) {
                        return L.contains(To);
                      }) > 1;
  }

  Loop &L;
  const BindingTimes &Times;
  const PhiSet &Tracked;
  Trace Result;
  SmallPtrSet<const BasicBlock *, 4> Headers;
  std::map<std::pair<BasicBlock *, std::vector<Constant *>>, State *> Seen;
  DenseSet<Constant *> Addresses;
  MapVector<PHINode *, DenseSet<Constant *>> ValuesOfPhi;
};

} // namespace

Trace traceLoop(Loop &L, const BindingTimes &Times, const PhiSet &Tracked,
                bool StraightOnly) {
  return Tracer(L, Times, Tracked).run(StraightOnly);
}

} // namespace calltailor
