// DataFlow.h: where constant data may go, from a function through its callees.
// It follows values, the fields of local objects and the slots of others, and
// ignores the order of instructions. Its answers only guide the solver: a wrong
// one costs time or a chance, never correctness.
#pragma once

#include "llvm-passes/analysis/KnownMemory.h"
#include "llvm-passes/evaluate/Slots.h"

#include "llvm/ADT/MapVector.h"

namespace calltailor {

/// What a function knows beyond what stands in its body.
struct Premises {
  ArgumentContents Arguments;
  /// The constant data that it was made for. In an original, the arguments
  /// that will point to it.
  llvm::SmallPtrSet<const llvm::Value *, 4> Data;
  /// A later evaluation would only unfold a recursion further.
  bool IsFirst = true;
};

/// The body to look at for a callee.
using BodyLookup = llvm::function_ref<llvm::Function &(llvm::Function &)>;

/// A place in a local object, a fresh allocation, or an argument's object.
struct Location {
  llvm::Value *Object;
  /// If it is not exact, the start of the array that it is in.
  int64_t Offset;
  bool IsExact;
};

/// What a value may be.
struct Flow {
  enum : uint8_t {
    Known = 1,
    /// It points to constant data, or is computed from such data.
    FromData = 2,
    IntoConstant = 4,
    /// It may point to an object that is not among Locations.
    IntoUnknown = 8,
    /// A number from memory or from the caller, as a saved index would be.
    Reloaded = 16,
    /// It points to the data that the function was marked for, or to what that
    /// leads to.
    IntoMarked = 32,
    /// It points to that data itself.
    IntoFirst = 64,
  };
  uint8_t Bits = 0;
  llvm::SmallVector<Location, 1> Locations{};

  bool is(unsigned All) const { return (Bits & All) == All; }
  /// Returns whether that has added anything.
  bool add(const Flow &Other);
};

constexpr uint8_t KnownData = Flow::Known | Flow::FromData;
constexpr uint8_t DataPointer = KnownData | Flow::IntoConstant;

class DataFlow {
public:
  /// \p Named are constants that may lead to the targets of indirect calls.
  /// With \p AllConstantsAreData, the source's own tables count as data too.
  DataFlow(llvm::Function &Root, const Premises &Given, Host &Client,
           BodyLookup BodyOf, bool AllConstantsAreData,
           llvm::ArrayRef<llvm::Constant *> Named = {});

  const Flow &of(llvm::Value &V) const;
  /// The root first.
  llvm::ArrayRef<llvm::Function *> functions() const {
    return Functions.getArrayRef();
  }
  /// Only those that were followed.
  llvm::ArrayRef<llvm::Function *> calleesOf(llvm::CallBase &Call) const;
  llvm::ArrayRef<llvm::CallBase *> callsOf(llvm::Function &F) const;

  /// A store, a copy or a call that may have written what a load finds.
  struct Writer {
    llvm::Instruction *At;
    /// For a copy, where the load's bytes come from.
    llvm::SmallVector<Location, 1> From;
  };
  llvm::SmallVector<Writer, 0> writersOf(Location At,
                                         llvm::LoadInst &Load) const;
  /// For a load or a store, of any function.
  Slot slotAt(llvm::Instruction &Access) const;
  /// The stores to the slot of \p Load that may have written what it finds.
  llvm::SmallVector<llvm::StoreInst *, 0> storesFor(llvm::LoadInst &Load) const;

private:
  /// What is written to one place, by one type.
  struct Contents {
    int64_t Offset, Size;
    bool IsExact;
    /// Null for a copy.
    llvm::Type *Ty;
    llvm::MDNode *Tag;
    Flow Held{};
    llvm::SmallSetVector<llvm::Instruction *, 2> Writers{};
  };
  using ContentsList = llvm::SmallVector<Contents, 0>;

  void note(llvm::Constant &C);
  void enter(llvm::Function &F);
  void visit(llvm::Instruction &I);
  Flow compute(llvm::Instruction &I);
  Flow computeAddress(llvm::GetElementPtrInst &I);
  Flow load(llvm::LoadInst &I);
  void store(llvm::StoreInst &I);
  void copy(llvm::Instruction &By, const Flow &To, const Flow &From,
            int64_t Size);
  void write(ContentsList &All, const Contents &New, llvm::Instruction *By);
  Flow call(llvm::CallBase &Call);
  Flow callOutside(llvm::CallBase &Call);
  bool follows(llvm::CallBase &Call, llvm::Function &Callee);
  bool mayAlias(llvm::MDNode *Loaded, llvm::MDNode *Stored) const;
  bool mayFind(llvm::LoadInst &Load, Location At, const Contents &One) const;

  llvm::Function &Root;
  const llvm::SmallPtrSetImpl<const llvm::Value *> &Marked;
  Host &Client;
  BodyLookup BodyOf;
  const bool AllConstantsAreData;
  const llvm::DataLayout &Layout;

  llvm::DenseMap<llvm::Value *, Flow> Flows, Results;
  llvm::DenseMap<llvm::Value *, ContentsList> Objects;
  llvm::DenseMap<std::tuple<llvm::Type *, int64_t, llvm::Value *>, ContentsList>
      Slots;
  llvm::DenseMap<llvm::Instruction *, Slot> SlotOf;
  llvm::SetVector<llvm::Function *> Functions, Targets;
  llvm::DenseMap<llvm::CallBase *, llvm::SmallVector<llvm::Function *, 1>>
      Callees;
  llvm::DenseMap<llvm::Function *, llvm::SmallVector<llvm::CallBase *, 2>>
      Calls;
  llvm::SmallPtrSet<llvm::Constant *, 32> Noted;
  /// The blocks that data may choose. A constant there is derived from it too.
  llvm::DenseSet<llvm::BasicBlock *> Chosen;
  llvm::SmallVector<llvm::Instruction *, 0> Instructions;
  llvm::DenseMap<llvm::Function *, unsigned> Sizes;
  mutable llvm::DenseMap<std::pair<llvm::MDNode *, llvm::MDNode *>, bool>
      Aliases;
  bool Changed = false;
};

/// Whether \p V is the result of malloc, operator new or the like.
bool isFreshAllocation(const llvm::Value &V);

} // namespace calltailor
