// CursorAnalysis.h: finds what walks over constant data, before anything runs.
//
//   for (;;) switch (code[pc++]) ...
//
// The switch is a dispatch: data decides it. The load that it depends on is a
// fetch, and all that the address of a fetch is computed from is the cursor.
// These are guesses, which only tell the solver where to keep paths apart.
#pragma once

#include "llvm-passes/evaluate/DataFlow.h"

#include "llvm/IR/CycleInfo.h"

#include <map>

namespace calltailor {

/// What a value does for the cursor, as a set of bits.
struct Role {
  enum : uint16_t {
    Cursor = 1,
    /// Those of its operands that are cursors count here.
    UsesCursor = 2,
    Fetch = 4,
    /// A store of a cursor, or a call that makes one.
    Saves = 8,
    /// A load that probably finds what was last stored through the same base.
    Guessed = 16,
    /// A load, call or argument that may give any cursor that has been saved.
    Resumes = 32,
    /// A local object that holds a cursor, or data for a later loop.
    HoldsCursor = 64,
    /// A local array of saved cursors.
    IsStack = 128,
    /// A switch over nothing but what is fetched.
    Decodes = 256,
  };
};
using Roles = uint16_t;

/// A cursor in memory.
struct CursorField {
  /// Null for a slot, which stands for a field of any object.
  llvm::Value *Object;
  Slot Where;
  /// For a slot: the function stores cursors there, and does not only read it.
  bool IsSaved = false;
  /// For a slot: the loop moves it in place, rather than just saving to it.
  bool IsAdvanced = false;
  /// For a slot: it means something only beside a tag that is saved with it, as
  /// the pc of a frame does beside the label to return to.
  bool IsTagged = false;
  /// For a slot: it is such a tag.
  bool IsTag = false;
};

class CursorAnalysis {
public:
  explicit CursorAnalysis(const DataFlow &Flows);

  Roles rolesOf(const llvm::Value &V) const { return All.lookup(&V); }
  llvm::ArrayRef<CursorField> fields() const { return Fields; }
  /// The positions in fields() of those that \p I may read, itself or in a
  /// callee.
  llvm::ArrayRef<unsigned> fieldsReadBy(const llvm::Value &I) const;
  /// The position in fields() of a slot, if it holds a cursor or a tag.
  std::optional<unsigned> find(Slot Which) const;
  bool resumesAfterCalls() const { return ResumesAfterCalls; }

  /// The branches, switches and indirect calls that data may decide.
  llvm::ArrayRef<llvm::Instruction *> dispatches() const { return Dispatches; }
  /// Whether nothing but what fetches find goes into \p V.
  bool isFetched(llvm::Value &V) const;

  const DataFlow &Flows;

private:
  /// How a value comes into the cursor.
  enum class Way : uint8_t {
    /// It gives the place of a fetch from the marked data.
    Directly,
    /// It is saved, or gives the place of a fetch from another array.
    Indirectly,
    /// It is no cursor, but goes into a dispatch.
    Decides,
  };

  void findDispatches(llvm::Instruction &I);
  Way wayTo(llvm::Value &Fetched) const;
  void reach(llvm::Value &V, Way How);
  void step(llvm::Value &V, Way How);
  void stepThroughLoad(llvm::LoadInst &Load, Way How);
  void stepThroughCall(llvm::CallBase &Call, Way How);
  void stepIntoObject(llvm::LoadInst &Load, Location At, Way How);
  void use(llvm::Instruction &User, llvm::Value &Operand, Way How);
  void drain();

  bool isPosition(llvm::Value &V) const;
  bool advances(llvm::StoreInst &Store);
  void findSlot(llvm::LoadInst &Load);
  void findTags();
  void findResumes();
  unsigned addField(llvm::Value *Object, Slot Where);
  void addReader(unsigned Field, llvm::Instruction &Reader);

  llvm::DenseMap<const llvm::Value *, Roles> All;
  llvm::SmallVector<CursorField, 0> Fields;
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<unsigned, 2>> Reads;
  llvm::SmallVector<llvm::Instruction *, 0> Dispatches;
  llvm::SetVector<std::pair<llvm::Value *, unsigned>> Reached;
  size_t Done = 0;
  std::map<llvm::Function *, llvm::CycleInfo> Cycles;
  bool ResumesAfterCalls = false;
};

/// The value that a branch or switch tests, or that an indirect call or jump
/// goes to. Null for any other instruction.
llvm::Value *deciderOf(const llvm::Instruction &I);

} // namespace calltailor
