#include "clang-plugin/FindLaunches.h"

#include "clang-plugin/ASTSupport.h"
#include "common/GPURuntime.h"
#include "common/Limits.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace calltailor {

const FunctionDecl &kernelOf(const DeclRefExpr &Name) {
  return *cast<FunctionDecl>(Name.getDecl())->getMostRecentDecl();
}

bool hasKernelArgument(const FunctionDecl &F) {
  const TemplateArgumentList *Given = F.getTemplateSpecializationArgs();
  return Given && llvm::any_of(Given->asArray(), [](const TemplateArgument &A) {
           return A.getKind() == TemplateArgument::Declaration &&
                  A.getAsDecl()->hasAttr<CUDAGlobalAttr>();
         });
}

void LaunchFinder::search(Stmt &Code, const Scope &Within) {
  Entered = 0;
  searchBody(&Code, {Within});
}

/// A lambda that is not called here is taken to run with unknown arguments.
void LaunchFinder::searchBody(Stmt *Body, const Way &Along) {
  SmallVector<LambdaExpr *> Lambdas;
  walk(Body, Along, Lambdas);
  for (LambdaExpr *Lambda : Lambdas)
    if (CalledLambdas.erase(Lambda->getLambdaClass()))
      continue;
    else if (FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (FunctionDecl *Instance : Generic->specializations())
        searchBody(Instance->getBody(), Along);
    else
      searchBody(Lambda->getBody(), Along);
}

void LaunchFinder::walk(Stmt *Root, const Way &Along,
                        SmallVectorImpl<LambdaExpr *> &Lambdas) {
  for (SmallVector<Stmt *> Pending{Root}; !Pending.empty();) {
    Stmt *S = Pending.pop_back_val();
    if (auto *Lambda = dyn_cast_or_null<LambdaExpr>(S))
      Lambdas.push_back(Lambda);
    if (!S || isa<LambdaExpr>(S))
      continue;
    if (auto *Call = dyn_cast<CallExpr>(S); Call && !Call->isTypeDependent())
      visit(*Call, Along);
    size_t Older = Pending.size();
    llvm::append_range(Pending, S->children());
    std::reverse(Pending.begin() + Older, Pending.end());
  }
}

void LaunchFinder::add(
    CallExpr &Call, Expr &Kernel, const Guess &Block, const Way &Along,
    llvm::function_ref<SmallVector<Guess, 0>(const FunctionDecl &)>
        ArgumentsFor) {
  for (const DeclRefExpr *Name : Values.of(Kernel, Along.Within).at().Kernels) {
    const FunctionDecl &F = kernelOf(*Name);
    Launched.insert(Name);
    Launches.push_back(
        {&F, ArgumentsFor(F), Block,
         Along.Start.isValid() ? Along.Start : Call.getExprLoc(),
         isa<CUDAKernelCallExpr>(Call) && Call.getDirectCallee() != nullptr});
  }
}

/// Where the array of arguments is built in a way that cannot be followed, they
/// are likely to be those of the helper's pack.
void LaunchFinder::visitRuntime(CallExpr &Call, const Way &Along) {
  auto Argument = [&](unsigned Index) {
    return Values.of(*Call.getArg(Index), Along.Within);
  };
  const gpu::Function *Is = gpu::lookUp(Call.getDirectCallee()->getName());
  if (!Is || Call.getNumArgs() != Is->Parameters)
    return;
  noteDirect(Call);
  if (Is->Does != gpu::Role::Launch) {
    for (const DeclRefExpr *Name : Argument(Is->Handle).at().Kernels)
      Asked.insert(Name);
    return;
  }
  bool HasConfig = Is->Block == gpu::BlockIn::Config;
  Guess Block = Argument(Is->BlockAt);
  Guess Array =
      Argument(HasConfig ? Is->Handle + 1 : Is->BlockAt + 1).pointee();
  if (HasConfig)
    Block = Block.pointee().slice(gpu::BlockInConfig, gpu::Dim3Size);
  add(Call, *Call.getArg(Is->Handle), Block, Along, [&](const FunctionDecl &F) {
    const ASTContext &Context = F.getASTContext();
    uint64_t Step = sizeInBytes(Context.VoidPtrTy, Context);
    SmallVector<Guess, 0> Args;
    for (auto [Index, Param] : llvm::enumerate(F.parameters()))
      if (Scalar Address = Array.at(Index * Step); Address.Target)
        Args.push_back(Values.ofVariable(*Address.Target, Call, Along.Within));
      else if (Address.Pointee)
        Args.push_back(*Address.Pointee);
      else if (Along.Pack.size() == F.getNumParams())
        Args.push_back(Values.convert(Along.Pack[Index], Param->getType()));
      else
        Args.emplace_back();
    return Args;
  });
}

void LaunchFinder::noteDirect(const CallExpr &Call) {
  auto Note = [&](const Expr *E) {
    E = E->IgnoreParenCasts();
    if (const auto *Address = dyn_cast<UnaryOperator>(E))
      E = Address->getSubExpr()->IgnoreParens();
    const auto *Name = dyn_cast<DeclRefExpr>(E);
    Direct.insert(Name);
    return Name;
  };
  llvm::for_each(Call.arguments(), Note);
  const DeclRefExpr *Callee = Note(Call.getCallee());
  // An instance has names of its own for the kernels among these.
  for (const TemplateArgumentLoc &One :
       Callee ? Callee->template_arguments() : ArrayRef<TemplateArgumentLoc>())
    if (One.getArgument().getKind() == TemplateArgument::Expression)
      Launched.insert(Note(One.getArgument().getAsExpr()));
}

bool LaunchFinder::passesKernel(CallExpr &Call, const Way &Along) {
  return llvm::any_of(argumentsOf(Call), [&](Expr *Arg) {
    QualType Type = Arg->getType();
    return (Type->isFunctionType() || Type->isFunctionPointerType() ||
            Type->isVoidPointerType() || Type->isRecordType()) &&
           llvm::any_of(Values.of(*Arg, Along.Within).Parts,
                        [](auto &One) { return !One.second.Kernels.empty(); });
  });
}

void LaunchFinder::visit(CallExpr &Call, const Way &Along) {
  if (auto *Launch = dyn_cast<CUDAKernelCallExpr>(&Call)) {
    constexpr unsigned BlockArgument = 1;
    CallExpr *Config = Launch->getConfig();
    noteDirect(Call);
    return add(
        Call, *Call.getCallee(),
        Config && Config->getNumArgs() > BlockArgument
            ? Values.of(*Config->getArg(BlockArgument), Along.Within)
            : Guess(),
        Along, [&](const FunctionDecl &F) {
          SmallVector<Guess, 0> Args;
          for (auto [Param, Arg] : llvm::zip(F.parameters(), argumentsOf(Call)))
            Args.push_back(isMarked(*Param) ? Values.of(*Arg, Along.Within)
                                            : Guess());
          return Args;
        });
  }
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (Callee && Callee->isExternC() && Callee->getIdentifier() &&
      gpu::isInRuntime(Callee->getName()))
    return visitRuntime(Call, Along);
  if (!Callee || !Callee->hasBody(Callee) ||
      Along.Depth >= limits::LauncherDepth || Entered >= limits::Launchers ||
      !(isLambdaCallOperator(Callee) || hasKernelArgument(*Callee) ||
        passesKernel(Call, Along)))
    return;
  ++Entered;
  noteDirect(Call);
  Way Inner{Values.enter(*Callee, argumentsOf(Call), Along.Within),
            Along.Start.isValid() ? Along.Start : Call.getExprLoc(), Along.Pack,
            Along.Depth + 1};
  const FunctionDecl *Pattern = Callee->getTemplateInstantiationPattern();
  if (isLambdaCallOperator(Callee)) {
    CalledLambdas.insert(cast<CXXMethodDecl>(Callee)->getParent());
  } else if (Pattern && !Pattern->param_empty() &&
             Pattern->parameters().back()->isParameterPack() &&
             Pattern->getNumParams() <= Callee->getNumParams()) {
    Inner.Pack.clear();
    for (const ParmVarDecl *Param :
         Callee->parameters().drop_front(Pattern->getNumParams() - 1))
      Inner.Pack.push_back(Inner.Within.Parameters.lookup(Param));
  }
  searchBody(Callee->getBody(), Inner);
}

} // namespace calltailor
