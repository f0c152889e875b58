// LabelTables.h: computed goto in a copy. Its tables hold the labels of the
// original, so the copy switches on the place in the table instead:
//
//   goto *labels[op];      =>      switch (op) { case 0: goto add; ... }
//
// Invariant: a copy has no label whose address is taken, and jumps to none.
#pragma once

#include "llvm/IR/Function.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace calltailor {

/// Whether \p F gets each label that it jumps to by name or from a constant
/// table, and does nothing else with those that it names.
bool jumpsOnlyByTables(const llvm::Function &F);

/// The instructions of such a function that compute a label, or point to one.
llvm::SmallVector<llvm::Instruction *> labelValuesOf(llvm::Function &F);

/// \p Copy is a clone of such a function, and \p Map leads to its blocks.
void replaceIndirectBranches(llvm::Function &Copy,
                             llvm::ValueToValueMapTy &Map);

} // namespace calltailor
