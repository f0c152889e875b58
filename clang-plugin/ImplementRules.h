// ImplementRules.h: turns the [implemented_by] rules of marks files into
// attributes. That waits for the end of the file, where the implementation may
// still be declared.
#pragma once

#include "clang-plugin/MarksFile.h"

#include "clang/AST/Decl.h"
#include "llvm/ADT/MapVector.h"

namespace clang {
class Sema;
} // namespace clang

namespace calltailor {

class ImplementRules {
public:
  explicit ImplementRules(const RuleSet &Rules);

  bool empty() const { return Own.empty(); }
  void note(clang::Sema &S, clang::FunctionDecl &F);
  /// Returns the functions that have got an attribute.
  llvm::SmallVector<clang::FunctionDecl *>
  finish(clang::Sema &S, llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

private:
  const RuleSet &Rules;
  llvm::SmallVector<const Rule *, 0> Own;
  /// By first declaration.
  llvm::MapVector<clang::FunctionDecl *, llvm::SmallVector<const Rule *, 1>>
      Matches;
};

} // namespace calltailor
