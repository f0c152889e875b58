// Split.h: lets the linker drop what some calls do not need of a function that
// others may call too. The function's body exists once, and only its symbol
// names the rare part:
//
//   int print(f)         { return body(f, rare); }     for any call
//   int print.private(f) { return body(f, NULL); }     for those that never
//   int body(f, part)    { ... case 'f': part(...); ... }         reach it
//
// Invariant: the symbol does all that it did. A private function is reached
// only by calls that were tried.
#pragma once

#include "llvm-passes/pipeline/ForSize.h"

#include "llvm/ADT/SetVector.h"

namespace calltailor {

struct RarePart {
  llvm::Function *Original;
  /// A copy of the original, which calls Rare for the part.
  llvm::Function *Model, *Rare;
  /// Inline functions for whose local bodies there is room.
  llvm::SmallVector<llvm::Function *> Helpers{};
};

/// Returns the body's parameter for the part.
llvm::Argument &split(const RarePart &Part);
bool takesRarePart(const llvm::Argument &Formal);

/// \p Last, and the functions by which the calls get there.
llvm::SmallSetVector<llvm::Function *, 8>
wayTo(llvm::ArrayRef<llvm::Function *> Last, const OwnUse &Use);
/// The functions that need a private copy if no part is passed for \p Unused.
llvm::SmallSetVector<llvm::Function *, 8>
wayWithout(llvm::ArrayRef<llvm::Argument *> Unused, const OwnUse &Use);
/// Those that need a local body for the trial's sake, and get no private copy.
llvm::SmallVector<llvm::Function *>
ownBodiesBeside(const llvm::SmallSetVector<llvm::Function *, 8> &Way,
                const OwnUse &Use);

/// Makes those copies, and sends the calls there. Returns the functions that
/// are new or have changed.
llvm::SmallVector<llvm::Function *>
callWithout(llvm::ArrayRef<llvm::Argument *> Unused, const OwnUse &Use);

} // namespace calltailor
