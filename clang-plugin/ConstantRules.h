// ConstantRules.h: marks the variables that a marks file lists under
// [constant]. Their type stays, so the program compiles as it did. A write that
// names one is an error here, and the passes look for those that only inlining
// shows.
#pragma once

#include "clang-plugin/MarksFile.h"
#include "clang-plugin/NearMisses.h"

#include "clang/AST/Expr.h"
#include "llvm/ADT/MapVector.h"

namespace calltailor {

class ConstantRules {
public:
  /// \p Misses may be null.
  ConstantRules(const RuleSet &Rules, NearMisses *Misses);

  void apply(clang::VarDecl &Variable);
  /// \p Target is assigned to, incremented or the like.
  void noteWrite(clang::Expr &Target);
  /// Adds an anchor for each one that is used here and defined elsewhere.
  void finish(llvm::SmallVectorImpl<clang::VarDecl *> &Anchors);

private:
  const Rule *ruleFor(clang::VarDecl &Variable);

  const RuleSet &Rules;
  NearMisses *Misses;
  const bool HasRules;
  /// By first declaration. Null for one that no rule matches.
  llvm::MapVector<clang::VarDecl *, const Rule *> Seen;
};

} // namespace calltailor
