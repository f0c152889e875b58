// UnrollHints.h: keeps "#pragma nounroll" visible to the passes.
// Without -funroll-loops, as at -O1, Clang gives every loop the metadata of
// that pragma. "unroll_count(1)" means the same, and only a user can have asked
// for it.
#pragma once

namespace clang {
class ASTContext;
class AttributedStmt;
} // namespace clang

namespace calltailor {

void spellNoUnrollAsCount(clang::AttributedStmt &Loop,
                          clang::ASTContext &Context);

} // namespace calltailor
