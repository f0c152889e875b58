// ResumePoints.h: finds a cursor again after it has passed through memory that
// is not followed, or through a function that is not entered.
//
//   frame->pc = 12; ... pc = frame->pc;   =>   if (pc == 12) ... else lost
//
// Invariant: an entry that is Certain is what memory holds. All else is a guess
// that the emitted code tests, and needs no proof.
#pragma once

#include "llvm-passes/evaluate/Context.h"
#include "llvm-passes/evaluate/FlowGraph.h"
#include "llvm-passes/evaluate/Transfer.h"

namespace calltailor {

/// What a state has stored in one struct that holds a cursor.
struct Record {
  enum class Trust : uint8_t {
    Certain,
    /// Something may have changed it since.
    Likely,
    /// A library has been given it, and has probably moved it on a little.
    Scanned,
  };
  struct Entry {
    Slot Which;
    llvm::Constant *C;
    /// The !tbaa of the access.
    llvm::MDNode *Tag;
    Trust How;
    /// It is a cursor that may be a resume point, and is not saved as one yet.
    bool IsNew = false;
  };
  /// The struct starts at each of these values plus its offset.
  llvm::SmallVector<std::pair<llvm::Value *, int64_t>, 2> Names;
  llvm::SmallVector<Entry, 4> Entries{};
  /// If not empty, it is one of the saved records that have these entries.
  llvm::SmallVector<Entry, 0> Tested{};
  /// The object that it is in, if that is followed.
  llvm::Value *Object = nullptr;
  bool MayBeInAnyObject = false;
};
using Records = llvm::SmallVector<Record, 0>;

class ResumePoints {
public:
  ResumePoints(llvm::Function &F, const Premises &Given, Frames &Calls,
               const Transfer &Values, Host &Client);

  /// What the objects of the arguments hold at the entry.
  Records atEntry() const;
  /// Takes note of \p I, which is about to run and is not entered.
  void run(llvm::Instruction &I, Roles Does, Records &Open);
  /// The program goes on at \p Address. A cursor that was stored and says just
  /// that is only there for others to see, and no resume point.
  void fetch(llvm::Constant &Address, Records &Open);
  /// What \p Load is sure to find, or null.
  llvm::Constant *certain(llvm::LoadInst &Load, Records &Open);

  struct Guess {
    llvm::SmallVector<llvm::Constant *, 1> Values;
    /// More may be saved, and then it must be made again.
    bool IsOpen = false;
    /// A library has made it, so that the values are a long shot.
    bool IsFromLibrary = false;
  };
  /// For a load, a call or an argument whose value is not known.
  Guess guess(llvm::Value &V, Roles Does, Records &Open, bool IsAtStart);
  /// \p Load has just found \p C.
  void assume(llvm::LoadInst &Load, llvm::Constant &C, Records &Open,
              bool WasOpen);

  /// Gives the records the names that they have at \p To, and saves those that
  /// end. \p SourceOf says what each value there comes from.
  void pass(Records &Open, const ProgramPoint &To,
            llvm::function_ref<llvm::Value &(llvm::Value &)> SourceOf);
  /// Keeps in \p Old what \p New agrees with. Returns whether that is less.
  bool join(Records &Old, const Records &New);
  void addCursors(const Records &Open, const ProgramPoint &At,
                  Context &Into) const;
  /// Whether the callee may read a cursor from a record that it can reach.
  bool mayBeReadBy(const Records &Open, llvm::CallBase &Call) const;

  /// The data bounds the places in it. Without that, a sum that is taken for a
  /// cursor would make a new resume point at each one.
  void boundBy(size_t AddressesRead) {
    Room = std::min<uint64_t>(limits::SavedCursors,
                              limits::FirstCursors + 2 * AddressesRead);
  }

  /// It grows whenever an open guess could have more values.
  size_t version() const { return Saved.size() + PassedOut.size(); }

private:
  using Entry = Record::Entry;

  const CursorField *fieldOf(Slot Which) const;
  const SlotAccess &accessOf(llvm::Instruction &I);
  Record *find(const SlotAccess &Access, Records &Open) const;
  Record &open(const SlotAccess &Access, llvm::Value &Pointer, Records &Open);
  void save(llvm::ArrayRef<Entry> Entries);
  void close(Records &Open, llvm::function_ref<bool(Record &)> Ends);
  void store(llvm::StoreInst &I, Roles Does, Records &Open);
  void overwrite(llvm::Value &Pointer, int64_t Size, llvm::MDNode *Tag,
                 Records &Open);
  void call(llvm::CallBase &Call, Records &Open);
  llvm::Constant *textGivenTo(llvm::CallBase &Call) const;
  bool isCursor(llvm::Constant &C, llvm::Value &For) const;

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  const Premises &Given;
  Frames &Calls;
  const Transfer &Values;
  Host &Client;
  uint64_t Room = limits::FirstCursors;
  llvm::SmallVector<llvm::SmallVector<Entry, 2>, 0> Saved;
  /// The cursors that were returned, or given to calls.
  llvm::SetVector<llvm::Constant *> PassedOut;
  llvm::DenseMap<llvm::Instruction *, SlotAccess> Accesses;
  llvm::DenseMap<std::pair<llvm::MDNode *, llvm::MDNode *>, bool> Aliases;
  /// Each edge asks this of every live pointer.
  llvm::DenseMap<llvm::Value *, std::pair<llvm::Value *, int64_t>> Bases;
};

} // namespace calltailor
