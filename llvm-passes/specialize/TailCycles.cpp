#include "llvm-passes/specialize/TailCycles.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"
#include "llvm-passes/support/TailCalls.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {
namespace {

/// A marked function, or a copy of it that lacks some of its parameters.
struct Sibling {
  Function *Body;
  /// For each parameter, its position in the original.
  SmallVector<unsigned> Positions;
};

} // namespace

static bool canShareBody(const Function &A, const Function &B) {
  return A.getReturnType() == B.getReturnType() &&
         A.getSection() == B.getSection() &&
         AttributeFuncs::areInlineCompatible(A, B) &&
         all_of(ArrayRef<StringRef>{"target-cpu", "target-features"},
                [&](StringRef Name) {
                  return A.getFnAttribute(Name) == B.getFnAttribute(Name);
                });
}

/// The groups of two or more siblings that reach one another by tail calls.
static SmallVector<SmallVector<Sibling, 0>, 0>
findCycles(Module &M, ArrayRef<Sibling> Siblings) {
  DenseMap<Function *, const Sibling *> ByBody;
  for (const Sibling &One : Siblings)
    ByBody[One.Body] = &One;
  CallGraph Tails(M);
  for (auto &Entry : Tails)
    Entry.second->removeAllCalledFunctions();
  for (const Sibling &One : Siblings) {
    Tails.getExternalCallingNode()->addCalledFunction(nullptr, Tails[One.Body]);
    for (CallBase *Call : realCallsIn(*One.Body))
      if (Function *Callee = directCallee(*Call);
          ByBody.contains(Callee) && asTailCall(*Call) &&
          canShareBody(*One.Body, *Callee))
        Tails[One.Body]->addCalledFunction(Call, Tails[Callee]);
  }
  SmallVector<SmallVector<Sibling, 0>, 0> Cycles;
  for (auto Group = scc_begin(&Tails); !Group.isAtEnd(); ++Group)
    if (Group->size() > 1)
      Cycles.emplace_back(map_range(*Group, [&](CallGraphNode *Node) {
        return *ByBody[Node->getFunction()];
      }));
  return Cycles;
}

namespace {

/// The merged function takes each parameter that some sibling has, and then the
/// number of the sibling to run.
class Merger {
public:
  Merger(Host &Client, ArrayRef<Sibling> Siblings)
      : Client(Client), Siblings(Siblings),
        Builder(Siblings.front().Body->getContext()) {
    std::map<std::tuple<unsigned, Type *, Type *>, unsigned> Slots;
    for (const Sibling &One : Siblings)
      for (auto [Position, Arg] : zip_equal(One.Positions, One.Body->args())) {
        auto [Slot, IsNew] = Slots.try_emplace(
            {Position, Arg.getType(),
             Arg.getType()->isPointerTy() ? Arg.getParamByValType() : nullptr},
            Formals.size());
        if (IsNew)
          Formals.push_back(&Arg);
        IndexOf[&Arg] = Slot->second;
      }
  }

  /// Returns null, and changes nothing, if no call would become a jump.
  Function *run() {
    declare();
    bool Inlined = inlineSiblings();
    // For now this only marks the calls that do not use their caller's frame.
    runPass(TailCallElimPass(), *Merged, Client.analyses());
    SmallVector<TailCall> Tails;
    // A call that stays passes through one more frame, with its arguments.
    bool DoublesFrames = false;
    for (CallBase *Call : realCallsIn(*Merged)) {
      Function *Callee = directCallee(*Call);
      if (!Numbers.contains(Callee) || !callMatches(*Call, *Callee))
        continue;
      std::optional<TailCall> Tail = asTailCall(*Call);
      if (Tail && Tail->Call->isTailCall())
        Tails.push_back(*Tail);
      else
        DoublesFrames |= byValueSize(*Callee) > limits::FrameInRecursion;
    }
    Client.analyses().clear(*Merged, Merged->getName());
    if (!Inlined || Tails.empty() || DoublesFrames) {
      Merged->eraseFromParent();
      return nullptr;
    }
    // TailCallElim accumulates at one call only, so those of a kind become one.
    for (auto *Begin = Tails.begin(); Begin != Tails.end();) {
      auto *End =
          std::partition(Begin, Tails.end(), [First = *Begin](TailCall &Tail) {
            return Tail.returnsLike(First);
          });
      join(ArrayRef(std::exchange(Begin, End), End));
    }
    removeUnreachableBlocks(*Merged);
    returnAfterTailCalls(*Merged);
    for (const Sibling &One : Siblings) {
      SmallVector<Value *> Own(make_pointer_range(One.Body->args()));
      BasicBlock &Entry = *clearBody(*One.Body);
      Builder.SetInsertPoint(&Entry);
      Builder.SetCurrentDebugLocation({});
      returnCallOf(*Merged, argumentsFor(One.Body, Own), Entry);
    }
    return Merged;
  }

private:
  void declare() {
    Function &Model = *Siblings.front().Body;
    SmallVector<Type *> Params(
        map_range(Formals, std::mem_fn(&Value::getType)));
    Params.push_back(Builder.getInt32Ty());
    Merged = makeLocalShell(
        Model, FunctionType::get(Model.getReturnType(), Params, false),
        Model.getName().split(CopySuffix).first + CopySuffix);
    Merged->setCallingConv(CallingConv::Fast);
    // What was inferred for the model need not hold for the others.
    for (Attribute::AttrKind Kind :
         {Attribute::AlwaysInline, Attribute::Cold, Attribute::Memory,
          Attribute::NoFree, Attribute::NoRecurse, Attribute::NoReturn,
          Attribute::NoSync, Attribute::NoUnwind, Attribute::Speculatable,
          Attribute::WillReturn})
      Merged->removeFnAttr(Kind);
    for (auto [Index, Arg] : enumerate(Formals))
      if (Arg->hasByValAttr())
        Merged->addParamAttrs(Index,
                              AttrBuilder(Arg->getContext())
                                  .addByValAttr(Arg->getParamByValType())
                                  .addAlignmentAttr(Arg->getParamAlign()));
  }

  /// Returns whether each sibling could be inlined.
  bool inlineSiblings() {
    BasicBlock *Entry = BasicBlock::Create(Builder.getContext(), "", Merged);
    SwitchInst *Choice = nullptr;
    SmallVector<CallInst *> Calls;
    for (const Sibling &One : Siblings) {
      BasicBlock *Case = BasicBlock::Create(Builder.getContext(), "", Merged);
      if (Choice)
        Choice->addCase(Builder.getInt32(Numbers.size()), Case);
      else
        Choice = SwitchInst::Create(Merged->getArg(Formals.size()), Case,
                                    Siblings.size(), Entry);
      Numbers.try_emplace(One.Body, Numbers.size());
      SmallVector<Value *> Args;
      for (Argument &Arg : One.Body->args())
        Args.push_back(Merged->getArg(IndexOf[&Arg]));
      Calls.push_back(returnCallOf(*One.Body, Args, *Case));
      Calls.back()->setTailCall(); // Otherwise none within it would stay one.
    }
    return all_of(Calls, [](CallInst *Call) {
      InlineFunctionInfo Info;
      return inlineCall(*Call, Info);
    });
  }

  /// The arguments that make the merged function act as \p Body does.
  SmallVector<Value *> argumentsFor(Function *Body, ArrayRef<Value *> Own) {
    unsigned Number = Numbers.lookup(Body);
    Function &Caller = *Builder.GetInsertBlock()->getParent();
    SmallVector<Value *> Args(Formals.size());
    for (auto [Formal, Arg] : zip_equal(Body->args(), Own))
      Args[IndexOf[&Formal]] = Arg;
    for (auto [Formal, Arg] : zip(Merged->args(), Args)) {
      if (Arg)
        continue;
      Arg = PoisonValue::get(Formal.getType());
      if (&Caller == Merged) {
        Arg = &Formal;
      } else if (Formal.hasByValAttr()) { // The call copies from it.
        AllocaInst *Unread = Builder.CreateAlloca(Formal.getParamByValType());
        Unread->setAlignment(
            std::max(Unread->getAlign(), Formal.getParamAlign().valueOrOne()));
        Arg = Builder.CreatePointerBitCastOrAddrSpaceCast(Unread,
                                                          Formal.getType());
      }
    }
    Args.push_back(Builder.getInt32(Number));
    return Args;
  }

  /// Replaces \p Tails by jumps to one call of the merged function.
  void join(ArrayRef<TailCall> Tails) {
    BasicBlock *Common = BasicBlock::Create(Builder.getContext(), "", Merged);
    SmallVector<Value *> Phis;
    Instruction *Accumulator =
        Tails[0].Accumulator ? Tails[0].Accumulator->clone() : nullptr;
    for (const TailCall &Tail : Tails) {
      BasicBlock *Block = Tail.Call->getParent();
      Builder.SetInsertPoint(Tail.Call);
      SmallVector<Value *> Passed = argumentsFor(
          directCallee(*Tail.Call), SmallVector<Value *>(Tail.Call->args()));
      if (Tail.Other)
        Passed.push_back(Tail.Other);
      for (auto [Index, Value] : enumerate(Passed)) {
        if (Index == Phis.size())
          Phis.push_back(PHINode::Create(Value->getType(), 2, "", Common));
        cast<PHINode>(Phis[Index])->addIncoming(Value, Block);
      }
      // What is passed by value must live until the call, which now is later.
      for (Instruction &I : make_early_inc_range(
               make_range(Tail.Call->getIterator(), Block->end())))
        if (I.isLifetimeStartOrEnd() && Tail.Call->hasByValArgument())
          I.eraseFromParent();
      if (BasicBlock *Next = Block->getSingleSuccessor())
        Next->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
      Block->getTerminator()->eraseFromParent();
      BranchInst::Create(Common, Block);
      if (Accumulator)
        Accumulator->andIRFlags(Tail.Accumulator);
      for (Instruction *Gone : {Tail.Accumulator, cast<Instruction>(Tail.Call)})
        if (Gone) {
          if (!Gone->use_empty()) // Only by blocks that nothing reaches now.
            Gone->replaceAllUsesWith(PoisonValue::get(Gone->getType()));
          Gone->eraseFromParent();
        }
    }
    Value *Other = Tails[0].Other ? Phis.pop_back_val() : nullptr;
    CallInst *Call = returnCallOf(*Merged, Phis, *Common);
    Call->setTailCall();
    if (Accumulator) {
      Accumulator->setOperand(0, Call);
      Accumulator->setOperand(1, Other);
      Accumulator->insertInto(Common, Common->getTerminator()->getIterator());
      Other = Accumulator;
    }
    if (Other)
      Common->getTerminator()->setOperand(0, Other);
  }

  Host &Client;
  ArrayRef<Sibling> Siblings;
  IRBuilder<> Builder;
  Function *Merged = nullptr;
  DenseMap<Function *, unsigned> Numbers;
  SmallVector<Argument *> Formals;
  /// Where each parameter of a sibling stands in the merged function.
  DenseMap<Argument *, unsigned> IndexOf;
};

} // namespace

/// An earlier run leaves each function that it has merged as a call of the
/// shared body. Such a function would hide a cycle, so \p Caller gets that call
/// itself. Returns whether there were any.
static bool skipForwarders(Function &Caller,
                           const DenseSet<Function *> &Siblings) {
  bool Changed = false;
  for (CallBase *Call : realCallsIn(Caller)) {
    Function *Callee = directCallee(*Call);
    if (!Callee || Callee->size() != 1 || Siblings.contains(Callee) ||
        !(isMadeByPass(*Callee) || hasDemand(*Callee)) ||
        !callMatches(*Call, *Callee) || !asTailCall(*Call) ||
        whyNot(Transformation::Merge, *Callee) ||
        !canShareBody(Caller, *Callee))
      continue;
    auto *Forward =
        dyn_cast<CallInst>(Callee->front().getFirstNonPHIOrDbgOrAlloca());
    InlineFunctionInfo Info;
    Changed |= Forward && Siblings.contains(directCallee(*Forward)) &&
               isa<ReturnInst>(Forward->getNextNode()) &&
               inlineCall(*Call, Info);
  }
  return Changed;
}

SmallVector<Function *> mergeTailCycles(Module &M, CopyTable &Table,
                                        Host &Client) {
  SmallVector<Sibling, 0> Siblings;
  for (Specialization &One : Table.all())
    if (One.Body && !One.Set->Copies.empty() &&
        !One.function().isDeclarationForLinker() &&
        !whyNot(Transformation::Merge, One.function()))
      Siblings.push_back({&One.function(), One.originalPositions()});
  DenseSet<Function *> Bodies;
  for (Sibling &One : Siblings)
    Bodies.insert(One.Body);
  SetVector<Function *> Restored;
  for (Sibling &One : Siblings)
    if (skipForwarders(*One.Body, Bodies))
      Restored.insert(One.Body);
  for (Sibling &One : Siblings)
    for (CallBase *Call : realCallsIn(*One.Body))
      if (Bodies.contains(directCallee(*Call)) && restoreAccumulator(*Call))
        Restored.insert(One.Body);

  SmallVector<Function *> Changed;
  for (ArrayRef<Sibling> Cycle : findCycles(M, Siblings))
    if (Function *Merged = Merger(Client, Cycle).run()) {
      Restored.insert(Merged);
      for (const Sibling &One : Cycle)
        Changed.push_back(One.Body);
    }
  for (Function *F : Restored) { // Before InstCombine gets there again.
    Client.invalidate(*F);
    runPass(TailCallElimPass(), *F, Client.analyses());
    Changed.push_back(F);
  }
  return Changed;
}

} // namespace calltailor
