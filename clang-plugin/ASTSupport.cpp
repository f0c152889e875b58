#include "clang-plugin/ASTSupport.h"

#include "clang-plugin/Annotations.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/DiagnosticFrontend.h"

using namespace clang;

namespace calltailor {

void error(DiagnosticsEngine &Diags, SourceLocation At, const Twine &Message) {
  Diags.Report(At, diag::err_fe_backend_plugin) << Message.str();
}

void warning(DiagnosticsEngine &Diags, SourceLocation At,
             const Twine &Message) {
  Diags.Report(At, diag::warn_fe_backend_plugin) << Message.str();
}

std::string quoted(const NamedDecl &D) {
  return "'" + D.getQualifiedNameAsString() + "'";
}

const AnnotateAttr *findAnnotation(const Decl &D, StringRef Text) {
  for (const auto *Annotation : D.specific_attrs<AnnotateAttr>())
    if (Annotation->getAnnotation().starts_with(Text))
      return Annotation;
  return nullptr;
}

void annotate(Decl &D, const Twine &Text, SourceLocation At,
              MutableArrayRef<Expr *> Args) {
  D.addAttr(AnnotateAttr::CreateImplicit(D.getASTContext(), Text.str(),
                                         Args.data(), Args.size(), At));
}

bool isMarked(const ParmVarDecl &Param) {
  return findAnnotation(Param, annotation::Always) ||
         findAnnotation(Param, annotation::Must);
}

Expr *addressOf(FunctionDecl &F, SourceLocation At) {
  ASTContext &Context = F.getASTContext();
  Expr *Name = DeclRefExpr::Create(
      Context, {}, {}, &F, /*RefersToEnclosingVariableOrCapture=*/false, At,
      F.getType(), Context.getLangOpts().CPlusPlus ? VK_LValue : VK_PRValue);
  Expr *Pointer = ImplicitCastExpr::Create(
      Context, Context.getPointerType(F.getType()), CK_FunctionToPointerDecay,
      Name, nullptr, VK_PRValue, {});
  return ConstantExpr::Create(Context, Pointer,
                              APValue(&F, CharUnits::Zero(),
                                      ArrayRef<APValue::LValuePathEntry>(),
                                      /*OnePastTheEnd=*/false));
}

Expr *integerConstant(ASTContext &Context, const llvm::APSInt &Value,
                      SourceLocation At) {
  llvm::APSInt Wide = Value.extOrTrunc(64);
  QualType Type =
      Value.isSigned() ? Context.LongLongTy : Context.UnsignedLongLongTy;
  return ConstantExpr::Create(
      Context, IntegerLiteral::Create(Context, Wide, Type, At), APValue(Wide));
}

FunctionDecl *functionIn(const Expr &Folded) {
  const auto *Constant = dyn_cast<ConstantExpr>(&Folded);
  APValue Value = Constant ? Constant->getAPValueResult() : APValue();
  if (!Value.isLValue() || !Value.getLValueOffset().isZero())
    return nullptr;
  const auto *F = dyn_cast_or_null<FunctionDecl>(
      Value.getLValueBase().dyn_cast<const ValueDecl *>());
  return F ? const_cast<FunctionDecl *>(F)->getMostRecentDecl() : nullptr;
}

bool isSameSignature(ASTContext &Context, QualType A, QualType B) {
  auto Plain = [&](QualType Type) {
    const auto *Prototype = Type->getAs<FunctionProtoType>();
    if (!Prototype)
      return Type;
    FunctionProtoType::ExtProtoInfo Kept(Prototype->getCallConv());
    Kept.Variadic = Prototype->isVariadic();
    return Context.getFunctionType(
        Prototype->getReturnType().getUnqualifiedType(),
        Prototype->getParamTypes(), Kept);
  };
  return A->isFunctionType() && B->isFunctionType() &&
         Context.hasSameType(Plain(A), Plain(B));
}

} // namespace calltailor
