// WrittenMarks.h: the marks that the sources have already. The tool parses the
// plugin's attributes, however they are spelled, but gives them no effect.
#pragma once

namespace clang {
class FunctionDecl;
} // namespace clang

namespace calltailor {

/// Whether any declaration of \p F marks its parameter \p Index.
bool isMarked(const clang::FunctionDecl &F, unsigned Index);

} // namespace calltailor
