#include "clang-plugin/ASTSupport.h"

#include "clang-plugin/MarksFile.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/DiagnosticFrontend.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace calltailor {

void error(DiagnosticsEngine &Diags, SourceLocation At, const Twine &Message) {
  Diags.Report(At, diag::err_fe_backend_plugin) << Message.str();
}

void warning(DiagnosticsEngine &Diags, SourceLocation At,
             const Twine &Message) {
  Diags.Report(At, diag::warn_fe_backend_plugin) << Message.str();
}

std::string quoted(const NamedDecl &D) {
  return "'" + D.getQualifiedNameAsString() + "'";
}

std::optional<Annotation> decode(const Attr &Any) {
  const auto *Annotate = dyn_cast<AnnotateAttr>(&Any);
  return Annotate ? Annotation::decode(Annotate->getAnnotation())
                  : std::nullopt;
}

bool isAnnotation(const Attr &Any, Annotation::Kind Is) {
  std::optional<Annotation> Ours = decode(Any);
  return Ours && Ours->Is == Is;
}

const AnnotateAttr *findAnnotation(const Decl &D, Annotation::Kind Is) {
  for (const auto *Annotate : D.specific_attrs<AnnotateAttr>())
    if (isAnnotation(*Annotate, Is))
      return Annotate;
  return nullptr;
}

IdentifierInfo &identifierFor(IdentifierTable &All, StringRef Written) {
  if (!llvm::isASCII(Written) && All.find(Written) == All.end())
    for (const auto &One : All)
      if (canonicalName(One.getKey()) == canonicalName(Written))
        return *One.getValue();
  return All.get(Written);
}

void annotate(Decl &D, const Annotation &What, SourceLocation At,
              MutableArrayRef<Expr *> Args) {
  D.addAttr(AnnotateAttr::CreateImplicit(D.getASTContext(), What.encode(),
                                         Args.data(), Args.size(), At));
}

bool isMarked(const ParmVarDecl &Param) {
  return findAnnotation(Param, Annotation::Always) ||
         findAnnotation(Param, Annotation::Must) ||
         findAnnotation(Param, Annotation::Jit);
}

uint64_t identityOf(const FunctionDecl &F, SourceLocation At, size_t Detail) {
  const ASTContext &Context = F.getASTContext();
  std::string Identity;
  llvm::raw_string_ostream Text(Identity);
  F.getNameForDiagnostic(Text, Context.getPrintingPolicy(), /*Qualified=*/true);
  Text << F.getType().getAsString() << Detail
       << At.printToString(Context.getSourceManager());
  // Instances for local types can have one name and one place.
  if (!F.isFromASTFile())
    Text << F.getID();
  return llvm::xxh3_64bits(Identity);
}

/// A struct with a field for each of \p Values.
static Expr *tupleOf(ASTContext &Context, ArrayRef<Expr *> Values,
                     SourceLocation At) {
  RecordDecl *Record = Context.buildImplicitRecord(AnchorName);
  Record->startDefinition();
  for (Expr *Value : Values) {
    auto *Field = FieldDecl::Create(
        Context, Record, At, At, /*Id=*/nullptr, Value->getType(),
        /*TInfo=*/nullptr, /*BW=*/nullptr, /*Mutable=*/false, ICIS_NoInit);
    Field->setAccess(AS_public);
    Record->addDecl(Field);
  }
  Record->completeDefinition();
  auto *Tuple = new (Context) InitListExpr(Context, At, Values, At);
  Tuple->setType(Context.getTypeDeclType(cast<TypeDecl>(Record)));
  return Tuple;
}

VarDecl *makeAnchor(ASTContext &Context, uint64_t Identity,
                    const Annotation &What, SourceLocation At,
                    ArrayRef<Expr *> Addresses) {
  Expr *Init = tupleOf(Context, Addresses, At);
  auto *Anchor = VarDecl::Create(
      Context, Context.getTranslationUnitDecl(), At, At,
      &Context.Idents.get((AnchorName + Twine(Identity)).str()),
      Init->getType(), Context.getTrivialTypeSourceInfo(Init->getType(), At),
      SC_Static);
  Anchor->setImplicit();
  Anchor->setInit(Init);
  Anchor->addAttr(UsedAttr::CreateImplicit(Context));
  Anchor->addAttr(NoDebugAttr::CreateImplicit(Context));
  if (Context.getLangOpts().CUDAIsDevice)
    Anchor->addAttr(CUDADeviceAttr::CreateImplicit(Context));
  annotate(*Anchor, What, At);
  return Anchor;
}

Expr *addressOf(FunctionDecl &F, SourceLocation At) {
  ASTContext &Context = F.getASTContext();
  Expr *Name = DeclRefExpr::Create(
      Context, {}, {}, &F, /*RefersToEnclosingVariableOrCapture=*/false, At,
      F.getType(), Context.getLangOpts().CPlusPlus ? VK_LValue : VK_PRValue);
  Expr *Pointer = ImplicitCastExpr::Create(
      Context, Context.getPointerType(F.getType()), CK_FunctionToPointerDecay,
      Name, nullptr, VK_PRValue, {});
  return ConstantExpr::Create(Context, Pointer,
                              APValue(&F, CharUnits::Zero(),
                                      ArrayRef<APValue::LValuePathEntry>(),
                                      /*OnePastTheEnd=*/false));
}

Expr *addressOf(VarDecl &Variable, SourceLocation At) {
  ASTContext &Context = Variable.getASTContext();
  Expr *Name = DeclRefExpr::Create(Context, {}, {}, &Variable,
                                   /*RefersToEnclosingVariableOrCapture=*/false,
                                   At, Variable.getType(), VK_LValue);
  Expr *Pointer = UnaryOperator::Create(
      Context, Name, UO_AddrOf, Context.getPointerType(Variable.getType()),
      VK_PRValue, OK_Ordinary, At, /*CanOverflow=*/false, {});
  return ConstantExpr::Create(Context, Pointer,
                              APValue(&Variable, CharUnits::Zero(),
                                      ArrayRef<APValue::LValuePathEntry>(),
                                      /*OnePastTheEnd=*/false));
}

Expr *integerConstant(ASTContext &Context, const llvm::APSInt &Value,
                      SourceLocation At) {
  llvm::APSInt Wide = Value.extOrTrunc(64);
  QualType Type =
      Value.isSigned() ? Context.LongLongTy : Context.UnsignedLongLongTy;
  return ConstantExpr::Create(
      Context, IntegerLiteral::Create(Context, Wide, Type, At), APValue(Wide));
}

FunctionDecl *functionIn(const Expr &Folded) {
  const auto *Constant = dyn_cast<ConstantExpr>(&Folded);
  APValue Value = Constant ? Constant->getAPValueResult() : APValue();
  if (!Value.isLValue() || !Value.getLValueOffset().isZero())
    return nullptr;
  const auto *F = dyn_cast_or_null<FunctionDecl>(
      Value.getLValueBase().dyn_cast<const ValueDecl *>());
  return F ? const_cast<FunctionDecl *>(F)->getMostRecentDecl() : nullptr;
}

bool isSameSignature(ASTContext &Context, QualType A, QualType B) {
  auto Plain = [&](QualType Type) {
    const auto *Prototype = Type->getAs<FunctionProtoType>();
    if (!Prototype)
      return Type;
    FunctionProtoType::ExtProtoInfo Kept(Prototype->getCallConv());
    Kept.Variadic = Prototype->isVariadic();
    return Context.getFunctionType(
        Prototype->getReturnType().getUnqualifiedType(),
        Prototype->getParamTypes(), Kept);
  };
  return A->isFunctionType() && B->isFunctionType() &&
         Context.hasSameType(Plain(A), Plain(B));
}

MutableArrayRef<Expr *> argumentsOf(CallExpr &Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.getDirectCallee());
  return MutableArrayRef(Call.getArgs(), Call.getNumArgs())
      .drop_front(isa<CXXOperatorCallExpr>(Call) && Method &&
                  !Method->isExplicitObjectMemberFunction());
}

} // namespace calltailor
