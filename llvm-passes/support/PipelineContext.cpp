#include "llvm-passes/support/PipelineContext.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace calltailor {

// In the order of their enumerators.
constexpr StringLiteral Phases[] = {"no-lto",        "thin-pre-link",
                                    "full-pre-link", "thin-link",
                                    "full-link",     "fat-object"};
constexpr StringLiteral Scopes[] = {"alone", "pipeline", "early-pipeline"};
constexpr StringLiteral Points[] = {"whole",
                                    "at-start",
                                    "before-inliner",
                                    "before-specializer",
                                    "before-vectorizer",
                                    "at-end"};

static SmallVector<std::pair<StringRef, OptimizationLevel>> levels() {
  return {{"O0", OptimizationLevel::O0}, {"O1", OptimizationLevel::O1},
          {"O2", OptimizationLevel::O2}, {"O3", OptimizationLevel::O3},
          {"Os", OptimizationLevel::Os}, {"Oz", OptimizationLevel::Oz}};
}

template <class Enum>
static bool parseAs(Enum &Field, ArrayRef<StringLiteral> Words,
                    StringRef Word) {
  const auto *Found = find(Words, Word);
  if (Found != Words.end())
    Field = static_cast<Enum>(Found - Words.begin());
  return Found != Words.end();
}

Reason whyNoBodyIn(LTOPhase Phase) {
  switch (Phase) {
  case LTOPhase::None:
    return Reason::NoBody;
  case LTOPhase::ThinLink:
    return Reason::NotImported;
  case LTOPhase::FullLink:
    return Reason::NoBitcode;
  default:
    return Reason::BodyAtLink;
  }
}

bool PipelineContext::parse(StringRef Word) {
  for (auto [Name, Value] : levels())
    if (Name == Word) {
      Level = Value;
      return true;
    }
  return parseAs(Phase, Phases, Word) || parseAs(Within, Scopes, Word) ||
         parseAs(At, Points, Word);
}

void PipelineContext::print(raw_ostream &Out) const {
  for (auto [Name, Value] : levels())
    if (Value == Level)
      Out << Name;
  Out << ';' << Phases[static_cast<size_t>(Phase)] << ';'
      << Scopes[static_cast<size_t>(Within)] << ';'
      << Points[static_cast<size_t>(At)];
}

} // namespace calltailor
