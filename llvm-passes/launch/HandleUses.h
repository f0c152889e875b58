// HandleUses.h: what a host module does with the address of a kernel.
// Invariant: unless there is an escape, the runtime gets that address from this
// module only in the calls and the entry that are listed.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace calltailor {

struct HandleUses {
  /// The call that registers the kernel, or else its entry in the offloading
  /// driver's table.
  llvm::CallBase *Registration = nullptr;
  llvm::GlobalVariable *Entry = nullptr;
  /// Their first argument may be the address, and may also be another.
  llvm::SetVector<llvm::CallBase *> Settings;
  /// Likewise, each with the runtime's function that it goes to.
  llvm::MapVector<llvm::CallBase *, llvm::Function *> Launches;
  /// The stub launches by the interface that takes one argument at a time.
  bool HasLegacyStub = false;

  bool ReachesRuntime = false;
  MaybeRefusal Escape;
  /// Null if it escapes through an initializer.
  llvm::Instruction *EscapesAt = nullptr;
};

HandleUses findUses(llvm::GlobalValue &Handle);

/// Whether \p F belongs to the HIP or CUDA runtime, by its name.
bool isRuntimeFunction(const llvm::Function &F);

} // namespace calltailor
