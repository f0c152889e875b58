#pragma once

#include "clang-plugin/MarksFile.h"

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace calltailor {

std::unique_ptr<clang::ASTConsumer>
makeMarkConsumer(clang::CompilerInstance &Compiler,
                 std::unique_ptr<RuleSet> Rules);

} // namespace calltailor
