#include "llvm-passes/implement/ForeignHelpers.h"

#include "common/Compat.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace calltailor {

static std::string messageFor(const Replacement &R, const Function &Helper) {
  std::string Own = displayName(R.scalar()), Name = displayName(Helper);
  return "calltailor: " + Own + " calls itself through " + Name +
         (Helper.getName() == R.Name ? "; define both in one file"
                                     : "; mark that calls_original");
}

/// Null if the module has it already.
static GlobalVariable *define(const Replacement &R, Function &Helper) {
  Module &M = *Helper.getParent();
  std::string Name = messageFor(R, Helper);
  // A GPU's loader would take it for a variable of the program.
  if (M.getNamedValue(Name) || compat::isGPU(M))
    return nullptr;
  Type *Nothing = ArrayType::get(Type::getInt8Ty(M.getContext()), 0);
  auto *Half = new GlobalVariable(M, Nothing, /*isConstant=*/true,
                                  GlobalValue::ExternalLinkage,
                                  Constant::getNullValue(Nothing), Name);
  Half->setVisibility(GlobalValue::HiddenVisibility);
  return Half;
}

void noteForeignHelpers(const Replacement &R) {
  Module &M = *R.scalar().getParent();
  // No other file can send a call to a local implementation. Several files may
  // have this half, and only a comdat makes it one.
  if (R.scalar().hasLocalLinkage() || !compat::tripleOf(M).supportsCOMDAT())
    return;
  SetVector<Function *> Reached;
  Reached.insert(&R.scalar());
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (CallBase *Call : realCallsIn(*Reached[Next]))
      if (Function *Callee = directCallee(*Call))
        Reached.insert(Callee);
  for (Function *Helper : Reached)
    if (GlobalVariable *Half = Helper->isDeclaration() && Helper != &R.scalar()
                                   ? define(R, *Helper)
                                   : nullptr)
      Half->setComdat(M.getOrInsertComdat(Half->getName()));
}

void noteServedFunctions(const Replacement &R, ArrayRef<Function *> Served) {
  // An implementation that is here has its own copies of this file's helpers.
  if (!R.scalar().isDeclaration())
    return;
  SetVector<Function *> Callers(Served.begin(), Served.end());
  for (size_t Next = 0; Next < Callers.size(); ++Next)
    for (CallBase *Call : directCallsOf(*Callers[Next]))
      Callers.insert(Call->getFunction());
  for (Function *F : Callers)
    if (F->hasExternalLinkage() && F->getName() != "main")
      define(R, *F);
}

} // namespace calltailor
