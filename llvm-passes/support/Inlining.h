// Inlining.h: the one way in which a pass inlines a call.
// Invariant: inlining, by us or by LLVM after us, leaves the caller's objects
// and its tail calls as they would be without the marks.
#pragma once

#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace calltailor {

/// Returns whether it could be done.
bool inlineCall(llvm::CallBase &Call, llvm::InlineFunctionInfo &Info);

/// Inlines \p Call if LLVM's inliner would, and returns whether it has.
bool inlineIfCheap(llvm::CallBase &Call, llvm::OptimizationLevel Level,
                   llvm::FunctionAnalysisManager &Analyses);

/// TailCallElim makes a function write to what it gets by value, but leaves it
/// read-only. The inliner and IPSCCP would then hand it its caller's object in
/// place of its own.
void admitWritesToOwnArguments(llvm::Function &F);

/// Marks the calls of \p F that use nothing in its frame, as TailCallElim would
/// if \p F were not protected from it. Once a callee has brought a local object
/// whose address escapes, LLVM can no longer tell.
void markTailCalls(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

} // namespace calltailor
