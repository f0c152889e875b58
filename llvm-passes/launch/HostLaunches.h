// HostLaunches.h: decides which variants the launches of a host module can
// pick, and tells the user what became of each launch. Invariant: no launch
// names a kernel that the device code lacks, and what the program sets or asks
// through a kernel's address is true of the kernel that runs.
#pragma once

#include "llvm-passes/launch/HostCode.h"
#include "llvm-passes/launch/LaunchRemarks.h"

namespace calltailor {

class HostLaunches {
public:
  explicit HostLaunches(Engine &Copies) : Copies(Copies) {}

  /// Needs every stub, and each launch as a call of it.
  void rewrite(llvm::Module &M);
  /// Once dead code is gone. Afterwards the stubs have no marks.
  void report(llvm::Module &M);

private:
  void serve(llvm::Function &Stub, const HandleUses &Uses,
             DeviceImages &Images);
  LaunchOutcome addVariants(llvm::Function &Stub, const HandleUses &Uses,
                            DeviceImages &Images, Directory &Made);
  void copyStub(llvm::Function &Stub, const HandleUses &Uses);

  Engine &Copies;
  llvm::StringMap<LaunchOutcome> ByStub;
};

} // namespace calltailor
