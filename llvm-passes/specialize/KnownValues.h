// KnownValues.h: finds the constants that a function holds in memory, without
// changing the function and without any optimization having run on it.
#pragma once

#include "llvm-passes/specialize/Image.h"
#include "llvm-passes/specialize/PointerUses.h"

#include "llvm/IR/Dominators.h"

namespace calltailor {

/// For pointer arguments of a copy: the bytes behind them, which stay the same
/// for as long as the copy runs.
using ArgumentContents =
    llvm::SmallDenseMap<llvm::Argument *, llvm::Constant *>;

/// Valid until an instruction of the function is erased or its CFG changes.
class KnownValues {
public:
  KnownValues(llvm::Function &F, ArgumentContents Arguments);

  /// The constant that \p V always is, or null.
  llvm::Constant *constantOf(llvm::Value &V);

  /// The size of an object whose contents may be known, or 0.
  int64_t sizeOf(llvm::Value &Base) const;
  /// The \p Size bytes at \p From just before \p At runs.
  Image before(llvm::Instruction &At, Pointee From, int64_t Size);
  /// Those of them that also keep their value while \p Call runs.
  Image throughout(llvm::CallBase &Call, Pointee From, int64_t Size);

  PointerUseCache Uses;

private:
  llvm::Constant *compute(llvm::Instruction &I);
  void replayWrites(Image &Bytes, llvm::Instruction &At, Pointee From);
  void applyWrite(Image &Bytes, const Access &Write, int64_t Start);
  bool reaches(llvm::Instruction &From, llvm::Instruction &To,
               llvm::Instruction *Avoiding = nullptr);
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
