#include "llvm-passes/pipeline/ForSize.h"

#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/embed/Embed.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/pipeline/CompilerHost.h"
#include "llvm-passes/pipeline/Split.h"
#include "llvm-passes/pipeline/TriedBodies.h"
#include "llvm-passes/specialize/CallRewriter.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/OwnBodies.h"
#include "llvm-passes/support/References.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

static SmallVector<Function *> definitionsAmong(SetVector<Constant *> Reached) {
  addReferenced(Reached,
                [](Constant &C) { return !isKeeper(C, Protection::Marked); });
  SmallVector<Function *> Functions;
  for (Constant *One : Reached)
    if (auto *F = dyn_cast<Function>(One); F && !F->isDeclaration())
      Functions.push_back(F);
  return Functions;
}

/// LLVM folds calls of these without a look at the body, and makes up others.
static bool isKnownByName(GlobalValue &Symbol) {
  auto *F = dyn_cast<Function>(&Symbol);
  return F && (isLibraryFunction(F->getName()) ||
               F->hasFnAttribute(Attribute::AllocKind));
}

/// Other files may need whatever they can name, an inline function too. So do
/// the members of its comdat.
static SmallVector<Function *> liveFunctionsOf(Module &M) {
  SetVector<Constant *> Roots;
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.hasLocalLinkage() || Symbol.hasComdat() ||
        isKnownByName(Symbol))
      Roots.insert(&Symbol);
  return definitionsAmong(std::move(Roots));
}

/// Whether the trial could settle the value of \p I in one way, and the program
/// in another.
static bool isOpenChoice(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return dependsOnOptimizer(I) || isa<FreezeInst>(I) ||
         (Call && Call->returnDoesNotAlias());
}

namespace {

class TrialHost final : public CompilerHost {
public:
  using CompilerHost::CompilerHost;

  bool wantsRemarks(const Function &) override { return false; }
  void report(const Remark &) override {}
};

/// Each block that could go has a probe: a call that is copied with the block,
/// and that nothing but the block's death removes.
class Trial {
public:
  Trial(const PassContext &Ctx, ArrayRef<Function *> Probed)
      : Ctx(Ctx), Scratch(CloneModule(Ctx.M, Map)) {
    StripDebugInfo(*Scratch);
    LLVMContext &Context = Scratch->getContext();
    Probe = Function::Create(
        FunctionType::get(Type::getVoidTy(Context), Type::getInt32Ty(Context),
                          false),
        GlobalValue::ExternalLinkage, "calltailor.probe", *Scratch);
    Probe->setOnlyAccessesInaccessibleMemory();
    for (Attribute::AttrKind Kind : {Attribute::NoUnwind, Attribute::WillReturn,
                                     Attribute::NoMerge, Attribute::NoCallback})
      Probe->addFnAttr(Kind);
    for (Function *F : Probed)
      for (BasicBlock &Block : *F)
        addProbe(Block);
    for_each(*Scratch, [&](Function &F) { prepare(F); });
  }
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;
  ~Trial() { Ctx.functionAnalyses().clear(); }

  /// Hides \p Hidden and the bodies that may not run, and watches those that
  /// need a bypass. Without this, the trial tells only what copies would cost.
  void trustOnlyWhatRuns(ArrayRef<Function *> Hidden);
  void evaluate(ArrayRef<Function *> Callers) {
    SmallVector<Function *> Twins(map_range(
        Callers, [&](Function *F) { return cast<Function>(Map[F]); }));
    TrialHost Client(Ctx);
    Options Given = Options::of(Ctx.M);
    Given.Checks = false;
    Engine Copies(Client, Given);
    CallRewriter(Copies).rewrite(Twins);
  }

  SizeChoice choose() const;
  /// The blocks that no run of \p Roots needs, whoever else calls them.
  SmallVector<BasicBlock *, 0> unreachedFrom(ArrayRef<Function *> Roots) const;
  Assumptions assumptions() const;

private:
  void addProbe(BasicBlock &Block);
  void addProbe(BasicBlock &Twin, unsigned Number);
  void prepare(Function &F);
  uint64_t sizeOf(BasicBlock &Block) const;
  /// Nothing if a probe has lost its number.
  std::optional<BitVector> probesIn(ArrayRef<Function *> Twins) const;
  bool entersUnreached(const BitVector &Reached) const;

  const PassContext &Ctx;
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Scratch;
  Function *Probe;
  /// Those of the real module, by the number in their probe.
  SmallVector<BasicBlock *, 0> Blocks;
  /// The probes at the entries of these have the numbers that follow.
  SmallVector<Function *, 0> Watched;
};

} // namespace

void Trial::addProbe(BasicBlock &Block) {
  auto &Twin = *cast<BasicBlock>(Map[&Block]);
  if (Twin.getFirstInsertionPt() == Twin.end() || Twin.isEHPad())
    return;
  addProbe(Twin, Blocks.size());
  Blocks.push_back(&Block);
}

void Trial::addProbe(BasicBlock &Twin, unsigned Number) {
  IRBuilder<> Builder(&Twin, Twin.getFirstNonPHIOrDbgOrAlloca());
  createCall(Builder, Probe, Builder.getInt32(Number));
}

void Trial::trustOnlyWhatRuns(ArrayRef<Function *> Hidden) {
  for (Function &F : Ctx.M) {
    if (F.isDeclaration())
      continue;
    auto &Twin = *cast<Function>(Map[&F]);
    switch (is_contained(Hidden, &F) ? TriedBody::MayNotRun
                                     : judgeForTrial(F)) {
    case TriedBody::Runs:
      break;
    case TriedBody::RunsIfBypassed:
      addProbe(Twin.getEntryBlock(), Blocks.size() + Watched.size());
      Watched.push_back(&F);
      break;
    case TriedBody::MayNotRun: // The body stays for what it names.
      Twin.setLinkage(GlobalValue::WeakAnyLinkage);
    }
  }
}

void Trial::prepare(Function &F) {
  // Nobody is told of a demand that is not met.
  for (Argument &Arg : make_filter_range(F.args(), isDemanded)) {
    dropDemand(Arg);
    deriveDemand(Arg);
  }
  F.setMetadata(marks::ValueLists, nullptr);
  if (F.isDeclaration())
    return;
  for (Attribute::AttrKind Kind :
       {Attribute::MinSize, Attribute::OptimizeForSize,
        Attribute::Speculatable})
    F.removeFnAttr(Kind);
  F.setMemoryEffects(F.getMemoryEffects() |
                     MemoryEffects::inaccessibleMemOnly());
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->getAttributes().hasFnAttr(Attribute::Memory))
      Call->setMemoryEffects(Call->getAttributes().getMemoryEffects() |
                             MemoryEffects::inaccessibleMemOnly());
    if (I.use_empty() || !isOpenChoice(I) ||
        (isa<CallInst>(I) && cast<CallInst>(I).isMustTailCall()))
      continue;
    auto *Unknown = new GlobalVariable(
        *Scratch,
        I.getType()->isScalableTy() ? I.getType()->getScalarType()
                                    : I.getType(),
        /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr,
        "calltailor.unknown");
    I.replaceAllUsesWith(
        IRBuilder<>(&I).CreateLoad(I.getType(), Unknown, /*isVolatile=*/true));
  }
}

uint64_t Trial::sizeOf(BasicBlock &Block) const {
  return codeSizeOf(Block, Ctx.functionAnalyses(), Probe);
}

/// Whether the trial has lost a call that a block which stays would still make.
bool Trial::entersUnreached(const BitVector &Reached) const {
  SmallPtrSet<const Function *, 8> Emptied;
  for (auto [Number, Block] : enumerate(Blocks))
    if (!Reached[Number] && Block->isEntryBlock())
      Emptied.insert(Block->getParent());
  return any_of(Reached.set_bits(), [&](unsigned Number) {
    return any_of(*Blocks[Number], [&](Instruction &I) {
      return isRealCall(I) && Emptied.contains(directCallee(cast<CallBase>(I)));
    });
  });
}

std::optional<BitVector> Trial::probesIn(ArrayRef<Function *> Twins) const {
  BitVector Reached(Blocks.size() + Watched.size());
  for (Function *F : Twins)
    for (CallBase *Call : realCallsIn(*F))
      if (directCallee(*Call) == Probe) {
        auto *Number = dyn_cast<ConstantInt>(Call->getArgOperand(0));
        if (!Number)
          return std::nullopt;
        Reached.set(Number->getZExtValue());
      }
  Reached.resize(Blocks.size());
  return Reached;
}

Assumptions Trial::assumptions() const {
  Assumptions Assumed;
  for (GlobalVariable &Data : Ctx.M.globals())
    if (auto *Twin = dyn_cast_or_null<GlobalVariable>(Map.lookup(&Data));
        Twin && Twin->getAlign() != Data.getAlign())
      Assumed.Aligned.emplace_back(&Data, Twin->getAlign());
  // A body that was copied or entered has left its probe in another function.
  BitVector Seen(Watched.size());
  for (CallBase *Call : directCallsOf(*Probe)) {
    auto *Number = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    if (!Number)
      Seen.set();
    else if (uint64_t Index = Number->getZExtValue() - Blocks.size();
             Index < Watched.size() &&
             Map.lookup(Watched[Index]) != Call->getFunction())
      Seen.set(Index);
  }
  for (auto [Index, F] : enumerate(Watched))
    if (auto *Twin = dyn_cast_or_null<Function>(Map.lookup(F));
        Seen[Index] || !Twin || requiresOwnBody(*Twin))
      Assumed.OwnBodies.push_back(F);
  return Assumed;
}

SmallVector<BasicBlock *, 0>
Trial::unreachedFrom(ArrayRef<Function *> Roots) const {
  SetVector<Constant *> Twins;
  for (Function *F : Roots)
    Twins.insert(cast<Function>(Map.lookup(F)));
  std::optional<BitVector> Reached =
      probesIn(definitionsAmong(std::move(Twins)));
  SmallVector<BasicBlock *, 0> Unreached;
  if (Reached && !entersUnreached(*Reached))
    for (unsigned Number : Reached->flip().set_bits())
      Unreached.push_back(Blocks[Number]);
  return Unreached;
}

SizeChoice Trial::choose() const {
  SmallVector<Function *> Live = liveFunctionsOf(*Scratch);
  std::optional<BitVector> Found = probesIn(Live);
  if (!Found)
    return {};
  const BitVector &Reached = *Found;
  uint64_t Evaluated = 0, Shared = 0;
  for (Function *F : Live)
    for (BasicBlock &Block : *F)
      Evaluated += sizeOf(Block);
  SizeChoice Choice;
  uint64_t AtStake = 0;
  for (Function *F : liveFunctionsOf(Ctx.M))
    for (BasicBlock &Block : *F)
      Shared += sizeOf(Block);
  for (auto [Number, Block] : enumerate(Blocks)) {
    (Reached[Number] ? AtStake : Evaluated) += sizeOf(*Block);
    if (!Reached[Number])
      Choice.Unreached.push_back(Block);
  }
  Choice.Evaluates = Evaluated + AtStake / limits::SizeDoubt < Shared;
  if (entersUnreached(Reached))
    Choice.Unreached.clear();
  if (!Choice.Unreached.empty())
    Choice.Assumed = assumptions();
  return Choice;
}

/// Whether nothing but \p Calls may keep \p Callee in the program.
static bool mayGo(Function &Callee, const SmallPtrSetImpl<Function *> &Live,
                  const SmallSetVector<CallBase *, 8> &Calls) {
  SetVector<Constant *> Start;
  Start.insert(&Callee);
  SmallVector<Function *> Own = definitionsAmong(Start);
  return Callee.hasLocalLinkage() &&
         all_of(directCallsOf(Callee), [&](CallBase *Call) {
           return Calls.contains(Call) || !Live.contains(Call->getFunction()) ||
                  is_contained(Own, Call->getFunction());
         });
}

/// A function is hidden from the trial if its own body would outweigh what
/// goes.
static SizeChoice pruneByWhatRuns(const PassContext &Ctx,
                                  ArrayRef<Function *> Probed,
                                  ArrayRef<Function *> Callers) {
  for (SmallVector<Function *> Hidden;;) {
    Trial Attempt(Ctx, Probed);
    Attempt.trustOnlyWhatRuns(Hidden);
    Attempt.evaluate(Callers);
    SizeChoice Choice = Attempt.choose();
    Choice.Evaluates = false;
    uint64_t Saved = 0;
    for (BasicBlock *Block : Choice.Unreached)
      Saved += codeSizeOf(*Block, Ctx.functionAnalyses());
    if (costOfOwnBodies(Choice.Assumed.OwnBodies, Ctx.functionAnalyses()) <=
        Saved)
      return Choice;
    if (Hidden.empty()) {
      Hidden = Choice.Assumed.OwnBodies;
      continue;
    }
    // One behind another would take a trial each.
    Hidden = definitionsAmong({Callers.begin(), Callers.end()});
    erase_if(Hidden,
             [](Function *F) { return judgeForTrial(*F) == TriedBody::Runs; });
    append_range(Hidden, Choice.Assumed.OwnBodies);
  }
}

SizeChoice chooseForSize(const PassContext &Ctx, ArrayRef<WeakVH> Left) {
  if (Left.empty())
    return {};
  SmallVector<Function *> All = liveFunctionsOf(Ctx.M);
  SmallPtrSet<Function *, 32> Live(All.begin(), All.end());
  SmallSetVector<CallBase *, 8> Calls;
  SetVector<Constant *> Callees;
  for (Value *Call : Left)
    if (Call && Live.contains(cast<CallBase>(Call)->getFunction())) {
      Calls.insert(cast<CallBase>(Call));
      Callees.insert(directCallee(*Calls.back()));
    }
  Callees.remove_if(
      [&](Constant *F) { return !mayGo(cast<Function>(*F), Live, Calls); });
  if (Callees.empty())
    return {};
  SetVector<Function *> Callers;
  for (CallBase *Call : Calls)
    if (Callees.contains(directCallee(*Call)))
      Callers.insert(Call->getFunction());

  TimeTraceScope Time("calltailor: try for size");
  SmallVector<Function *> Probed = definitionsAmong(Callees);
  erase_if(Probed, [](Function *F) {
    return !F->hasLocalLinkage() || whyNot(Transformation::Specialize, *F);
  });
  SizeChoice Choice;
  {
    Trial Attempt(Ctx, Probed);
    Attempt.evaluate(Callers.getArrayRef());
    Choice = Attempt.choose();
  }
  if (!Choice.Evaluates && !Choice.Unreached.empty() &&
      any_of(definitionsAmong({Callers.begin(), Callers.end()}),
             [](Function *F) { return judgeForTrial(*F) != TriedBody::Runs; }))
    Choice = pruneByWhatRuns(Ctx, Probed, Callers.getArrayRef());
  append_range(Choice.Callers, Callers);
  append_range(Choice.Callees, map_range(Callees, [](Constant *F) {
                 return cast<Function>(F);
               }));
  return Choice;
}

/// Whether a private copy of \p F would do just what the trial has seen it do.
static bool mayHavePrivateCopy(Function &F) {
  return !F.isDeclaration() && !F.hasSection() && !isKnownByName(F) &&
         (!isMadeByPass(F) || any_of(F.args(), takesRarePart)) &&
         !F.hasMetadata(marks::ValueLists) && !awaitsEntryTest(F) &&
         !whyNot(Transformation::Specialize, F) &&
         all_of(directCallsOf(F),
                [&](CallBase *Call) { return callMatches(*Call, F); });
}

static SmallVector<Function *> enteredFrom(ArrayRef<Function *> Callees) {
  SmallVector<Function *> Entered =
      definitionsAmong({Callees.begin(), Callees.end()});
  erase_if(Entered, [](Function *F) { return !mayHavePrivateCopy(*F); });
  return Entered;
}

OwnUse useByOtherFiles(Module &M) {
  OwnUse Use;
  for (Function &F : make_filter_range(M, hasDemand))
    if (F.isStrongDefinitionForLinker() && !F.hasLocalLinkage())
      Use.Callees.push_back(&F);
  Use.Callers = Use.Callees;
  Use.Entered = enteredFrom(Use.Callees);
  return Use;
}

OwnUse findOwnUse(const PassContext &Ctx, ArrayRef<WeakVH> Left,
                  ArrayRef<Function *> Hidden) {
  OwnUse Use;
  SetVector<Function *> Callers, Callees;
  for (Value *One : Left)
    if (auto *Call = cast_or_null<CallBase>(One))
      if (Function *Callee = directCallee(*Call);
          !Callee->hasLocalLinkage() && Callee->hasOptSize() &&
          (Callees.contains(Callee) || mayHavePrivateCopy(*Callee))) {
        Use.Calls.push_back(Call);
        Callees.insert(Callee);
        Callers.insert(Call->getFunction());
      }
  if (Callees.empty())
    return {};

  TimeTraceScope Time("calltailor: try for size");
  append_range(Use.Callers, Callers);
  append_range(Use.Callees, Callees);
  Use.Entered = enteredFrom(Use.Callees);
  Trial Attempt(Ctx, Use.Entered);
  Attempt.trustOnlyWhatRuns(Hidden);
  Attempt.evaluate(Use.Callers);
  for (BasicBlock *Block : Attempt.unreachedFrom(Use.Callers))
    Use.Unreached.insert(Block);
  Use.Assumed = Attempt.assumptions();
  erase_if(Use.Entered,
           [&](Function *F) { return Use.Unreached.contains(&F->front()); });
  return Use;
}

void establish(const Assumptions &Assumed) {
  for (auto [Data, Alignment] : Assumed.Aligned)
    Data->setAlignment(Alignment);
  for (Function *F : Assumed.OwnBodies)
    requireOwnBody(*F);
}

SmallVector<Function *> removeUnreached(const SizeChoice &Choice) {
  establish(Choice.Assumed);
  SetVector<Function *> Changed;
  for (BasicBlock *Block : Choice.Unreached) {
    Changed.insert(Block->getParent());
    changeToUnreachable(&*Block->getFirstNonPHIOrDbgOrAlloca());
  }
  for (Function *F : Changed) {
    removeUnreachableBlocks(*F);
    // Without code it would have the address of the next function, and LLD
    // would give that one its empty record for unwinding.
    if (none_of(instructions(*F), IsaPred<ReturnInst, ResumeInst>))
      for (BasicBlock &Block : *F)
        if (isa<UnreachableInst>(Block.getTerminator()))
          IRBuilder<>(Block.getTerminator())
              .CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
  }
  return SmallVector<Function *>(Changed.getArrayRef());
}

} // namespace calltailor
