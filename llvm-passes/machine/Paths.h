// Paths.h: what a machine's recorder has seen, and the part of it that the next
// copy is to hold. Records are only hints: a copy tests all that it takes from
// them.
#pragma once

#include "common/JitSite.h"
#include "llvm-passes/machine/Pins.h"

#include "llvm/ADT/MapVector.h"

namespace calltailor {

class Paths {
public:
  /// \p Pins are those of the model.
  Paths(llvm::ArrayRef<jit::Record> Records, llvm::ArrayRef<Pin> Pins);

  /// A value, and how often it was seen of late.
  using Counts = llvm::SmallMapVector<uint64_t, uint32_t, 1>;
  struct Context {
    /// By jit::Record::Event.
    llvm::SmallDenseMap<uint32_t, Counts, 4> Events;
    /// Those that follow it.
    llvm::SmallVector<uint64_t, 2> Next;
    uint64_t Hits = 0;
    /// A copy may be entered here.
    bool IsEntry = false;
    /// A copy has it already.
    bool IsHeld = false;
    /// It leads to something that no copy holds yet.
    bool LeadsToNews = false;

    /// The value that an event has always had, if there is one.
    std::optional<uint64_t> onlyValueOf(uint32_t Event) const;
  };

  /// By jit::contextOf.
  llvm::MapVector<uint64_t, Context> Chosen;

  /// The cursors of the chosen contexts, and their companions.
  llvm::SmallVector<uint64_t, 0> addresses() const;

  /// A jit::Record::Use for each record.
  std::string usesOf(llvm::ArrayRef<jit::Record> Records) const;
};

} // namespace calltailor
