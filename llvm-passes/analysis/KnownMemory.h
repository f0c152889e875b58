// KnownMemory.h: finds the constants that a function holds in memory, without
// changing the function and without any optimization having run on it.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/IR/Dominators.h"

namespace calltailor {

/// An address is Remainder plus some multiple of Modulus.
struct KnownAlignment {
  llvm::Align Modulus;
  uint64_t Remainder = 0;

  KnownAlignment plus(int64_t Offset) const {
    return {Modulus, (Remainder + Offset) % Modulus.value()};
  }
};

/// The bytes behind a pointer argument of a copy, which stay the same for as
/// long as the copy runs.
struct PointeeFacts {
  llvm::Constant *Bytes = nullptr;
  KnownAlignment Alignment;
};
using ArgumentContents = llvm::SmallDenseMap<llvm::Argument *, PointeeFacts>;

/// Valid until an instruction of the function is erased or its CFG changes.
class KnownMemory {
public:
  KnownMemory(llvm::Function &F, ConstantFolder Folder,
              ArgumentContents Arguments = ArgumentContents());

  /// The constant that \p V always is, or null.
  llvm::Constant *constantOf(llvm::Value &V);

  /// The size of an object whose contents may be known, or 0.
  int64_t sizeOf(llvm::Value &Base) const;
  KnownAlignment alignmentOf(Pointee From) const;
  /// The \p Size bytes at \p From just before \p At runs.
  KnownBytes before(llvm::Instruction &At, Pointee From, int64_t Size);
  /// Those of them that also keep their value while \p Call runs.
  KnownBytes throughout(llvm::CallBase &Call, Pointee From, int64_t Size);

  PointerAccessCache Accesses;
  const ConstantFolder Folder;

private:
  llvm::Constant *compute(llvm::Instruction &I);
  void replayWrites(KnownBytes &Bytes, llvm::Instruction &At, Pointee From);
  void applyWrite(KnownBytes &Bytes, const Access &Write, int64_t Start);
  llvm::DominatorTree &dominators();

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  ArgumentContents Arguments;
  bool ReturnsTwice;
  std::optional<llvm::DominatorTree> Dominators;
  llvm::DenseMap<llvm::Value *, llvm::Constant *> Computed;
  unsigned Depth = 0, NestedReplays = 0;
};

} // namespace calltailor
