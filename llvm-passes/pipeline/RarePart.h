// RarePart.h: lets the linker drop what this file's calls do not need of a
// function that other files may call too. The function's body exists once, and
// only its symbol names the rare part:
//
//   int print(f)         { return body(f, rare); }     for other files
//   int print.private(f) { return body(f, NULL); }     for the calls here
//   int body(f, part)    { ... case 'f': part(...); ... }
//
// Invariant: the symbol does all that it did. Only the given calls reach a
// private function.
#pragma once

#include "llvm-passes/pipeline/ForSize.h"

namespace calltailor {

/// Splits one function, and returns those that are new or have changed. There
/// are none if the split would cost too much in a program that needs the rare
/// part after all.
llvm::SmallVector<llvm::Function *> splitRarePart(const PassContext &Ctx,
                                                  const OwnUse &Use);

} // namespace calltailor
