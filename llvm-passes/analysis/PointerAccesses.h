// PointerAccesses.h: everything that a function does through one pointer.
// Invariant: an access that is not listed can happen only after an escape.
#pragma once

#include "llvm-passes/analysis/OffsetRange.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

#include <map>
#include <optional>

namespace calltailor {

struct Access {
  /// The load, store or call in the pointer's own function.
  llvm::Instruction *At;
  /// Where it may start. By default that is anywhere.
  OffsetRange Start{};
  /// 0 if it is not known.
  int64_t Size = 0;
  /// The load itself, which may be in a callee.
  llvm::LoadInst *Load = nullptr;
  /// The !tbaa of the load or store.
  llvm::MDNode *Type = nullptr;

  bool isExact() const { return Start.Low == Start.High && Size > 0; }
  int64_t begin() const { return Start.Low; }
  int64_t end() const {
    return Size > 0 ? Start.High + Size : limits::AccessExtent;
  }
};

struct PointerAccesses {
  llvm::SmallVector<Access> Reads, Writes;
  llvm::SmallVector<llvm::Instruction *> Escapes;
  /// Where the life of a local object starts anew.
  llvm::SmallVector<llvm::Instruction *, 1> Starts;
  /// Whether equal bytes at another address could make a difference.
  bool NeedsIdentity = false;
  /// Whether the pointer is put in another object, through which it is
  /// followed.
  bool IsCaptured = false;
  /// The callees from whose bodies this was taken.
  llvm::SmallSetVector<llvm::Function *, 2> Bodies;

  /// The loads of the field of type \p Ty at \p Offset, if nothing else can
  /// read it.
  std::optional<llvm::SmallVector<Access>> loadsOf(int64_t Offset,
                                                   llvm::Type *Ty) const;

  bool onlyReads() const {
    return Writes.empty() && Escapes.empty() && !NeedsIdentity;
  }
};

/// Results stay valid until one of the functions involved changes.
class PointerAccessCache {
public:
  /// \p Base is an alloca, an argument or a load.
  const PointerAccesses &of(llvm::Value &Base);
  /// What one call does through an argument, if it goes to \p Callee, which may
  /// be null.
  PointerAccesses ofArgument(llvm::CallBase &Call, unsigned ArgNo,
                             llvm::Function *Callee);

  /// The linker may take another build of an inline function, which does more
  /// than this one. A client that acts on the answers so far must call this, so
  /// that calls reach the bodies which they were taken from.
  void relyOnAnswers();

private:
  friend class PointerWalk;
  const PointerAccesses &walk(llvm::Value &Base);
  /// The parameter whose uses are all that the call does through an argument.
  llvm::Argument *receiverOf(llvm::CallBase &Call, unsigned ArgNo,
                             llvm::Function *Callee);
  bool maySummarize(const llvm::Function &F);
  void noteAnswer(const PointerAccesses &Uses);
  bool mayStart(llvm::Value &Base) const;

  std::map<llvm::Value *, PointerAccesses> Done;
  llvm::SmallPtrSet<llvm::Value *, 8> InProgress;
  llvm::DenseMap<const llvm::Function *, bool> Summarizable;
  llvm::SetVector<llvm::Function *> Consulted;
};

struct Pointee {
  llvm::Value *Base;
  int64_t Offset;
};
/// For the load of a stack slot that is stored to in one place, as those of
/// unoptimized code are: the value that is stored there. Otherwise null.
llvm::Value *valueBehindSlot(llvm::Value &Loaded);

/// Strips constant offsets, and such slots where they lead to a local object,
/// an argument or a constant.
Pointee pointeeOf(llvm::Value &Pointer, const llvm::DataLayout &Layout);
/// Whether \p Pointer points into \p Base on every path.
bool pointsInto(const llvm::Value &Pointer, const llvm::Value &Base);

} // namespace calltailor
