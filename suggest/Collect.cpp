#include "suggest/Collect.h"

#include "clang-plugin/RuleName.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace calltailor {

// What a constant saves at one place, in nodes of the syntax tree. The weights
// are set so that the libraries of benchmarks/ get the marks that pay there.
constexpr double BranchWeight = 80, LoopWeight = 150, DivisionWeight = 150,
                 CopyWeight = 400, CallWeight = 400, DataWeight = 2000;

/// All instances of a template are one function to a marks file.
static const FunctionDecl *written(const FunctionDecl &F) {
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  return Pattern ? Pattern : &F;
}

static std::string fileOf(const SourceManager &Sources, SourceLocation At) {
  OptionalFileEntryRef File = Sources.getFileEntryRefForID(
      Sources.getFileID(Sources.getExpansionLoc(At)));
  return File ? Sources.getFileManager().getCanonicalName(*File).str() : "";
}

static std::string keyOf(const FunctionDecl &Any) {
  const FunctionDecl &F = *written(Any)->getFirstDecl();
  std::string Key = ruleName(F);
  if (!F.isExternC())
    Key += F.getType().getCanonicalType().getAsString();
  if (!F.isExternallyVisible())
    Key += fileOf(F.getASTContext().getSourceManager(), F.getLocation());
  return Key;
}

static ParameterFacts describe(const FunctionDecl &F, unsigned Index) {
  const SourceManager &Sources = F.getASTContext().getSourceManager();
  const ParmVarDecl &Param = *F.getParamDecl(Index);
  ParameterFacts Result;
  Result.Name = Param.getName();
  Result.Type = Param.getType().getCanonicalType().getAsString();
  Result.IsInteger = Param.getType()->isIntegralOrEnumerationType();
  // The tool runs without the plugin, so a mark shows only in the text.
  for (const FunctionDecl *Declaration : F.redecls()) {
    if (Index >= Declaration->getNumParams())
      continue;
    auto [File, Begin] = Sources.getDecomposedExpansionLoc(
        Index ? Declaration->getParamDecl(Index - 1)->getEndLoc()
              : Declaration->getLocation());
    StringRef Text = Sources.getBufferData(File);
    size_t Own = Sources.getFileOffset(
        Sources.getExpansionLoc(Declaration->getParamDecl(Index)->getEndLoc()));
    Text = Text.slice(Text.find_first_of(",(", Begin),
                      Text.find_first_of(",)", Own));
    Result.IsMarked |= Text.contains_insensitive("_specialize");
  }
  SourceLocation Begin = Param.getBeginLoc();
  if (Begin.isMacroID() && Sources.isAtStartOfImmediateMacroExpansion(Begin))
    Begin =
        Sources.getImmediateExpansionRange(Begin).getBegin(); // As for bool.
  if (Begin.isFileID() && !Sources.isInSystemHeader(Begin) &&
      F.hasWrittenPrototype()) {
    Result.File = fileOf(Sources, Begin);
    Result.Offset = Sources.getFileOffset(Begin);
  }
  return Result;
}

static bool pointsToConstant(QualType Type) {
  return Type->isPointerType() && Type->getPointeeType().isConstQualified() &&
         !Type->isVoidPointerType();
}

namespace {

using Sources = std::set<unsigned>;

class BodyReader {
public:
  BodyReader(const FunctionDecl &F, Facts &Into)
      : F(F), Context(F.getASTContext()), Key(keyOf(F)), Into(Into) {}

  void run() {
    const FunctionDecl &Pattern = *written(F);
    Own = {ruleName(F), !F.isExternallyVisible(), F.isVariadic(), {}};
    RegionSize = survey(F.getBody());
    // What a kernel gains is not judged here. A lambda or a pack has no rule.
    bool CanBeMarked = Pattern.getNumParams() == F.getNumParams() &&
                       F.getIdentifier() && !F.isMain() &&
                       !F.hasAttr<CUDAGlobalAttr>();
    CanBeMarked |= isa<CXXConstructorDecl>(F) &&
                   Pattern.getNumParams() == F.getNumParams();
    for (unsigned Index = 0; CanBeMarked && Index < F.getNumParams(); ++Index) {
      Own.Parameters.push_back(describe(Pattern, Index));
      follow(*F.getParamDecl(Index), {Index});
    }
    read(F.getBody());
    Into.Functions.try_emplace(Key, std::move(Own));
  }

private:
  /// Counts the nodes, and notes the variables that are assigned.
  size_t survey(const Stmt *S) {
    if (!S)
      return 0;
    const Expr *Target = nullptr;
    if (const auto *Binary = dyn_cast<BinaryOperator>(S))
      Target = Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
    else if (const auto *Unary = dyn_cast<UnaryOperator>(S))
      Target =
          Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf
              ? Unary->getSubExpr()
              : nullptr;
    if (const auto *Name =
            Target ? dyn_cast<DeclRefExpr>(Target->IgnoreParens()) : nullptr)
      Assigned.insert(Name->getDecl());
    size_t Size = !isa<ImplicitCastExpr, ParenExpr>(S);
    for (const Stmt *Child : S->children())
      Size += survey(Child);
    if (isLoop(*S))
      LoopSizes[S] = Size;
    return Size;
  }

  /// A cursor into constant data stays known to the loop evaluator as it moves.
  void follow(const VarDecl &Variable, Sources From) {
    if (Variable.getType()->isScalarType() ||
        Variable.getType()->isRecordType())
      if (!Assigned.contains(&Variable) || pointsToConstant(Variable.getType()))
        Known[&Variable] = std::move(From);
  }

  /// Whether \p E is constant once the parameters added to \p From are.
  bool isKnown(const Expr &Whole, Sources &From, bool &ReadsData) const {
    const Expr &E = *Whole.IgnoreParenCasts();
    auto Known = [&](const Stmt *Part) {
      return isKnown(*cast<Expr>(Part), From, ReadsData);
    };
    if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
      if (auto Found = this->Known.find(Name->getDecl());
          Found != this->Known.end()) {
        From.insert(Found->second.begin(), Found->second.end());
        ReadsData |= Data.contains(Name->getDecl());
        return true;
      }
    const Expr *Pointer = nullptr;
    const auto *Unary = dyn_cast<UnaryOperator>(&E);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E))
      Pointer = Element->getBase();
    else if (const auto *Member = dyn_cast<MemberExpr>(&E))
      Pointer = Member->getBase();
    else if (Unary && Unary->getOpcode() == UO_Deref)
      Pointer = Unary->getSubExpr();
    if (Pointer) {
      QualType Type = Pointer->getType();
      ReadsData |= !Type->isFunctionPointerType();
      return (!Type->isPointerType() || pointsToConstant(Type) ||
              Type->isFunctionPointerType()) &&
             Known(Pointer);
    }
    if (const auto *Copy = dyn_cast<CXXConstructExpr>(&E))
      return Copy->getNumArgs() == 1 && Copy->getConstructor()->isTrivial() &&
             Known(Copy->getArg(0));
    if (isa<UnaryOperator, BinaryOperator, ConditionalOperator>(E))
      return llvm::all_of(E.children(), Known);
    return !E.isValueDependent() && E.isEvaluatable(Context);
  }

  /// Credits the parameters in the largest known parts of \p E.
  void pay(const Expr *E, const char *What, double Weight, bool InParts) {
    if (!E)
      return;
    bool IsBound = StringRef(What) == "a loop";
    Sources From;
    bool ReadsData = false;
    if (!isKnown(*E, From, ReadsData)) {
      if (const auto *Binary = dyn_cast<BinaryOperator>(E->IgnoreParenCasts());
          Binary && InParts && (Binary->isLogicalOp() || IsBound))
        for (const Expr *Side : {Binary->getLHS(), Binary->getRHS()})
          pay(Side, What, Weight, InParts);
      return;
    }
    if (ReadsData && Depth > 0 && InParts) {
      What = "a loop over its data";
      Weight = DataWeight;
    }
    // A loop's own bound is worth knowing only if the whole loop runs often.
    bool InLoop = Depth > (IsBound && Weight != DataWeight ? 1 : 0);
    for (unsigned Index : From)
      Own.Parameters[Index].Payoffs.push_back(
          {What, Weight / static_cast<double>(RegionSize), InLoop});
  }

  std::string valueOf(const Expr &Arg) const {
    Expr::EvalResult Result;
    if (Arg.isValueDependent() || !Arg.getType()->isScalarType() ||
        !Arg.EvaluateAsRValue(Result, Context) || Result.HasSideEffects)
      return "";
    if (Result.Val.isInt())
      return llvm::toString(Result.Val.getInt(), 10);
    if (Result.Val
            .isLValue()) { // Only the addresses of constants lead anywhere.
      APValue::LValueBase Base = Result.Val.getLValueBase();
      const auto *Target = Base.dyn_cast<const ValueDecl *>();
      const auto *Variable = dyn_cast_or_null<VarDecl>(Target);
      if (!Base || (Variable && !(Variable->hasGlobalStorage() &&
                                  Variable->getType().isConstant(Context))))
        return "";
      if (const auto *Text =
              dyn_cast_or_null<StringLiteral>(Base.dyn_cast<const Expr *>());
          Text && Result.Val.getLValueOffset().isZero()) {
        std::string Quoted;
        llvm::raw_string_ostream Out(Quoted);
        Text->outputString(Out);
        return Quoted;
      }
      if (Target)
        return "&" + Target->getQualifiedNameAsString();
    }
    return Result.Val.getAsString(Context, Arg.getType());
  }

  void readCall(const FunctionDecl &Callee, ArrayRef<const Expr *> Args) {
    if (unsigned Builtin = Callee.getMemoryFunctionKind()) {
      if (Args.size() == 3 && Builtin != Builtin::BIstrncat)
        pay(Args[2], "a copy's size", CopyWeight, /*InParts=*/false);
      return;
    }
    std::string Target = keyOf(Callee);
    Into.Calls.emplace(Key, Target, Depth > 0 || Target == Key);
    for (auto [Index, Arg] : llvm::enumerate(Args)) {
      Passing New{{Target, Index},
                  {},
                  valueOf(*Arg),
                  false,
                  !written(Callee)->isDefined()};
      Sources From;
      bool ReadsData = false;
      if (New.Value.empty() &&
          (!isKnown(*Arg, From, ReadsData) || From.empty()))
        continue;
      for (unsigned Source : From)
        New.From.emplace(Key, Source);
      const auto *Name = dyn_cast<DeclRefExpr>(Arg->IgnoreParenCasts());
      // Steps through constant data come to an end, unlike arithmetic.
      New.Unchanged = (Name && isa<ParmVarDecl>(Name->getDecl())) ||
                      pointsToConstant(Arg->getType());
      Into.Passings.insert(std::move(New));
    }
  }

  static bool isLoop(const Stmt &S) {
    const auto *Do = dyn_cast<DoStmt>(&S);
    return isa<ForStmt, WhileStmt, CXXForRangeStmt>(S) ||
           (Do && !isa<IntegerLiteral, CXXBoolLiteralExpr>(
                      Do->getCond()->IgnoreParenCasts()));
  }

  void readDeclarations(const DeclStmt &Statement) {
    for (const Decl *D : Statement.decls()) {
      const auto *Variable = dyn_cast<VarDecl>(D);
      Sources From;
      bool ReadsData = false;
      if (Variable && Variable->getInit() &&
          isKnown(*Variable->getInit(), From, ReadsData)) {
        follow(*Variable, From);
        if (ReadsData)
          Data.insert(Variable);
      }
    }
  }

  void readNode(const Stmt &S) {
    auto Branch = [&](const Expr *E) {
      pay(E, "a branch", BranchWeight, true);
    };
    auto Bound = [&](const Expr *E) { pay(E, "a loop", LoopWeight, true); };
    if (const auto *Declarations = dyn_cast<DeclStmt>(&S)) {
      readDeclarations(*Declarations);
    } else if (const auto *If = dyn_cast<IfStmt>(&S)) {
      Branch(If->getCond());
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(&S)) {
      pay(Switch->getCond(), "a switch", 3 * BranchWeight, true);
    } else if (const auto *Choice = dyn_cast<ConditionalOperator>(&S)) {
      Branch(Choice->getCond());
    } else if (const auto *For = dyn_cast<ForStmt>(&S)) {
      Bound(For->getCond());
    } else if (const auto *While = dyn_cast<WhileStmt>(&S)) {
      Bound(While->getCond());
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(&S)) {
      if (llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign},
                             Binary->getOpcode()) &&
          Binary->getRHS()->getType()->isIntegerType())
        pay(Binary->getRHS(), "a division", DivisionWeight, false);
    } else if (const auto *New = dyn_cast<CXXConstructExpr>(&S)) {
      readCall(*New->getConstructor(), {New->getArgs(), New->getNumArgs()});
    } else if (const auto *Call = dyn_cast<CallExpr>(&S)) {
      if (!Call->getDirectCallee())
        pay(Call->getCallee(), "an indirect call", CallWeight, false);
      else if (!isa<CXXOperatorCallExpr>(Call))
        readCall(*Call->getDirectCallee(),
                 {Call->getArgs(), Call->getNumArgs()});
    }
  }

  void read(const Stmt *S) {
    if (!S || isa<UnaryExprOrTypeTraitExpr>(S))
      return;
    bool IsLoop = isLoop(*S);
    llvm::SaveAndRestore Region(RegionSize, IsLoop ? LoopSizes[S] : RegionSize);
    const auto *For = dyn_cast<ForStmt>(S);
    if (For)
      read(For->getInit());
    llvm::SaveAndRestore Deeper(Depth, Depth + IsLoop);
    readNode(*S);
    for (const Stmt *Child : S->children())
      if (!For || Child != For->getInit())
        read(Child);
  }

  const FunctionDecl &F;
  ASTContext &Context;
  std::string Key;
  Facts &Into;
  FunctionFacts Own;
  llvm::SmallPtrSet<const Decl *, 16> Assigned, Data;
  llvm::DenseMap<const Decl *, Sources> Known;
  llvm::DenseMap<const Stmt *, size_t> LoopSizes;
  unsigned Depth = 0;
  /// The size of the innermost loop, or else of the function.
  size_t RegionSize = 1;
};

} // namespace

void collectFacts(const FunctionDecl &F, Facts &Into) {
  BodyReader(F, Into).run();
}

} // namespace calltailor
