// Outcome.h: reads from a plan what the user is to be told.
#pragma once

#include "llvm-passes/evaluate/Plan.h"
#include "llvm-passes/evaluate/Solver.h"
#include "llvm-passes/evaluate/Verdict.h"

namespace calltailor {

/// Each loop also gets an analysis remark.
Verdict outcomeOf(const Plan &Chosen, const Solver &States,
                  const SolverPolicy &Allowed, Host &Client);

} // namespace calltailor
