#include "llvm-passes/specialize/Versions.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

static SmallSetVector<Function *, 4> versionsOf(GlobalIFunc &Chooser) {
  SmallSetVector<Function *, 4> Versions;
  Function *Resolver = Chooser.getResolverFunction();
  // Only one that Clang has written is sure to have no effect of its own.
  if (!Resolver || !Resolver->getName().ends_with(".resolver"))
    return Versions;
  for (Instruction &I : instructions(*Resolver))
    if (auto *Version =
            isa<ReturnInst>(I) ? dyn_cast<Function>(I.getOperand(0)) : nullptr)
      Versions.insert(Version);
  return Versions;
}

static MaybeRefusal whyNotDispatch(GlobalIFunc &Chooser, Function &Version) {
  FunctionType *Type = Version.getFunctionType();
  if (Chooser.isInterposable())
    return Reason::Interposable;
  if (Type->isVarArg())
    return Reason::Variadic;
  // Where a vector is passed depends on the version, and the system gives some
  // resolvers what the processor can do.
  if (any_of(Type->subtypes(),
             [](llvm::Type *One) {
               return One->isVectorTy() ||
                      any_of(One->subtypes(),
                             std::mem_fn(&llvm::Type::isVectorTy));
             }) ||
      !Triple(Version.getParent()->getTargetTriple()).isX86())
    return Reason::ChosenAtLoad;
  return std::nullopt;
}

/// The resolver runs once for each file, or once for each thread in a race.
static Value &chosenVersion(GlobalIFunc &Chooser, IRBuilder<> &Builder) {
  Function &F = *Builder.GetInsertBlock()->getParent();
  Align Alignment = F.getDataLayout().getPointerABIAlignment(0);
  auto *Cache = new GlobalVariable(
      *F.getParent(), Chooser.getType(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, Constant::getNullValue(Chooser.getType()),
      F.getName() + ".version");
  Cache->setAlignment(Alignment);
  LoadInst *Cached =
      Builder.CreateAlignedLoad(Chooser.getType(), Cache, Alignment);
  Cached->setAtomic(AtomicOrdering::Monotonic);
  BasicBlock *Resolve = BasicBlock::Create(F.getContext(), "resolve", &F),
             *Known = BasicBlock::Create(F.getContext(), "known", &F);
  Builder.CreateCondBr(Builder.CreateIsNull(Cached), Resolve, Known);
  Builder.SetInsertPoint(Resolve);
  CallInst *Resolved = createCall(Builder, Chooser.getResolverFunction(), {});
  Resolved->addFnAttr(Attribute::Cold);
  Builder.CreateAlignedStore(Resolved, Cache, Alignment)
      ->setAtomic(AtomicOrdering::Monotonic);
  Builder.CreateBr(Known);
  Builder.SetInsertPoint(Known);
  PHINode *Chosen = Builder.CreatePHI(Chooser.getType(), 2);
  Chosen->addIncoming(Cached, Cached->getParent());
  Chosen->addIncoming(Resolved, Resolve);
  return *Chosen;
}

static Function &makeDispatcher(GlobalIFunc &Chooser,
                                ArrayRef<Function *> Versions,
                                Function &Marked) {
  LLVMContext &Context = Chooser.getContext();
  Function &F = *Function::Create(
      Marked.getFunctionType(), GlobalValue::InternalLinkage,
      Chooser.getName().split(".ifunc").first + CopySuffix + ".dispatch",
      Chooser.getParent());
  F.setCallingConv(Marked.getCallingConv());
  F.setAttributes(Marked.getAttributes().removeFnAttributes(Context));
  F.setUWTableKind(Marked.getUWTableKind());
  IRBuilder<> Builder(BasicBlock::Create(Context, "", &F));
  Value &Chosen = chosenVersion(Chooser, Builder);
  for (Function *Version : Versions) {
    BasicBlock *Match = BasicBlock::Create(Context, "", &F),
               *Other = BasicBlock::Create(Context, "", &F);
    Builder.CreateCondBr(Builder.CreateICmpEQ(&Chosen, Version), Match, Other);
    forwardTo(*Version, *Match);
    Builder.SetInsertPoint(Other);
  }
  // The linker may have taken a resolver that knows other versions.
  forwardTo(Marked, *Builder.GetInsertBlock())->setCalledOperand(&Chosen);
  return F;
}

bool dispatchMarkedVersions(Module &M) {
  bool Changed = false;
  for (GlobalIFunc &Chooser : M.ifuncs()) {
    SmallSetVector<Function *, 4> Versions = versionsOf(Chooser);
    const auto *Marked = find_if(
        Versions, [](Function *F) { return marks::hasMarkedParameter(*F); });
    if (Marked == Versions.end() || any_of(Versions, [&](Function *F) {
          return F->getFunctionType() != (*Marked)->getFunctionType();
        }))
      continue;
    MaybeRefusal Why = whyNotDispatch(Chooser, **Marked);
    Function *Dispatcher = nullptr;
    for (Use *U : SmallVector<Use *>(make_pointer_range(Chooser.uses()))) {
      auto *Call = dyn_cast<CallBase>(U->getUser());
      if (!Call || !Call->isCallee(U) || !callMatches(*Call, **Marked))
        continue;
      if (Why && any_of((*Marked)->args(), [](Argument &Arg) {
            return marks::has(Arg, marks::Must);
          })) {
        Reporter::error(*Call, "a parameter of " + quotedName(Chooser) +
                                   " must be specialized, but " + Why->text());
      } else if (Why) {
        SpecializeReport.missed(*Call, Chooser, "not specialized", *Why);
      } else {
        Dispatcher =
            Dispatcher
                ? Dispatcher
                : &makeDispatcher(Chooser, Versions.getArrayRef(), **Marked);
        U->set(Dispatcher);
        Changed = true;
      }
    }
  }
  return Changed;
}

} // namespace calltailor
