#include "llvm-passes/support/KnownConstructs.h"
#include "ParsedModule.h"

using namespace calltailor;
using namespace llvm;

// If this fails with a new LLVM, decide what its additions do to control flow.

TEST(KnownConstructs, CoverEveryFunctionAttribute) {
  ParsedModule Parsed("declare void @f()");
  Function &F = Parsed.function("f");
  for (unsigned Index :
       seq<unsigned>(Attribute::FirstEnumAttr, Attribute::LastEnumAttr + 1))
    if (auto Kind = static_cast<Attribute::AttrKind>(Index);
        Attribute::canUseAsFnAttr(Kind))
      F.addFnAttr(Kind);
  EXPECT_EQ(unknownAttributeOf(F), std::nullopt);
}
