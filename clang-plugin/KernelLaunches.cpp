#include "clang-plugin/KernelLaunches.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/LaunchRows.h"
#include "clang-plugin/ParameterMarks.h"
#include "common/Limits.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/Basic/DiagnosticFrontend.h"

using namespace clang;

namespace calltailor {

std::string whyNoLaunchConstant(const ParmVarDecl &Param) {
  QualType Type = Param.getType();
  if (Type->isDependentType() || Type->isPointerType() ||
      Type->isStructureOrClassType() ||
      ((Type->isIntegralOrEnumerationType() || Type->isRealFloatingType()) &&
       !Type->isBitIntType() && !Type->isIncompleteType() &&
       !Type->isSpecificBuiltinType(BuiltinType::LongDouble) &&
       Param.getASTContext().getTypeSize(Type) <= 64))
    return "";
  return "a launch picks a kernel only by numbers of at most 64 bits, enums, "
         "booleans, null pointers and structs of those, not by a '" +
         Type.getAsString() + "'";
}

void markKernel(FunctionDecl &F, SmallVectorImpl<VarDecl *> &Anchors) {
  if (findAnnotation(F, Annotation::Kernel))
    return;
  Annotation Kernel(Annotation::Kernel), Handle(Annotation::Handle);
  Kernel.Identity = Handle.Identity = identityOf(F, F.getLocation(), 0);
  Kernel.IsInternal = !F.isExternallyVisible();
  annotate(F, Kernel, F.getLocation());
  ASTContext &Context = F.getASTContext();
  Expr *Address = addressOf(F, F.getLocation());
  if (!Context.getLangOpts().CUDAIsDevice)
    Anchors.push_back(
        makeAnchor(Context, Handle.Identity, Handle, F.getLocation(), Address));
}

void KernelLaunches::noteReference(const DeclRefExpr &Reference,
                                   const FunctionDecl *Within) {
  // A kernel's marks may be on a later declaration.
  if (Reference.getDecl()->hasAttr<CUDAGlobalAttr>() &&
      !Reference.isNonOdrUse())
    Names.insert({&Reference, Within});
}

void KernelLaunches::noteCall(CallExpr &Call, const FunctionDecl *Within) {
  if (!Within)
    InInitializers.push_back(&Call);
  else if (isa<CUDAKernelCallExpr>(Call) && !Call.getDirectCallee())
    WithIndirectLaunches.push_back(Within);
  if (const FunctionDecl *Callee = Call.getDirectCallee();
      Callee && llvm::any_of(Callee->parameters(), [](ParmVarDecl *Param) {
        return isMarked(*Param);
      }))
    MarkedCalls[Callee->getCanonicalDecl()].push_back({&Call, Within});
}

static bool hasNumber(const Guess &Value) {
  return llvm::any_of(Value.Parts, [](auto &One) {
    return One.second.bits() ||
           (One.second.Pointee && hasNumber(*One.second.Pointee));
  });
}

std::vector<Scope> KernelLaunches::copiesOf(const FunctionDecl *F,
                                            Guesser &Values) {
  // In a recursion, this first entry is all that the inner call sees.
  auto [Entry, IsNew] = Copies.try_emplace(F, 1);
  if (!IsNew || !F)
    return Entry->second;
  std::vector<Scope> Found(1);
  for (auto [Call, Caller] : MarkedCalls.lookup(F->getCanonicalDecl()))
    for (const Scope &Outer : copiesOf(Caller, Values)) {
      Scope Inner;
      for (auto [Param, Arg] : llvm::zip(F->parameters(), argumentsOf(*Call)))
        if (Guess Value = isMarked(*Param) ? Values.of(*Arg, Outer) : Guess();
            hasNumber(Value))
          Inner.Parameters[Param] = Value;
      if (!Inner.Parameters.empty() && Found.size() < limits::LaunchingCopies)
        Found.push_back(std::move(Inner));
    }
  ASTContext &Context = F->getASTContext();
  for (const ParmVarDecl *Param : F->parameters()) {
    if (!Param->getType()->isIntegralOrEnumerationType())
      continue;
    SmallVector<int64_t, 0> Listed = listedIntegers(*Param);
    for (size_t Index : llvm::seq(Found.size()))
      for (int64_t Value : Listed)
        if (!Found[Index].Parameters.contains(Param) &&
            Found.size() < limits::LaunchingCopies) {
          Found.push_back(Scope(Found[Index]));
          Found.back().Parameters[Param].Parts[0] = {
              APValue(Context.MakeIntValue(Value, Param->getType())),
              sizeInBytes(Param->getType(), Context)};
        }
  }
  return Entry->second = Found;
}

/// CUDA's dynamic parallelism. Returns whether \p Caller is device code.
static bool reportDeviceLaunch(const FunctionDecl &Kernel,
                               const FunctionDecl *Caller, SourceLocation At) {
  if (!Caller || !(Caller->hasAttr<CUDAGlobalAttr>() ||
                   (Caller->hasAttr<CUDADeviceAttr>() &&
                    !Caller->hasAttr<CUDAHostAttr>())))
    return false;
  bool Must = llvm::any_of(Kernel.parameters(), [](ParmVarDecl *Param) {
    return findAnnotation(*Param, Annotation::Must);
  });
  if (Kernel.getASTContext().getLangOpts().CUDAIsDevice)
    (Must ? error
          : warning)(Kernel.getASTContext().getDiagnostics(), At,
                     "the marks of " + quoted(Kernel) +
                         " have no effect on a launch from device code");
  return true;
}

/// A lambda is searched with the function around it, and a template that is
/// given a kernel with its callers.
void KernelLaunches::search(LaunchFinder &Finder, Guesser &Values) {
  llvm::SetVector<const FunctionDecl *> Launchers;
  for (auto [Name, Within] : Names) {
    if (reportDeviceLaunch(kernelOf(*Name), Within, Name->getLocation()) ||
        (Within && hasKernelArgument(*Within))) {
      Finder.Launched.insert(Name);
      Finder.Direct.insert(Name);
      continue;
    }
    for (const FunctionDecl *F = Within; F;
         F = dyn_cast_or_null<FunctionDecl>(F->getParentFunctionOrMethod()))
      if (!isLambdaCallOperator(F) || !F->getParentFunctionOrMethod() ||
          MarkedCalls.contains(F->getCanonicalDecl()))
        Launchers.insert(F);
    // A table may be read anywhere.
    if (!Within)
      Launchers.set_union(WithIndirectLaunches);
  }
  for (CallExpr *Call : InInitializers)
    Finder.search(*Call, Scope());
  for (const FunctionDecl *F : Launchers)
    if (Stmt *Body = F->getBody())
      for (const Scope &One : copiesOf(F, Values))
        Finder.search(*Body, One);
}

static void reportMissed(const FunctionDecl &Kernel, SourceLocation At,
                         StringRef Why) {
  if (!Why.empty())
    Kernel.getASTContext().getDiagnostics().Report(
        At, diag::remark_fe_backend_optimization_remark_missed)
        << AddFlagValue(KernelLaunches::PassName)
        << (quoted(Kernel) + " not specialized: " + Why).str();
}

void KernelLaunches::finish(ASTContext &Context,
                            SmallVectorImpl<VarDecl *> &Anchors) {
  Names.remove_if([](auto &One) {
    return !findAnnotation(kernelOf(*One.first), Annotation::Kernel);
  });
  if (Names.empty())
    return;
  Guesser Values(Context);
  LaunchFinder Finder(Values);
  search(Finder, Values);

  bool Reports = WantsRemarks && !Context.getLangOpts().CUDAIsDevice;
  llvm::MapVector<const FunctionDecl *, SmallVector<const FoundLaunch *>>
      ByKernel;
  // An address that is kept somewhere may have more launches than were found.
  llvm::DenseSet<const FunctionDecl *> Lost, Kept;
  for (const DeclRefExpr *Name : llvm::make_first_range(Names)) {
    ByKernel[&kernelOf(*Name)];
    bool IsDirect = Finder.Direct.contains(Name);
    if (!IsDirect)
      Kept.insert(&kernelOf(*Name));
    if (!Finder.Launched.contains(Name) &&
        !(IsDirect && Finder.Asked.contains(Name)) &&
        Lost.insert(&kernelOf(*Name)).second && Reports)
      reportMissed(kernelOf(*Name), Name->getLocation(),
                   whyMissed(kernelOf(*Name), nullptr));
  }
  for (const FoundLaunch &One : Finder.Launches)
    if (auto *Own = ByKernel.find(One.Kernel); Own != ByKernel.end())
      Own->second.push_back(&One);

  for (auto &[Kernel, Launches] : ByKernel) {
    // The passes speak of a direct launch. Of the others, one copy of the
    // launching function that has its variant is enough.
    llvm::MapVector<SourceLocation, std::string> Missed;
    for (const FoundLaunch *One : Launches)
      if (Reports && !One->IsDirect) {
        std::string Why = whyMissed(*Kernel, One);
        if (auto [Entry, IsNew] = Missed.insert({One->At, Why}); Why.empty())
          Entry->second.clear();
      }
    for (const auto &[At, Why] : Missed)
      reportMissed(*Kernel, At, Why);

    Annotation Rows(Annotation::Launches);
    Rows.Identity =
        decode(*findAnnotation(*Kernel, Annotation::Kernel))->Identity;
    Rows.Integers =
        rowsOf(*Kernel, Launches,
               !Kernel->isExternallyVisible() && !Lost.contains(Kernel) &&
                   !Kept.contains(Kernel));
    if (!Rows.Integers.empty())
      Anchors.push_back(makeAnchor(Context, ~Rows.Identity, Rows,
                                   Kernel->getFirstDecl()->getLocation(), {}));
  }
}

} // namespace calltailor
