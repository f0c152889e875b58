// NearMisses.h: names each rule that matches nothing, and what it was probably
// meant for. In one file that is normal, so this is only a remark.
#pragma once

#include "clang-plugin/MarksFile.h"

#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/DenseSet.h"

#include <set>

namespace calltailor {

class NearMisses {
public:
  static constexpr llvm::StringLiteral PassName = "calltailor-specialize";

  /// The file has a function or variable of this name, which these rules match.
  void note(llvm::StringRef Name, llvm::ArrayRef<const Rule *> Matching);
  /// \p HasParameter says that a rule has found one, or has its warning.
  void report(const RuleSet &Rules, clang::DiagnosticsEngine &Diags,
              llvm::function_ref<bool(const Rule &)> HasParameter) const;

private:
  llvm::StringRef likelyName(llvm::StringRef Written) const;

  std::set<std::string> Names;
  llvm::DenseSet<const Rule *> Matched;
};

} // namespace calltailor
