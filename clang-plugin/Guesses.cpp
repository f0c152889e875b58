#include "clang-plugin/Guesses.h"

#include "clang-plugin/ASTSupport.h"
#include "common/Limits.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/IgnoreExpr.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace calltailor {

std::optional<int64_t> Scalar::bits() const {
  if (Size > 8)
    return std::nullopt;
  if (Number.isInt())
    return Number.getInt().extOrTrunc(64).getExtValue();
  if (Number.isFloat())
    return Number.getFloat().bitcastToAPInt().zextOrTrunc(64).getSExtValue();
  if (Number.isLValue() && Number.isNullPointer())
    return 0;
  return std::nullopt;
}

Scalar Guess::at(uint64_t Offset) const {
  auto Found = Parts.find(Offset);
  return Found == Parts.end() ? Scalar() : Found->second;
}

Guess Guess::pointee() const {
  Scalar Pointer = at();
  return Pointer.Pointee ? *Pointer.Pointee : Guess();
}

Guess Guess::slice(uint64_t Offset, uint64_t Size) const {
  Guess Part;
  for (auto One = Parts.lower_bound(Offset);
       One != Parts.end() && One->first - Offset < Size; ++One)
    Part.Parts[One->first - Offset] = One->second;
  return Part;
}

void Guess::put(uint64_t Offset, const Guess &Part) {
  for (const auto &[Within, One] : Part.Parts)
    Parts[Offset + Within] = One;
}

void Guess::replace(uint64_t Offset, uint64_t Size, const Guess &Part) {
  Parts.erase(Parts.lower_bound(Offset),
              Parts.lower_bound(llvm::SaturatingAdd(Offset, Size)));
  put(Offset, Part);
}

static Guess single(Scalar Only) { return {{{0, std::move(Only)}}}; }

static Guess addressOf(Guess Object, const Expr *Name = nullptr) {
  Scalar Pointer;
  if (isa_and_nonnull<DeclRefExpr>(Name))
    Pointer.Target = dyn_cast<VarDecl>(cast<DeclRefExpr>(Name)->getDecl());
  Pointer.Pointee = std::make_shared<Guess>(std::move(Object));
  return single(Pointer);
}

/// Of a value that may be either, only the kernels are kept.
static Guess either(const Guess &A, const Guess &B) {
  Guess Both;
  for (const Guess *One : {&A, &B})
    for (const auto &[Offset, Part] : One->Parts)
      for (const DeclRefExpr *Kernel : Part.Kernels)
        if (!llvm::is_contained(Both.Parts[Offset].Kernels, Kernel))
          Both.Parts[Offset].Kernels.push_back(Kernel);
  return Both;
}

Scope Guesser::enter(const FunctionDecl &Callee, ArrayRef<Expr *> Args,
                     const Scope &Within) {
  Scope Inner;
  Inner.Parameters = Within.Parameters;
  Inner.This = Within.This;
  for (auto [Param, Arg] : llvm::zip(Callee.parameters(), Args))
    Inner.Parameters[Param] = of(*Arg, Within);
  return Inner;
}

Guess Guesser::convert(Guess Value, QualType To) const {
  Scalar One = Value.at();
  if (!To->isScalarType())
    return Value;
  One.Size = sizeInBytes(To, Context);
  if (To->isRealFloatingType() &&
      (One.Number.isInt() || One.Number.isFloat())) {
    llvm::APFloat Real(Context.getFloatTypeSemantics(To));
    bool IsRounded = false;
    if (One.Number.isInt())
      Real.convertFromAPInt(One.Number.getInt(), One.Number.getInt().isSigned(),
                            llvm::RoundingMode::NearestTiesToEven);
    else
      (Real = One.Number.getFloat())
          .convert(Context.getFloatTypeSemantics(To),
                   llvm::RoundingMode::NearestTiesToEven, &IsRounded);
    One.Number = APValue(Real);
  } else if (One.Number.isFloat()) {
    One.Number = APValue();
  }
  return single(One);
}

Guess Guesser::ofName(DeclRefExpr &Name, const Scope &Within) {
  if (Name.getDecl()->hasAttr<CUDAGlobalAttr>()) {
    Scalar Kernel;
    Kernel.Kernels.push_back(&Name);
    return single(Kernel);
  }
  auto *Variable = dyn_cast<VarDecl>(Name.getDecl());
  return Variable ? ofVariable(*Variable, Name, Within) : Guess();
}

Guess Guesser::ofVariable(const VarDecl &Variable, const Stmt &Use,
                          const Scope &Within) {
  if (Variable.getType().isVolatileQualified())
    return {};
  Guess Value = Within.Parameters.lookup(&Variable);
  if (const Expr *Init = Variable.getAnyInitializer();
      Init && !isa<ParmVarDecl>(Variable))
    Value = of(*const_cast<Expr *>(Init), Within);
  const auto *Owner =
      dyn_cast_or_null<FunctionDecl>(Variable.getParentFunctionOrMethod());
  if (Variable.getType().isConstant(Context))
    return Value;
  if (!Owner || !Variable.hasLocalStorage())
    return either(Value, {});
  const Assignments &All = Assigned.try_emplace(Owner, *Owner).first->second;
  for (const Assignment &One : All.before(Variable, Use)) {
    Guess New = One.Value ? of(*One.Value, Within) : Guess();
    if (!One.IsCertain || !One.Value)
      New = either(New, Value.slice(One.Offset, One.Size));
    Value.replace(One.Offset, One.Size, New);
  }
  for (Scalar &One : llvm::make_second_range(Value.Parts))
    One.IsDoubtful |= All.isLent(Variable);
  return Value;
}

Guess Guesser::ofCast(CastExpr &Cast, const Scope &Within) {
  Expr &From = *Cast.getSubExpr();
  switch (Cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
    return addressOf(of(From, Within));
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueToRValue:
  case CK_FunctionToPointerDecay:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
    return of(From, Within);
  case CK_IntegralCast:
    if (Guess Operand = of(From, Within); Operand.at().Symbol != 0)
      return Operand;
    return {};
  default:
    return {};
  }
}

Guess Guesser::ofElement(ArraySubscriptExpr &Element, const Scope &Within) {
  Guess Array = of(*Element.getBase(), Within).pointee(), Any;
  uint64_t Size = sizeInBytes(Element.getType(), Context);
  if (std::optional<int64_t> Index = of(*Element.getIdx(), Within).at().bits())
    return Array.slice(*Index * Size, Size);
  for (uint64_t Offset : llvm::make_first_range(Array.Parts))
    if (Size > 0)
      Any = either(Any, Array.slice(Offset / Size * Size, Size));
  return Any;
}

/// Bases come before fields, and a lambda's captures are its fields.
Guess Guesser::ofList(QualType Type, ArrayRef<Expr *> Inits,
                      const Scope &Within) {
  const auto *Record = Type->getAsCXXRecordDecl();
  SmallVector<std::optional<uint64_t>> Offsets;
  if (const ArrayType *Array = Context.getAsArrayType(Type)) {
    for (size_t Index : llvm::seq(Inits.size()))
      Offsets.push_back(Index * sizeInBytes(Array->getElementType(), Context));
  } else if (Record && !Record->isUnion()) {
    for (const CXXBaseSpecifier &Base : Record->bases())
      Offsets.push_back(
          Context.getASTRecordLayout(Record)
              .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
              .getQuantity());
    for (const FieldDecl *Field : Record->fields())
      if (!Field->isUnnamedBitField())
        Offsets.push_back(offsetOf(*Field));
  }
  Guess Whole;
  for (auto [Offset, Init] : llvm::zip(Offsets, Inits))
    if (Offset && Init)
      Whole.put(*Offset, of(*Init, Within));
  return Whole;
}

/// Where \p E lies in the object of the member function that it is part of.
static std::optional<uint64_t> offsetInThis(const Expr &E) {
  const auto *Member = dyn_cast<MemberExpr>(E.IgnoreParenImpCasts());
  if (!Member)
    return std::nullopt;
  std::optional<uint64_t> Own = offsetOf(*Member->getMemberDecl()),
                          Outer = isa<CXXThisExpr>(Member->getBase()) ? 0
                                  : Member->isArrow()
                                      ? std::nullopt
                                      : offsetInThis(*Member->getBase());
  return Own && Outer ? std::optional(*Own + *Outer) : std::nullopt;
}

/// Its body may only assign to members.
Guess Guesser::ofConstructor(CXXConstructExpr &Call, const Scope &Within) {
  const FunctionDecl *Definition = nullptr;
  if (Call.getConstructor()->isCopyOrMoveConstructor())
    return of(*Call.getArg(0), Within);
  auto *Body = dyn_cast_or_null<CompoundStmt>(
      Call.getConstructor()->getBody(Definition));
  if (!Body)
    return {};
  Scope Inner = enter(*Definition, {Call.getArgs(), Call.getNumArgs()}, Within);
  Inner.This = {};
  for (const CXXCtorInitializer *One :
       cast<CXXConstructorDecl>(Definition)->inits())
    if (One->isDelegatingInitializer())
      Inner.This = of(*One->getInit(), Inner);
    else if (std::optional<uint64_t> Offset = One->isMemberInitializer()
                                                  ? offsetOf(*One->getMember())
                                                  : std::nullopt)
      Inner.This.put(*Offset, of(*One->getInit(), Inner));
  for (Stmt *S : Body->body()) {
    auto [Target, Value] = sidesOfAssignment(*S);
    std::optional<uint64_t> Offset =
        Target ? offsetInThis(*Target) : std::nullopt;
    if (!Offset)
      return {};
    Guess New = of(*Value, Inner);
    Inner.This.replace(*Offset, sizeInBytes(Target->getType(), Context), New);
  }
  return Inner.This;
}

static unsigned returnsIn(const Stmt *S) {
  unsigned Count = isa_and_nonnull<ReturnStmt>(S);
  if (S && !isa<Expr>(S))
    for (const Stmt *Child : S->children())
      Count += returnsIn(Child);
  return Count;
}

/// For a function that returns only at its end.
Guess Guesser::ofCall(CallExpr &Call, const Scope &Within) {
  if (Expr *Operand = forwardedBy(Call))
    return of(*Operand, Within);
  const FunctionDecl *Callee = Call.getDirectCallee();
  auto *Body = Callee ? dyn_cast_or_null<CompoundStmt>(Callee->getBody(Callee))
                      : nullptr;
  auto *Return =
      Body ? dyn_cast_or_null<ReturnStmt>(Body->body_back()) : nullptr;
  if (!Return || !Return->getRetValue() || returnsIn(Body) > 1)
    return {};
  Scope Inner = enter(*Callee, argumentsOf(Call), Within);
  if (auto *Member = dyn_cast<CXXMemberCallExpr>(&Call)) {
    Expr &Object = *Member->getImplicitObjectArgument();
    Inner.This = of(Object, Within);
    if (Object.getType()->isPointerType())
      Inner.This = Inner.This.pointee();
  }
  return of(*Return->getRetValue(), Inner);
}

/// A union may have been written through a member of another type.
static APValue readAs(const Scalar &Held, QualType Type,
                      const ASTContext &Context) {
  std::optional<int64_t> Bits = Held.bits();
  if (!Bits || Held.Size != sizeInBytes(Type, Context))
    return {};
  if (Type->isIntegralOrEnumerationType())
    return APValue(
        llvm::APSInt(llvm::APInt(64, *Bits).trunc(Context.getIntWidth(Type)),
                     !Type->isSignedIntegerOrEnumerationType()));
  if (Type->isRealFloatingType())
    return APValue(llvm::APFloat(Context.getFloatTypeSemantics(Type),
                                 llvm::APInt(64, *Bits).trunc(8 * Held.Size)));
  return Type->isPointerType() && Held.Number.isLValue() ? Held.Number
                                                         : APValue();
}

/// Clang's evaluator does the work, while what is read or called stands as a
/// constant.
Guess Guesser::ofNumber(Expr &E, const Scope &Within) {
  SmallVector<std::pair<Stmt **, Stmt *>> Replaced;
  bool IsDoubtful = false;
  for (SmallVector<Stmt *> Pending{&E}; !Pending.empty();)
    for (Stmt *&S : Pending.pop_back_val()->children()) {
      auto *Part = dyn_cast_or_null<Expr>(S);
      if (!Part || isa<LambdaExpr, StmtExpr>(S))
        continue;
      if (!(isa<CallExpr>(S) && Part->isPRValue()) &&
          !(isa<CastExpr>(S) &&
            cast<CastExpr>(S)->getCastKind() == CK_LValueToRValue)) {
        Pending.push_back(S);
        continue;
      }
      Scalar Read = of(*Part, Within).at();
      if (APValue Number = readAs(Read, Part->getType(), Context);
          Number.hasValue()) {
        IsDoubtful |= Read.IsDoubtful;
        Replaced.emplace_back(&S, S);
        S = ConstantExpr::Create(Context, Part, Number);
      }
    }
  Expr::EvalResult Result;
  Scalar Found;
  if (E.EvaluateAsRValue(Result, Context))
    Found = {Result.Val, sizeInBytes(E.getType(), Context)};
  for (auto [Slot, Original] : Replaced)
    *Slot = Original;
  if (!Found.bits()) {
    llvm::FoldingSetNodeID Text;
    E.Profile(Text, Context, /*Canonical=*/true);
    Found = {{}, 0, size_t(Text.ComputeHash()) + 1};
  }
  Found.IsDoubtful = IsDoubtful;
  return single(Found);
}

Guess Guesser::compute(Expr &E, const Scope &Within) {
  auto Of = [&](Expr *Part) { return of(*Part, Within); };
  auto *Unary = dyn_cast<UnaryOperator>(&E);
  if (Expr *Inner = IgnoreImplicitSingleStep(&E);
      Inner != &E && !isa<CastExpr>(E))
    return Of(Inner);
  if (E.IgnoreParens() != &E)
    return Of(E.IgnoreParens());
  if (auto *Default = dyn_cast<CXXDefaultArgExpr>(&E))
    return Of(Default->getExpr());
  if (auto *Default = dyn_cast<CXXDefaultInitExpr>(&E))
    return Of(Default->getExpr());
  if (auto *Parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&E))
    return Of(Parameter->getReplacement());
  if (auto *Name = dyn_cast<DeclRefExpr>(&E))
    return ofName(*Name, Within);
  if (auto *Cast = dyn_cast<CastExpr>(&E))
    return ofCast(*Cast, Within);
  if (isa<CXXThisExpr>(E))
    return addressOf(Within.This);
  if (Unary && (E.getType()->isFunctionType() ||
                Unary->getSubExpr()->getType()->isFunctionType()))
    return Of(Unary->getSubExpr());
  if (Unary && Unary->getOpcode() == UO_AddrOf)
    return addressOf(Of(Unary->getSubExpr()),
                     Unary->getSubExpr()->IgnoreParens());
  if (Unary && Unary->getOpcode() == UO_Deref)
    return Of(Unary->getSubExpr())
        .pointee()
        .slice(0, sizeInBytes(E.getType(), Context));
  if (auto *Member = dyn_cast<MemberExpr>(&E)) {
    std::optional<uint64_t> Offset = offsetOf(*Member->getMemberDecl());
    Guess Object = Offset ? Of(Member->getBase()) : Guess();
    return (Member->isArrow() ? Object.pointee() : Object)
        .slice(Offset.value_or(0), sizeInBytes(E.getType(), Context));
  }
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(&E))
    return ofElement(*Element, Within);
  if (auto *Choice = dyn_cast<ConditionalOperator>(&E)) {
    std::optional<int64_t> Holds = Of(Choice->getCond()).at().bits();
    return Holds
               ? Of(*Holds ? Choice->getTrueExpr() : Choice->getFalseExpr())
               : either(Of(Choice->getTrueExpr()), Of(Choice->getFalseExpr()));
  }
  if (auto *List = dyn_cast<InitListExpr>(&E))
    return List->isTransparent() ? Of(List->getInit(0))
                                 : ofList(E.getType(), List->inits(), Within);
  if (auto *List = dyn_cast<CXXParenListInitExpr>(&E))
    return ofList(E.getType(), List->getInitExprs(), Within);
  if (auto *Lambda = dyn_cast<LambdaExpr>(&E))
    return ofList(E.getType(), llvm::to_vector(Lambda->capture_inits()),
                  Within);
  if (auto *Construct = dyn_cast<CXXConstructExpr>(&E))
    return ofConstructor(*Construct, Within);
  auto *Call = dyn_cast<CallExpr>(&E);
  return Call ? ofCall(*Call, Within) : Guess();
}

static bool isConstantCall(const Expr &E) {
  const auto *Call = dyn_cast<CallExpr>(&E);
  return Call && Call->isPRValue() && E.getType()->isArithmeticType() &&
         Call->getDirectCallee() && Call->getDirectCallee()->isConstexpr();
}

Guess Guesser::of(Expr &E, const Scope &Within) {
  if (auto Earlier = Within.Computed.find(&E); Earlier != Within.Computed.end())
    return Earlier->second;
  Steps = Depth == 0 ? 0 : Steps + 1;
  if (E.isValueDependent() || E.containsErrors() ||
      Depth > limits::GuessDepth || Steps > limits::GuessSteps)
    return {};
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Guess Found = isConstantCall(E) ? Guess() : compute(E, Within);
  Scalar First = Found.at();
  if (E.isPRValue() && E.getType()->isScalarType() && !First.bits() &&
      !First.Pointee && First.Kernels.empty() && First.Symbol == 0)
    Found = ofNumber(E, Within);
  return Within.Computed[&E] = Found;
}

} // namespace calltailor
