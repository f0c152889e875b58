#include "clang-plugin/Assignments.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/Builtins.h"

using namespace clang;

namespace calltailor {

uint64_t sizeInBytes(QualType Type, const ASTContext &Context) {
  Type = Type.getNonReferenceType();
  return Type->isDependentType() || Type->isIncompleteType() ||
                 !Type->isObjectType() || !Type->isConstantSizeType()
             ? 0
             : Context.getTypeSizeInChars(Type).getQuantity();
}

std::optional<uint64_t> offsetOf(const ValueDecl &Member) {
  const auto *Field = dyn_cast<FieldDecl>(&Member);
  if (!Field || Field->isBitField() || Field->getType()->isReferenceType() ||
      Field->getParent()->isDependentType() ||
      Field->getParent()->isInvalidDecl())
    return std::nullopt;
  return Field->getASTContext().getFieldOffset(Field) / 8;
}

Expr *forwardedBy(Stmt &S) {
  auto *Call = dyn_cast<CallExpr>(&S);
  return Call && Call->getNumArgs() == 1 &&
                 llvm::is_contained({Builtin::BImove, Builtin::BIforward},
                                    Call->getBuiltinCallee())
             ? Call->getArg(0)
             : nullptr;
}

std::pair<Expr *, Expr *> sidesOfAssignment(Stmt &S) {
  Stmt *Inner = isa<FullExpr>(S) ? cast<FullExpr>(S).getSubExpr() : &S;
  if (auto *Binary = dyn_cast<BinaryOperator>(Inner);
      Binary && Binary->getOpcode() == BO_Assign)
    return {Binary->getLHS(), Binary->getRHS()};
  if (auto *Call = dyn_cast<CXXOperatorCallExpr>(Inner);
      Call && Call->getOperator() == OO_Equal)
    return {Call->getArg(0), Call->getArg(1)};
  return {};
}

Assignments::Assignments(const FunctionDecl &F)
    : Context(F.getASTContext()), Parents(F.getBody()) {
  unsigned Next = 0;
  if (Stmt *Body = F.getBody())
    number(*Body, Next);
  for (SmallVector<Write, 1> &All : llvm::make_second_range(Writes))
    llvm::sort(All, [&](const Write &A, const Write &B) {
      return Spans.lookup(A.By).End < Spans.lookup(B.By).End;
    });
}

void Assignments::number(Stmt &S, unsigned &Next) {
  if (!Spans.try_emplace(&S, Span{++Next}).second)
    return;
  for (Stmt *Child : S.children())
    if (Child)
      number(*Child, Next);
  Spans[&S].End = ++Next;
  if (auto *Use = dyn_cast<DeclRefExpr>(&S);
      Use && isa<VarDecl>(Use->getDecl()) && !Use->isTypeDependent())
    classify(*Use);
}

/// Whether \p Call takes \p Argument as T&&, as a launcher does.
static bool forwards(const CallExpr &Call, const Expr &Argument) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  const FunctionDecl *Pattern =
      Callee ? Callee->getTemplateInstantiationPattern() : nullptr;
  if (!Pattern || Pattern->param_empty())
    return false;
  size_t Index = llvm::find(Call.arguments(), &Argument) - Call.arg_begin();
  return Pattern
      ->getParamDecl(std::min<size_t>(Index, Pattern->getNumParams() - 1))
      ->getType()
      .getNonPackExpansionType()
      ->isRValueReferenceType();
}

/// An address in an array of void pointers is taken for an argument's.
Assignments::Access Assignments::accessTo(const Expr &Part) const {
  const auto *By = dyn_cast_or_null<Expr>(Parents.getParent(&Part));
  const auto *Cast = dyn_cast_or_null<CastExpr>(By);
  const auto *Unary = dyn_cast_or_null<UnaryOperator>(By);
  if (Part.getType().isConstQualified() ||
      isa_and_nonnull<LambdaExpr, UnaryExprOrTypeTraitExpr>(By) ||
      (Cast && Cast->getCastKind() != CK_ArrayToPointerDecay))
    return Access::Reads;
  if ((By && By->isTypeDependent()) ||
      (Part.isXValue() && isa_and_nonnull<CallExpr, CXXConstructExpr>(By)) ||
      (isa_and_nonnull<CallExpr>(By) && forwards(*cast<CallExpr>(By), Part)))
    return Access::Lends;
  if (!Cast && !(Unary && Unary->getOpcode() == UO_AddrOf))
    return Access::Writes;
  while (isa_and_nonnull<CastExpr, ParenExpr>(Parents.getParent(By)))
    By = cast<Expr>(Parents.getParent(By));
  QualType Pointee = By->getType()->getPointeeType();
  if (Pointee.isNull())
    return Access::Writes;
  if (Pointee.isConstQualified())
    return Access::Reads;
  return Pointee->isVoidPointerType() ||
                 (Pointee->isVoidType() &&
                  isa_and_nonnull<InitListExpr, BinaryOperator>(
                      Parents.getParent(By)))
             ? Access::Lends
             : Access::Writes;
}

void Assignments::classify(DeclRefExpr &Use) {
  Expr *Part = &Use;
  uint64_t Offset = 0, Size = sizeInBytes(Use.getType(), Context);
  bool IsExact = true;
  for (Stmt *Above; (Above = Parents.getParent(Part));) {
    auto *Member = dyn_cast<MemberExpr>(Above);
    auto *Cast = dyn_cast<CastExpr>(Above);
    auto *Element =
        Cast && Cast->getCastKind() == CK_ArrayToPointerDecay
            ? dyn_cast_or_null<ArraySubscriptExpr>(Parents.getParent(Cast))
            : nullptr;
    std::optional<uint64_t> Step;
    if (Member && isa<FieldDecl>(Member->getMemberDecl())) {
      Step = offsetOf(*Member->getMemberDecl());
    } else if (Element && !Element->isValueDependent()) {
      Above = Element;
      if (auto Index = Element->getIdx()->getIntegerConstantExpr(Context))
        Step =
            Index->getLimitedValue() * sizeInBytes(Element->getType(), Context);
    } else if (isa<ParenExpr>(Above) || forwardedBy(*Above) ||
               (Cast && Cast->getCastKind() == CK_NoOp)) {
      Step = 0;
    } else if (!Cast || !Cast->isGLValue()) {
      break;
    }
    Part = cast<Expr>(Above);
    if ((IsExact = IsExact && Step.has_value())) {
      Offset += *Step;
      Size = sizeInBytes(Part->getType(), Context);
    }
  }

  Stmt *By = Parents.getParent(Part);
  if (!By)
    return;
  auto [Target, Value] = sidesOfAssignment(*By);
  Access Does = Target == Part ? Access::Writes : accessTo(*Part);
  if (Does == Access::Lends)
    Lent.insert(Use.getDecl());
  if (Does != Access::Writes)
    return;
  Writes[Use.getDecl()].push_back(
      {{Offset, Size, IsExact && Target == Part ? Value : nullptr, false}, By});
}

/// Whether \p S may run before \p Use although it stands behind it.
bool Assignments::mayRepeat(const Stmt &S, const Stmt &Use) const {
  for (const Stmt *Around = &S; (Around = Parents.getParent(Around));)
    if (isa<LambdaExpr>(Around) ||
        (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Around) &&
         Spans.lookup(Around).Begin < Spans.lookup(&Use).Begin))
      return true;
  return false;
}

SmallVector<Assignment> Assignments::before(const VarDecl &Variable,
                                            const Stmt &Use) const {
  SmallVector<Assignment> Found;
  auto All = Writes.find(&Variable);
  if (All == Writes.end())
    return Found;
  // The instances of a generic lambda are no part of the text.
  unsigned At = Spans.contains(&Use) ? Spans.lookup(&Use).Begin : UINT_MAX;
  uint64_t Size = sizeInBytes(Variable.getType(), Context);
  for (const Write &One : llvm::reverse(All->second)) {
    bool IsEarlier = Spans.lookup(One.By).End < At;
    if (!IsEarlier && !mayRepeat(*One.By, Use))
      continue;
    const Stmt *Around = Parents.getParent(One.By);
    while (isa_and_nonnull<FullExpr>(Around))
      Around = Parents.getParent(Around);
    Assignment &New = Found.emplace_back(One.What);
    New.IsCertain = IsEarlier && isa_and_nonnull<CompoundStmt>(Around) &&
                    At < Spans.lookup(Around).End;
    if (!IsEarlier) // Its value may depend on the use.
      New.Value = nullptr;
    if (New.IsCertain && New.Value && New.Size == Size)
      break;
  }
  std::reverse(Found.begin(), Found.end());
  return Found;
}

} // namespace calltailor
