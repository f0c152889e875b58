#include "llvm-passes/pipeline/Imports.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/specialize/CopyNames.h"
#include "llvm-passes/specialize/Follow.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/References.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/MD5.h"

#include <set>

using namespace llvm;

namespace calltailor {

constexpr StringLiteral ListInfix = ".calltailor.imports.";

/// \p Start is a parameter or a variable.
static std::string listNameOf(const Value &Start) {
  const auto *Formal = dyn_cast<Argument>(&Start);
  // What follows an @ is the symbol's version.
  return (GlobalValue::dropLLVMManglingEscape(
              Formal ? Formal->getParent()->getName() : Start.getName())
              .split('@')
              .first +
          ListInfix + Twine(Formal ? Formal->getArgNo() : 0))
      .str();
}

namespace {

/// Where a constant may go. It errs towards more, which costs only time.
class Spread {
public:
  struct Imports {
    DenseSet<GlobalValue::GUID> Symbols;
    SmallSetVector<Function *, 8> Definitions;
  };
  /// Each of \p Starts is a parameter or a constant.
  Imports from(ArrayRef<Value *> Starts);

  /// The lists of other files that have been asked for.
  std::set<std::string> Foreign;

private:
  ArrayRef<Value *> stepsFrom(Value &V);

  std::map<Value *, SmallVector<Value *>> Steps;
};

} // namespace

/// The functions and tables that go into \p Call, directly or in a local
/// object.
static void addConstantsOf(CallBase &Call, SetVector<Value *> &To) {
  auto Add = [&](Value *V) {
    if (isa<GlobalValue, ConstantExpr, ConstantAggregate>(V))
      To.insert(V);
  };
  for_each(Call.args(), Add);
  if (none_of(Call.args(), [](Value *Arg) {
        return isa<AllocaInst>(getUnderlyingObject(Arg));
      }))
    return;
  for (Instruction &I : instructions(*Call.getFunction()))
    if (isa<StoreInst>(I) &&
        isa<AllocaInst>(getUnderlyingObject(I.getOperand(1))))
      Add(I.getOperand(0));
    else if (auto *Copy = dyn_cast<MemTransferInst>(&I))
      Add(Copy->getRawSource());
}

static SetVector<Value *> stepsFromParameter(Argument &Formal) {
  SetVector<Value *> Steps, Carriers;
  Carriers.insert(&Formal);
  auto AddObject = [&](Value *Pointer) {
    if (Value *Object = getUnderlyingObject(Pointer);
        Pointer->getType()->isPointerTy() && isa<AllocaInst, Argument>(Object))
      Carriers.insert(Object);
  };
  for (size_t Next = 0; Next < Carriers.size(); ++Next)
    for (Use &U : Carriers[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? directCallee(*Call) : nullptr;
      if (isa<StoreInst>(I))
        AddObject(I.getOperand(1));
      // What a number indexes is run-time data, unless that is a table.
      else if (!isa<GetElementPtrInst>(I) || U.getOperandNo() == 0 ||
               isa<Constant>(I.getOperand(0)))
        Carriers.insert(&I);
      if (isa<GetElementPtrInst>(I) && isa<Constant>(I.getOperand(0)))
        Steps.insert(I.getOperand(0));
      if (!Call || !Call->isArgOperand(&U) ||
          Call->hasFnAttr(Attribute::Cold) || Call->doesNotReturn())
        continue;
      for_each(Call->args(), AddObject);
      if (Callee && isRealCall(I) && U.getOperandNo() < Callee->arg_size() &&
          Steps.insert(Callee->getArg(U.getOperandNo())))
        addConstantsOf(*Call, Steps);
    }
  return Steps;
}

ArrayRef<Value *> Spread::stepsFrom(Value &V) {
  auto [Entry, IsNew] = Steps.try_emplace(&V);
  auto *Variable = dyn_cast<GlobalVariable>(&V);
  if (!IsNew)
    return Entry->second;
  if (auto *Formal = dyn_cast<Argument>(&V))
    append_range(Entry->second, stepsFromParameter(*Formal));
  else if (auto *F = dyn_cast<Function>(&V))
    append_range(Entry->second, make_pointer_range(F->args()));
  else if ((!Variable || Variable->isConstant()) && !isa<BlockAddress>(V))
    copy_if(cast<Constant>(V).operand_values(),
            std::back_inserter(Entry->second),
            [](Value *Part) { return !isa<ConstantData>(Part); });
  return Entry->second;
}

Spread::Imports Spread::from(ArrayRef<Value *> Starts) {
  Imports Found;
  SetVector<Value *> Reached(Starts.begin(), Starts.end());
  uint64_t Size = 0;
  for (size_t Next = 0; Next < Reached.size() && Size < limits::ImportedSize;
       ++Next) {
    Value &V = *Reached[Next];
    auto *F = isa<Argument>(V) ? cast<Argument>(V).getParent()
                               : dyn_cast<Function>(&V);
    auto *Variable = dyn_cast<GlobalVariable>(&V);
    if (F && F->isDeclaration() && isLibraryFunction(F->getName()))
      continue;
    if (F && Found.Symbols.insert(F->getGUID()).second && !F->isDeclaration()) {
      Found.Definitions.insert(F);
      Size += F->getInstructionCount();
    }
    if ((isa<Argument>(V) && F->isDeclaration()) ||
        (Variable && Variable->isDeclaration()))
      Found.Symbols.insert(MD5Hash(*Foreign.insert(listNameOf(V)).first));
    else
      for (Value *Step : stepsFrom(V))
        Reached.insert(Step);
  }
  return Found;
}

/// ThinLTO imports the constants that a function names, but not those that only
/// the initializers of this file do.
static void importData(Function &Caller) {
  SetVector<Constant *> Reached;
  for (Instruction &I : instructions(Caller))
    for (Value *Operand : I.operands())
      if (isa<GlobalVariable, ConstantExpr>(Operand))
        Reached.insert(cast<Constant>(Operand));
  size_t Named = Reached.size();
  addReferenced(Reached, isPartOfData);
  SmallVector<Constant *> Foreign;
  for (Constant *One : drop_begin(Reached, Named))
    if (auto *Variable = dyn_cast<GlobalVariable>(One);
        Variable && Variable->isConstant() && Variable->isDeclaration())
      Foreign.push_back(Variable);
  requestImports(Caller, Foreign);
}

/// The calls keep what the function gives up.
static void allowImport(Function &F) {
  if (!F.hasFnAttribute(Attribute::NoInline) || F.hasOptNone())
    return;
  for (CallBase *Call : directCallsOf(F))
    if (!Call->hasFnAttr(Attribute::AlwaysInline))
      Call->addFnAttr(Attribute::NoInline);
  protect(F, Protection::ThinImport);
}

/// The parameters that \p Call wants to give a constant, and the tables and
/// functions that go with it. Empty for a call that has nothing to do with
/// marks.
static SetVector<Value *> startsOf(CallBase &Call) {
  SetVector<Value *> Starts;
  Function *Callee = directCallee(Call);
  bool Continues = continuesFollowing(Call);
  if (!Callee || !(Continues || hasDemand(*Callee)))
    return Starts;
  for (auto [Formal, Actual] : zip(Callee->args(), Call.args()))
    if (isDemanded(Formal) || Callee->hasFnAttribute(marks::Unplaced) ||
        (Continues && isa<Constant, AllocaInst>(getUnderlyingObject(Actual))))
      Starts.insert(&Formal);
  addConstantsOf(Call, Starts);
  return Starts;
}

static Function &declareList(const Twine &Name, Module &M) {
  return *Function::Create(
      FunctionType::get(Type::getVoidTy(M.getContext()), false),
      GlobalValue::ExternalWeakLinkage, Name, M);
}

static Function &addList(const Twine &Name, Module &M) {
  Function &List = declareList(Name, M);
  ReturnInst::Create(M.getContext(),
                     BasicBlock::Create(M.getContext(), "", &List));
  List.setDoesNotThrow();
  share(List);
  return List;
}

/// LLVM 19 crashes when it prints a summary with a symbol that the module never
/// refers to. Nobody asks for the list that does so here.
static void declareForeignLists(Module &M, const std::set<std::string> &Names) {
  SmallVector<Constant *> Lists;
  for (const std::string &Name : Names)
    if (!M.getNamedValue(Name))
      Lists.push_back(&declareList(Name, M));
  if (!Lists.empty())
    requestImports(addList(ListInfix + "foreign", M), Lists);
}

void prepareImports(Module &M, bool Follows) {
  Spread Ways;
  SetVector<Function *> Needed;
  for (Function &Caller : M) {
    SetVector<Value *> Starts;
    DenseSet<GlobalValue::GUID> Callees;
    for (CallBase *Call : realCallsIn(Caller))
      if (SetVector<Value *> Own = startsOf(*Call); !Own.empty()) {
        Starts.set_union(Own);
        Callees.insert(directCallee(*Call)->getGUID());
      }
    if (Callees.empty())
      continue;
    Spread::Imports Found =
        Follows ? Ways.from(Starts.getArrayRef()) : Spread::Imports();
    Needed.set_union(Found.Definitions);
    Found.Symbols.insert(Callees.begin(), Callees.end());
    requestImports(Caller, std::move(Found.Symbols));
    importData(Caller);
  }

  // A file that calls an inline function has a body of its own.
  SmallVector<Value *> Exported;
  for (GlobalObject &Symbol : M.global_objects())
    if (!Follows || Symbol.isDeclaration() || Symbol.isDiscardableIfUnused() ||
        Symbol.isInterposable())
      continue;
    else if (auto *F = dyn_cast<Function>(&Symbol))
      append_range(Exported, make_pointer_range(F->args()));
    else if (isa<GlobalVariable>(Symbol))
      Exported.push_back(&Symbol);
  for (Value *Start : Exported) {
    Spread::Imports Found = Ways.from(Start);
    if (!Start->use_empty() || !isa<Argument>(Start))
      Needed.set_union(Found.Definitions);
    // Whoever asks for the list of a parameter names its function too.
    if (Found.Symbols.size() > isa<Argument>(Start) &&
        !M.getNamedValue(listNameOf(*Start)))
      requestImports(addList(listNameOf(*Start), M), std::move(Found.Symbols));
  }
  declareForeignLists(M, Ways.Foreign);
  for (Function &F : M)
    if (hasDemand(F) ||
        (Needed.contains(&F) && !whyNot(Transformation::Enter, F)))
      allowImport(F);
}

bool eraseImportLists(Module &M) {
  bool Changed = false;
  for (Function &F : make_early_inc_range(M))
    if (F.getName().contains(ListInfix) && F.use_empty()) {
      F.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

} // namespace calltailor
