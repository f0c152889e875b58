// Transfer.h: runs one instruction on what is known, without changing it.
// Invariant: if what it is given holds when the instruction starts, what it
// leaves holds when the instruction has run. Given less, it leaves no more.
#pragma once

#include "llvm-passes/evaluate/AbstractMemory.h"
#include "llvm-passes/evaluate/DataFlow.h"

#include "llvm/IR/IntrinsicInst.h"

namespace calltailor {

/// Whether \p V is a static alloca, or lies at a constant offset from one. Such
/// a value is the same in all states, and need not be passed between them.
bool isFixedAddress(llvm::Value &V, const llvm::DataLayout &Layout);

class Transfer {
public:
  /// Starts at the entry of \p F.
  Transfer(llvm::Function &F, const Premises &Given, Host &Client);

  /// Goes on with other contents of memory, and no values yet.
  void restart(const AbstractMemory &Then);
  void define(llvm::Value &V, const AbstractValue &Known);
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
  };
  Outcome run(llvm::Instruction &I);

  /// The function that \p Call goes to, if that is known.
  llvm::Function *calleeOf(llvm::CallBase &Call) const;
  /// What the callee does through an argument.
  PointerAccesses accessesOf(llvm::CallBase &Call, unsigned ArgNo);

  /// See PointerAccessCache.
  void relyOnAnswers() { Accesses.relyOnAnswers(); }

  /// In all, as a measure of the memory that the states hold.
  uint64_t CopiedCells = 0;
  AbstractMemory Memory;

private:
  Outcome compute(llvm::Instruction &I);
  Outcome foldConstants(llvm::Instruction &I);
  std::optional<AbstractValue> computeAddress(llvm::Instruction &I);
  std::optional<AbstractValue> computeFields(llvm::Instruction &I);
  AbstractValue compareAddresses(llvm::ICmpInst &I);
  Outcome load(llvm::LoadInst &I);
  void store(llvm::Instruction &I, llvm::Value &Pointer, int64_t Size,
             const AbstractValue &Stored, StoreTypes Type);
  void copy(llvm::MemTransferInst &I);
  void fill(llvm::MemSetInst &I);
  Outcome call(llvm::CallBase &Call);
  AbstractValue allocate(llvm::CallBase &Call);
  bool isValidAccess(llvm::Instruction &Hidden, const AbstractValue &At) const;
  AbstractValue accessVolatile(llvm::Instruction &I, const AbstractValue &At);
  AbstractValue giveUp(llvm::Instruction &I);

  int64_t lengthOf(llvm::Value &Length) const;
  StoreTypes typeOf(llvm::MDNode *Tag);
  StoreTypes harmlessTo(llvm::LoadInst &Load);
  AbstractValue withOrigin(llvm::Constant *C, bool FromData) const;

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  const Premises &Given;
  const ConstantFolder Folder;
  PointerAccessCache Accesses;
  llvm::SmallVector<llvm::MDNode *> StoreTags;
  /// What is not here is unknown, unless it is the same in all states.
  llvm::DenseMap<llvm::Value *, AbstractValue> Values;
};

} // namespace calltailor
