#include "llvm-passes/implement/Forms.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

static Function &addShell(Function &Model, FunctionType *Type,
                          const Twine &Name) {
  Function *Shell =
      Function::Create(Type, GlobalValue::InternalLinkage,
                       Model.getAddressSpace(), Name, Model.getParent());
  Shell->setCallingConv(Model.getCallingConv());
  Shell->setAttributes(Model.getAttributes());
  Shell->removeFnAttr(Attribute::Naked);
  return *Shell;
}

static Function &wrap(Function &F, const Twine &Name) {
  Function &Wrapper = addShell(F, F.getFunctionType(), Name);
  forwardTo(F, *clearBody(Wrapper));
  return Wrapper;
}

/// The svbool_t of C has a bit for each byte, and LLVM's mask one for each
/// lane.
static Function &withLaneMask(Function &Variant) {
  auto *Result = dyn_cast<ScalableVectorType>(Variant.getReturnType());
  SmallVector<Type *> Params(Variant.getFunctionType()->params());
  IRBuilder<> Builder(Variant.getContext());
  if (!Result || Params.empty() ||
      Params.back() != ScalableVectorType::get(Builder.getInt1Ty(), 16) ||
      Result->getMinNumElements() == 16)
    return Variant;
  Params.back() = VectorType::get(Builder.getInt1Ty(), Result);
  Function &Adapter =
      addShell(Variant, FunctionType::get(Result, Params, false),
               Variant.getName() + CopySuffix);
  Builder.SetInsertPoint(clearBody(Adapter));
  SmallVector<Value *> Args(make_pointer_range(Adapter.args()));
  Args.back() = Builder.CreateIntrinsic(
      Intrinsic::aarch64_sve_convert_to_svbool, {Params.back()}, {Args.back()});
  returnCallOf(Variant, Args, *Builder.GetInsertBlock());
  return Adapter;
}

/// The vectorizer finds a form by its name, and under LTO it runs among the
/// functions of other files. So each form gets a name that no other can have.
static void nameVectorVariantsForLink(const PassContext &Ctx, Replacement &R) {
  Module &M = Ctx.M;
  for (Function *&Variant : drop_begin(R.Functions)) {
    // In a full link, it is the local one of two namesakes that is renamed.
    if (!Ctx.isPreLink() ||
        (Ctx.Phase == LTOPhase::FullPreLink && !Variant->hasLocalLinkage()))
      continue;
    std::string Name =
        (GlobalValue::dropLLVMManglingEscape(Variant->getName()) + CopySuffix +
         "." +
         Twine(xxh3_64bits(M.getSourceFileName() + getUniqueModuleId(&M)) ^
               StructuralHash(M, /*DetailedHash=*/true)))
            .str();
    // The form keeps its own name, which assembly or a debugger may use.
    Variant = &wrap(*Variant, Name);
  }
}

void prepareForms(const PassContext &Ctx, Replacement &R) {
  // Such a function may have no symbol anywhere, and its body is soon dropped.
  for (Function *&Form : R.Functions)
    if (Form->hasAvailableExternallyLinkage() &&
        Form->hasFnAttribute(Attribute::AlwaysInline) &&
        !whyNot(Transformation::Duplicate, *Form))
      Form = makeLocalCopy(*Form, Form->getName() + CopySuffix);
  // Under its own name, a call would become an intrinsic that offers no forms.
  if (R.HasOnlyVectors)
    R.Functions.front() = &wrap(R.scalar(), R.Name + CopySuffix);
  for (Function *&Variant : drop_begin(R.Functions))
    Variant = &withLaneMask(*Variant);
  nameVectorVariantsForLink(Ctx, R);
}

} // namespace calltailor
