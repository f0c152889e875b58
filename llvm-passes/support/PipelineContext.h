// PipelineContext.h: where in which pipeline a pass runs. These fields print
// and parse with the pass, as in calltailor-implement<O2;thin-pre-link;at-end>.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace calltailor {

enum class LTOPhase : uint8_t {
  None,
  ThinPreLink,
  FullPreLink,
  ThinLink,
  FullLink,
  /// The machine code that -ffat-lto-objects puts beside the bitcode.
  FatObject,
};

/// Why a declaration has no body in \p Phase, and what would give it one.
Reason whyNoBodyIn(LTOPhase Phase);

enum class Scope : uint8_t {
  /// Named alone: the pass applies to all that it can, and runs no inliner.
  Alone,
  /// Part of a default pipeline: it applies to what is marked.
  Pipeline,
  /// The same, but the compile was split, and LLVM's optimizer runs again.
  EarlyPipeline,
};

/// A job that has several steps does the one that belongs to its point.
enum class Point : uint8_t {
  Whole,
  Start,
  BeforeInliner,
  BeforeSpecializer,
  BeforeVectorizer,
  End,
};

struct PipelineContext {
  llvm::OptimizationLevel Level = llvm::OptimizationLevel::O2;
  LTOPhase Phase = LTOPhase::None;
  Scope Within = Scope::Alone;
  Point At = Point::Whole;

  bool isAlone() const { return Within == Scope::Alone; }
  bool optimizes() const { return Level != llvm::OptimizationLevel::O0; }
  bool inlines() const { return !isAlone() && optimizes(); }
  bool isPreLink() const {
    return Phase == LTOPhase::ThinPreLink || Phase == LTOPhase::FullPreLink;
  }
  bool isLink() const {
    return Phase == LTOPhase::ThinLink || Phase == LTOPhase::FullLink;
  }
  /// Whether another pipeline will optimize the module after this one.
  bool hasSequel() const { return isPreLink() || Within != Scope::Pipeline; }

  /// Takes one of the words that print() joins. Returns false for any other.
  bool parse(llvm::StringRef Word);
  void print(llvm::raw_ostream &Out) const;
};

} // namespace calltailor
