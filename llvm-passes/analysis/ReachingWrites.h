// ReachingWrites.h: which write last set each part of a local object.
// It is SSA construction for each part, so a question costs about the same
// however many writes there are. MemorySSA would walk past all those that go to
// other parts, and knows nothing of the parts that a callee writes.
#pragma once

#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/IR/Dominators.h"

namespace calltailor {

class ReachingWrites {
public:
  /// Only the writes for which \p Counts holds are looked at.
  ReachingWrites(const PointerAccesses &All, int64_t Size,
                 llvm::DominatorTree &Tree,
                 llvm::function_ref<bool(const Access &)> Counts);

  /// Just before or just after an instruction that can be reached.
  struct Moment {
    llvm::Instruction &At;
    bool IsAfter;
  };
  /// Whether unlisted accesses may have happened by then.
  bool hasEscaped(Moment Then) const;

  struct Span {
    int64_t Begin, End;
    /// Null if nothing has written there.
    const Access *Write;
  };
  /// The spans of the range whose last write is the same on every path.
  llvm::SmallVector<Span> find(Moment Then, int64_t Begin, int64_t End);

private:
  /// A write, or the start of a block in which paths with different writes
  /// meet.
  struct Definition {
    const llvm::DomTreeNode *Node;
    const Access *Write;
    /// The nearest definition that dominates this one, or -1.
    int Above = -1;
  };
  struct Part {
    /// Once IsComplete: all of them, in the order of the dominator tree.
    llvm::SmallVector<Definition, 1> Definitions;
    bool IsComplete = false;
  };

  void complete(Part &Bytes);
  int nearestAbove(const Part &Bytes, int From,
                   const llvm::DomTreeNode &Node) const;

  llvm::DominatorTree &Tree;
  /// By offset, with one more for the end. No write begins or ends within one.
  std::map<int64_t, Part> Parts;
  struct Escapes {
    Escapes(llvm::ArrayRef<llvm::Instruction *> Escaping,
            llvm::ArrayRef<llvm::Instruction *> Ending,
            const llvm::DominatorTree &Tree);
    bool holdAt(Moment Then) const;

    /// In each block's order: an instruction, and whether the object has
    /// escaped after it.
    llvm::DenseMap<const llvm::BasicBlock *,
                   llvm::SmallVector<std::pair<llvm::Instruction *, bool>, 1>>
        Changes;
    llvm::SmallPtrSet<const llvm::BasicBlock *, 8> OnEntry;
  };
  /// What a callee has kept is of no use in the object's next life. Other
  /// escapes last, since LLVM may have dropped their repetition.
  Escapes ByCalls, Lasting;
};

} // namespace calltailor
