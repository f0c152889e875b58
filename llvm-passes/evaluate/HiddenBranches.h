// HiddenBranches.h: choices of the cursor that LLVM has written without a
// branch. The solver gives each of the two values a path of its own.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// Whether \p I picks one of two values by its first operand: a select, a
/// widened boolean, or a single bit as in "pc += flags & 1".
bool mayHideBranch(const llvm::Instruction &I);

/// Its values if that condition is true, and if it is false.
std::pair<llvm::Value *, llvm::Value *> armsOf(llvm::Instruction &I);

/// The condition of \p Copy, which is a copy of such an instruction.
llvm::Value *hiddenConditionOf(llvm::Instruction &Copy,
                               llvm::IRBuilderBase &Builder);

/// Whether \p Cursor is sure to be read through or branched on next, so that it
/// cannot be undefined.
bool mustBeDefined(const llvm::Instruction &Cursor);

/// Whether \p Pointer is sure to be read through or moved forward next, so that
/// it cannot be the end of an object.
bool mustBeInside(llvm::Instruction &Pointer);

} // namespace calltailor
