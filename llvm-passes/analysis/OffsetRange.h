// OffsetRange.h: where in its object a pointer may point.
#pragma once

#include "common/Limits.h"

#include "llvm/IR/Operator.h"

namespace calltailor {

/// Both ends are included. One that is AccessExtent away is no bound at all.
struct OffsetRange {
  int64_t Low = -limits::AccessExtent, High = limits::AccessExtent;

  /// The range of \p Element, if this is that of its base. \p ConstantOf may
  /// know more of an index than the IR does.
  OffsetRange
  plus(const llvm::GEPOperator &Element, const llvm::DataLayout &Layout,
       llvm::function_ref<llvm::Constant *(llvm::Value &)> ConstantOf =
           nullptr) const;
};

} // namespace calltailor
