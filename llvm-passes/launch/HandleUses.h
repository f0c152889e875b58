// HandleUses.h: what a host module does with the address of a kernel.
// Invariant: unless there is an escape, the runtime gets that address from this
// module only in the calls and the entry that are listed.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace calltailor {

struct HandleUses {
  /// The call that registers the kernel, or else its entry in the offloading
  /// driver's table.
  llvm::CallBase *Registration = nullptr;
  llvm::GlobalVariable *Entry = nullptr;
  /// Their first argument may be the address, and may also be another.
  llvm::SetVector<llvm::CallBase *> Launches, Settings;

  bool ReachesRuntime = false;
  MaybeRefusal Escape;
  /// Null if it escapes through an initializer.
  llvm::Instruction *EscapesAt = nullptr;
};

HandleUses findUses(llvm::GlobalValue &Handle);

/// Whether \p F belongs to the HIP or CUDA runtime, by its name.
bool isRuntimeFunction(const llvm::Function &F);
/// A call that may get at the kernel of any launch that a graph has captured.
llvm::CallBase *findGraphInspection(llvm::Module &M);

/// The pointers to the arguments of a launch: one array, or in a stub for the
/// legacy interface one pointer each.
llvm::Value *argumentArrayOf(llvm::CallBase &Launch);
llvm::SmallVector<llvm::Value *> legacyArgumentsOf(llvm::CallBase &Launch);

} // namespace calltailor
