#include "clang-plugin/KernelLaunches.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/ParameterMarks.h"
#include "common/Limits.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

#include <set>

using namespace clang;

namespace calltailor {

std::string whyNoLaunchConstant(const ParmVarDecl &Param) {
  QualType Type = Param.getType();
  if (Type->isDependentType() || Type->isPointerType() ||
      ((Type->isIntegralOrEnumerationType() || Type->isRealFloatingType()) &&
       !Type->isBitIntType() && !Type->isIncompleteType() &&
       !Type->isSpecificBuiltinType(BuiltinType::LongDouble) &&
       Param.getASTContext().getTypeSize(Type) <= 64))
    return "";
  return "a launch picks a kernel only by numbers of at most 64 bits, enums, "
         "booleans and null pointers, not by a '" +
         Type.getAsString() + "'";
}

void markKernel(FunctionDecl &F, SmallVectorImpl<VarDecl *> &Anchors) {
  if (findAnnotation(F, Annotation::Kernel))
    return;
  Annotation Kernel(Annotation::Kernel), Handle(Annotation::Handle);
  Kernel.Identity = Handle.Identity = identityOf(F, F.getLocation(), 0);
  annotate(F, Kernel, F.getLocation());
  ASTContext &Context = F.getASTContext();
  Expr *Address = addressOf(F, F.getLocation());
  if (!Context.getLangOpts().CUDAIsDevice)
    Anchors.push_back(
        makeAnchor(Context, Handle.Identity, Handle, F.getLocation(), Address));
}

/// The local variable whose value \p S reads, or null.
static const VarDecl *variableReadBy(const Stmt &S) {
  const auto *Cast = dyn_cast<ImplicitCastExpr>(&S);
  const auto *Reference =
      Cast && Cast->getCastKind() == CK_LValueToRValue
          ? dyn_cast<DeclRefExpr>(Cast->getSubExpr()->IgnoreParens())
          : nullptr;
  const auto *Variable =
      Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
                 Variable->getType()->isScalarType() &&
                 !Variable->getType().isVolatileQualified()
             ? Variable
             : nullptr;
}

void KernelLaunches::noteReference(const DeclRefExpr &Reference) {
  if (const auto *Variable = dyn_cast<VarDecl>(Reference.getDecl());
      Variable && Variable->hasLocalStorage())
    ++OtherUsesThanReads[Variable];
}

void KernelLaunches::noteCast(const ImplicitCastExpr &Cast) {
  if (const VarDecl *Variable = variableReadBy(Cast))
    --OtherUsesThanReads[Variable];
}

void KernelLaunches::noteCall(const FunctionDecl &Callee,
                              MutableArrayRef<Expr *> Args,
                              const FunctionDecl *Caller) {
  // A kernel's marks may be on a later declaration.
  if (Callee.hasAttr<CUDAGlobalAttr>() ||
      llvm::any_of(Callee.parameters(),
                   [](ParmVarDecl *Param) { return isMarked(*Param); }))
    Calls[Callee.getCanonicalDecl()].push_back({Caller, Args});
}

static std::optional<int64_t> bitsOf(const APValue &Value) {
  if (Value.isInt())
    return Value.getInt().extOrTrunc(64).getSExtValue();
  if (Value.isFloat())
    return Value.getFloat().bitcastToAPInt().zextOrTrunc(64).getSExtValue();
  if (Value.isLValue() && Value.isNullPointer())
    return 0;
  return std::nullopt;
}

APValue KernelLaunches::valueOf(const VarDecl &Variable, Variables &Known) {
  if (!Variable.getType().isConstQualified() &&
      OtherUsesThanReads.lookup(&Variable) > 0)
    return {};
  auto [Entry, IsNew] = Known.try_emplace(&Variable);
  if (!IsNew || isa<ParmVarDecl>(Variable) || !Variable.getInit())
    return Entry->second;
  APValue Value = valueOf(*const_cast<Expr *>(Variable.getInit()), Known,
                          Variable.getASTContext());
  return Known[&Variable] = Value;
}

/// Clang's evaluator does the work, while known variables stand as constants.
APValue KernelLaunches::valueOf(Expr &E, Variables &Known,
                                ASTContext &Context) {
  Stmt *Root = &E;
  SmallVector<std::pair<Stmt **, Stmt *>> Replaced;
  for (SmallVector<Stmt **> Pending{&Root}; !Pending.empty();) {
    Stmt *&S = *Pending.pop_back_val();
    if (!S || isa<LambdaExpr, StmtExpr>(S))
      continue;
    if (const VarDecl *Variable = variableReadBy(*S)) {
      if (APValue Value = valueOf(*Variable, Known); Value.hasValue()) {
        Replaced.emplace_back(&S, S);
        S = ConstantExpr::Create(Context, cast<Expr>(S), Value);
      }
      continue;
    }
    for (Stmt *&Child : S->children())
      Pending.push_back(&Child);
  }
  Expr::EvalResult Result;
  bool IsConstant = !E.isValueDependent() && E.isPRValue() &&
                    cast<Expr>(Root)->EvaluateAsRValue(Result, Context);
  for (auto [Slot, Original] : Replaced)
    *Slot = Original;
  return IsConstant && bitsOf(Result.Val) ? Result.Val : APValue();
}

std::vector<KernelLaunches::Variables>
KernelLaunches::copiesOf(const FunctionDecl *F) {
  // In a recursion, this first entry is all that the inner call sees.
  auto [Entry, IsNew] = Copies.try_emplace(F, 1);
  if (!IsNew || !F)
    return Entry->second;
  ASTContext &Context = F->getASTContext();
  std::vector<Variables> Found(1);
  for (const Call &One : Calls.lookup(F->getCanonicalDecl()))
    for (Variables &Outer : copiesOf(One.Caller)) {
      Variables Inner;
      for (auto [Param, Arg] : llvm::zip(F->parameters(), One.Args))
        if (isMarked(*Param))
          if (APValue Value = valueOf(*Arg, Outer, Context); Value.hasValue())
            Inner[Param] = Value;
      if (!Inner.empty() && Found.size() < limits::LaunchingCopies)
        Found.push_back(std::move(Inner));
    }
  for (const ParmVarDecl *Param : F->parameters()) {
    if (!Param->getType()->isIntegralOrEnumerationType())
      continue;
    SmallVector<int64_t, 0> Listed = listedIntegers(*Param);
    for (size_t Index : llvm::seq(Found.size()))
      for (int64_t Value : Listed)
        if (!Found[Index].contains(Param) &&
            Found.size() < limits::LaunchingCopies) {
          Found.push_back(Variables(Found[Index]));
          Found.back()[Param] =
              APValue(Context.MakeIntValue(Value, Param->getType()));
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

void KernelLaunches::finish(SmallVectorImpl<VarDecl *> &Anchors) {
  for (auto &[First, Launches] : Calls) {
    const FunctionDecl &Last = *First->getMostRecentDecl();
    const AnnotateAttr *Kernel = findAnnotation(Last, Annotation::Kernel);
    if (!Kernel)
      continue;
    llvm::erase_if(Launches, [&](const Call &One) {
      return reportDeviceLaunch(Last, One.Caller,
                                One.Args.front()->getExprLoc());
    });
    ASTContext &Context = First->getASTContext();
    Annotation Rows(Annotation::Launches);
    Rows.Identity = decode(*Kernel)->Identity;
    std::set<SmallVector<int64_t>> Seen;
    for (const Call &Launch : Launches)
      for (Variables &Known : copiesOf(Launch.Caller)) {
        SmallVector<int64_t> Row;
        for (auto [Param, Arg] : llvm::zip(Last.parameters(), Launch.Args))
          if (isMarked(*Param))
            if (std::optional<int64_t> Bits =
                    bitsOf(valueOf(*Arg, Known, Context)))
              Row.append({Param->getFunctionScopeIndex(), *Bits});
        if (Row.empty() || !Seen.insert(Row).second)
          continue;
        Rows.Integers.push_back(static_cast<int64_t>(Row.size()));
        llvm::append_range(Rows.Integers, Row);
      }
    SourceLocation At = First->getLocation();
    if (!Rows.Integers.empty())
      Anchors.push_back(makeAnchor(Context, ~Rows.Identity, Rows, At, {}));
  }
}

} // namespace calltailor
