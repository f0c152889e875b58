// ApplyRules.h: puts on a function the marks that the marks files give it, as
// if they had been written in the source.
#pragma once

#include "clang-plugin/MarksFile.h"
#include "clang-plugin/NearMisses.h"
#include "clang-plugin/RuleValues.h"

#include "clang/AST/Decl.h"
#include "llvm/ADT/MapVector.h"

namespace calltailor {

class RuleApplier {
public:
  /// \p Misses may be null.
  RuleApplier(const RuleSet &Rules, clang::Preprocessor &Macros,
              NearMisses *Misses)
      : Rules(Rules), Macros(Macros), Misses(Misses) {}

  void apply(clang::FunctionDecl &F);
  /// Warns of the rules that named a function but none of its parameters.
  void finish(clang::DiagnosticsEngine &Diags) const;

private:
  bool markObject(clang::FunctionDecl &F, const Rule &R);
  void mark(clang::FunctionDecl &F, clang::ParmVarDecl &Param, const Rule &R);

  const RuleSet &Rules;
  clang::Preprocessor &Macros;
  NearMisses *Misses;
  llvm::SmallPtrSet<const Rule *, 16> Used, Failed;
  llvm::MapVector<const Rule *, const clang::FunctionDecl *> Missed;
};

} // namespace calltailor
