#pragma once

#include "clang/AST/Decl.h"

#include <vector>

namespace calltailor {

/// What the attribute handlers have seen in the current translation unit. Clang
/// makes one handler for the whole process and gives it no other context.
struct WrittenMarks {
  std::vector<const clang::ParmVarDecl *> Parameters;
  bool Any = false;

  static WrittenMarks &current();
};

} // namespace calltailor
