// Countdown.h: the thread's countdown of common/JitSite.h, in compiled code.
// Invariant: no address of it is ever kept, since a coroutine may go on in
// another thread. To LLVM it is memory that nothing else can reach.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

llvm::Value *readCountdown(llvm::IRBuilder<> &Builder);
void writeCountdown(llvm::IRBuilder<> &Builder, llvm::Value &Left);
/// Takes \p Cost off it, and gives whether that leaves it below 0.
llvm::Value *countDown(llvm::IRBuilder<> &Builder, llvm::Value &Cost);

} // namespace calltailor
