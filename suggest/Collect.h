// Collect.h: reads the facts out of one function's body.
#pragma once

#include "suggest/Facts.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace calltailor {

void collectFacts(const clang::FunctionDecl &F, Facts &Into);

} // namespace calltailor
