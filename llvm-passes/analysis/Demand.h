// Demand.h: which arguments a function wants constant, and how badly. Code asks
// here and never looks at the marks, so that a demand can have other sources.
#pragma once

#include "common/IRMarks.h"

namespace calltailor {

enum class Demand : uint8_t { None, Wanted, Required };

inline Demand demandOf(const llvm::Argument &Arg) {
  if (!marks::has(Arg, marks::Specialize))
    return Demand::None;
  return marks::has(Arg, marks::Must) ? Demand::Required : Demand::Wanted;
}

inline bool isDemanded(const llvm::Argument &Arg) {
  return demandOf(Arg) != Demand::None;
}

/// Whether any argument is demanded. A declaration may not know which.
inline bool hasDemand(const llvm::Function &F) {
  return marks::hasMarkedParameter(F);
}

/// For an argument of a copy that has got its constant.
inline void dropDemand(llvm::Argument &Arg) {
  for (llvm::StringRef Mark : {marks::Specialize, marks::Must})
    Arg.getParent()->removeParamAttr(Arg.getArgNo(), Mark);
}

} // namespace calltailor
