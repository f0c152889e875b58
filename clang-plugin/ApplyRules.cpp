#include "clang-plugin/ApplyRules.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/ParameterMarks.h"
#include "clang-plugin/RuleName.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace calltailor {

static NamedDecl *lookUpIn(const DeclContext &Scope, StringRef Name,
                           const ParmVarDecl &Param) {
  ASTContext &Context = Param.getASTContext();
  auto [First, Rest] = Name.split("::");
  NamedDecl *Best = nullptr;
  for (NamedDecl *Found : Scope.lookup(&Context.Idents.get(First))) {
    Found = Found->getUnderlyingDecl();
    const auto *Inner = dyn_cast<DeclContext>(Found);
    const auto *F = dyn_cast<FunctionDecl>(Found);
    if (!Rest.empty() && Inner && !F)
      return lookUpIn(*Inner, Rest, Param);
    if (Rest.empty() && isa<EnumConstantDecl>(Found))
      return Found;
    if (Rest.empty() && F &&
        (!Best || (Param.getType()->isFunctionPointerType() &&
                   isSameSignature(Context, F->getType(),
                                   Param.getType()->getPointeeType()))))
      Best = Found;
  }
  return Best;
}

static NamedDecl *lookUp(StringRef Name, const FunctionDecl &F,
                         const ParmVarDecl &Param) {
  Name.consume_front("&");
  Name.consume_front("::");
  if (const auto *Enum = Param.getType()->getAsTagDecl();
      isa_and_nonnull<EnumDecl>(Enum))
    for (EnumConstantDecl *Member : cast<EnumDecl>(Enum)->enumerators())
      if (Member->getName() == Name)
        return Member;
  for (const DeclContext *Scope = F.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (Scope->isLookupContext() && !Scope->isTransparentContext())
      if (NamedDecl *Found = lookUpIn(*Scope, Name, Param))
        return Found;
  return nullptr;
}

static Expr *valueOf(StringRef Text, FunctionDecl &F, ParmVarDecl &Param) {
  ASTContext &Context = F.getASTContext();
  SourceLocation At = Param.getLocation();
  int64_t Signed = Text == "true";
  uint64_t Unsigned = 0;
  Text.consume_front("+");
  if (llvm::is_contained({"true", "false", "nullptr", "NULL"}, Text) ||
      !Text.getAsInteger(0, Signed))
    return integerConstant(Context, llvm::APSInt::get(Signed), At);
  if (!Text.getAsInteger(0, Unsigned))
    return integerConstant(Context, llvm::APSInt::getUnsigned(Unsigned), At);
  NamedDecl *Found = lookUp(Text, F, Param);
  if (auto *Member = dyn_cast_or_null<EnumConstantDecl>(Found))
    return integerConstant(Context, Member->getInitVal(), At);
  auto *Listed = dyn_cast_or_null<FunctionDecl>(Found);
  if (!Listed || Listed->isCXXInstanceMember())
    return nullptr;
  Listed->markUsed(Context);
  return addressOf(*Listed, At);
}

void RuleApplier::mark(FunctionDecl &F, ParmVarDecl &Param, const Rule &R) {
  Annotation::Kind Is = R.Does == Rule::Kind::MustSpecialize ? Annotation::Must
                        : R.Does == Rule::Kind::JitSpecialize
                            ? Annotation::Jit
                            : Annotation::Always;
  if (!findAnnotation(Param, Is))
    annotate(Param, Is, Param.getLocation());
  if (R.Values.empty() || !F.doesThisDeclarationHaveABody() ||
      Failed.contains(&R))
    return;
  SmallVector<Expr *> Values;
  for (StringRef Written : R.Values) {
    Expr *Value = valueOf(Written, F, Param);
    std::string Reason =
        Value ? whyNotListed(*Value, Param)
              : "'" + Written.str() +
                    "' is no integer, and no enumerator or function declared "
                    "before " +
                    quoted(F);
    if (Reason.empty() && llvm::count(R.Values, Written) > 1)
      Reason = "the value " + Written.str() + " appears twice in the list";
    if (!Reason.empty()) {
      Failed.insert(&R);
      return error(F.getASTContext().getDiagnostics(), {}, R.place() + Reason);
    }
    Values.push_back(Value);
  }
  annotate(Param, Annotation::List, Param.getLocation(), Values);
}

/// Declarations of one function may name a parameter differently, or not at
/// all.
static bool matches(const Rule &R, const FunctionDecl &F, unsigned Index) {
  return llvm::any_of(F.redecls(), [&](const FunctionDecl *Declaration) {
    return Index < Declaration->getNumParams() &&
           R.Parameter.match(Declaration->getParamDecl(Index)->getName());
  });
}

void RuleApplier::apply(FunctionDecl &F) {
  if (Rules.rules().empty() || (F.getBuiltinID() != 0 && !F.isDefined()))
    return;
  std::string Name = ruleName(F);
  std::vector<const Rule *> Matching = Rules.matching(Name);
  for (const Rule *R : Matching) {
    if (R->Does == Rule::Kind::ImplementedBy)
      continue;
    if (R->Does == Rule::Kind::Internalize) {
      if (!findAnnotation(F, Annotation::Internalize) &&
          (R->namesOneFunction() || F.doesThisDeclarationHaveABody()))
        annotate(F, Annotation::Internalize, F.getLocation());
      continue;
    }
    for (auto [Index, Param] : llvm::enumerate(F.parameters())) {
      if (!matches(*R, F, Index))
        continue;
      Used.insert(R);
      mark(F, *Param, *R);
      if (R->namesOneFunction() && F.hasAttr<CUDAGlobalAttr>() &&
          F.doesThisDeclarationHaveABody())
        checkPlacement(*Param);
    }
    // A prototype's names need not be those of the definition in another file.
    if (R->namesOneFunction() && F.doesThisDeclarationHaveABody())
      Missed.insert({R, &F});
  }
}

void RuleApplier::finish(DiagnosticsEngine &Diags) const {
  for (auto [R, F] : Missed) {
    if (Used.contains(R))
      continue;
    SmallVector<StringRef> Names;
    for (const ParmVarDecl *Param : F->parameters())
      if (Param->getIdentifier())
        Names.push_back(Param->getName());
    warning(Diags, {},
            R->place() + quoted(*F) + " has no parameter '" +
                R->Parameter.text() + "'" +
                (Names.empty() ? "" : "; it has " + llvm::join(Names, ", ")));
  }
}

} // namespace calltailor
