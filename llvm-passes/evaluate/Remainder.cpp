#include "llvm-passes/evaluate/Remainder.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/Liveness.h"
#include "llvm-passes/evaluate/Slots.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"
#include "llvm-passes/support/TailCalls.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace calltailor {

/// Whether \p Call may be a step of a recursion that needs no stack.
static bool mayLoopByTailCall(CallBase &Call) {
  Function *Callee = directCallee(Call);
  return isRealCall(Call) && Call.isTailCall() &&
         !Call.getFunction()->doesNotRecurse() && asTailCall(Call) &&
         (!Callee || isInRecursion(*Callee) || hasDemand(*Callee));
}

bool mayHaveRemainder(Function &F) {
  if (compat::isGPU(*F.getParent()) || whyNot(Transformation::Outline, F))
    return false;
  return none_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    auto *Slot = dyn_cast<AllocaInst>(&I);
    return I.getType()->isTokenTy() || I.getType()->isX86_AMXTy() ||
           (Slot && !Slot->isStaticAlloca()) ||
           (Call && (isConvergent(I) || needsConstant(*Call) ||
                     Call->getIntrinsicID() == Intrinsic::stackrestore ||
                     mayLoopByTailCall(*Call)));
  });
}

/// The value that the remainder is given so that it can compute \p V itself.
static Value &baseOf(Value &V, const DataLayout &Layout) {
  Value *Base = V.getType()->isPointerTy() ? splitOffset(V, Layout).first : &V;
  return isa<AllocaInst, Argument>(Base) ? *Base : V;
}

namespace {

/// A block at which the remainder can be entered.
struct Entrance {
  BasicBlock *Block;
  SetVector<Value *> Live{};
};

class Outliner {
public:
  Outliner(Function &F, ArrayRef<Instruction *> Places) : F(F) {
    EliminateUnreachableBlocks(F);
    for (Instruction *At : Places) {
      BasicBlock &Before = *At->getParent();
      BasicBlock *Block = Before.splitBasicBlock(At, Before.getName());
      // The arguments of va_start are in this frame.
      if (none_of(depth_first(Block), [](BasicBlock *Later) {
            return any_of(*Later, IsaPred<VAStartInst>);
          }))
        Entrances.push_back({Block});
    }
  }

  Remainder run(const Twine &Name) {
    if (Entrances.empty() || !findLiveValues())
      return {};
    // Their lives may begin and end in either function.
    for (AllocaInst *Object : Shared)
      dropLifetimeMarkers(*Object);
    Remainder Made{&makeBody(Name), {}};
    for (auto [Number, One] : enumerate(Entrances)) {
      SmallVector<Value *> Arguments{
          ConstantInt::get(Type::getInt32Ty(F.getContext()), Number)};
      for (Value *V : Passed)
        Arguments.push_back(
            One.Live.contains(V) ? V : PoisonValue::get(V->getType()));
      Made.Entrances.push_back({&One.Block->front(), std::move(Arguments)});
    }
    return Made;
  }

private:
  bool findLiveValues();
  void markLive(Value &V);
  bool outlivesLife(AllocaInst &Object, const StackLifetime &Lives) const;
  Function &makeBody(const Twine &Name);
  void rewire(Value &Old, Function &Rest, ArrayRef<BasicBlock *> Starts,
              ValueToValueMapTy &Map);

  Function &F;
  SmallVector<Entrance, 0> Entrances;
  /// What is live at any entrance, and what of that is passed.
  SetVector<Value *> Live, Passed;
  SmallVector<AllocaInst *> Shared;
};

} // namespace

void Outliner::markLive(Value &V) {
  SmallPtrSet<BasicBlock *, 32> LiveInto = blocksLiveInto(V);
  for (Entrance &One : Entrances)
    if (LiveInto.contains(One.Block)) {
      One.Live.insert(&baseOf(V, F.getDataLayout()));
      Live.insert(&V);
    }
}

/// Whether a pointer to \p Object may last from one of its lives to another.
/// LLVM reuses what it has computed or stored in an earlier one.
bool Outliner::outlivesLife(AllocaInst &Object,
                            const StackLifetime &Lives) const {
  SmallSetVector<Value *, 8> Derived;
  Derived.insert(&Object);
  for (size_t Next = 0; Next < Derived.size(); ++Next) {
    if (Live.contains(Derived[Next]) &&
        &baseOf(*Derived[Next], F.getDataLayout()) != &Object)
      return true;
    for (Use &U : Derived[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (I.isLifetimeStartOrEnd() || isa<LoadInst, CmpInst>(I))
        continue;
      if (!I.mayWriteToMemory()) {
        Derived.insert(&I);
      } else if (isa<CallBase>(I)
                     ? !Lives.isAliveAfter(&Object, &I)
                     : !isa<StoreInst>(I) || U.getOperandNo() == 0) {
        return true;
      }
    }
  }
  return false;
}

/// Returns whether the two frames together stay about as large as the one.
bool Outliner::findLiveValues() {
  uint64_t AddedStack = 0, Doubled = 0;
  SmallVector<const AllocaInst *> Objects;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Object = dyn_cast<AllocaInst>(&I))
      Objects.push_back(Object);
  for (Argument &Arg : F.args())
    markLive(Arg);
  for (Instruction &I : instructions(F))
    markLive(I);

  StackLifetime Lives(F, Objects, StackLifetime::LivenessType::May);
  Lives.run();
  for (Instruction &I : F.getEntryBlock())
    if (auto *Object = dyn_cast<AllocaInst>(&I)) {
      bool IsAlive = any_of(Entrances, [&](const Entrance &One) {
        return Lives.isAliveAfter(
            Object, One.Block->getSinglePredecessor()->getTerminator());
      });
      bool IsOwn =
          !Live.contains(Object) || !(IsAlive || outlivesLife(*Object, Lives));
      uint64_t Size =
          Object->getAllocationSize(F.getDataLayout())->getKnownMinValue();
      // One no longer shares its slot, and the other may be in both frames.
      if (!IsAlive && !IsOwn)
        AddedStack += Size;
      else if (!IsAlive && Live.contains(Object) && !F.doesNotRecurse())
        Doubled = std::max(Doubled, Size);
      for (Entrance &One : Entrances)
        if (!IsOwn)
          One.Live.insert(Object);
        else if (Live.contains(Object))
          One.Live.remove(Object);
      if (!IsOwn)
        Shared.push_back(Object);
    }
  for (const Entrance &One : Entrances)
    Passed.insert(One.Live.begin(), One.Live.end());
  return AddedStack + Doubled <= limits::RevealedArrays;
}

/// Lets the uses of the copy of \p Old find it from each of \p Starts too.
void Outliner::rewire(Value &Old, Function &Rest, ArrayRef<BasicBlock *> Starts,
                      ValueToValueMapTy &Map) {
  BasicBlock &Entry = Rest.getEntryBlock();
  Value &Base = baseOf(Old, F.getDataLayout());
  Value *Given = nullptr;
  if (const auto *Position = find(Passed, &Base); Position != Passed.end())
    Given = Rest.getArg(1 + (Position - Passed.begin()));
  else
    Given = Map[&Base];
  Value *Twin = Map[&Old];
  if (&Base != &Old) {
    IRBuilder<> Builder(Entry.getTerminator());
    Given = Builder.CreatePtrAdd(
        Given,
        ConstantInt::getSigned(F.getDataLayout().getIndexType(Old.getType()),
                               splitOffset(Old, F.getDataLayout()).second));
  }
  if (Given == Twin)
    return;
  if (isa<AllocaInst, Argument>(Base)) {
    Twin->replaceAllUsesWith(Given);
    return;
  }
  auto &Definition = cast<Instruction>(*Twin);
  SSAUpdater Updater;
  Updater.Initialize(Old.getType(), Old.getName());
  Updater.AddAvailableValue(Definition.getParent(), Twin);
  for (BasicBlock *Start : Starts)
    Updater.AddAvailableValue(Start, Given);
  for (Use *U : SmallVector<Use *>(make_pointer_range(Twin->uses())))
    if (auto *User = cast<Instruction>(U->getUser());
        isa<PHINode>(User) || User->getParent() != Definition.getParent())
      Updater.RewriteUse(*U);
  Updater.UpdateDebugValues(&Definition);
}

Function &Outliner::makeBody(const Twine &Name) {
  LLVMContext &Context = F.getContext();
  SmallVector<Type *> Params{Type::getInt32Ty(Context)};
  append_range(Params, map_range(Passed, std::mem_fn(&Value::getType)));
  ValueToValueMapTy Map;
  Function &Clone = *makeLocalCopy(F, "", Map);
  replaceIndirectBranches(Clone, Map);
  Function &Rest = takeBodyAs(
      Clone, FunctionType::get(F.getReturnType(), Params, false), Name);
  Rest.setCallingConv(CallingConv::C);
  for (Attribute::AttrKind Kind :
       {Attribute::AlwaysInline, Attribute::InlineHint, Attribute::Memory,
        Attribute::Speculatable})
    Rest.removeFnAttr(Kind);
  Rest.addFnAttr(Attribute::NoInline);

  BasicBlock &OldEntry = Rest.getEntryBlock();
  IRBuilder<> Builder(BasicBlock::Create(Context, "", &Rest, &OldEntry));
  for (Instruction &I : make_early_inc_range(OldEntry))
    if (isa<AllocaInst>(I))
      I.moveBefore(Rest.getEntryBlock(), Rest.getEntryBlock().end());
  SmallVector<BasicBlock *> Starts;
  for (const Entrance &One : Entrances) {
    Starts.push_back(BasicBlock::Create(Context, "", &Rest, &OldEntry));
    BranchInst::Create(cast<BasicBlock>(Map[One.Block]), Starts.back());
  }
  SwitchInst *Choice = Builder.CreateSwitch(Rest.getArg(0), Starts.front());
  for (unsigned Number : seq<unsigned>(1, Starts.size()))
    Choice->addCase(Builder.getInt32(Number), Starts[Number]);
  for (Value *Old : Live)
    rewire(*Old, Rest, Starts, Map);
  for (Argument &Arg : Clone.args())
    Arg.replaceAllUsesWith(PoisonValue::get(Arg.getType()));
  Clone.eraseFromParent();
  removeUnreachableBlocks(Rest);
  for (Instruction &I : make_early_inc_range(Rest.getEntryBlock()))
    if (isInstructionTriviallyDead(&I))
      I.eraseFromParent();
  // The objects that it is given are not those that the records describe.
  at::deleteAll(&Rest);
  return Rest;
}

Remainder outlineRemainder(Function &F, ArrayRef<Instruction *> Places,
                           const Twine &Name) {
  return Outliner(F, Places).run(Name);
}

} // namespace calltailor
