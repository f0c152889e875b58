// Reach.h: decides what a marked function takes along into its bitcode.
// Nothing here changes the module.
#pragma once

#include "llvm-passes/evaluate/Prepare.h"
#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace calltailor {

struct Reach {
  /// All that the bitcode names, the marked function first.
  llvm::SetVector<llvm::GlobalValue *> Symbols;
  /// Those whose body or initializer it holds.
  llvm::SmallPtrSet<const llvm::GlobalValue *, 16> Defined;
  /// The prepared bodies that it holds in place of some functions' own.
  llvm::SmallMapVector<llvm::Function *, llvm::Function *, 2> Prepared;
};

/// Why code that is compiled at run time could not stand in for \p F, which
/// \p Root is or reaches.
MaybeRefusal whyNotEmbed(llvm::Function &F, const llvm::Function &Root);

using FunctionFilter = llvm::function_ref<bool(const llvm::Function &)>;

Reach reachOf(llvm::Function &Root, FunctionFilter MayEmbed,
              const Preparer &Bodies);

} // namespace calltailor
