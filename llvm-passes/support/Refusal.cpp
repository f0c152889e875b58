#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace calltailor {

std::string Refusal::text() const {
  static constexpr const char *Texts[] = {
#define REFUSAL(Name, Text) Text,
#include "llvm-passes/support/Refusals.def"
#undef REFUSAL
  };
  const char *Format = Texts[static_cast<size_t>(Why)];
  std::string Text = Details[0].empty() ? Format
                     : Details[1].empty()
                         ? formatv(Format, Details[0]).str()
                         : formatv(Format, Details[0], Details[1]).str();
  if (Where && Where.getLine() > 0)
    Text += formatv(" ({0}:{1})", Where->getFilename(), Where.getLine()).str();
  return Text;
}

} // namespace calltailor
