// ConstantObjects.h: the globals that stand in a copy for its caller's objects.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"
#include "llvm-passes/analysis/KnownBytes.h"

namespace calltailor {

/// A generic pointer to a constant global that holds \p Bytes. Equal bytes get
/// the same global, so that the copies below them are shared.
llvm::Constant *constantObject(llvm::Module &M, llvm::Constant *Bytes,
                               llvm::Align Alignment = llvm::Align(1));

/// The bytes of such a global, or null for anything else.
llvm::Constant *contentsOfConstantObject(llvm::Value &Global);

/// The part of \p Contents that a constant object can hold.
KnownBytes storablePart(llvm::Constant &Contents, const llvm::Module &M,
                        const ConstantFolder &Folder);

} // namespace calltailor
