// NearMisses.h: names the function that a rule was probably meant for.
// A rule that matches nothing in one file is normal, so this is only a remark.
#pragma once

#include "clang-plugin/MarksFile.h"

#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/DenseSet.h"

#include <set>

namespace calltailor {

class NearMisses {
public:
  static constexpr llvm::StringLiteral PassName = "calltailor-specialize";

  /// The file has a function of this name, which these rules match.
  void note(llvm::StringRef Name, llvm::ArrayRef<const Rule *> Matching);
  void report(const RuleSet &Rules, clang::DiagnosticsEngine &Diags) const;

private:
  llvm::StringRef likelyName(llvm::StringRef Written) const;

  std::set<std::string> Names;
  llvm::DenseSet<const Rule *> Matched;
};

} // namespace calltailor
