#include "llvm-passes/embed/Extract.h"

#include "common/IRMarks.h"
#include "common/JitSite.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace calltailor {

/// \p To has no body yet, and \p From is erased.
static void moveBody(Function &From, Function &To) {
  To.splice(To.end(), &From);
  for (auto [Old, New] : zip_equal(From.args(), To.args()))
    Old.replaceAllUsesWith(&New);
  To.clearMetadata();
  To.copyMetadata(&From, 0);
  To.setPersonalityFn(From.hasPersonalityFn() ? From.getPersonalityFn()
                                              : nullptr);
  From.eraseFromParent();
}

/// A module with the symbols of \p Parts alone, which \p M has by name.
static std::unique_ptr<Module> cloneOnly(const Module &M,
                                         ArrayRef<Reach> Parts) {
  StringSet<> Kept, Defined;
  for (const Reach &One : Parts)
    for (const GlobalValue *Symbol : One.Symbols) {
      Kept.insert(Symbol->getName());
      if (One.Defined.contains(Symbol))
        Defined.insert(Symbol->getName());
    }
  SmallVector<std::pair<Function *, Function *>> Prepared;
  for (const Reach &One : Parts)
    for (auto [F, Body] : One.Prepared)
      if (Body->getParent() == &M && Defined.erase(F->getName())) {
        Defined.insert(Body->getName());
        Prepared.emplace_back(F, Body);
      }
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Clone =
      CloneModule(M, Map, [&](const GlobalValue *Symbol) {
        return Defined.contains(Symbol->getName());
      });
  for (auto [F, Body] : Prepared)
    moveBody(cast<Function>(*Map[Body]), cast<Function>(*Map[F]));
  for (GlobalIFunc &Chosen : make_early_inc_range(Clone->ifuncs())) {
    Function *Plain =
        Function::Create(cast<FunctionType>(Chosen.getValueType()),
                         Function::ExternalLinkage, "", *Clone);
    Plain->takeName(&Chosen);
    Chosen.replaceAllUsesWith(Plain);
    Chosen.eraseFromParent();
  }
  for (GlobalObject &Object : make_early_inc_range(Clone->global_objects())) {
    Object.removeDeadConstantUsers();
    if (!Kept.contains(Object.getName()) && Object.use_empty())
      Object.eraseFromParent();
  }
  return Clone;
}

/// Removes what only the linker of the program could make sense of.
static void dropModuleProperties(Module &M) {
  M.setModuleInlineAsm("");
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    if (!is_contained({"llvm.module.flags", "llvm.dbg.cu", "llvm.errno.tbaa",
                       "calltailor.options"},
                      Node.getName()))
      M.eraseNamedMetadata(&Node);
  SmallVector<Module::ModuleFlagEntry> Flags;
  M.getModuleFlagsMetadata(Flags);
  M.getOrInsertModuleFlagsMetadata()->clearOperands();
  for (const Module::ModuleFlagEntry &Flag : Flags)
    if (!is_contained({"SemanticInterposition", "CG Profile", "Code Model",
                       "PIE Level", "direct-access-external-data"},
                      Flag.Key->getString()))
      M.addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
}

static void dropObjectProperties(GlobalObject &Object) {
  Object.setComdat(nullptr);
  Object.setSection("");
  Object.setPartition("");
  auto *F = dyn_cast<Function>(&Object);
  if (!F || F->isDeclaration())
    Object.clearMetadata();
  if (!F)
    return;
  F->setPrefixData(nullptr);
  F->setPrologueData(nullptr);
  F->setMetadata(marks::ValueLists, nullptr);
  for (StringRef Name : {"patchable-function-entry",
                         "patchable-function-prefix", "function-instrument",
                         "xray-instruction-threshold", "implicit-section-name"})
    F->removeFnAttr(Name);
  for (BasicBlock &Block : *F)
    for (Instruction &I : Block)
      I.setMetadata(LLVMContext::MD_callees, nullptr);
}

Extractor::Extractor(Module &M, ArrayRef<Reach> All, unsigned SpeedLevel) {
  for (const Reach &One : All)
    for (GlobalValue *Symbol : One.Symbols)
      if (!Symbol->hasName())
        Symbol->setName("calltailor.unnamed");
  Shared = cloneOnly(M, All);
  dropModuleProperties(*Shared);
  Shared->addModuleFlag(Module::Max, jit::LevelFlag, SpeedLevel);
  for_each(Shared->global_objects(), dropObjectProperties);
  // Debuggers find the rest in the program's own units.
  for (DICompileUnit *Unit : Shared->debug_compile_units()) {
    Unit->replaceEnumTypes(nullptr);
    Unit->replaceRetainedTypes(nullptr);
    Unit->replaceGlobalVariables(nullptr);
    Unit->replaceImportedEntities(nullptr);
    Unit->replaceMacros(nullptr);
  }
}

/// Only the program's linker knows where its thread-local variables are.
static GlobalValue &callAccessorOf(GlobalVariable &Variable) {
  Function *Accessor =
      Function::Create(FunctionType::get(Variable.getType(), false),
                       Function::ExternalLinkage, "", Variable.getParent());
  Accessor->takeName(&Variable);
  Accessor->setDoesNotAccessMemory();
  Accessor->setDoesNotThrow();
  Accessor->setWillReturn();
  convertUsersOfConstantsToInstructions({&Variable});
  while (!Variable.use_empty()) {
    Use &U = *Variable.use_begin();
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      BasicBlock *From = Phi->getIncomingBlock(U);
      Phi->setIncomingValueForBlock(
          From, IRBuilder<>(From->getTerminator()).CreateCall(Accessor));
      continue;
    }
    U.set(IRBuilder<>(I).CreateCall(Accessor));
    if (auto *Call = dyn_cast<IntrinsicInst>(I);
        Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address) {
      Call->replaceAllUsesWith(U);
      Call->eraseFromParent();
    }
  }
  Variable.eraseFromParent();
  return *Accessor;
}

/// Makes \p Symbol a name for what the program has as \p Original.
static GlobalValue &leaveToProgram(GlobalValue &Symbol,
                                   const GlobalValue &Original) {
  if (Symbol.isThreadLocal())
    return callAccessorOf(cast<GlobalVariable>(Symbol));
  StringRef Origin =
      Original.isDefinitionExact() ? marks::Exact : marks::SameSource;
  if (auto *F = dyn_cast<Function>(&Symbol); F && !F->isDeclaration()) {
    F->addFnAttr(marks::Origin, Origin);
    if (Original.isDSOLocal() && Original.canBenefitFromLocalAlias())
      F->addFnAttr(jit::BoundLocally);
  }
  if (auto *Data = dyn_cast<GlobalVariable>(&Symbol);
      Data && Data->hasInitializer())
    Data->addAttribute(marks::Origin, Origin);
  if (Original.hasLocalLinkage()) // LLVM would take it for the C library's.
    Symbol.setName(Symbol.getName() + jit::LocalSuffix);
  if (!Symbol.hasExternalWeakLinkage())
    Symbol.setLinkage(Symbol.isDeclaration()
                          ? GlobalValue::ExternalLinkage
                          : GlobalValue::AvailableExternallyLinkage);
  Symbol.setVisibility(GlobalValue::DefaultVisibility);
  Symbol.setDSOLocal(false);
  return Symbol;
}

Extract Extractor::extract(const Reach &One, const Bindings &More) const {
  std::unique_ptr<Module> M = cloneOnly(*Shared, One);
  Extract Result;
  SmallVector<Metadata *> Names;
  for (GlobalValue *Original : One.Symbols) {
    GlobalValue &Symbol =
        leaveToProgram(*M->getNamedValue(Original->getName()), *Original);
    Names.push_back(MDString::get(M->getContext(), Symbol.getName()));
    Result.Symbols.push_back(Original);
    if (auto *F = dyn_cast<Function>(&Symbol); F && !F->hasAddressTaken())
      Result.OnlyCalled.insert(Original);
  }
  for (const auto &[Name, Address] : More) {
    if (!One.Symbols.contains(dyn_cast<GlobalValue>(Address)))
      Result.OnlyCalled.insert(Address);
    Names.push_back(MDString::get(M->getContext(), Name));
    Result.Symbols.push_back(Address);
  }
  M->getOrInsertNamedMetadata(jit::SymbolsNode)
      ->addOperand(MDNode::get(M->getContext(), Names));
  raw_svector_ostream Out(Result.Bitcode);
  WriteBitcodeToFile(*M, Out);
  return Result;
}

} // namespace calltailor
