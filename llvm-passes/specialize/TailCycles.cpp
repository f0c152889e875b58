#include "llvm-passes/specialize/TailCycles.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/TailRecursionElimination.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {
namespace {

/// A call after which its function only returns, in one of the three ways that
/// TailCallElim knows: the call's result, that result combined with Other by
/// Accumulator, or Other alone.
struct TailCall {
  CallInst *Call;
  Instruction *Accumulator = nullptr;
  Value *Other = nullptr;

  bool returnsLike(const TailCall &That) const {
    if (Accumulator && That.Accumulator)
      return Accumulator->isSameOperationAs(That.Accumulator) &&
             (!isa<CallBase>(Accumulator) ||
              Accumulator->getOperand(2) == That.Accumulator->getOperand(2));
    return Accumulator == That.Accumulator && !Other == !That.Other;
  }
};

} // namespace

/// The return that \p Block leads to with nothing on the way, or null. \p Value
/// becomes what it returns, as seen from the end of \p Block.
static ReturnInst *returnAfter(BasicBlock &Block, Value *&Value) {
  constexpr unsigned MaxBlocks = 4;
  SmallVector<BasicBlock *> Path{&Block};
  while (isa<BranchInst>(Path.back()->getTerminator())) {
    BasicBlock *Next = Path.back()->getSingleSuccessor();
    if (!Next || Path.size() == MaxBlocks || any_of(*Next, [](Instruction &I) {
          return !isa<PHINode>(I) && !I.isTerminator() &&
                 !I.isLifetimeStartOrEnd();
        }))
      return nullptr;
    Path.push_back(Next);
  }
  auto *Return = dyn_cast<ReturnInst>(Path.back()->getTerminator());
  Value = Return ? Return->getReturnValue() : nullptr;
  for (size_t Step = Path.size() - 1; Value && Step > 0; --Step)
    Value = Value->DoPHITranslation(Path[Step], Path[Step - 1]);
  return Return;
}

static std::optional<TailCall> asTailCall(CallBase &Any) {
  TailCall Tail{dyn_cast<CallInst>(&Any)};
  Value *Returned = nullptr;
  if (!Tail.Call || Any.hasOperandBundles() ||
      !returnAfter(*Any.getParent(), Returned))
    return std::nullopt;
  for (Instruction *I = Any.getNextNode(); !I->isTerminator();
       I = I->getNextNode()) {
    if (I == Returned && is_contained(I->operands(), &Any) && Any.hasOneUse() &&
        I->hasOneUse() && I->isAssociative() && I->isCommutative())
      Tail = {Tail.Call, I, I->getOperand(I->getOperand(0) == &Any)};
    // All else must be able to run before the call.
    else if (is_contained(I->operands(), &Any) ||
             (!I->isLifetimeStartOrEnd() &&
              (I->mayHaveSideEffects() ||
               (I->mayReadFromMemory() && !Any.onlyReadsMemory()))))
      return std::nullopt;
  }
  if (!Tail.Accumulator && Returned != &Any)
    Tail.Other = Returned;
  return Tail;
}

/// Drops each sibling that no cycle of tail calls through two or more enters,
/// or none leaves.
static void keepCycles(SmallVector<Sibling, 0> &Siblings) {
  SmallVector<std::pair<Function *, Function *>> Edges;
  DenseSet<Function *> Left;
  for (Sibling &One : Siblings) {
    Left.insert(One.Body);
    for (CallBase *Call : realCallsIn(*One.Body))
      if (Function *Callee = directCallee(*Call);
          Callee && Callee != One.Body && asTailCall(*Call))
        Edges.emplace_back(One.Body, Callee);
  }
  for (size_t Before = 0; Before != Left.size();) {
    Before = Left.size();
    DenseSet<Function *> Callers, Callees;
    for (auto [Caller, Callee] : Edges)
      if (Left.contains(Caller) && Left.contains(Callee)) {
        Callers.insert(Caller);
        Callees.insert(Callee);
      }
    set_intersect(Callers, Callees);
    Left = std::move(Callers);
  }
  erase_if(Siblings, [&](Sibling &One) { return !Left.contains(One.Body); });
}

namespace {

/// The merged function takes each parameter that some sibling has, and then the
/// number of the sibling to run.
class Merger {
public:
  Merger(const Stage &S, ArrayRef<Sibling> Siblings)
      : S(S), Siblings(Siblings), Builder(S.M.getContext()) {
    for (const Sibling &One : Siblings)
      for (auto [Position, Arg] : zip_equal(One.Positions, One.Body->args()))
        if (IndexOf.try_emplace(Position, Formals.size()).second)
          Formals.push_back(&Arg);
  }

  /// Returns null, and changes nothing, if no call would become a jump.
  Function *run() {
    declare();
    bool Inlined = inlineSiblings();
    // For now this only marks the calls that do not use their caller's frame.
    S.run(TailCallElimPass(), *Merged);
    SmallVector<TailCall> Tails;
    for (CallBase *Call : realCallsIn(*Merged))
      if (Function *Callee = directCallee(*Call);
          Numbers.contains(Callee) && callMatches(*Call, *Callee))
        if (std::optional<TailCall> Tail = asTailCall(*Call);
            Tail && Tail->Call->isTailCall())
          Tails.push_back(*Tail);
    S.functionAnalyses().clear(*Merged, Merged->getName());
    if (!Inlined || Tails.empty()) {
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
      for (unsigned Position : One.Positions)
        Args.push_back(Merged->getArg(IndexOf[Position]));
      Calls.push_back(returnCallOf(*One.Body, Args, *Case));
    }
    return all_of(Calls, [](CallInst *Call) {
      InlineFunctionInfo Info;
      return InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess();
    });
  }

  /// The arguments that make the merged function act as \p Body does.
  SmallVector<Value *> argumentsFor(Function *Body, ArrayRef<Value *> Own) {
    unsigned Number = Numbers.lookup(Body);
    Function &Caller = *Builder.GetInsertBlock()->getParent();
    SmallVector<Value *> Args(Formals.size());
    for (auto [Position, Arg] : zip_equal(Siblings[Number].Positions, Own))
      Args[IndexOf[Position]] = Arg;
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
    if (Accumulator) {
      Accumulator->setOperand(0, Call);
      Accumulator->setOperand(1, Other);
      Accumulator->insertInto(Common, Common->getTerminator()->getIterator());
      Other = Accumulator;
    }
    if (Other)
      Common->getTerminator()->setOperand(0, Other);
  }

  const Stage &S;
  ArrayRef<Sibling> Siblings;
  IRBuilder<> Builder;
  Function *Merged = nullptr;
  DenseMap<Function *, unsigned> Numbers;
  SmallVector<Argument *> Formals;
  /// From a position in the original to one in the merged function.
  DenseMap<unsigned, unsigned> IndexOf;
};

} // namespace

static bool canMerge(const Function &F) {
  return !F.isDeclarationForLinker() && !F.isVarArg() && !F.hasOptNone() &&
         !hasMustTailCall(F) && !F.callsFunctionThatReturnsTwice() &&
         none_of(F.args(), std::mem_fn(&Argument::hasSwiftErrorAttr));
}

SmallVector<Function *> mergeTailCycles(const Stage &S,
                                        SmallVector<Sibling, 0> Siblings) {
  erase_if(Siblings, [](Sibling &One) { return !canMerge(*One.Body); });
  keepCycles(Siblings);
  Function *Merged = Siblings.empty() ? nullptr : Merger(S, Siblings).run();
  if (!Merged)
    return {};
  SmallVector<Function *> Changed{Merged};
  for (Sibling &One : Siblings)
    Changed.push_back(One.Body);
  return Changed;
}

} // namespace calltailor
