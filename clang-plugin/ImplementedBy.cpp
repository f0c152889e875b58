#include "clang-plugin/ImplementedBy.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/NamedFunctions.h"

#include "clang/AST/ExprCXX.h"
#include "clang/Basic/CodeGenOptions.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/Sequence.h"

using namespace clang;

namespace calltailor {

/// The type and the number of the lanes, of a fixed or a scalable vector.
static std::optional<std::pair<QualType, llvm::ElementCount>>
lanesOf(QualType Type, ASTContext &Context) {
  if (const auto *Vector = Type->getAs<VectorType>())
    return {{Vector->getElementType(),
             llvm::ElementCount::getFixed(Vector->getNumElements())}};
  if (!Type->isSveVLSBuiltinType())
    return std::nullopt;
  ASTContext::BuiltinVectorTypeInfo Info =
      Context.getBuiltinVectorTypeInfo(Type->castAs<BuiltinType>());
  return {{Info.ElementType, Info.EC}};
}

/// Whether \p Candidate is \p F with each type widened to the same number of
/// lanes. A scalable one may take a mask as well.
static bool isVectorVariant(const FunctionDecl &F,
                            const FunctionDecl &Candidate) {
  ASTContext &Context = F.getASTContext();
  auto Result = lanesOf(Candidate.getReturnType(), Context);
  if (!Result || F.isVariadic() || Candidate.isVariadic())
    return false;
  bool IsMasked =
      Result->second.isScalable() && Candidate.getNumParams() > 0 &&
      Candidate.parameters().back()->getType()->isSpecificBuiltinType(
          BuiltinType::SveBool);
  auto Widens = [&](QualType Scalar, QualType Wide) {
    auto Lanes = lanesOf(Wide, Context);
    return Lanes && Lanes->second == Result->second &&
           Context.hasSameUnqualifiedType(Scalar, Lanes->first);
  };
  return F.getNumParams() + IsMasked == Candidate.getNumParams() &&
         Widens(F.getReturnType(), Candidate.getReturnType()) &&
         llvm::all_of(llvm::seq(F.getNumParams()), [&](unsigned Index) {
           return Widens(F.getParamDecl(Index)->getType(),
                         Candidate.getParamDecl(Index)->getType());
         });
}

static bool hasTypeOf(const FunctionDecl &F, const FunctionDecl &Candidate) {
  return isSameSignature(F.getASTContext(), F.getType(), Candidate.getType());
}

bool canImplement(const FunctionDecl &F, const FunctionDecl &Candidate) {
  return hasTypeOf(F, Candidate) || isVectorVariant(F, Candidate);
}

/// Whether the attributes of its type let \p Candidate take the calls of \p F.
static bool takesCallsOf(const FunctionDecl &F, const FunctionDecl &Candidate,
                         const CodeGenOptions &CodeGen) {
  auto Convention = [&](const FunctionDecl &D) {
    const auto *Type = D.getType()->castAs<FunctionType>();
    const auto *Prototype = dyn_cast<FunctionProtoType>(Type);
    unsigned Registers = 0;
    if (D.getASTContext().getTargetInfo().getTriple().getArch() ==
        llvm::Triple::x86)
      Registers = Type->getHasRegParm() ? Type->getRegParmType()
                                        : CodeGen.NumRegisterParameters;
    return std::pair(Registers,
                     Prototype ? Prototype->getAArch64SMEAttributes() : 0);
  };
  auto SavesAllRegisters = [](const FunctionDecl &D) {
    return D.getType()
        ->castAs<FunctionType>()
        ->getExtInfo()
        .getNoCallerSavedRegs();
  };
  auto [Wanted, Offered] = std::pair(Convention(F), Convention(Candidate));
  if (Offered.second & FunctionType::SME_PStateSMCompatibleMask) // In any mode.
    for (unsigned *Modes : {&Wanted.second, &Offered.second})
      *Modes &= ~(FunctionType::SME_PStateSMCompatibleMask |
                  FunctionType::SME_PStateSMEnabledMask);
  return Wanted == Offered &&
         (!SavesAllRegisters(F) || SavesAllRegisters(Candidate));
}

/// HIP and CUDA compile a file once for the host and once for each device.
static bool existsOnThisSide(const FunctionDecl &F) {
  const LangOptions &Language = F.getASTContext().getLangOpts();
  bool OnDevice = F.hasAttr<CUDADeviceAttr>();
  return !Language.CUDA ||
         (Language.CUDAIsDevice ? OnDevice
                                : !OnDevice || F.hasAttr<CUDAHostAttr>());
}

Expr *convertTo(Sema &S, QualType Type, Expr &From) {
  SourceLocation At = From.getExprLoc();
  return S
      .BuildCXXNamedCast(At, tok::kw_static_cast,
                         S.Context.getTrivialTypeSourceInfo(Type, At), &From,
                         At, At)
      .get();
}

static QualType pointerTo(const FunctionDecl &F) {
  ASTContext &Context = F.getASTContext();
  return Context.getPointerType(
      Context.getFunctionTypeWithExceptionSpec(F.getType(), EST_None));
}

static bool pickOverloads(Sema &S, FunctionDecl &F, Expr &Name,
                          SmallVectorImpl<Expr *> &Picked) {
  OverloadExpr &Set = *OverloadExpr::find(&Name).Expression;
  SmallVector<FunctionDecl *> Scalars, Vectors;
  for (NamedDecl *Member : Set.decls()) {
    auto *Candidate = dyn_cast<FunctionDecl>(Member->getUnderlyingDecl());
    if (!Candidate || Set.hasExplicitTemplateArgs())
      continue;
    if (hasTypeOf(F, *Candidate))
      Scalars.push_back(Candidate);
    else if (isVectorVariant(F, *Candidate))
      Vectors.push_back(Candidate);
  }
  if (llvm::any_of(Scalars, [](auto *Candidate) {
        return existsOnThisSide(*Candidate);
      }))
    llvm::erase_if(
        Scalars, [](auto *Candidate) { return !existsOnThisSide(*Candidate); });
  DeclAccessPair Access;
  if (Scalars.empty())
    if (FunctionDecl *Instance = S.ResolveAddressOfOverloadedFunction(
            &Name, pointerTo(F), /*Complain=*/false, Access))
      Scalars.push_back(Instance);
  if (Scalars.empty() && Vectors.empty())
    if (FunctionDecl *Only =
            S.ResolveSingleFunctionTemplateSpecialization(&Set))
      Vectors.push_back(Only);

  if (Scalars.size() > 1 || Scalars.size() + Vectors.size() == 0) {
    error(S.getDiagnostics(), Name.getExprLoc(),
          "'" + Set.getName().getAsString() + "' is ambiguous: " +
              (Scalars.empty() ? "no single one" : "more than one") +
              " of its overloads has the type of " + quoted(F));
    return false;
  }
  for (FunctionDecl *Candidate :
       llvm::concat<FunctionDecl *>(Scalars, Vectors)) {
    S.MarkFunctionReferenced(Name.getExprLoc(), Candidate);
    Picked.push_back(addressOf(*Candidate, Name.getExprLoc()));
  }
  return true;
}

bool resolveImplementations(Sema &S, FunctionDecl &F,
                            SmallVectorImpl<Expr *> &Names) {
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&F);
      F.isConsteval() || F.hasAttr<CUDAGlobalAttr>() ||
      (Method && !Method->isStatic() && !Method->isOutOfLine())) {
    error(S.getDiagnostics(), Names.front()->getExprLoc(),
          "'implemented_by' does not apply to a non-static member function, a "
          "kernel or a consteval function");
    return false;
  }
  SmallVector<Expr *> Resolved;
  for (Expr *Name : Names) {
    bool IsSet = Name->getType() == S.Context.OverloadTy;
    if (Name->isTypeDependent() || (IsSet && F.getType()->isDependentType())) {
      // The cast picks the overload once the template is instantiated.
      Resolved.push_back(Resolved.empty() ? convertTo(S, pointerTo(F), *Name)
                                          : Name);
      if (!Resolved.back())
        return false;
    } else if (!IsSet) {
      Resolved.push_back(Name);
    } else if (!pickOverloads(S, F, *Name, Resolved)) {
      return false;
    }
  }
  Names.assign(Resolved);
  return true;
}

/// The scalar implementation or null, and then the vector variants. Nothing
/// after an error.
static SmallVector<FunctionDecl *, 2>
functionsIn(const AnnotateAttr &Attribute, FunctionDecl &F,
            const CodeGenOptions &CodeGen) {
  auto Fail = [&](const Twine &Message) {
    error(F.getASTContext().getDiagnostics(), Attribute.getLocation(), Message);
    return SmallVector<FunctionDecl *, 2>();
  };
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&F);
      Method && !Method->isStatic())
    return Fail("'implemented_by' does not apply to a non-static member "
                "function");
  SmallVector<FunctionDecl *, 2> Functions{nullptr};
  for (const Expr *Arg : Attribute.args()) {
    FunctionDecl *Candidate = functionIn(*Arg);
    if (!Candidate)
      return Fail("each argument of 'implemented_by' must name a function");
    if (llvm::is_contained(Functions, Candidate->getCanonicalDecl()))
      continue;
    if (isVectorVariant(F, *Candidate))
      Functions.push_back(Candidate->getCanonicalDecl());
    else if (!hasTypeOf(F, *Candidate) || !takesCallsOf(F, *Candidate, CodeGen))
      return Fail(quoted(*Candidate) + " has type '" +
                  Candidate->getType().getAsString() +
                  "', but an implementation of " + quoted(F) + " needs type '" +
                  F.getType().getAsString() + "' or a vector form of it");
    else if (Functions.front())
      return Fail(quoted(F) + " has two implementations, " +
                  quoted(*Functions.front()) + " and " + quoted(*Candidate));
    else
      Functions.front() = Candidate->getCanonicalDecl();
  }
  return Functions;
}

bool Implementations::record(FunctionDecl &F, const Functions &New,
                             SourceLocation At) {
  DiagnosticsEngine &Diags = F.getASTContext().getDiagnostics();
  const FunctionDecl *Key = F.getCanonicalDecl();
  std::string Chain = quoted(F);
  for (const FunctionDecl *Next = New.front(); Next;) {
    Chain += " -> " + quoted(*Next);
    if (Next == Key) {
      error(Diags, At, "'implemented_by' forms a cycle: " + Chain);
      return false;
    }
    auto Found = Known.find(Next);
    Next = Found == Known.end() ? nullptr : Found->second.front();
  }
  auto [Entry, IsNew] = Known.try_emplace(Key, New);
  Functions &All = Entry->second;
  if (!All.front() && New.front()) {
    All.front() = New.front();
    IsNew = true;
  }
  if (New.front() && All.front() != New.front()) {
    error(Diags, At,
          quoted(F) + " has two implementations, " + quoted(*All.front()) +
              " and " + quoted(*New.front()));
    return false;
  }
  for (FunctionDecl *Candidate : New)
    if (Candidate && !llvm::is_contained(All, Candidate)) {
      All.push_back(Candidate);
      IsNew = true;
    }
  return IsNew;
}

void Implementations::add(Sema &S, FunctionDecl &Written,
                          SmallVectorImpl<VarDecl *> &Anchors) {
  SmallVector<const AnnotateAttr *> Attributes;
  for (const auto *Attribute : Written.specific_attrs<AnnotateAttr>())
    if (isAnnotation(*Attribute, Annotation::ImplementedBy) &&
        Checked.insert({Written.getCanonicalDecl(), Attribute->getLocation()})
            .second)
      Attributes.push_back(Attribute);
  if (Attributes.empty())
    return;
  for (FunctionDecl *F : functionsMeantBy(Written)) {
    if (const auto *Label = F->getAttr<AsmLabelAttr>();
        Label && Label->getLabel().ends_with("_chk") && F->getIdentifier() &&
        !F->getName().ends_with("_chk")) {
      warning(S.getDiagnostics(), Attributes.front()->getLocation(),
              quoted(*F) +
                  " is not served: _FORTIFY_SOURCE has renamed it to '" +
                  Label->getLabel() + "', whose check cannot be kept");
      continue;
    }
    SourceLocation Changed;
    for (const AnnotateAttr *Attribute : Attributes) {
      Functions New = functionsIn(*Attribute, *F, CodeGen);
      // A function of the C library has intrinsics on the other side too.
      if (!New.empty() &&
          existsOnThisSide(
              *(New.front() ? New.front() : New.back())->getMostRecentDecl()) &&
          (existsOnThisSide(*F) || !F->isDefined()) &&
          record(*F, New, Attribute->getLocation()))
        Changed = Attribute->getLocation();
    }
    if (Changed.isInvalid())
      continue;
    ServesConstexpr |= F->isConstexpr() || F->getBuiltinID() != 0;
    keepCalls(S, *F);
    SmallVector<Expr *> Args{addressOf(*F, Changed)};
    for (FunctionDecl *Candidate : Known[F->getCanonicalDecl()])
      Args.push_back(
          addressOf(Candidate ? *Candidate->getMostRecentDecl() : *F, Changed));
    Annotation Anchor(Annotation::Anchor);
    Anchor.Location = Changed.getRawEncoding();
    Anchors.push_back(makeAnchor(S.Context,
                                 identityOf(*F, Changed, Args.size()), Anchor,
                                 Changed, Args));
  }
}

} // namespace calltailor
