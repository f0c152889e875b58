#include "clang-plugin/CallArguments.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/ParameterMarks.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace calltailor {

static bool isFoldable(const Expr &Arg, const APValue &Value) {
  if (Arg.getType()->isIntegralOrEnumerationType() ||
      Arg.getType()->isRealFloatingType())
    return Value.isInt() || Value.isFloat();
  if (!Arg.getType()->isPointerType() || !Value.isLValue())
    return false;
  APValue::LValueBase Base = Value.getLValueBase();
  const auto *Target = Base.dyn_cast<const ValueDecl *>();
  // Other addresses may belong to a frame, a thread or the other side of HIP.
  return isa_and_nonnull<StringLiteral>(Base.dyn_cast<const Expr *>()) ||
         (isa_and_nonnull<FunctionDecl>(Target) &&
          !Target->hasAttr<DLLImportAttr>() &&
          !Target->getASTContext().getLangOpts().CUDA);
}

static bool containsCall(const Stmt *S) {
  return S && (isa<CallExpr, CXXDefaultArgExpr>(S) ||
               llvm::any_of(S->children(), containsCall));
}

static bool containsSourceLocation(const Stmt *S) {
  if (const auto *Argument = dyn_cast_or_null<CXXDefaultArgExpr>(S))
    return containsSourceLocation(Argument->getExpr());
  if (const auto *Member = dyn_cast_or_null<CXXDefaultInitExpr>(S))
    return containsSourceLocation(Member->getExpr());
  if (const auto *List = dyn_cast_or_null<InitListExpr>(S);
      List && containsSourceLocation(List->getArrayFiller()))
    return true;
  return S && (isa<SourceLocExpr>(S) ||
               llvm::any_of(S->children(), containsSourceLocation));
}

static std::optional<APValue> evaluate(const Expr &Arg, ASTContext &Context,
                                       bool InConstantContext) {
  Expr::EvalResult Result;
  SmallVector<PartialDiagnosticAt> NotConstant;
  Result.Diag = &NotConstant;
  if (Arg.EvaluateAsRValue(Result, Context, InConstantContext) &&
      NotConstant.empty() && !Result.HasSideEffects &&
      !Result.HasUndefinedBehavior && isFoldable(Arg, Result.Val))
    return Result.Val;
  return std::nullopt;
}

static llvm::FoldingSetNodeID profileOf(const APValue &Value) {
  llvm::FoldingSetNodeID Profile;
  Value.Profile(Profile);
  return Profile;
}

void foldMarkedArguments(const FunctionDecl &Callee,
                         MutableArrayRef<Expr *> Args, bool InDefault) {
  ASTContext &Context = Callee.getASTContext();
  for (auto [Param, Arg] : llvm::zip(Callee.parameters(), Args)) {
    if (!Context.getLangOpts().CPlusPlus || !isMarked(*Param) ||
        isa<ConstantExpr>(Arg) || !Arg->isPRValue() ||
        !Arg->getType()->isScalarType() || Arg->isInstantiationDependent() ||
        !containsCall(Arg) || (InDefault && containsSourceLocation(Arg)))
      continue;
    // The call may later be evaluated as part of a constant expression too, so
    // the value must not depend on std::is_constant_evaluated().
    std::optional<APValue> AtRunTime = evaluate(*Arg, Context, false);
    std::optional<APValue> InConstant =
        AtRunTime ? evaluate(*Arg, Context, true) : std::nullopt;
    if (InConstant && profileOf(*AtRunTime) == profileOf(*InConstant))
      Arg = ConstantExpr::Create(Context, Arg, *AtRunTime);
  }
}

static void nameParametersIn(Stmt *S) {
  if (!S || isa<LambdaExpr>(S))
    return;
  if (auto *Reference = dyn_cast<DeclRefExpr>(S))
    if (auto *Param = dyn_cast<ParmVarDecl>(Reference->getDecl()))
      recordName(*Param);
  llvm::for_each(S->children(), nameParametersIn);
}

void nameSourceParameters(const FunctionDecl &Callee, ArrayRef<Expr *> Args) {
  for (auto [Param, Arg] : llvm::zip(Callee.parameters(), Args))
    if (isMarked(*Param))
      nameParametersIn(Arg);
}

} // namespace calltailor
