#include "clang-plugin/ImplementRules.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/ImplementedBy.h"
#include "clang-plugin/NamedFunctions.h"
#include "clang-plugin/RuleName.h"

#include "clang/Basic/Builtins.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace calltailor {

ImplementRules::ImplementRules(const RuleSet &Rules) : Rules(Rules) {
  for (const Rule &R : Rules.rules())
    if (R.Does == Rule::Kind::ImplementedBy)
      Own.push_back(&R);
}

/// Such as __atomic_load, which is not the library's function of that name.
static bool isGeneric(const FunctionDecl *F) {
  return F->getBuiltinID() != 0 &&
         F->getASTContext().BuiltinInfo.hasCustomTypechecking(
             F->getBuiltinID());
}

void ImplementRules::note(Sema &S, FunctionDecl &F) {
  if (Own.empty() || F.isDeleted() || isGeneric(&F))
    return;
  std::string Written = ruleName(F);
  StringRef Name = Written;
  bool IsPrefixed = Name.consume_front(BuiltinPrefix);
  for (const Rule *R : Rules.matching(Name)) {
    if (R->Does != Rule::Kind::ImplementedBy ||
        canonicalName(R->Implementation) == canonicalName(Name) ||
        (IsPrefixed && !R->namesOneFunction()))
      continue;
    keepCalls(S, F);
    if (!IsPrefixed && !llvm::is_contained(Matches[F.getCanonicalDecl()], R))
      Matches[F.getCanonicalDecl()].push_back(R);
  }
}

/// For a function that only the compiler calls. Without a known type, it can
/// stand for a helper of the back end all the same.
static FunctionDecl &declareUndeclared(ASTContext &Context, const Rule &R) {
  QualType Type = libraryTypeOf(Context, R.Function.text());
  if (SmallVector<FunctionDecl *> Declared =
          lookUpFunctions(Context, R.Implementation);
      Type.isNull() && Declared.size() == 1)
    Type = Declared.front()->getType();
  return declareFunction(
      Context, R.Function.text(),
      Type.isNull() ? Context.getFunctionType(Context.VoidTy, {}, {}) : Type,
      /*HasCLinkage=*/true);
}

static SmallVector<FunctionDecl *> implementationsOf(FunctionDecl &F,
                                                     const Rule &R) {
  ASTContext &Context = F.getASTContext();
  auto Warn = [&](const Twine &Reason) {
    warning(Context.getDiagnostics(), {},
            R.place() + quoted(F) + " of type '" + F.getType().getAsString() +
                "' is not served: " + Reason);
    return SmallVector<FunctionDecl *>();
  };
  if (F.isCXXInstanceMember() || F.isConsteval() || F.hasAttr<CUDAGlobalAttr>())
    return Warn(
        "it is a non-static member function, a kernel or a consteval function");
  SmallVector<FunctionDecl *> Found =
      lookUpFunctions(Context, R.Implementation);
  if (Found.empty() && R.Implementation.contains("::") &&
      !Context.getLangOpts().CPlusPlus)
    return Warn("C cannot name '" + R.Implementation + "'");
  if (Found.empty())
    return {&declareFunction(Context, R.Implementation, F.getType(),
                             F.isExternC())};
  llvm::erase_if(Found, [&](FunctionDecl *One) {
    return One->isCXXInstanceMember() || !canImplement(F, *One);
  });
  return Found.empty() ? Warn("no '" + R.Implementation + "' has that type")
                       : Found;
}

SmallVector<FunctionDecl *>
ImplementRules::finish(Sema &S, SmallVectorImpl<VarDecl *> &Anchors) {
  llvm::StringSet<> Declared;
  for (FunctionDecl *F : llvm::make_first_range(Matches))
    Declared.insert(canonicalName(ruleName(*F)));
  for (const Rule *R : Own)
    if (StringRef Name = R->Function.text(); R->namesOneFunction() &&
                                             !Name.contains(':') &&
                                             Declared.insert(Name).second) {
      SmallVector<FunctionDecl *> Precompiled =
          lookUpFunctions(S.Context, Name);
      llvm::erase_if(Precompiled, isGeneric);
      note(S, Precompiled.empty() ? declareUndeclared(S.Context, *R)
                                  : *Precompiled.front());
    }

  SmallVector<FunctionDecl *> Marked;
  for (auto &[First, Matching] : Matches.takeVector()) {
    FunctionDecl &F = *First->getMostRecentDecl();
    SmallVector<Expr *> Args;
    for (const Rule *R : Matching)
      for (FunctionDecl *Implementation : implementationsOf(F, *R)) {
        Implementation->markUsed(S.Context);
        Args.push_back(addressOf(*Implementation, F.getLocation()));
      }
    // Even if it is not served, the calls that keepCalls has kept need its
    // name.
    if (Expr *Address = addressOf(F, F.getLocation());
        !F.isCXXInstanceMember() && F.isExternC())
      Anchors.push_back(makeAnchor(S.Context, identityOf(F, F.getLocation(), 1),
                                   Annotation::Anchor, F.getLocation(),
                                   Address));
    if (Args.empty())
      continue;
    annotate(F, Annotation::ImplementedBy, F.getLocation(), Args);
    Marked.push_back(&F);
  }
  return Marked;
}

} // namespace calltailor
