#include "llvm-passes/support/LocalCopy.h"

#include "llvm-passes/support/LibraryGuards.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace calltailor {

/// The one list of what belongs to a symbol and not to its body: how it is
/// linked, exported and entered, and what its address stands for.
static void dropSymbolProperties(Function &Copy) {
  Copy.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setComdat(nullptr);
  Copy.setPartition("");
  Copy.setPrefixData(nullptr);
  Copy.setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Copy.removeFnAttr(Attribute::HybridPatchable);
  for (StringRef Name :
       {"wasm-export-name", "wasm-import-module", "wasm-import-name",
        "cmse_nonsecure_entry", "interrupt", "signal", "save-fp",
        "loader-replaceable", "marked_for_windows_hot_patching",
        "cfi-canonical-jump-table", "device-init", "device-fini"})
    Copy.removeFnAttr(Name);
  for (unsigned Kind : {LLVMContext::MD_type, LLVMContext::MD_kcfi_type,
                        LLVMContext::MD_func_sanitize})
    Copy.eraseMetadata(Kind);
}

/// What names an argument by its position, or needs a certain one.
static void dropSignatureProperties(Function &Copy) {
  Copy.removeFnAttr(Attribute::AllocSize);
  Copy.removeFnAttr(Attribute::AllocKind);
  Copy.removeFnAttr("alloc-family");
  Copy.removeFnAttr("modular-format");
  Copy.eraseMetadata(LLVMContext::MD_callback);
}

void setLinkageName(DISubprogram &Subprogram, StringRef Text) {
  MDString *Name = MDString::get(Subprogram.getContext(), Text);
  Subprogram.replaceLinkageName(Name);
  if (DISubprogram *Declaration = Subprogram.getDeclaration()) {
    TempDISubprogram Renamed = Declaration->clone();
    Renamed->replaceLinkageName(Name);
    Subprogram.replaceDeclaration(
        MDNode::replaceWithUniqued(std::move(Renamed)));
  }
}

static void separateDebugInfo(Function &Copy, bool SignatureChanged) {
  DISubprogram *Subprogram = Copy.getSubprogram();
  if (!Subprogram)
    return;
  // A C function has no linkage name, and debuggers would show one as its name.
  if (!Subprogram->getLinkageName().empty())
    setLinkageName(*Subprogram, Copy.getName());
  if (SignatureChanged && Subprogram->getType())
    Subprogram->replaceType(MDNode::replaceWithPermanent(
        Subprogram->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
  DenseMap<DIAssignID *, DIAssignID *> Fresh;
  for (Instruction &I : instructions(Copy))
    at::remapAssignID(Fresh, I);
}

Function *makeLocalCopy(Function &F, const Twine &Name,
                        ValueToValueMapTy &Map) {
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(Name);
  dropSymbolProperties(*Copy);
  for (const std::string &Guard : libraryGuardsOf(F))
    Copy->addFnAttr(Guard);
  bool SignatureChanged = Copy->arg_size() != F.arg_size();
  if (SignatureChanged)
    dropSignatureProperties(*Copy);
  separateDebugInfo(*Copy, SignatureChanged);
  return Copy;
}

Function *makeLocalCopy(Function &F, const Twine &Name) {
  ValueToValueMapTy Map;
  return makeLocalCopy(F, Name, Map);
}

constexpr StringLiteral InternalCopy = "calltailor-internal";

Function *makeInternalCopy(Function &F) {
  Function *Copy = makeLocalCopy(
      F, InternalPrefix + GlobalValue::dropLLVMManglingEscape(F.getName()));
  Copy->addFnAttr(InternalCopy); // A program may have such a name as well.
  return Copy;
}

bool isMadeByPass(const Function &F) {
  return F.getName().contains(CopySuffix) ||
         (F.hasLocalLinkage() && F.hasFnAttribute(InternalCopy));
}

void makeLocal(Function &F) {
  dropSymbolProperties(F);
  separateDebugInfo(F, /*SignatureChanged=*/false);
}

static Function &shellOf(Function &Model, FunctionType *Type) {
  dropSignatureProperties(Model);
  separateDebugInfo(Model, /*SignatureChanged=*/true);
  Function &Shell =
      *Function::Create(Type, GlobalValue::InternalLinkage,
                        Model.getAddressSpace(), "", Model.getParent());
  Shell.copyAttributesFrom(&Model);
  Shell.setAttributes(AttributeList::get(
      Model.getContext(), Model.getAttributes().getFnAttrs(), {}, {}));
  // That is part of a convention, which the shell's calls know nothing of.
  Shell.removeFnAttr("no_caller_saved_registers");
  Shell.setSubprogram(Model.getSubprogram());
  Shell.takeName(&Model);
  return Shell;
}

Function *makeLocalShell(Function &F, FunctionType *Type, const Twine &Name) {
  Function *Model = makeLocalCopy(F, Name);
  Function &Shell = shellOf(*Model, Type);
  Model->eraseFromParent();
  return &Shell;
}

Function &takeBodyAs(Function &Model, FunctionType *Type, const Twine &Name) {
  Model.setName(Name);
  Function &Shell = shellOf(Model, Type);
  Shell.splice(Shell.end(), &Model);
  return Shell;
}

} // namespace calltailor
