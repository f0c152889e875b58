#include "clang-plugin/NamedFunctions.h"

#include "clang-plugin/ASTSupport.h"

#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace calltailor {

constexpr llvm::StringLiteral StandInPrefix = "calltailor_implements_";

SmallVector<FunctionDecl *> lookUpFunctions(ASTContext &Context,
                                            StringRef QualifiedName) {
  SmallVector<StringRef> Parts;
  QualifiedName.split(Parts, "::", -1, /*KeepEmpty=*/false);
  SmallVector<Decl *> Found{Context.getTranslationUnitDecl()};
  for (StringRef Part : Parts)
    for (Decl *Outer : std::exchange(Found, {}))
      if (isa<TranslationUnitDecl, NamespaceDecl, RecordDecl>(Outer))
        for (NamedDecl *Inner : cast<DeclContext>(Outer)->lookup(
                 &identifierFor(Context.Idents, Part)))
          Found.push_back(Inner->getUnderlyingDecl());
  SmallVector<FunctionDecl *> Functions;
  for (Decl *D : Found)
    if (auto *F = dyn_cast<FunctionDecl>(D);
        F && !F->isInvalidDecl() &&
        !llvm::is_contained(Functions, F->getMostRecentDecl()))
      Functions.push_back(F->getMostRecentDecl());
  return Functions;
}

FunctionDecl &declareFunction(ASTContext &Context, StringRef QualifiedName,
                              QualType Type, bool HasCLinkage) {
  const SourceManager &Sources = Context.getSourceManager();
  SourceLocation At = Sources.getLocForStartOfFile(Sources.getMainFileID());
  SmallVector<StringRef> Parts;
  QualifiedName.split(Parts, "::", -1, /*KeepEmpty=*/false);
  DeclContext *Scope = Context.getTranslationUnitDecl();
  if (Context.getLangOpts().CPlusPlus && HasCLinkage && Parts.size() == 1)
    Scope = LinkageSpecDecl::Create(
        Context, Scope, At, At, LinkageSpecLanguageIDs::C, /*HasBraces=*/true);
  for (StringRef Part : llvm::drop_end(Parts))
    Scope = NamespaceDecl::Create(Context, Scope, /*Inline=*/false, At, At,
                                  &Context.Idents.get(Part), nullptr,
                                  /*Nested=*/false);
  auto *F = FunctionDecl::Create(
      Context, Scope, At, At, &Context.Idents.get(Parts.back()), Type,
      Context.getTrivialTypeSourceInfo(Type, At), SC_Extern, false, false,
      Type->isFunctionProtoType());
  F->setImplicit();
  SmallVector<ParmVarDecl *> Params;
  if (const auto *Prototype = Type->getAs<FunctionProtoType>())
    for (QualType Param : Prototype->getParamTypes()) {
      Params.push_back(ParmVarDecl::Create(Context, F, At, At, nullptr, Param,
                                           nullptr, SC_None, nullptr));
      Params.back()->setScopeInfo(0, Params.size() - 1);
    }
  F->setParams(Params);
  return *F;
}

QualType libraryTypeOf(ASTContext &Context, StringRef Name) {
  for (StringRef Prefix : {StringRef(BuiltinPrefix), StringRef()}) {
    unsigned ID = Context.Idents.get((Prefix + Name).str()).getBuiltinID();
    ASTContext::GetBuiltinTypeError Failure = ASTContext::GE_None;
    if (ID != 0 && !Context.BuiltinInfo.hasCustomTypechecking(ID))
      if (QualType Type = Context.GetBuiltinType(ID, Failure);
          Failure == ASTContext::GE_None)
        return Type;
  }
  return {};
}

static StringRef nameBehind(const FunctionDecl &F) {
  StringRef Name = F.getIdentifier() ? F.getName() : "";
  return Name.consume_front(StandInPrefix) ? Name : "";
}

void nameStandIn(FunctionDecl &F) {
  ASTContext &Context = F.getASTContext();
  if (StringRef Name = nameBehind(F);
      !Name.empty() && lookUpFunctions(Context, Name).empty())
    F.setDeclName(&Context.Idents.get(Name));
}

SmallVector<FunctionDecl *> functionsMeantBy(FunctionDecl &F) {
  ASTContext &Context = F.getASTContext();
  if (nameBehind(F).empty())
    return {&F};
  SmallVector<FunctionDecl *> All = lookUpFunctions(Context, nameBehind(F)),
                              Fitting;
  llvm::copy_if(All, std::back_inserter(Fitting), [&](FunctionDecl *One) {
    return isSameSignature(Context, F.getType(), One->getType());
  });
  if (!Fitting.empty())
    return Fitting;
  // C++ overloads memchr on const, and both forms name the C function's symbol.
  for (FunctionDecl *One : All)
    if (const auto *Label = One->getAttr<AsmLabelAttr>();
        Label && Context.getLangOpts().CPlusPlus &&
        One->getNumParams() == F.getNumParams()) {
      F.addAttr(Label->clone(Context));
      return {&F};
    }
  if (!All.empty())
    error(Context.getDiagnostics(), F.getLocation(),
          quoted(*All.front()) + " is declared with type '" +
              All.front()->getType().getAsString() + "', not '" +
              F.getType().getAsString() + "'");
  return {};
}

/// Clang makes plain instructions of these, or the intrinsic of another
/// function.
static bool isExpanded(StringRef Name) {
  auto IsMath = [](StringRef Plain) {
    return llvm::is_contained({"conj", "creal", "cimag", "scalbn", "finite"},
                              Plain);
  };
  return llvm::is_contained({"bzero", "bcopy", "mempcpy", "abs", "labs",
                             "llabs", "ffs", "ffsl", "ffsll"},
                            Name) ||
         IsMath(Name) ||
         ((Name.consume_back("f") || Name.consume_back("l")) && IsMath(Name));
}

/// Clang turns a call of sinl into the intrinsic for its format. Where that is
/// the format of double, the call could not be told from one of sin any more.
static bool sharesFormat(const FunctionDecl &F) {
  if (F.getNumParams() == 0)
    return false;
  ASTContext &Context = F.getASTContext();
  auto HasFormatOf = [&](QualType Own, QualType Narrower) {
    return Context.hasSameUnqualifiedType(F.getParamDecl(0)->getType(), Own) &&
           &Context.getFloatTypeSemantics(Own) ==
               &Context.getFloatTypeSemantics(Narrower);
  };
  return HasFormatOf(Context.LongDoubleTy, Context.DoubleTy) ||
         HasFormatOf(Context.DoubleTy, Context.FloatTy);
}

void keepCalls(Sema &S, FunctionDecl &F) {
  StringRef Plain = F.getBuiltinID() != 0 ? F.getName() : "";
  bool IsPrefixed = Plain.consume_front(BuiltinPrefix);
  if (Plain.empty() || (!isExpanded(Plain) && !sharesFormat(F)))
    return;
  if (!IsPrefixed)
    for (FunctionDecl *Declaration : F.redecls())
      Declaration->dropAttr<BuiltinAttr>();
  // The lowering joins the two names again.
  ASTContext &Context = F.getASTContext();
  IdentifierInfo &Name = Context.Idents.get((BuiltinPrefix + Plain).str());
  unsigned ID = Name.getBuiltinID();
  if (ID == 0 || Context.BuiltinInfo.isConstantEvaluated(ID))
    return;
  auto Found = Context.getTranslationUnitDecl()->lookup(&Name);
  if (NamedDecl *Builtin = Found.empty() && S.TUScope
                               ? S.LazilyCreateBuiltin(&Name, ID, S.TUScope,
                                                       false, F.getLocation())
                               : Found.find_first<FunctionDecl>())
    Builtin->dropAttr<BuiltinAttr>();
}

} // namespace calltailor
