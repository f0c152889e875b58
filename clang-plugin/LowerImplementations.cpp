#include "clang-plugin/LowerImplementations.h"

#include "common/IRMarks.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace calltailor {

static Constant &withoutSignature(Constant &Address) {
  auto *Signed = dyn_cast<ConstantPtrAuth>(&Address);
  return Signed ? *Signed->getPointer() : Address;
}

Function *lowerImplementation(const Annotation &Anchor,
                              ArrayRef<Constant *> Args) {
  auto *Served = dyn_cast<Function>(
      withoutSignature(*Args.front()).stripPointerCastsAndAliases());
  if (!Served)
    return nullptr;
  if (Function *Builtin = Served->getParent()->getFunction(
          (BuiltinPrefix + Served->getName()).str());
      Builtin && Builtin->isDeclaration()) {
    Builtin->replaceAllUsesWith(Served);
    Builtin->eraseFromParent();
  }
  SmallVector<Metadata *> Forms;
  for (Constant *Form : Args.drop_front())
    Forms.push_back(
        ConstantAsMetadata::get(withoutSignature(*Form).stripPointerCasts()));
  if (Forms.empty())
    return nullptr;
  Served->setMetadata(marks::ImplementedBy,
                      MDNode::get(Served->getContext(), Forms));
  Served->addFnAttr(marks::AttributePlace, std::to_string(Anchor.Location));
  return Served;
}

void completeImplementationType(Function &Served) {
  auto *Own = mdconst::dyn_extract<Function>(
      Served.getMetadata(marks::ImplementedBy)->getOperand(0));
  if (!Own || !Own->isDeclaration() || !Own->arg_empty() ||
      !Own->getReturnType()->isVoidTy() ||
      Own->getFunctionType() == Served.getFunctionType())
    return;
  Function *Typed =
      Function::Create(Served.getFunctionType(), Own->getLinkage(),
                       Own->getAddressSpace(), "", Own->getParent());
  Typed->setCallingConv(Served.getCallingConv());
  Typed->setAttributes(
      Served.getAttributes()
          .removeFnAttributes(Own->getContext())
          .addFnAttributes(Own->getContext(),
                           AttrBuilder(Own->getContext(),
                                       Own->getAttributes().getFnAttrs())));
  Typed->takeName(Own);
  Own->replaceAllUsesWith(Typed);
  Own->eraseFromParent();
}

} // namespace calltailor
