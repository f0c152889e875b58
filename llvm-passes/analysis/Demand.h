// Demand.h: which arguments a function wants constant, and how badly. Code asks
// here and never looks at the marks, so that a demand can have other sources.
#pragma once

#include "common/IRMarks.h"

#include "llvm/IR/InstrTypes.h"

namespace calltailor {

enum class Demand : uint8_t {
  None,
  /// Nobody wrote a mark, so nobody is told if the demand is not met.
  Derived,
  Wanted,
  Required,
};

Demand demandOf(const llvm::Argument &Arg);
/// The same at one call, whose own declaration of the callee may have said
/// more.
Demand demandAt(const llvm::CallBase &Call, const llvm::Argument &Formal);

inline bool isDemanded(const llvm::Argument &Arg) {
  return demandOf(Arg) != Demand::None;
}

/// Whether any argument is demanded. A declaration may not know which.
bool hasDemand(const llvm::Function &F);

/// Whether \p Call compiles only if a copy has given it a constant.
bool needsConstant(llvm::CallBase &Call);
/// Whether \p F has such a call.
bool needsConstants(llvm::Function &F);

void deriveDemand(llvm::Argument &Arg);
/// For an argument of a copy that has got its constant.
void dropDemand(llvm::Argument &Arg);
void dropDerivedDemands(llvm::Function &F);

/// The parameter of its function that \p V is computed from, if there is one.
llvm::Argument *sourceParameter(llvm::Value &V);

} // namespace calltailor
