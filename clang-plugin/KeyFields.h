// KeyFields.h: the parts of a struct that count for a key at run time. Padding
// is none of them, and neither is what may be unset in a valid object.
#pragma once

#include "clang/AST/ASTContext.h"

namespace calltailor {

/// For Annotation::KeyFields.
llvm::SmallVector<int64_t, 0> keyFieldsOf(clang::QualType Struct,
                                          const clang::ASTContext &Context);

} // namespace calltailor
