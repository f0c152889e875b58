// Attributes.cpp: teaches the parser the attributes, each of which becomes an
// annotation. What needs the complete function is checked by MarkConsumer.
#include "clang-plugin/Attributes.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/AttributeSyntax.h"
#include "clang-plugin/ImplementedBy.h"
#include "clang-plugin/NamedFunctions.h"
#include "common/Compat.h"

#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace calltailor {

WrittenMarks &WrittenMarks::current() {
  static thread_local WrittenMarks Marks;
  return Marks;
}

/// The parser hands over a bare first name without looking it up.
static Expr *argumentOf(Sema &S, const ParsedAttr &Attribute, unsigned Index) {
  if (!Attribute.isArgIdent(Index))
    return Attribute.getArgAsExpr(Index);
  const IdentifierLoc &Name = *Attribute.getArgAsIdent(Index);
  LookupResult Found(S, compat::identifierOf(Name), compat::locationOf(Name),
                     Sema::LookupOrdinaryName);
  S.LookupName(Found, S.getCurScope(), /*AllowBuiltinCreation=*/true);
  if (Found.empty()) {
    error(S.getDiagnostics(), Found.getNameLoc(),
          "'" + compat::identifierOf(Name)->getName() +
              "' is not declared; declare it before the attribute");
    return nullptr;
  }
  if (Found.isAmbiguous()) // The lookup reports that itself.
    return nullptr;
  return S.BuildDeclarationNameExpr({}, Found, /*NeedsADL=*/false).get();
}

static bool collectArguments(Sema &S, const ParsedAttr &Attribute,
                             SmallVectorImpl<Expr *> &Args) {
  for (unsigned Index = 0; Index < Attribute.getNumArgs(); ++Index)
    Args.push_back(argumentOf(S, Attribute, Index));
  return llvm::all_of(Args,
                      [](Expr *Arg) { return Arg && !Arg->containsErrors(); });
}

namespace {

class Mark : public AttributeSyntax {
public:
  using AttributeSyntax::AttributeSyntax;

  AttrHandling handleDeclAttribute(Sema &S, Decl *D,
                                   const ParsedAttr &Attribute) const final {
    WrittenMarks::current().Any = true;
    apply(S, *D, Attribute);
    return AttributeApplied;
  }

protected:
  virtual void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const = 0;

  void reportMisplaced(Sema &S, const ParsedAttr &Attribute,
                       StringRef Subject) const {
    error(S.getDiagnostics(), Attribute.getLoc(),
          Twine("'") + Name + "' applies only to " + Subject);
  }

  ParmVarDecl *markParameter(Sema &S, Decl &D, const ParsedAttr &Attribute,
                             Annotation::Kind Is) const {
    auto *Param = dyn_cast<ParmVarDecl>(&D);
    if (!Param) {
      reportMisplaced(S, Attribute, "a parameter of a function");
      return nullptr;
    }
    annotate(D, Is, Attribute.getLoc());
    WrittenMarks::current().Parameters.push_back(Param);
    return Param;
  }
};

struct AlwaysSpecialize final : Mark {
  AlwaysSpecialize() : Mark("always_specialize", true) {}

  void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const override {
    ParmVarDecl *Param = markParameter(S, D, Attribute, Annotation::Always);
    SmallVector<Expr *> Values;
    if (!Param || !collectArguments(S, Attribute, Values) || Values.empty())
      return;
    for (Expr *&Value : Values)
      if (Value->getType() == S.Context.OverloadTy &&
          !(Value = convertTo(S, Param->getType(), *Value)))
        return;
    if (S.ConstantFoldAttrArgs(Attribute, Values))
      annotate(D, Annotation::List, Attribute.getLoc(), Values);
  }
};

struct MustSpecialize final : Mark {
  MustSpecialize() : Mark("must_specialize", false) {}

  void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const override {
    markParameter(S, D, Attribute, Annotation::Must);
  }
};

struct JitSpecialize final : Mark {
  JitSpecialize() : Mark("jit_specialize", false) {}

  void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const override {
    markParameter(S, D, Attribute, Annotation::Jit);
  }
};

template <Annotation::Kind Is> struct FunctionMark final : Mark {
  FunctionMark() : Mark(Annotation(Is).spelling(), false) {}

  void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const override {
    if (!isa<FunctionDecl>(D))
      return reportMisplaced(S, Attribute, "a function");
    annotate(D, Is, Attribute.getLoc());
  }
};

struct ImplementedBy final : Mark {
  ImplementedBy() : Mark("implemented_by", true) { NumArgs = 1; }

  void apply(Sema &S, Decl &D, const ParsedAttr &Attribute) const override {
    auto *F = dyn_cast<FunctionDecl>(&D);
    if (!F)
      return reportMisplaced(S, Attribute, "a function");
    nameStandIn(*F);
    SmallVector<Expr *> Names;
    if (collectArguments(S, Attribute, Names) &&
        resolveImplementations(S, *F, Names) &&
        S.ConstantFoldAttrArgs(Attribute, Names))
      annotate(D, Annotation::ImplementedBy, Attribute.getLoc(), Names);
  }
};

const ParsedAttrInfoRegistry::Add<AlwaysSpecialize> A("always_specialize", "");
const ParsedAttrInfoRegistry::Add<MustSpecialize> B("must_specialize", "");
const ParsedAttrInfoRegistry::Add<FunctionMark<Annotation::Internalize>>
    C("internalize", "");
const ParsedAttrInfoRegistry::Add<ImplementedBy> D("implemented_by", "");
const ParsedAttrInfoRegistry::Add<JitSpecialize> E("jit_specialize", "");
const ParsedAttrInfoRegistry::Add<FunctionMark<Annotation::CallsOriginal>>
    F("calls_original", "");

} // namespace
} // namespace calltailor
