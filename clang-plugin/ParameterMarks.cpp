#include "clang-plugin/ParameterMarks.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/KernelLaunches.h"
#include "clang-plugin/KeyFields.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/Template.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace calltailor {

static void inherit(Sema &S, const Decl &From, Decl &To, FunctionDecl &Owner) {
  for (const auto *Mark : From.specific_attrs<AnnotateAttr>()) {
    std::optional<Annotation> Ours = decode(*Mark);
    if (!Ours || !Ours->isWritten() || findAnnotation(To, Ours->Is))
      continue;
    SmallVector<Expr *> Args(Mark->args());
    if (llvm::any_of(Args, [](Expr *Arg) { return !isa<ConstantExpr>(Arg); })) {
      Sema::InstantiatingTemplate Instantiating(S, Mark->getLocation(), &Owner);
      LocalInstantiationScope Scope(S);
      SmallVector<Expr *> Instances;
      if (Instantiating.isInvalid() ||
          S.SubstExprs(Args, /*IsCall=*/false,
                       S.getTemplateInstantiationArgs(&Owner), Instances) ||
          !S.ConstantFoldAttrArgs(*Mark, Instances))
        continue;
      Args = Instances;
    }
    annotate(To, *Ours, Mark->getLocation(), Args);
  }
}

void inheritMarks(Sema &S, FunctionDecl &F) {
  const FunctionDecl *Source = F.getTemplateInstantiationPattern();
  auto *Method = dyn_cast<CXXMethodDecl>(&F);
  if (Method && Method->isLambdaStaticInvoker())
    Source = Method->getParent()->getLambdaCallOperator();
  else if (Source)
    inherit(S, *Source, F, F);
  if (!Source || Source == &F)
    return;
  // With one pack, that pack stands for all the surplus parameters.
  auto IsPack = [](const ParmVarDecl *P) { return P->isParameterPack(); };
  if (llvm::count_if(Source->parameters(), IsPack) > 1)
    return;
  unsigned Next = 0;
  for (const ParmVarDecl *Param : Source->parameters()) {
    unsigned Count =
        IsPack(Param) ? F.getNumParams() + 1 - Source->getNumParams() : 1;
    for (; Count > 0 && Next < F.getNumParams(); --Count)
      inherit(S, *Param, *F.getParamDecl(Next++), F);
  }
}

static bool isNull(const APValue &Value) {
  return Value.isInt() ? Value.getInt().isZero()
                       : Value.isLValue() && Value.isNullPointer();
}

std::string whyNotListed(const Expr &Value, const ParmVarDecl &Param) {
  ASTContext &Context = Param.getASTContext();
  QualType Type = Param.getType().getUnqualifiedType();
  std::string Misfit = " does not fit the type '" + Type.getAsString() +
                       "' of parameter '" + Param.getName().str() + "'";
  APValue Folded = cast<ConstantExpr>(Value).getAPValueResult();
  std::string Shown =
      "the value " + Folded.getAsString(Context, Value.getType());
  if (Type->isFunctionPointerType()) {
    const FunctionDecl *F = functionIn(Value);
    bool Fits =
        F ? isSameSignature(Context, F->getType(), Type->getPointeeType())
          : isNull(Folded);
    return Fits ? "" : Shown + Misfit;
  }
  if (!Type->isIntegralOrEnumerationType() || Context.getIntWidth(Type) > 64)
    return "a value list needs a parameter that is an integer of at most 64 "
           "bits, an enum, a boolean or a function pointer, not '" +
           Type.getAsString() + "'";
  if (!Folded.isInt() ||
      (Type->isEnumeralType() && Value.getType()->isEnumeralType() &&
       !Context.hasSameUnqualifiedType(Type, Value.getType())))
    return Shown + Misfit;
  llvm::APSInt Converted =
      Folded.getInt().extOrTrunc(Context.getIntWidth(Type));
  Converted.setIsSigned(Type->isSignedIntegerOrEnumerationType());
  return llvm::APSInt::isSameValue(Converted, Folded.getInt()) ? ""
                                                               : Shown + Misfit;
}

static void completeValueList(FunctionDecl &F, ParmVarDecl &Param, bool HasBody,
                              SmallVectorImpl<VarDecl *> &Anchors) {
  DiagnosticsEngine &Diags = F.getASTContext().getDiagnostics();
  Annotation Values(Annotation::Values), Anchor(Annotation::Listed);
  SmallVector<Expr *> Functions;
  for (const auto *List : Param.specific_attrs<AnnotateAttr>()) {
    if (!isAnnotation(*List, Annotation::List))
      continue;
    // An earlier declaration has had its errors already.
    auto Fail = [&](const Twine &Message) {
      if (!List->isInherited() || F.isTemplateInstantiation())
        error(Diags, List->getLocation(), Message);
    };
    if (F.isVariadic())
      return Fail("a variadic function cannot have a value list");
    llvm::SmallDenseSet<std::pair<const FunctionDecl *, int64_t>> Seen;
    for (Expr *Value : List->args()) {
      if (std::string Reason = whyNotListed(*Value, Param); !Reason.empty())
        return Fail(Reason);
      APValue Folded = cast<ConstantExpr>(Value)->getAPValueResult();
      const FunctionDecl *Listed = functionIn(*Value);
      int64_t Bits =
          Folded.isInt() ? Folded.getInt().extOrTrunc(64).getSExtValue() : 0;
      if (!Seen.insert({Listed, Bits}).second)
        return Fail("the value " +
                    Folded.getAsString(F.getASTContext(), Value->getType()) +
                    " appears twice in the list");
      if (Listed && F.hasAttr<CUDAGlobalAttr>())
        return Fail("a kernel's value list cannot have a function, whose "
                    "address on the device the host does not know");
      if (Listed)
        Functions.push_back(Value);
      else
        Values.Integers.push_back(Bits);
    }
  }
  if (!HasBody || (Values.Integers.empty() && Functions.empty()))
    return;
  SourceLocation At = Param.getLocation();
  Values.Identity = Anchor.Identity =
      identityOf(F, At, Param.getFunctionScopeIndex());
  annotate(Param, Values, At);
  if (!Functions.empty())
    Anchors.push_back(
        makeAnchor(F.getASTContext(), Anchor.Identity, Anchor, At, Functions));
}

SmallVector<int64_t, 0> listedIntegers(const ParmVarDecl &Param) {
  if (const AnnotateAttr *Checked = findAnnotation(Param, Annotation::Values))
    return decode(*Checked)->Integers;
  SmallVector<int64_t, 0> Integers;
  for (const auto *List : Param.specific_attrs<AnnotateAttr>())
    if (isAnnotation(*List, Annotation::List))
      for (const Expr *Value : List->args())
        if (APValue Folded = cast<ConstantExpr>(Value)->getAPValueResult();
            Folded.isInt())
          Integers.push_back(Folded.getInt().extOrTrunc(64).getSExtValue());
  return Integers;
}

/// See Annotation::Values for why the code generator must not get them.
static void dropListArguments(ParmVarDecl &Param) {
  const AnnotateAttr *First = findAnnotation(Param, Annotation::List);
  if (!First)
    return;
  annotate(Param, Annotation::List, First->getLocation());
  llvm::erase_if(Param.getAttrs(), [](const Attr *Any) {
    const auto *List = dyn_cast<AnnotateAttr>(Any);
    return List && isAnnotation(*List, Annotation::List) &&
           List->args_size() > 0;
  });
}

static bool isOneArgument(const ParmVarDecl *Param) {
  QualType Type = Param->getType();
  const ASTContext &Context = Param->getASTContext();
  return !Param->hasAttr<PassObjectSizeAttr>() &&
         (Type->isPointerType() || Type->isReferenceType() ||
          ((Type->isIntegralOrEnumerationType() ||
            Type->isRealFloatingType()) &&
           !Type->isIncompleteType() && Context.getTypeSize(Type) <= 64));
}

static std::pair<Annotation::Side, unsigned> placeOf(const FunctionDecl &F,
                                                     unsigned Index) {
  ArrayRef<ParmVarDecl *> Params = F.parameters();
  if (isa<CXXConstructorDecl>(F) && // It may have a hidden last argument.
      F.getASTContext().getTargetInfo().getCXXABI().isMicrosoft())
    return {Annotation::Side::Neither, 0};
  if (llvm::all_of(Params.drop_front(Index), isOneArgument))
    return {Annotation::Side::Back, Params.size() - Index - 1};
  const auto *Method = dyn_cast<CXXMethodDecl>(&F);
  bool HasThis = Method && Method->isImplicitObjectMemberFunction();
  if (!isa<CXXConstructorDecl>(F) &&
      llvm::all_of(Params.take_front(Index + 1), isOneArgument))
    return {Annotation::Side::Front, Index + HasThis};
  return {Annotation::Side::Neither, 0};
}

void recordName(ParmVarDecl &Param) {
  if (!Param.getIdentifier() || findAnnotation(Param, Annotation::Named))
    return;
  Annotation Name(Annotation::Named);
  Name.Name = Param.getName();
  annotate(Param, Name, Param.getLocation());
}

static std::string whyNeverConstant(const FunctionDecl &F,
                                    const ParmVarDecl &Param) {
  return F.hasAttr<CUDAGlobalAttr>() ? whyNoLaunchConstant(Param) : "";
}

/// The IR has one type for all pointers, those to a passed object included.
static void completeKey(ParmVarDecl &Param) {
  const AnnotateAttr *Mark = findAnnotation(Param, Annotation::Jit);
  if (!Mark)
    return;
  QualType Type = Param.getType();
  if (Type->isFunctionPointerType() || Type->isFunctionReferenceType())
    annotate(Param, Annotation::Code, Param.getLocation());
  if (Type->isRecordType() && !Type->isDependentType()) {
    Annotation Counted(Annotation::KeyFields);
    Counted.Integers = keyFieldsOf(Type, Param.getASTContext());
    annotate(Param, Counted, Param.getLocation());
  }
}

static void recordPlacesOfCalls(FunctionDecl &F) {
  if (!F.hasAttr<ErrorAttr>())
    F.addAttr(ErrorAttr::CreateImplicit(F.getASTContext(), MustWarning, {},
                                        ErrorAttr::GNU_warning));
}

void completeParameterMarks(FunctionDecl &F,
                            SmallVectorImpl<VarDecl *> &Anchors) {
  if (findAnnotation(F, Annotation::Must))
    recordPlacesOfCalls(F);
  bool HasBody = F.doesThisDeclarationHaveABody() && !F.hasAttr<NakedAttr>();
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&F))
    HasBody |= Method->isLambdaStaticInvoker();
  bool IsKernel = F.hasAttr<CUDAGlobalAttr>();
  for (auto [Index, Param] : llvm::enumerate(F.parameters())) {
    if (!isMarked(*Param))
      continue;
    if (IsKernel)
      markKernel(F, Anchors);
    if (!whyNeverConstant(F, *Param).empty()) {
      // A template's own mark could not be judged yet.
      if (F.isTemplateInstantiation() && HasBody)
        checkPlacement(*Param);
      continue;
    }
    bool Must = findAnnotation(*Param, Annotation::Must);
    if (Must)
      recordPlacesOfCalls(F);
    if (!findAnnotation(*Param, Annotation::Values))
      completeValueList(F, *Param, HasBody, Anchors);
    if (HasBody) {
      recordName(*Param);
      completeKey(*Param);
    }
    if (HasBody && IsKernel) {
      Annotation Launched(Annotation::Launched);
      Launched.IsMust = Must;
      Launched.Position = static_cast<int>(Index);
      annotate(*Param, Launched, Param->getLocation());
    }
    if (HasBody && Param->getType()->isRecordType())
      annotate(*Param, Annotation::Fields, Param->getLocation());
    // An extern template has a body here that Clang may still not emit, and so
    // has a module's function for its importers.
    if (!HasBody || F.isInlined() || F.isTemplateInstantiation() ||
        F.getOwningModule()) {
      Annotation Declared(Annotation::Declared);
      Declared.Name = Param->getName();
      Declared.IsMust = Must;
      std::tie(Declared.CountedFrom, Declared.Distance) = placeOf(F, Index);
      if (IsKernel) {
        Declared.Position = static_cast<int>(Index);
        Declared.Integers = listedIntegers(*Param);
      }
      annotate(F, Declared, Param->getLocation());
    }
  }
  if (HasBody)
    for (ParmVarDecl *Param : F.parameters())
      dropListArguments(*Param);
}

void checkPlacement(const ParmVarDecl &Param) {
  const AnnotateAttr *Must = findAnnotation(Param, Annotation::Must);
  const AnnotateAttr *Mark =
      Must ? Must : findAnnotation(Param, Annotation::Jit);
  if (!Mark)
    Mark = findAnnotation(Param, Annotation::Always);
  auto Report = [&](const Twine &Reason) {
    (Must ? error : warning)(
        Param.getASTContext().getDiagnostics(), Mark->getLocation(),
        Twine("'") + decode(*Mark)->spelling() + "' has no effect: " + Reason);
  };
  const auto *F = dyn_cast<FunctionDecl>(Param.getDeclContext());
  if (!F || !llvm::is_contained(F->parameters(), &Param))
    return Report("this is not a parameter of a function declaration; a mark "
                  "is not part of a function's type");
  if (std::string Reason = whyNeverConstant(*F, Param); !Reason.empty())
    return Report(Reason);
  if (F->hasAttr<CUDAGlobalAttr>() && findAnnotation(Param, Annotation::Jit))
    warning(Param.getASTContext().getDiagnostics(), Mark->getLocation(),
            "'jit_specialize' has no effect at run time: a kernel is compiled "
            "only for the constants at its launches and in its value list");
  const FunctionDecl *Definition = nullptr;
  unsigned Index = Param.getFunctionScopeIndex();
  if (!F->isDefined(Definition) || Index >= Definition->getNumParams())
    return;
  const ParmVarDecl &Defined = *Definition->getParamDecl(Index);
  if (!findAnnotation(Defined, decode(*Mark)->Is) ||
      (findAnnotation(Param, Annotation::List) &&
       !findAnnotation(Defined, Annotation::List)))
    Report("it comes after the definition of " + quoted(*F));
}

} // namespace calltailor
