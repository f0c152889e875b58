// Printer.h: what the evaluator has found, as text for its developers.
#pragma once

#include "llvm-passes/evaluate/Plan.h"

namespace calltailor {

/// The dispatches, cursors and losses in each function, and where its guards
/// go.
void printCursors(const CursorAnalysis &Cursors, llvm::raw_ostream &Out);

/// Each state with its context, what it knows, and its edges.
void printStates(const Plan &Chosen, llvm::raw_ostream &Out);

/// A name such as "add.pc12": that of its block, and its first cursor.
std::string nameOf(const State &S);

} // namespace calltailor
