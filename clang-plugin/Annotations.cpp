#include "clang-plugin/Annotations.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Prefix = "calltailor.";
/// In the order of the kinds.
constexpr const char *Spellings[] = {"always_specialize",
                                     "must_specialize",
                                     "jit_specialize",
                                     "list",
                                     "implemented_by",
                                     "calls_original",
                                     "internalize",
                                     "name",
                                     "fields",
                                     "key_fields",
                                     "code",
                                     "values",
                                     "launched",
                                     "declared",
                                     "anchor",
                                     "listed",
                                     "kernel",
                                     "handle",
                                     "launches",
                                     "constant"};

const char *Annotation::spelling() const { return Spellings[Is]; }

// The text is "calltailor.KIND:NAME:NUMBER:NUMBER...".
std::string Annotation::encode() const {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << Prefix << spelling();
  if (isWritten())
    return Text;
  Out << ':' << Name << ':' << IsMust << ':' << Position << ':'
      << static_cast<int>(CountedFrom) << ':' << Distance << ':'
      << static_cast<int64_t>(Identity) << ':' << Location << ':' << IsInternal;
  for (int64_t Integer : Integers)
    Out << ':' << Integer;
  return Text;
}

std::optional<Annotation> Annotation::decode(StringRef Text) {
  if (!Text.consume_front(Prefix))
    return std::nullopt;
  auto NextField = [&] {
    auto [Field, Rest] = Text.split(':');
    Text = Rest;
    return Field;
  };
  auto NextNumber = [&] {
    int64_t Number = 0;
    return NextField().getAsInteger(10, Number) ? 0 : Number;
  };
  const auto *Found = find(Spellings, NextField());
  if (Found == std::end(Spellings))
    return std::nullopt;
  Annotation Result(static_cast<Kind>(Found - Spellings));
  Result.Name = NextField();
  Result.IsMust = NextNumber();
  Result.Position = static_cast<int>(NextNumber());
  Result.CountedFrom = static_cast<Side>(NextNumber());
  Result.Distance = NextNumber();
  Result.Identity = NextNumber();
  Result.Location = NextNumber();
  Result.IsInternal = NextNumber();
  while (!Text.empty())
    Result.Integers.push_back(NextNumber());
  return Result;
}

} // namespace calltailor
