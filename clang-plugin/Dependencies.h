// Dependencies.h: puts files that are not included in the output of -MD.
#pragma once

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace calltailor {

void addDependencies(clang::Preprocessor &Reader,
                     std::vector<std::string> Paths);

} // namespace calltailor
