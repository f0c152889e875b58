// Feeds libFuzzer's bytes to the marks-file reader. scripts/fuzz-marks runs it.
#include "clang-plugin/MarksFile.h"

#include "llvm/ADT/STLExtras.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const char *Bytes, size_t Size) {
  calltailor::RuleSet Set;
  Set.parse("fuzz", {Bytes, Size});
  for (const calltailor::Rule &Any : Set.rules()) {
    std::vector<const calltailor::Rule *> Found =
        Set.matching(Any.Function.text());
    if (Any.namesOneFunction() && !llvm::is_contained(Found, &Any))
      std::abort();
  }
  return 0;
}
