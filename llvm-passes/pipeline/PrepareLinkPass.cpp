// PrepareLinkPass.cpp: lets the linker specialize across files.
//
//   full LTO:  a general body is left as it is, for the link to copy
//   ThinLTO:   a caller asks for the body to be imported
//
// Invariant: a link that does not load the passes still gives a right program.
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/MarksOnCalls.h"
#include "llvm-passes/pipeline/Passes.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

/// ThinLTO imports the constants that a function names, but not those that only
/// the initializers of this file do.
static void importData(Function &Caller) {
  SetVector<Constant *> Reached;
  for (Instruction &I : instructions(Caller))
    for (Value *Operand : I.operands())
      if (isa<GlobalVariable, ConstantExpr>(Operand))
        Reached.insert(cast<Constant>(Operand));
  SmallVector<Constant *> Foreign;
  for (size_t Next = 0, Named = Reached.size(); Next < Reached.size(); ++Next) {
    auto *Variable = dyn_cast<GlobalVariable>(Reached[Next]);
    if (Variable && Variable->isConstant() && Variable->isDeclaration() &&
        Next >= Named)
      Foreign.push_back(Variable);
    if (Variable ? !Variable->isConstant()
                 : isa<GlobalValue, BlockAddress>(Reached[Next]))
      continue;
    for (Value *Part : Reached[Next]->operands())
      if (!isa<ConstantData>(Part))
        Reached.insert(cast<Constant>(Part));
  }
  requestImports(Caller, Foreign);
}

static void importMarked(ArrayRef<Function *> Marked) {
  MapVector<Function *, DenseSet<GlobalValue::GUID>> Imports;
  for (Function *F : Marked) {
    bool NoInline = F->hasFnAttribute(Attribute::NoInline) && !F->hasOptNone();
    for (CallBase *Call : directCallsOf(*F)) {
      Imports[Call->getFunction()].insert(F->getGUID());
      if (NoInline && !Call->hasFnAttr(Attribute::AlwaysInline))
        Call->addFnAttr(Attribute::NoInline);
    }
    if (NoInline)
      protect(*F, Protection::ThinImport);
  }
  for (auto &[Caller, Callees] : Imports) {
    requestImports(*Caller, std::move(Callees));
    importData(*Caller);
  }
}

/// AddressSanitizer keeps a table of labels alive, and LLVM's linker crashes if
/// their function is dead. It may be, now that its calls go to copies.
static void keepOwnersOfLabels(Module &M) {
  for (Function &F : M)
    if (checksAccesses(F) &&
        any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
      appendToCompilerUsed(M, &F);
}

bool PrepareLinkPass::work(const PassContext &Ctx) {
  if (!Ctx.isPreLink())
    return false;
  SmallVector<Function *> Marked(
      make_pointer_range(make_filter_range(Ctx.M, hasDemand)));
  if (Ctx.At == Point::BeforeVectorizer) {
    for (Function *F : Marked)
      if (F->isDeclarationForLinker())
        putMarksOnCalls(*F);
      else if (Ctx.Phase == LTOPhase::FullPreLink && !F->hasOptNone())
        protect(*F, Protection::UntilFullLink);
    if (!Marked.empty())
      keepOwnersOfLabels(Ctx.M);
  } else if (Ctx.Phase == LTOPhase::ThinPreLink) {
    importMarked(Marked);
  } else {
    restoreAll(Ctx.M, Protection::UntilFullLink);
  }
  return !Marked.empty();
}

} // namespace calltailor
