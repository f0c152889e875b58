#include "llvm-passes/pipeline/Protection.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// The record, a function attribute: the names of the protections, then "+name"
/// or "-name" for each attribute that they added or removed, and "=N" for the
/// linkage that they changed. On an instruction, it says that we put it there.
constexpr StringLiteral Record = "calltailor-protection";
/// What version 1 of the IR marks stored in place of the record of ThinImport.
constexpr StringLiteral OldImportRecord = "calltailor-noinline";
constexpr StringLiteral KeeperPrefix = "calltailor.keep.";
/// In the order of the enumerators.
constexpr StringLiteral Names[] = {
    "marked",          "until-specializer", "from-function-specializer",
    "open-copy",       "implementation",    "until-entry-test",
    "until-full-link", "for-evaluation",    "thin-import",
    "called-by-sealed"};

static StringRef nameOf(Protection Why) {
  return Names[static_cast<size_t>(Why)];
}

static SmallVector<StringRef> recordOf(const Function &F) {
  SmallVector<StringRef> Words;
  if (F.hasFnAttribute(OldImportRecord))
    Words = {nameOf(Protection::ThinImport), "-noinline"};
  SplitString(F.getFnAttribute(Record).getValueAsString(), Words);
  return Words;
}

namespace {

/// Makes changes to a function, and writes them down.
class Tricks {
public:
  explicit Tricks(Function &F) : F(F) {}

  void apply(Protection Why) {
    Changes.push_back(nameOf(Why).str());
    switch (Why) {
    case Protection::Marked:
      keepCalls();
      // TailCallElim: a recursive call that became a loop has no copy.
      add("disable-tail-calls", "true");
      return;
    case Protection::UntilSpecializer:
      // EliminateAvailableExternally drops such a body just before we run.
      if (F.hasAvailableExternallyLinkage())
        makeReplaceable();
      return;
    case Protection::FromFunctionSpecializer:
      // IPSCCP would make copies that nothing protects. It spares small code.
      if (!F.hasOptNone() && !F.hasOptSize() &&
          !F.hasFnAttribute(Attribute::OptimizeForDebugging))
        add(Attribute::OptimizeForSize);
      return;
    case Protection::OpenCopy:
      // FunctionAttrs would find that it no longer reads what it has folded,
      // and DSE would drop the stores that the next copy needs.
      if (F.hasLocalLinkage())
        makeReplaceable();
      return;
    case Protection::Implementation:
      return keepCalls();
    case Protection::UntilEntryTest:
      if (F.hasAvailableExternallyLinkage())
        makeReplaceable();
      return keepCalls();
    case Protection::UntilFullLink:
      // The vectorizer and LowerConstantIntrinsics, which answers
      // __builtin_constant_p. The other attributes cannot stand beside optnone.
      keepCalls();
      remove(Attribute::OptimizeForSize);
      remove(Attribute::MinSize);
      remove(Attribute::OptimizeForDebugging);
      return add(Attribute::OptimizeNone);
    case Protection::ForEvaluation:
      // The engine, which neither follows nor evaluates there.
      return remove(Attribute::MinSize);
    case Protection::ThinImport:
      // FunctionImport never takes a noinline function. In a link without our
      // passes, the cost keeps the inliner away.
      if (F.hasOptNone())
        return;
      remove(Attribute::NoInline);
      return add("function-inline-cost", "1000000000");
    case Protection::CalledBySealed:
      // IPSCCP and FunctionAttrs.
      if (F.hasExactDefinition())
        makeReplaceable();
      return;
    }
  }

  SmallVector<std::string> Changes;

private:
  /// The inliners, and SimplifyCFG, which would merge calls with two constants.
  void keepCalls() {
    remove(Attribute::AlwaysInline);
    add(Attribute::NoInline);
    add(Attribute::NoMerge);
  }

  void add(Attribute::AttrKind Kind) {
    if (!F.hasFnAttribute(Kind))
      Changes.push_back(("+" + Attribute::getNameFromAttrKind(Kind)).str());
    F.addFnAttr(Kind);
  }

  void add(StringRef Name, StringRef Value) {
    if (F.getFnAttribute(Name).getValueAsString() != Value)
      Changes.push_back(("+" + Name).str());
    F.addFnAttr(Name, Value);
  }

  void remove(Attribute::AttrKind Kind) {
    if (F.hasFnAttribute(Kind))
      Changes.push_back(("-" + Attribute::getNameFromAttrKind(Kind)).str());
    F.removeFnAttr(Kind);
  }

  void makeReplaceable() {
    Changes.push_back("=" + std::to_string(F.getLinkage()));
    F.setLinkage(GlobalValue::LinkOnceODRLinkage);
  }

  Function &F;
};

} // namespace

static void undo(Function &F, StringRef Change) {
  StringRef Name = Change.drop_front();
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  unsigned Linkage = 0;
  if (Change.starts_with("+") && Kind == Attribute::None)
    F.removeFnAttr(Name);
  else if (Change.starts_with("+"))
    F.removeFnAttr(Kind);
  else if (Change.starts_with("-") && Attribute::isEnumAttrKind(Kind))
    F.addFnAttr(Kind);
  // A copy has the record of its original, but a linkage of its own.
  else if (Change.starts_with("=") && F.hasLinkOnceODRLinkage() &&
           !Name.getAsInteger(10, Linkage))
    F.setLinkage(static_cast<GlobalValue::LinkageTypes>(Linkage));
}

/// Protections share attributes, so all are undone, and those that stay redone.
static void update(Function &F, Protection Why, bool Wanted) {
  SmallVector<StringRef> Words = recordOf(F);
  for (StringRef Word : reverse(Words))
    undo(F, Word);
  Tricks Redone(F);
  for (auto [Index, Name] : enumerate(Names))
    if (Name == nameOf(Why) ? Wanted : is_contained(Words, Name))
      Redone.apply(static_cast<Protection>(Index));
  F.removeFnAttr(OldImportRecord);
  F.removeFnAttr(Record);
  if (!Redone.Changes.empty())
    F.addFnAttr(Record, join(Redone.Changes, " "));
}

/// DCE would delete a call of a trivial function before it is judged, so that
/// must_specialize would mean less at -O2 than at -O0.
static void addSideEffect(Function &F) {
  if (F.isDeclaration() || F.hasOptNone() ||
      F.hasFnAttribute(Attribute::Naked) ||
      none_of(F.args(),
              [](Argument &Arg) { return demandOf(Arg) == Demand::Required; }))
    return;
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Builder
      .CreateIntrinsic(Builder.getVoidTy(), Intrinsic::sideeffect,
                       ArrayRef<Value *>())
      ->addFnAttr(Attribute::get(F.getContext(), Record));
}

static void removeSideEffect(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->getIntrinsicID() == Intrinsic::sideeffect &&
        Call->hasFnAttr(Record))
      Call->eraseFromParent();
}

/// A call's record is an attribute for each protection, in their order.
constexpr StringLiteral CallRecords[] = {
    "calltailor-protection-not-forced", "calltailor-protection-single",
    "calltailor-protection-indirect", "calltailor-protection-from-sealed"};

static StringRef recordOf(CallProtection Why) {
  return CallRecords[static_cast<size_t>(Why)];
}

static bool isProtected(const CallBase &Call, CallProtection Why) {
  return Call.getAttributes().hasFnAttr(recordOf(Why));
}

void protect(CallBase &Call, CallProtection Why) {
  // The inliners: on a call, alwaysinline overrides the callee's noinline.
  if (Why == CallProtection::NotForced &&
      Call.getAttributes().hasFnAttr(Attribute::AlwaysInline))
    Call.removeFnAttr(Attribute::AlwaysInline);
  // The inliner, the unrollers, unswitching and jump threading.
  else if (Why == CallProtection::Single && !Call.cannotDuplicate())
    Call.addFnAttr(Attribute::NoDuplicate);
  else if ((Why == CallProtection::Indirect && !Call.isNoInline() &&
            !Call.hasFnAttr(Attribute::AlwaysInline)) ||
           (Why == CallProtection::FromSealed &&
            !Call.getAttributes().hasFnAttr(Attribute::NoInline)))
    Call.setIsNoInline();
  else
    return;
  Call.addFnAttr(Attribute::get(Call.getContext(), recordOf(Why)));
}

static void restore(CallBase &Call, CallProtection Why) {
  if (!isProtected(Call, Why))
    return;
  Call.removeFnAttr(recordOf(Why));
  if (Why == CallProtection::NotForced)
    Call.addFnAttr(Attribute::AlwaysInline);
  else
    Call.removeFnAttr(Why == CallProtection::Single ? Attribute::NoDuplicate
                                                    : Attribute::NoInline);
}

SmallVector<Function *> restoreAll(Module &M, CallProtection Why) {
  SetVector<Function *> Callers;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) // A call may be an intrinsic by now.
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && isProtected(*Call, Why)) {
        restore(*Call, Why);
        Callers.insert(&F);
      }
  return SmallVector<Function *>(Callers.getArrayRef());
}

bool isForced(const CallBase &Call) {
  const Function *Callee = directCallee(Call);
  return Callee && !Call.getAttributes().hasFnAttr(Attribute::NoInline) &&
         (Call.hasFnAttr(Attribute::AlwaysInline) ||
          isProtected(Call, CallProtection::NotForced) ||
          is_contained(recordOf(*Callee), "-alwaysinline"));
}

bool isProtected(const Function &F, Protection Why) {
  return is_contained(recordOf(F), nameOf(Why));
}

bool hasOwnNoInline(const Function &F) {
  return F.hasFnAttribute(Attribute::NoInline) &&
         !is_contained(recordOf(F), "+noinline");
}

void protect(Function &F, Protection Why) {
  if (isProtected(F, Why))
    return;
  update(F, Why, /*Wanted=*/true);
  if (Why != Protection::Marked)
    return;
  addSideEffect(F);
  for (CallBase *Call : directCallsOf(F))
    protect(*Call, CallProtection::NotForced);
}

bool restore(Function &F, Protection Why) {
  if (!isProtected(F, Why))
    return false;
  update(F, Why, /*Wanted=*/false);
  if (Why == Protection::Marked) {
    removeSideEffect(F);
    for (CallBase *Call : directCallsOf(F))
      restore(*Call, CallProtection::NotForced);
  }
  return true;
}

// The values are not in llvm.compiler.used themselves: in the end, ours could
// not be told from those that the user put there.
static std::string keeperName(Protection Why) {
  return (KeeperPrefix + nameOf(Why)).str();
}

static GlobalVariable *keeperOf(Module &M, Protection Why) {
  return M.getNamedGlobal(keeperName(Why));
}

bool isKeeper(const Value &V, Protection Why) {
  return V.getName() == keeperName(Why);
}

bool keepsAlive(const Module &M, Protection Why) {
  return M.getNamedValue(keeperName(Why)) != nullptr;
}

static void eraseKeeper(Module &M, Protection Why) {
  GlobalVariable *Keeper = keeperOf(M, Why);
  if (!Keeper)
    return;
  removeFromUsedLists(M, [&](Constant *Used) { return Used == Keeper; });
  Constant *List = Keeper->getInitializer();
  Keeper->removeDeadConstantUsers();
  Keeper->eraseFromParent();
  if (isa<ConstantStruct>(List) && List->use_empty())
    List->destroyConstant();
}

// It stops GlobalDCE, and the passes that tailor a local function to its
// callers: IPSCCP, DeadArgumentElimination, ArgumentPromotion and GlobalOpt.
void keepAlive(Module &M, ArrayRef<Constant *> Values, Protection Why) {
  if (Values.empty())
    return;
  SetVector<Constant *> All;
  if (GlobalVariable *Old = keeperOf(M, Why))
    for (Value *Kept : Old->getInitializer()->operands())
      All.insert(cast<Constant>(Kept));
  All.insert(Values.begin(), Values.end());
  Constant *List = ConstantStruct::getAnon(All.getArrayRef());
  auto *Keeper = new GlobalVariable(M, List->getType(), /*isConstant=*/true,
                                    GlobalValue::InternalLinkage, List);
  eraseKeeper(M, Why);
  Keeper->setName(keeperName(Why));
  Keeper->setSection("llvm.metadata");
  appendToCompilerUsed(M, Keeper);
}

void protectImports(Module &M) {
  for (Function &F : M)
    if (F.hasAvailableExternallyLinkage())
      protect(F, Protection::UntilSpecializer);
  for (GlobalVariable &Data : M.globals())
    if (Data.hasAvailableExternallyLinkage() && Data.isConstant()) {
      Data.addAttribute(Record);
      Data.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
}

static void restoreImport(GlobalVariable &Data) {
  if (!Data.hasAttribute(Record))
    return;
  Data.setAttributes(
      Data.getAttributes().removeAttribute(Data.getContext(), Record));
  Data.setLinkage(GlobalValue::AvailableExternallyLinkage);
}

SmallVector<Function *> restoreAll(Module &M, Protection Why) {
  if (Why == Protection::UntilSpecializer)
    for_each(M.globals(), restoreImport);
  eraseKeeper(M, Why);
  if (Why == Protection::Marked) // A call may have another callee by now.
    restoreAll(M, CallProtection::NotForced);
  SmallVector<Function *> Restored;
  for (Function &F : M) {
    if (restore(F, Why))
      Restored.push_back(&F);
    if (Why == Protection::Marked) // The evaluator may have inlined one.
      removeSideEffect(F);
  }
  return Restored;
}

// FunctionImport takes what a caller's profile names as critically hot. A count
// of -1 is no count, so it can stay.
void requestImports(Function &Caller, DenseSet<GlobalValue::GUID> Callees) {
  constexpr uint64_t UnknownCount = -1;
  DenseSet<GlobalValue::GUID> Earlier = Caller.getImportGUIDs();
  Callees.insert(Earlier.begin(), Earlier.end());
  std::optional<Function::ProfileCount> Count = Caller.getEntryCount();
  Caller.setEntryCount(Count ? Count->getCount() : UnknownCount,
                       Function::PCT_Real, &Callees);
}

// This assumption says nothing, so the link deletes it once it has imported.
void requestImports(Function &Caller, ArrayRef<Constant *> Data) {
  IRBuilder<> Builder(&*Caller.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Constant *Variable : Caller.hasOptNone() ? ArrayRef<Constant *>() : Data)
    Builder.CreateAlignmentAssumption(Caller.getDataLayout(), Variable, 1);
}

std::optional<std::string> findProtected(const Module &M, bool MayAwaitImport) {
  for (auto [Index, Name] : enumerate(Names))
    if (M.getNamedValue((KeeperPrefix + Name).str()))
      return (KeeperPrefix + Name).str();
  auto IsProtectedCall = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && (Call->getAttributes().hasFnAttr(Record) ||
                    any_of(CallRecords, [&](StringRef Name) {
                      return Call->getAttributes().hasFnAttr(Name);
                    }));
  };
  auto IsLeft = [&](StringRef Word) {
    return is_contained(Names, Word) &&
           !(MayAwaitImport && Word == nameOf(Protection::ThinImport));
  };
  for (const Function &F : M)
    if (any_of(recordOf(F), IsLeft) || any_of(instructions(F), IsProtectedCall))
      return F.getName().str();
  return std::nullopt;
}

} // namespace calltailor
