// Explain.h: tells the user what became of each marked call.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"
#include "llvm-passes/support/Report.h"

namespace calltailor {

constexpr Reporter SpecializeReport("calltailor-specialize");

void reportSpecialized(const Place &At, const Variant &Copy);

/// Names the calls in the original where a constant of \p Copy goes into a
/// parameter that is not marked.
void reportStoppedConstants(const Variant &Copy);

/// Gives each remaining call of a marked function its remark, warning or error.
void reportCallsLeft(const Stage &S, CopyTable &Table);

/// The warning for a family whose budget ran out.
void reportExhausted(const Family &Of);

} // namespace calltailor
