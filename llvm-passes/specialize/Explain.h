// Explain.h: tells the user what became of each marked call.
#pragma once

#include "llvm-passes/specialize/Engine.h"
#include "llvm-passes/support/PipelineContext.h"

namespace calltailor {

/// \p Call stays as it is. If it hands on the data of \p Caller, that one's
/// verdict is to say so.
void noteDataLeft(llvm::CallBase &Call, Specialization &Caller, Engine &Copies);
/// The same, and asks the link to go on from there.
void followAtLink(llvm::CallBase &Call, Specialization &Caller, Engine &Copies);
/// If a variable that the key leads to steers \p Copy, its verdict is to say
/// so.
void noteWritableData(Specialization &Copy, Engine &Copies);

/// Names the calls in the original where a constant of \p Copy goes into a
/// parameter that is not marked.
void reportStoppedConstants(const Specialization &Copy, Host &Client);

/// The warning for a function whose budget ran out.
void reportExhausted(const CopySet &Set, const Refusal &Why);

Refusal whyNotConstant(llvm::Value &Actual, const llvm::Argument &Formal);
/// Whether \p Actual comes from a marked parameter of a general body whose
/// callers have all got copies.
bool isInUnusedGeneralBody(llvm::CallBase &Call, llvm::Value &Actual,
                           Engine &Copies);

/// Gives each remaining call of a marked function its remark, warning or error.
void reportCallsLeft(llvm::Module &M, Engine &Copies,
                     const PipelineContext &Where);

} // namespace calltailor
