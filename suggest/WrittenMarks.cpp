#include "suggest/WrittenMarks.h"

#include "clang-plugin/AttributeSyntax.h"

#include "clang/AST/Attr.h"

#include <array>

using namespace clang;

namespace calltailor {

static constexpr std::array Names{"always_specialize", "must_specialize",
                                  "jit_specialize",    "implemented_by",
                                  "internalize",       "calls_original"};

namespace {

template <size_t Index> struct Noted final : AttributeSyntax {
  Noted() : AttributeSyntax(Names[Index], /*TakesArguments=*/true) {}

  /// Unlike an annotation, this attribute leaves no trace in the IR.
  AttrHandling handleDeclAttribute(Sema &, Decl *D,
                                   const ParsedAttr &) const override {
    D->addAttr(SwiftAttrAttr::CreateImplicit(D->getASTContext(), Name));
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<Noted<0>> A(Names[0], "");
const ParsedAttrInfoRegistry::Add<Noted<1>> B(Names[1], "");
const ParsedAttrInfoRegistry::Add<Noted<2>> C(Names[2], "");
const ParsedAttrInfoRegistry::Add<Noted<3>> D(Names[3], "");
const ParsedAttrInfoRegistry::Add<Noted<4>> E(Names[4], "");
const ParsedAttrInfoRegistry::Add<Noted<5>> F(Names[5], "");

} // namespace

bool isMarked(const FunctionDecl &F, unsigned Index) {
  return llvm::any_of(F.redecls(), [&](const FunctionDecl *Declaration) {
    return Index < Declaration->getNumParams() &&
           llvm::any_of(Declaration->getParamDecl(Index)
                            ->specific_attrs<SwiftAttrAttr>(),
                        std::mem_fn(&Attr::isImplicit));
  });
}

} // namespace calltailor
