// Constants.h: one form and one text for each constant.
#pragma once

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <optional>
#include <string>

namespace calltailor {

/// Gives equal addresses the same form, however they were computed.
llvm::Constant *canonical(llvm::Constant *C, const llvm::DataLayout &Layout);

bool leadsToLabel(const llvm::Constant &C);

/// Whether \p C has the same value, and can be linked, in another function than
/// the one that uses it now.
bool canMoveToCopy(const llvm::Constant &C);

/// The value as a user would write it.
std::string describe(const llvm::Constant &C, const llvm::DataLayout &Layout);

/// A text that differs between the constants of one type in a module.
struct Fingerprint {
  std::string Text;
  /// Whether the same text means the same value in every other module.
  bool Portable = true;
};
Fingerprint fingerprint(const llvm::Constant &C,
                        const llvm::DataLayout &Layout);

} // namespace calltailor
