#include "clang-plugin/ApplyRules.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/ParameterMarks.h"
#include "clang-plugin/RuleName.h"
#include "clang-plugin/RuleValues.h"

#include "clang/AST/ASTContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace calltailor {

static Annotation::Kind markOf(const Rule &R) {
  return R.Does == Rule::Kind::MustSpecialize  ? Annotation::Must
         : R.Does == Rule::Kind::JitSpecialize ? Annotation::Jit
                                               : Annotation::Always;
}

/// No glob reaches the object, so that "*" means what it always has.
bool RuleApplier::markObject(FunctionDecl &F, const Rule &R) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (R.Parameter.text() != "this" || !Method || !Method->isInstance())
    return false;
  if (Method->isExplicitObjectMemberFunction()) {
    mark(F, *F.getParamDecl(0), R);
  } else if (!R.Values.empty()) {
    if (Failed.insert(&R).second)
      error(F.getASTContext().getDiagnostics(), {},
            R.place() + "'this' cannot have a value list");
  } else if (!findAnnotation(F, markOf(R))) {
    annotate(F, markOf(R), F.getLocation());
  }
  return true;
}

void RuleApplier::mark(FunctionDecl &F, ParmVarDecl &Param, const Rule &R) {
  Annotation::Kind Is = markOf(R);
  if (!findAnnotation(Param, Is))
    annotate(Param, Is, Param.getLocation());
  if (R.Values.empty() || !F.doesThisDeclarationHaveABody() ||
      Failed.contains(&R))
    return;
  SmallVector<Expr *> Values;
  for (StringRef Written : R.Values) {
    Expr *Value = listedValue(Written, F, Param, Macros);
    std::string Reason = Value ? whyNotListed(*Value, Param)
                               : "'" + Written.str() +
                                     "' is no integer or character, and no "
                                     "constant or function declared "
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
           R.Parameter.match(
               canonicalName(Declaration->getParamDecl(Index)->getName()));
  });
}

/// A prototype's names need not be those of the definition in another file.
static bool mayBeMarkedElsewhere(const FunctionDecl &F, const Rule &R) {
  return !F.isDefined() && !F.hasAttr<CUDAGlobalAttr>() &&
         llvm::any_of(F.parameters(), [&](const ParmVarDecl *Param) {
           return R.namesOneFunction() || !Param->getIdentifier();
         });
}

/// Its calls ask ThinLTO for the definition, which has the marks.
static void markUnplaced(FunctionDecl &F) {
  Annotation Declared(Annotation::Declared);
  Declared.CountedFrom = Annotation::Side::Neither;
  annotate(F, Declared, F.getLocation());
}

void RuleApplier::apply(FunctionDecl &F) {
  if (Rules.rules().empty() || (F.getBuiltinID() != 0 && !F.isDefined()))
    return;
  std::string Name = ruleName(F);
  std::vector<const Rule *> Matching = Rules.matching(Name);
  if (Misses)
    Misses->note(Name, Matching);
  for (const Rule *R : Matching) {
    if (R->Does == Rule::Kind::ImplementedBy)
      continue;
    if (R->marksWholeFunction()) {
      Annotation::Kind Is = R->Does == Rule::Kind::Internalize
                                ? Annotation::Internalize
                                : Annotation::CallsOriginal;
      if (!findAnnotation(F, Is) &&
          (R->namesOneFunction() || F.doesThisDeclarationHaveABody()))
        annotate(F, Is, F.getLocation());
      continue;
    }
    bool IsMarked = markObject(F, *R);
    for (auto [Index, Param] : llvm::enumerate(F.parameters())) {
      if (!matches(*R, F, Index))
        continue;
      IsMarked = true;
      mark(F, *Param, *R);
      if (R->namesOneFunction() && F.hasAttr<CUDAGlobalAttr>() &&
          F.doesThisDeclarationHaveABody())
        checkPlacement(*Param);
    }
    if (IsMarked)
      Used.insert(R);
    else if (mayBeMarkedElsewhere(F, *R))
      markUnplaced(F);
    else if (R->namesOneFunction() && F.doesThisDeclarationHaveABody())
      Missed.insert({R, &F});
  }
}

void RuleApplier::finish(DiagnosticsEngine &Diags) const {
  if (Misses)
    Misses->report(Rules, Diags, [&](const Rule &R) {
      return Used.contains(&R) || Missed.contains(&R);
    });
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
