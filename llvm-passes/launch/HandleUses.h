// HandleUses.h: what a host module does with the address of a kernel.
// Invariant: unless there is an escape, the runtime gets that address from this
// module only in the calls and the entry that are listed.
#pragma once

#include "llvm-passes/launch/RuntimeCall.h"
#include "llvm-passes/support/Refusal.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace calltailor {

struct HandleUses {
  /// The call that registers the kernel, or else its entry in the offloading
  /// driver's table.
  llvm::CallBase *Registration = nullptr;
  llvm::GlobalVariable *Entry = nullptr;
  /// Each may get the address, and may also get another. A query is a setting
  /// too.
  llvm::SmallVector<RuntimeCall, 1> Settings, Launches;
  /// Launches with <<<>>> through a pointer.
  llvm::SetVector<llvm::CallBase *> StubCalls;
  /// The inline functions that get the address, and whether one leads to any of
  /// the above. The linker might take another file's body for it.
  llvm::SetVector<llvm::Function *> Inexact;
  bool NeedsOwnBodies = false;
  /// The stub launches by the interface that takes one argument at a time.
  bool HasLegacyStub = false;

  bool ReachesRuntime = false;
  MaybeRefusal Escape;
  /// Null if it escapes through an initializer.
  llvm::Instruction *EscapesAt = nullptr;
};

HandleUses findUses(llvm::GlobalValue &Handle);

} // namespace calltailor
