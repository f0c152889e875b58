#include "suggest/Declarations.h"

#include "clang-plugin/RuleName.h"
#include "common/IRMarks.h"
#include "suggest/WrittenMarks.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/HeaderSearch.h"
#include "llvm/ADT/SetOperations.h"

using namespace clang;

namespace calltailor {

/// CMake's precompiled header makes all that it includes look like the
/// system's.
bool isInSystemHeader(const FunctionDecl &F, HeaderSearch &Headers) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  OptionalFileEntryRef File = Sources.getFileEntryRefForID(
      Sources.getFileID(Sources.getExpansionLoc(F.getLocation())));
  return File && SrcMgr::isSystem(Headers.getFileDirFlavor(*File));
}

static void findPlace(const FunctionDecl &F, unsigned Index, Parameter &Into) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SourceLocation Begin = F.getParamDecl(Index)->getBeginLoc();
  if (Begin.isMacroID() && Sources.isAtStartOfImmediateMacroExpansion(Begin))
    Begin = Sources.getImmediateExpansionRange(Begin).getBegin(); // As bool is.
  if (!Begin.isFileID() || !F.hasWrittenPrototype())
    return;
  if (OptionalFileEntryRef File =
          Sources.getFileEntryRefForID(Sources.getFileID(Begin))) {
    Into.File = Sources.getFileManager().getCanonicalName(*File);
    Into.Offset = Sources.getFileOffset(Begin);
    Into.MayBeShared = F.getLocation().isMacroID();
  }
}

/// A struct by value may hold such a pointer, as a std::span does.
static bool pointsToConstant(QualType Type, const ASTContext &Context) {
  QualType Target = Type->getPointeeType();
  return Target.isNull() ? Type->isRecordType() : Target.isConstant(Context);
}

static bool canBeListed(QualType Type, const ASTContext &Context) {
  return Type->isIntegralType(Context) && !Type->isBitIntType() &&
         Context.getTypeSize(Type) <= 64;
}

std::optional<Candidate> candidateOf(const FunctionDecl &F,
                                     llvm::Function &Code, bool MayEdit) {
  // All instances of a template are one function to a marks file.
  const FunctionDecl *Written = F.getTemplateInstantiationPattern();
  Written = Written ? Written : &F;
  // What a kernel gains is not judged here. A lambda or a pack has no rule.
  if (F.isImplicit() || F.isMain() || Code.isPresplitCoroutine() ||
      F.hasAttr<AlwaysInlineAttr>() || F.hasAttr<CUDAGlobalAttr>() ||
      !(F.getIdentifier() || isa<CXXConstructorDecl>(F)) ||
      llvm::any_of(Written->parameters(), [](const ParmVarDecl *Param) {
        return Param->isParameterPack();
      }))
    return std::nullopt;

  Candidate Result{ruleName(F), {}};
  for (auto [Index, Param] : llvm::enumerate(F.parameters()))
    for (llvm::Argument &Arg : Code.args()) {
      // Clang calls the pieces of a struct NAME.coerce0, NAME.coerce1.
      StringRef Name = Arg.getName().split('.').first;
      if (Name.empty() || Name != Param->getName())
        continue;
      QualType Type = Param->getType();
      llvm::LLVMContext &Context = Code.getContext();
      Arg.addAttr(llvm::Attribute::get(Context, marks::SourceName, Name));
      if (Type->isRecordType() && !Arg.getType()->isPointerTy())
        Arg.addAttr(llvm::Attribute::get(Context, marks::Fields));

      Parameter &New = Result.Parameters[Name.str()];
      New.IsMarked = isMarked(*Written, Index);
      New.PointsToConstant = pointsToConstant(Type, F.getASTContext());
      New.IsSigned = Type->isSignedIntegerOrEnumerationType();
      if (canBeListed(Type, F.getASTContext()) && Arg.getName() == Name &&
          Arg.getType()->isIntegerTy() && F.hasWrittenPrototype()) {
        New.ListedAs = Arg.getArgNo();
        New.Bits = Arg.getType()->getIntegerBitWidth();
      }
      if (MayEdit)
        findPlace(*Written, Index, New);
    }
  return Result;
}

static void addNames(const DeclContext &Scope, NameIndex &Into) {
  for (const Decl *D : Scope.decls()) {
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      D = Friend->getFriendDecl();
    if (const auto *Template = dyn_cast_or_null<RedeclarableTemplateDecl>(D))
      D = Template->getTemplatedDecl();
    if (const auto *Inner = dyn_cast_or_null<DeclContext>(D))
      addNames(*Inner, Into);
    const auto *F = dyn_cast_or_null<FunctionDecl>(D);
    if (!F || !F->doesThisDeclarationHaveABody())
      continue;
    Namesakes &All = Into[ruleName(*F)];
    for (const ParmVarDecl *Param : F->parameters()) {
      All.Everywhere.insert(Param->getName().str());
      std::set<std::string> &Types = All.Types[Param->getName().str()];
      Types.insert(Param->getType().getCanonicalType().getAsString());
      if (F->isVariadic() || Param->getType()->isDependentType())
        Types.insert("any other");
    }
  }
}

NameIndex namesIn(const ASTContext &Context) {
  NameIndex Found;
  addNames(*Context.getTranslationUnitDecl(), Found);
  return Found;
}

void mergeNames(NameIndex &Into, NameIndex From) {
  Into.merge(From);
  for (auto &[Name, Other] : From) {
    Namesakes &All = Into[Name];
    llvm::set_intersect(All.Everywhere, Other.Everywhere);
    for (auto &[Param, Types] : Other.Types)
      All.Types[Param].merge(Types);
  }
}

} // namespace calltailor
