#include "clang-plugin/ConstantRules.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/RuleName.h"

#include "clang/AST/ASTContext.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace calltailor {

static bool makesConstant(const Rule &R) {
  return R.Does == Rule::Kind::Constant;
}

ConstantRules::ConstantRules(const RuleSet &Rules, NearMisses *Misses)
    : Rules(Rules), Misses(Misses),
      HasRules(llvm::any_of(Rules.rules(), makesConstant)) {}

const Rule *ConstantRules::ruleFor(VarDecl &Variable) {
  if (!HasRules || !Variable.hasGlobalStorage() || !Variable.getIdentifier() ||
      Variable.isImplicit())
    return nullptr;
  auto [Entry, IsNew] = Seen.insert({Variable.getCanonicalDecl(), nullptr});
  if (!IsNew)
    return Entry->second;
  std::string Name = ruleName(Variable);
  std::vector<const Rule *> Matching =
      Rules.matching(Name, /*IsVariable=*/true);
  if (Misses)
    Misses->note(Name, Matching);
  // What a reference refers to is another object.
  return Entry->second =
             Matching.empty() || Variable.getType()->isReferenceType()
                 ? nullptr
                 : Matching.front();
}

static Annotation annotationFor(const Rule &R) {
  Annotation Mark(Annotation::ReadOnly);
  Mark.Name = llvm::sys::path::filename(R.File).split(':').first;
  Mark.Distance = R.Line;
  return Mark;
}

/// Whoever writes to it without a word in the source.
static StringRef whyNotConstant(const VarDecl &Variable) {
  ASTContext &Context = Variable.getASTContext();
  QualType Element = Context.getBaseElementType(Variable.getType());
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  if (Variable.getTLSKind() != VarDecl::TLS_None)
    return "each thread has its own";
  if (Element.isVolatileQualified())
    return "it is volatile";
  if (Variable.hasAttr<CUDADeviceAttr>() ||
      Variable.hasAttr<CUDAConstantAttr>() ||
      Variable.hasAttr<CUDASharedAttr>())
    return "it is in device memory";
  if (Class && Class->hasDefinition() && Class->hasMutableFields())
    return "it has a mutable member";
  if (Variable.isThisDeclarationADefinition() &&
      Variable.needsDestruction(Context))
    return "its destructor may write to it";
  if (Variable.hasInit() &&
      !Variable.getInit()->isConstantInitializer(Context, /*ForRef=*/false) &&
      !Variable.evaluateValue())
    return "it is initialized at run time";
  return "";
}

void ConstantRules::apply(VarDecl &Variable) {
  const Rule *R = ruleFor(Variable);
  if (!R || findAnnotation(Variable, Annotation::ReadOnly) ||
      Variable.getType().isConstant(Variable.getASTContext()))
    return;
  if (StringRef Why = whyNotConstant(Variable); !Why.empty())
    error(Variable.getASTContext().getDiagnostics(), Variable.getLocation(),
          R->place() + quoted(Variable) + " cannot be constant: " + Why);
  else if (Variable.isThisDeclarationADefinition())
    annotate(Variable, annotationFor(*R), Variable.getLocation());
}

/// The variable that \p Place is a part of, or null.
static VarDecl *variableAround(Expr &Place) {
  Expr *Plain = Place.IgnoreParens();
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(Plain)) {
    Expr *Array = Element->getBase()->IgnoreParenImpCasts();
    return Array->getType()->isArrayType() ? variableAround(*Array) : nullptr;
  }
  if (auto *Member = dyn_cast<MemberExpr>(Plain)) {
    if (!isa<FieldDecl>(Member->getMemberDecl()))
      return dyn_cast<VarDecl>(Member->getMemberDecl());
    return Member->isArrow() ||
                   Member->getMemberDecl()->getType()->isReferenceType()
               ? nullptr
               : variableAround(*Member->getBase());
  }
  auto *Name = dyn_cast<DeclRefExpr>(Plain);
  return Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
}

void ConstantRules::noteWrite(Expr &Target) {
  VarDecl *Variable = HasRules ? variableAround(Target) : nullptr;
  if (const Rule *R = Variable ? ruleFor(*Variable) : nullptr)
    error(Variable->getASTContext().getDiagnostics(), Target.getExprLoc(),
          "this writes to " + quoted(*Variable) + ", which " + R->File + ":" +
              Twine(R->Line) + " makes constant");
}

void ConstantRules::finish(SmallVectorImpl<VarDecl *> &Anchors) {
  for (auto [Variable, R] : Seen.takeVector()) {
    ASTContext &Context = Variable->getASTContext();
    if (!R || !Variable->isUsed() || Variable->hasDefinition() ||
        Variable->getType().isConstant(Context))
      continue;
    SourceLocation At = Variable->getLocation();
    Expr *Address = addressOf(*Variable->getMostRecentDecl(), At);
    Anchors.push_back(makeAnchor(
        Context,
        llvm::xxh3_64bits(ruleName(*Variable) + std::to_string(Anchors.size())),
        annotationFor(*R), At, Address));
  }
}

} // namespace calltailor
