// MarkConsumer.cpp: sees each declaration just before the code generator does.
// Invariant: a function's marks are complete before its body, or any call of
// it, is emitted. A file without marks is not even walked.
#include "clang-plugin/MarkConsumer.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/Annotations.h"
#include "clang-plugin/ApplyRules.h"
#include "clang-plugin/Attributes.h"
#include "clang-plugin/CallArguments.h"
#include "clang-plugin/ConstantRules.h"
#include "clang-plugin/ImplementRules.h"
#include "clang-plugin/ImplementedBy.h"
#include "clang-plugin/KernelLaunches.h"
#include "clang-plugin/ParameterMarks.h"
#include "clang-plugin/UnrollHints.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/RecursiveASTVisitor.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/EnterExpressionEvaluationContext.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace calltailor {
namespace {

class MarkConsumer final : public ASTConsumer,
                           public RecursiveASTVisitor<MarkConsumer> {
public:
  MarkConsumer(CompilerInstance &Compiler, std::unique_ptr<RuleSet> Rules)
      : Compiler(Compiler), Rules(std::move(Rules)),
        Misses(
            Compiler.getCodeGenOpts().OptimizationRemarkMissed.patternMatches(
                NearMisses::PassName)
                ? std::make_unique<NearMisses>()
                : nullptr),
        Applier(*this->Rules, Compiler.getPreprocessor(), Misses.get()),
        Constants(*this->Rules, Misses.get()), ServedByRules(*this->Rules),
        Served(Compiler.getCodeGenOpts()),
        Launches(
            Compiler.getCodeGenOpts().OptimizationRemarkMissed.patternMatches(
                KernelLaunches::PassName)) {
    WrittenMarks::current() = {};
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (!mayHaveMarks()) {
      if (hasKernels())
        llvm::append_range(BeforeFirstMark, Group);
      return true;
    }
    for (Decl *D : Group)
      TraverseDecl(D);
    // Bodies from precompiled code are emitted without coming by here.
    while (!Imported.empty())
      TraverseDecl(Imported.pop_back_val());
    return true;
  }

  /// The reader may be in the middle of a declaration, so this one waits.
  void HandleInterestingDecl(DeclGroupRef Group) override {
    llvm::append_range(Imported, Group);
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl *D) override {
    HandleTopLevelDecl(DeclGroupRef(D));
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    DiagnosticsEngine &Diags = Context.getDiagnostics();
    if (!mayHaveMarks())
      return;
    if (Context.getExternalSource()) {
      prepareImportedLibraryFunctions(Context);
      checkPrecompiledMacros();
    }
    HandleTopLevelDecl({});
    while (std::exchange(AskedForInstances, false) &&
           !Compiler.getLangOpts().CompilingPCH)
      Compiler.getSema().PerformPendingInstantiations();
    for (const ParmVarDecl *Param : WrittenMarks::current().Parameters)
      if (!Param->isInvalidDecl())
        checkPlacement(*Param);
    Applier.finish(Diags);
    if (!Compiler.getLangOpts().CompilingPCH)
      Constants.finish(Anchors);
    if (!Compiler.getLangOpts().CompilingPCH)
      for (FunctionDecl *F : ServedByRules.finish(Compiler.getSema(), Anchors))
        Served.add(Compiler.getSema(), *F, Anchors);
    if (!Diags.hasErrorOccurred())
      Launches.finish(Context, Anchors);
    for (VarDecl *Anchor : std::exchange(Anchors, {}))
      Compiler.getASTConsumer().HandleInterestingDecl(DeclGroupRef(Anchor));
  }

  // NOLINTBEGIN(readability-identifier-naming): RecursiveASTVisitor's names.
  static bool shouldVisitImplicitCode() { return true; }
  static bool TraverseTypeLoc(TypeLoc, bool = true) { return true; }

  bool TraverseDecl(Decl *D) {
    if (!D || D->isInvalidDecl() || D->isTemplated())
      return true;
    llvm::SaveAndRestore Inside(InDefault,
                                InDefault || isa<ParmVarDecl, FieldDecl>(D));
    llvm::SaveAndRestore Within(
        Current, isa<FunctionDecl>(D) ? cast<FunctionDecl>(D) : Current);
    return RecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseCXXDefaultArgExpr(CXXDefaultArgExpr *Use) {
    return traverseDefault(Use->getExpr());
  }
  bool TraverseCXXDefaultInitExpr(CXXDefaultInitExpr *Use) {
    return traverseDefault(Use->getExpr());
  }

  bool TraverseLambdaExpr(LambdaExpr *Lambda) {
    // What a capture by reference does to its variable shows in the body.
    for (Expr *Capture : Lambda->capture_inits())
      if (auto *Name = dyn_cast_or_null<DeclRefExpr>(Capture))
        use(Name->getDecl());
      else
        TraverseStmt(Capture);
    return TraverseDecl(Lambda->getLambdaClass());
  }

  /// Each of these has two forms that share their operands, so that a nest of
  /// them would take exponential time.
  bool dataTraverseStmtPre(Stmt *S) {
    return !isa<InitListExpr, CoroutineSuspendExpr, PseudoObjectExpr,
                CXXDefaultArgExpr, CXXDefaultInitExpr>(S) ||
           Shared.insert(S).second;
  }

  bool VisitAttributedStmt(AttributedStmt *S) {
    if (hidesNoUnroll())
      spellNoUnrollAsCount(*S, Compiler.getASTContext());
    return true;
  }

  bool VisitFunctionDecl(FunctionDecl *F) {
    if (F->doesThisDeclarationHaveABody())
      Walked.insert(F);
    prepare(*F);
    return true;
  }

  bool VisitVarDecl(VarDecl *Variable) {
    Constants.apply(*Variable);
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *E) {
    if (E->isAssignmentOp())
      Constants.noteWrite(*E->getLHS());
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator *E) {
    if (E->isIncrementDecrementOp())
      Constants.noteWrite(*E->getSubExpr());
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *E) {
    if (hasKernels())
      Launches.noteReference(*E, Current);
    return use(E->getDecl());
  }

  bool VisitMemberExpr(MemberExpr *E) { return use(E->getMemberDecl()); }

  bool VisitCallExpr(CallExpr *Call) {
    if (FunctionDecl *Callee = Call->getDirectCallee())
      call(*Callee, argumentsOf(*Call));
    if (hasKernels())
      Launches.noteCall(*Call, Current);
    return true;
  }

  bool VisitCXXConstructExpr(CXXConstructExpr *E) {
    return call(*E->getConstructor(), {E->getArgs(), E->getNumArgs()});
  }
  // NOLINTEND(readability-identifier-naming)

private:
  bool mayHaveMarks() const {
    return (WrittenMarks::current().Any || !Rules->rules().empty() ||
            Compiler.getASTContext().getExternalSource()) &&
           Compiler.hasSema();
  }

  bool hasKernels() const { return Compiler.getLangOpts().CUDA; }

  bool hidesNoUnroll() const {
    return Compiler.getCodeGenOpts().OptimizationLevel > 0 &&
           !Compiler.getCodeGenOpts().UnrollLoops;
  }

  bool traverseDefault(Expr *Default) {
    llvm::SaveAndRestore Inside(InDefault, true);
    return TraverseStmt(Default);
  }

  void prepare(FunctionDecl &F) {
    if (F.isInvalidDecl() || F.isTemplated() ||
        !Prepared.insert({&F, F.doesThisDeclarationHaveABody()}).second)
      return;
    inheritMarks(Compiler.getSema(), F);
    Applier.apply(F);
    requireNamedFunctions(F);
    for (ParmVarDecl *Param : F.parameters())
      requireNamedFunctions(*Param);
    size_t Earlier = Anchors.size();
    completeParameterMarks(F, Anchors);
    // Its launches may stand in what was not walked.
    if (const FunctionDecl *Before = F.getPreviousDecl();
        Before && F.isReferenced() && findAnnotation(F, Annotation::Kernel) &&
        !findAnnotation(*Before, Annotation::Kernel))
      llvm::append_range(Imported, std::exchange(BeforeFirstMark, {}));
    Served.add(Compiler.getSema(), F, Anchors);
    ServedByRules.note(Compiler.getSema(), F);
    // A precompiled header hands its used variables to each file that has it.
    if (Compiler.getLangOpts().CompilingPCH)
      for (VarDecl *Anchor : llvm::drop_begin(Anchors, Earlier))
        F.getTranslationUnitDecl()->addHiddenDecl(Anchor);
  }

  /// Clang instantiates the arguments of an attribute as unevaluated operands,
  /// which does not instantiate the functions that they name.
  void requireNamedFunctions(const Decl &D) {
    Sema &S = Compiler.getSema();
    for (const auto *Mark : D.specific_attrs<AnnotateAttr>()) {
      if (!decode(*Mark))
        continue;
      EnterExpressionEvaluationContext Evaluated(
          S, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
      for (const Expr *Arg : Mark->args())
        if (FunctionDecl *Named = functionIn(*Arg)) {
          if (Named->isImplicitlyInstantiable() && !Named->isDefined()) {
            S.MarkFunctionReferenced(Mark->getLocation(), Named);
            AskedForInstances = true;
          }
          use(Named);
        }
    }
  }

  bool use(ValueDecl *D) {
    auto *F = dyn_cast<FunctionDecl>(D);
    if (!F)
      return true;
    prepare(*F);
    FunctionDecl *Definition = F->getDefinition();
    // A precompiled header was walked when it was built, but not with our
    // rules.
    // What stands before the first mark was not walked at all.
    if (Definition &&
        (Definition->isFromASTFile()
             ? Definition->getOwningModule() || !Rules->rules().empty()
             : hidesNoUnroll() && !Definition->isTemplateInstantiation()) &&
        Walked.insert(Definition).second)
      Imported.push_back(Definition);
    return true;
  }

  bool call(FunctionDecl &Callee, MutableArrayRef<Expr *> Args) {
    use(&Callee);
    if (!Served.servesConstexpr() && ServedByRules.empty())
      foldMarkedArguments(Callee, Args, InDefault);
    nameSourceParameters(Callee, Args);
    return true;
  }

  /// Calls of these may arise with no reference to their declaration.
  void prepareImportedLibraryFunctions(ASTContext &Context) {
    if (!Compiler.getLangOpts().CPlusPlusModules &&
        !Compiler.getLangOpts().Modules)
      return;
    for (StringRef Name : {"memcpy", "memmove", "memset", "memcmp", "strlen"})
      for (NamedDecl *Found :
           Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name)))
        if (auto *F = dyn_cast<FunctionDecl>(Found))
          for (FunctionDecl *Declaration : F->redecls())
            prepare(*Declaration);
  }

  void checkPrecompiledMacros() {
    Preprocessor &Macros = Compiler.getPreprocessor();
    const MacroInfo *Available =
        Macros.getMacroInfo(Macros.getIdentifierInfo("CALLTAILOR_AVAILABLE"));
    if (Available && Available->getNumTokens() == 1 &&
        Macros.getSpelling(Available->getReplacementToken(0)) == "0")
      warning(Compiler.getDiagnostics(), {},
              "calltailor/attributes.h comes from a precompiled header that "
              "was built without the plugin, so its macros mark nothing; "
              "rebuild the header with the same -fplugin=");
  }

  CompilerInstance &Compiler;
  std::unique_ptr<RuleSet> Rules;
  std::unique_ptr<NearMisses> Misses;
  RuleApplier Applier;
  ConstantRules Constants;
  ImplementRules ServedByRules;
  Implementations Served;
  KernelLaunches Launches;
  /// The function that is being walked.
  FunctionDecl *Current = nullptr;
  /// A template's instance is seen first without its body and then with it.
  llvm::DenseSet<llvm::PointerIntPair<FunctionDecl *, 1, bool>> Prepared;
  llvm::DenseSet<FunctionDecl *> Walked;
  llvm::DenseSet<Stmt *> Shared;
  SmallVector<Decl *> Imported, BeforeFirstMark;
  SmallVector<VarDecl *> Anchors;
  bool AskedForInstances = false;
  /// Within a default argument or a default member initializer.
  bool InDefault = false;
};

} // namespace

std::unique_ptr<ASTConsumer> makeMarkConsumer(CompilerInstance &Compiler,
                                              std::unique_ptr<RuleSet> Rules) {
  return std::make_unique<MarkConsumer>(Compiler, std::move(Rules));
}

} // namespace calltailor
