// BindingTimes.h: which variables steer, and so tell the states of a trace
// apart. It learns from each trace, for the next. These are guesses: a wrong
// one costs time or a missed chance, never correctness.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

#include <map>
#include <tuple>

namespace calltailor {

/// Some bytes of an object.
struct Field {
  llvm::Value *Object;
  int64_t Offset, Size;

  bool overlaps(const Field &Other) const {
    return Object == Other.Object && Offset < Other.Offset + Other.Size &&
           Other.Offset < Offset + Size;
  }
};

/// An instruction with offset 0, or the field of an object that starts there.
using Variable = std::pair<llvm::Value *, int64_t>;

class BindingTimes {
public:
  // What a trace has seen.
  /// \p Read has found constant data.
  void noteRead(llvm::Instruction &Read) { Reads.insert(&Read); }
  void noteFolded(llvm::Instruction &I) { Folded.insert(&I); }
  void noteLoad(llvm::Instruction &Load, const Field &From);
  /// For a copy, \p From is its source.
  void noteStore(llvm::Instruction &Store, const Field &To,
                 std::optional<Field> From = std::nullopt);
  /// \p Call was given the address of a pointer to constant data, and may move
  /// it.
  void noteLoss(llvm::Instruction &Call) { Losses.insert(&Call); }
  bool losesCursor(llvm::Instruction &I) const { return Losses.contains(&I); }
  /// Constant data has made a choice by way of \p V.
  void noteChoice(llvm::Value &V) { Choices.insert(&V); }
  /// Knowing \p V would tell where a call goes, or to which copy.
  void noteTarget(llvm::Value &V) { Targets.insert(&V); }

  /// \p Distance is the length of a part of a local buffer. It is often 0 on
  /// one path and unknown on another, and the code after it differs for the
  /// two.
  void noteLength(llvm::Instruction &Distance);

  /// \p Object, whose contents were known on one path, has escaped on another.
  void noteEscapeOnOnePath(llvm::Value &Object);

  /// Draws the conclusions. Returns whether more steers than before.
  bool update();
  /// It no longer steers, whatever is seen.
  void ban(Variable V) { Banned.insert(V); }
  bool isBanned(Variable V) const { return Banned.contains(V); }

  /// Whether the place of a read that makes a choice depends on \p V.
  bool steers(llvm::Value &V) const {
    return Steering.contains(&V) && !isBanned({&V, 0});
  }
  /// Whether \p V tells states apart for as long as it is live.
  bool splits(llvm::Value &V) const {
    return Lengths.contains(&V) && !isBanned({&V, 0});
  }
  /// Gives up the splits that no cursor needs. Returns whether there were any.
  bool banSplits();
  /// Whether \p I uses its operand for steering.
  bool steersBy(const llvm::Use &Operand) const;
  bool isRead(llvm::Instruction &I) const { return Reads.contains(&I); }
  /// Whether \p I is a read that makes a choice, as that of an opcode does.
  bool isDispatch(llvm::Instruction &I) const {
    return Dispatches.contains(&I);
  }

  struct SteeringField {
    Field Bytes;
    /// Null if what counts is whether the object has escaped.
    llvm::Type *Ty;
    /// The instructions that read it for steering.
    llvm::SmallSetVector<llvm::Instruction *, 2> Readers;
  };
  const llvm::MapVector<Variable, SteeringField> &fields() const {
    return Fields;
  }
  bool holdsSteering(llvm::Value &Object) const;

private:
  struct Write {
    llvm::Instruction *At;
    Field To;
    std::optional<Field> From;
  };

  void findDispatches();
  void addSteering(llvm::Value &V);
  void addField(const Field &Bytes, llvm::Type *Ty, llvm::Instruction &Reader);

  llvm::SmallPtrSet<llvm::Instruction *, 16> Reads, Folded, Losses;
  llvm::DenseMap<llvm::Instruction *, llvm::SmallVector<Field, 1>> Loads;
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Write, 0>> Writes;
  llvm::DenseSet<std::tuple<llvm::Instruction *, llvm::Value *, int64_t>> Noted;
  llvm::SetVector<llvm::Value *> Choices, Targets, Lengths, HalfEscaped;
  size_t LengthsSeen = 0;

  llvm::SetVector<llvm::Instruction *> Dispatches;
  llvm::SetVector<llvm::Value *> Steering;
  llvm::SmallPtrSet<llvm::Instruction *, 16> SteeringStores;
  llvm::MapVector<Variable, SteeringField> Fields;
  llvm::DenseSet<Variable> Banned;
};

} // namespace calltailor
