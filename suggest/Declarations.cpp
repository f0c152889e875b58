#include "suggest/Declarations.h"

#include "clang-plugin/RuleName.h"
#include "common/IRMarks.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SetOperations.h"

using namespace clang;

namespace calltailor {

/// The tool runs without the plugin, so a mark shows only in the text.
static bool isMarked(const FunctionDecl &F, unsigned Index) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  return llvm::any_of(F.redecls(), [&](const FunctionDecl *Declaration) {
    if (Index >= Declaration->getNumParams())
      return false;
    auto [File, Begin] = Sources.getDecomposedExpansionLoc(
        Index ? Declaration->getParamDecl(Index - 1)->getEndLoc()
              : Declaration->getLocation());
    StringRef Text = Sources.getBufferData(File);
    size_t End = Sources.getFileOffset(
        Sources.getExpansionLoc(Declaration->getParamDecl(Index)->getEndLoc()));
    return Text
        .slice(Text.find_first_of(",(", Begin), Text.find_first_of(",)", End))
        .contains_insensitive("_specialize");
  });
}

static void findPlace(const FunctionDecl &F, unsigned Index, Parameter &Into) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  SourceLocation Begin = F.getParamDecl(Index)->getBeginLoc();
  if (Begin.isMacroID() && Sources.isAtStartOfImmediateMacroExpansion(Begin))
    Begin = Sources.getImmediateExpansionRange(Begin).getBegin(); // As bool is.
  if (!Begin.isFileID() || Sources.isInSystemHeader(Begin) ||
      !F.hasWrittenPrototype())
    return;
  if (OptionalFileEntryRef File =
          Sources.getFileEntryRefForID(Sources.getFileID(Begin))) {
    Into.File = Sources.getFileManager().getCanonicalName(*File);
    Into.Offset = Sources.getFileOffset(Begin);
  }
}

std::optional<Candidate> candidateOf(const FunctionDecl &F,
                                     llvm::Function &Code) {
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
      New.PointsToConstant =
          Type->isPointerType() && Type->getPointeeType().isConstQualified();
      New.IsSigned = Type->isSignedIntegerOrEnumerationType();
      if (Type->isIntegralType(F.getASTContext()) && Arg.getName() == Name &&
          Arg.getType()->isIntegerTy() && F.hasWrittenPrototype()) {
        New.ListedAs = Arg.getArgNo();
        New.Bits = Arg.getType()->getIntegerBitWidth();
      }
      findPlace(*Written, Index, New);
    }
  return Result;
}

static void addNames(const DeclContext &Scope, NameIndex &Into) {
  for (const Decl *D : Scope.decls()) {
    if (const auto *Template = dyn_cast<RedeclarableTemplateDecl>(D))
      D = Template->getTemplatedDecl();
    const auto *F = dyn_cast<FunctionDecl>(D);
    if (const auto *Inner = dyn_cast<DeclContext>(D); Inner && !F)
      addNames(*Inner, Into);
    if (!F || !F->doesThisDeclarationHaveABody())
      continue;
    Namesakes &All = Into[ruleName(*F)];
    for (const ParmVarDecl *Param : F->parameters()) {
      All.Everywhere.insert(Param->getName().str());
      std::set<std::string> &Types = All.Types[Param->getName().str()];
      Types.insert(Param->getType().getCanonicalType().getAsString());
      if (F->isVariadic())
        Types.insert("...");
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
