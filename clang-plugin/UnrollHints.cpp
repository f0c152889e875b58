#include "clang-plugin/UnrollHints.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace calltailor {

void spellNoUnrollAsCount(AttributedStmt &Loop, ASTContext &Context) {
  for (const Attr *const &Slot : Loop.getAttrs()) {
    const auto *Hint = dyn_cast<LoopHintAttr>(Slot);
    if (!Hint || Hint->getOption() != LoopHintAttr::Unroll ||
        Hint->getState() != LoopHintAttr::Disable)
      continue;
    Expr *One =
        IntegerLiteral::Create(Context, Context.MakeIntValue(1, Context.IntTy),
                               Context.IntTy, Hint->getLocation());
    const_cast<const Attr *&>(Slot) = LoopHintAttr::CreateImplicit(
        Context, LoopHintAttr::UnrollCount, LoopHintAttr::Numeric, One, *Hint);
  }
}

} // namespace calltailor
