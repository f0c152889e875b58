// Machine.h: runs one instruction on what is known, without changing it.
// Invariant: if what it is given holds when the instruction starts, what it
// leaves holds when the instruction has run.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/evaluate/AbstractMemory.h"
#include "llvm-passes/evaluate/BindingTimes.h"

#include "llvm/IR/IntrinsicInst.h"

namespace calltailor {

/// What a copy knows beyond what stands in its body.
struct Premises {
  ArgumentContents Arguments;
  /// The constant data that it was made for.
  llvm::SmallPtrSet<const llvm::Value *, 4> Data;
  /// A later evaluation would only unfold a recursion further.
  bool IsFirst = true;
};

class Machine {
public:
  Machine(llvm::Function &F, const Premises &Given, BindingTimes &Times,
          Host &Client);

  /// Prepares for the entry block, whose values then stay for the whole trace.
  void start();
  /// Prepares for another block.
  void resume(const AbstractMemory &Then);
  void define(llvm::Instruction &I, const AbstractValue &Known);
  AbstractValue valueOf(llvm::Value &V) const;

  struct Outcome {
    AbstractValue Value;
    /// Where it has read constant data.
    llvm::Constant *Read = nullptr;
    /// It can be left out, once End is stored through its second argument.
    bool IsFolded = false;
    llvm::Constant *End = nullptr;
    /// It reads past the end of constant data.
    bool IsUndefined = false;
    /// The value is a length that is unknown, but lies in this range.
    std::optional<OffsetRange> Length = std::nullopt;
  };
  Outcome run(llvm::Instruction &I);

  /// The function that \p Call goes to, if that is known.
  llvm::Function *calleeOf(llvm::CallBase &Call) const;
  /// What the callee does through an argument.
  PointerAccesses accessesOf(llvm::CallBase &Call, unsigned ArgNo);

  /// See PointerAccessCache.
  void relyOnAnswers() { Accesses.relyOnAnswers(); }

  /// Since the trace started, as a measure of the memory that it holds.
  uint64_t CopiedCells = 0;
  AbstractMemory Memory;

private:
  Outcome compute(llvm::Instruction &I);
  Outcome foldConstants(llvm::Instruction &I);
  std::optional<AbstractValue> computeAddress(llvm::Instruction &I);
  AbstractValue compareAddresses(llvm::ICmpInst &I);
  Outcome load(llvm::LoadInst &I);
  void store(llvm::Instruction &I, llvm::Value &Pointer, int64_t Size,
             const AbstractValue &Stored, StoreTypes Type);
  void copy(llvm::MemTransferInst &I);
  void fill(llvm::MemSetInst &I);
  Outcome call(llvm::CallBase &Call);
  bool isValidAccess(llvm::Instruction &Hidden, const AbstractValue &At) const;
  std::optional<OffsetRange> rangeOfLength(llvm::Instruction &I) const;
  AbstractValue accessVolatile(llvm::Instruction &I, const AbstractValue &At);
  AbstractValue giveUp(llvm::Instruction &I);

  int64_t lengthOf(llvm::Value &Length) const;
  StoreTypes typeOf(llvm::MDNode *Tag);
  StoreTypes harmlessTo(llvm::LoadInst &Load);
  AbstractValue withOrigin(llvm::Constant *C, bool FromData) const;

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  const Premises &Given;
  BindingTimes &Times;
  const ConstantFolder Folder;
  PointerAccessCache Accesses;
  llvm::SmallVector<llvm::MDNode *> StoreTags;
  llvm::DenseMap<llvm::Value *, AbstractValue> FromEntry, Values;
  bool IsInEntry = true;
};

} // namespace calltailor
