// StackFrame.h: keeps copying and inlining from multiplying the stack's size.
// Invariant: space that the original gave back before a call, or between the
// iterations of a loop, is given back in its copies too, unless it is small.
#pragma once

#include "llvm/IR/Module.h"

namespace calltailor {

/// The bytes of the objects that \p F takes by value.
uint64_t byValueSize(const llvm::Function &F);
/// The bytes of the allocas and by-value arguments of \p F. Without a bound it
/// is UINT32_MAX, which is safe to add up.
uint64_t frameSize(const llvm::Function &F);

/// For an object that two functions are to share.
void dropLifetimeMarkers(llvm::Value &Object);

/// An array of variable length whose length becomes constant gets a slot of its
/// own for the whole call. This hides those lengths from the optimizer, for the
/// arrays that \p F releases before it returns.
void hideArrayLengths(llvm::Function &F);
/// Undoes that for constant lengths, if they add up to little, so that the
/// arrays can live in registers. Returns whether there were any.
bool revealSmallArrayLengths(llvm::Function &F);

/// LLVM inlines no large frame into a function that calls itself. This extends
/// the rule to all of a recursion and its copies, for frames over \p Bytes.
void limitFramesInRecursions(llvm::Module &M, uint64_t Bytes);
/// Whether that has found \p F, or its original, to be part of one.
bool isInRecursion(const llvm::Function &F);

} // namespace calltailor
