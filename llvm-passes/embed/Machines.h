// Machines.h: connects the loop of a virtual machine to the run-time library.
//
//   if (guard(pc)) ...    =>    if (slots[hash(pc)] || --countdown < 0)
//                                 return enter(entrance, pc, live values);
//
// Invariant: whichever function a station picks, the call goes on as it would
// have, and the stack does not grow.
#pragma once

#include "llvm-passes/embed/Reach.h"
#include "llvm-passes/machine/Stations.h"

namespace calltailor {

struct EmbeddedMachine : Stations {
  /// Its bitcode is what the site for the loop carries.
  llvm::Function *Model;
};

/// Nothing unless \p F is a machine. \p F goes on doing what it did.
std::optional<EmbeddedMachine> prepareMachine(llvm::Function &F, Host &Client,
                                              FunctionFilter MayEmbed);

/// \p General is the marked function's body, and \p Site that of the model.
void connectMachine(llvm::Function &General, const EmbeddedMachine &Parts,
                    llvm::GlobalVariable &Site);

} // namespace calltailor
