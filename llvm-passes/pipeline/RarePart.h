// RarePart.h: decides which part of an exported function to split off, in a
// build for size.
// Invariant: a program that links the part after all grows by an estimated
// twentieth at most.
#pragma once

#include "llvm-passes/pipeline/Split.h"

namespace calltailor {

/// The largest that the calls of this file do not need.
std::optional<RarePart> findRarePart(const PassContext &Ctx, const OwnUse &Use);

/// For calls that are still unknown: what a marked function of this file does
/// with floating point, on a target that has none.
std::optional<RarePart> findSoftFloatPart(const PassContext &Ctx);

/// The parameters for such parts that the calls of this file never use.
llvm::SmallVector<llvm::Argument *> findUnusedParts(const PassContext &Ctx,
                                                    const OwnUse &Use);

} // namespace calltailor
