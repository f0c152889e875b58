// CheckedAccesses.h: keeps the accesses of a copy for its sanitizer to see.
// Sanitizers run last. Once an address is constant, LLVM deletes an access that
// is out of bounds, and puts an object that is dead or unset into registers.
//
//   stack[top] = x;      =>      *hidden(&stack[top]) = x;
//
// Invariant: an access whose place the original leaves to run time is still
// made, unless it is proved to be a valid read of constant data.
#pragma once

#include "llvm/IR/Instructions.h"

namespace calltailor {

/// Does nothing unless a sanitizer checks the accesses of \p F. A body that
/// is to be inlined has no fixed arguments.
void hideCheckedAddresses(llvm::Function &F, bool ArgumentsAreFixed = true);

/// The address that \p V hides, or null.
llvm::Value *addressHiddenBy(llvm::Value &V);

/// Whether the access behind \p Hidden needs no check if it goes to \p Address.
bool isValidRead(llvm::Instruction &Hidden, llvm::Constant &Address);

/// Shows those that need no check. Returns whether there were any.
bool revealValidReads(llvm::Function &F);

} // namespace calltailor
