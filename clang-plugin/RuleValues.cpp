#include "clang-plugin/RuleValues.h"

#include "clang-plugin/ASTSupport.h"

#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace calltailor {

static NamedDecl *lookUpIn(const DeclContext &Scope, StringRef Name,
                           const ParmVarDecl &Param) {
  ASTContext &Context = Param.getASTContext();
  auto [First, Rest] = Name.split("::");
  NamedDecl *Best = nullptr;
  for (NamedDecl *Found : Scope.lookup(&identifierFor(Context.Idents, First))) {
    Found = Found->getUnderlyingDecl();
    const auto *Inner = dyn_cast<DeclContext>(Found);
    const auto *F = dyn_cast<FunctionDecl>(Found);
    if (!Rest.empty() && Inner && !F)
      return lookUpIn(*Inner, Rest, Param);
    if (Rest.empty() && isa<EnumConstantDecl, VarDecl>(Found))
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
      if (Member->getIdentifier() ==
          &identifierFor(F.getASTContext().Idents, Name))
        return Member;
  for (const DeclContext *Scope = F.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (Scope->isLookupContext() && !Scope->isTransparentContext())
      if (NamedDecl *Found = lookUpIn(*Scope, Name, Param))
        return Found;
  return nullptr;
}

static std::optional<llvm::APSInt> characterIn(StringRef Text,
                                               const ParmVarDecl &Param) {
  if (!Text.consume_front("'") || !Text.consume_back("'") || Text.empty())
    return std::nullopt;
  uint8_t Byte = Text.back();
  if (Text.consume_front("\\")) {
    constexpr StringRef Letters = "abfnrtv\\'\"?",
                        Meanings = "\a\b\f\n\r\t\v\\'\"?";
    if (size_t Index = Letters.find(static_cast<char>(Byte));
        Text.size() == 1 && Index != StringRef::npos)
      Byte = Meanings[Index];
    else if (unsigned Radix = Text.consume_front("x") ? 16 : 8;
             Text.getAsInteger(Radix, Byte))
      return std::nullopt;
  } else if (Text.size() != 1) {
    return std::nullopt;
  }
  bool IsSigned = Param.getType()->isSignedIntegerType() &&
                  Param.getASTContext().CharTy->isSignedIntegerType();
  return llvm::APSInt(llvm::APInt(8, Byte), !IsSigned);
}

static std::optional<llvm::APSInt> integerIn(StringRef Text) {
  if (llvm::is_contained({"true", "false", "nullptr", "NULL"}, Text))
    return llvm::APSInt::get(Text == "true");
  Text.consume_front("+");
  std::string Digits = Text.rtrim("uUlLzZ").str();
  llvm::erase(Digits, '\'');
  if (int64_t Signed = 0; !StringRef(Digits).getAsInteger(0, Signed))
    return llvm::APSInt::get(Signed);
  if (uint64_t Unsigned = 0; !StringRef(Digits).getAsInteger(0, Unsigned))
    return llvm::APSInt::getUnsigned(Unsigned);
  return std::nullopt;
}

/// What \p Name stands for, if it is a macro for one literal or name, and else
/// \p Name.
static std::string expand(std::string Name, Preprocessor &Macros) {
  llvm::SmallPtrSet<const MacroInfo *, 4> Seen;
  while (const MacroInfo *Macro =
             integerIn(Name) ? nullptr
                             : Macros.getMacroInfo(&identifierFor(
                                   Macros.getIdentifierTable(), Name))) {
    if (Macro->isFunctionLike() || !Seen.insert(Macro).second)
      break;
    Name.clear();
    for (const Token &Part : Macro->tokens())
      if (!Part.isOneOf(tok::l_paren, tok::r_paren))
        Name += Macros.getSpelling(Part);
  }
  return Name;
}

Expr *listedValue(StringRef Written, FunctionDecl &F, ParmVarDecl &Param,
                  Preprocessor &Macros) {
  ASTContext &Context = F.getASTContext();
  SourceLocation At = Param.getLocation();
  std::string Text = expand(Written.str(), Macros);
  if (std::optional<llvm::APSInt> Literal = StringRef(Text).starts_with("'")
                                                ? characterIn(Text, Param)
                                                : integerIn(Text))
    return integerConstant(Context, *Literal, At);
  NamedDecl *Found = lookUp(Text, F, Param);
  if (auto *Member = dyn_cast_or_null<EnumConstantDecl>(Found))
    return integerConstant(Context, Member->getInitVal(), At);
  if (auto *Variable = dyn_cast_or_null<VarDecl>(Found)) {
    const Expr *Init = Variable->getType().isConstQualified()
                           ? Variable->getAnyInitializer()
                           : nullptr;
    Expr::EvalResult Value;
    return Init && !Init->isValueDependent() &&
                   Init->EvaluateAsInt(Value, Context)
               ? integerConstant(Context, Value.Val.getInt(), At)
               : nullptr;
  }
  auto *Listed = dyn_cast_or_null<FunctionDecl>(Found);
  if (!Listed || Listed->isCXXInstanceMember())
    return nullptr;
  Listed->markUsed(Context);
  return addressOf(*Listed, At);
}

} // namespace calltailor
