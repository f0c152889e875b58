// FlowGraph.h: the shape of a function and of the frames that the solver has
// entered: the places where a state can start, what is live there, and the
// loops. Each part is built when it is first asked for.
#pragma once

#include "llvm-passes/evaluate/Frames.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/CycleInfo.h"

#include <memory>

namespace calltailor {

/// A cycle of one frame. It may have several entries.
struct FrameLoop {
  const llvm::Cycle *Blocks;
  Frame *Owner;
  /// It may be in a caller's frame.
  FrameLoop *Parent;
  llvm::SmallVector<FrameLoop *, 2> Children{};

  bool contains(const FrameLoop *Inner) const {
    return Inner && (Inner == this || contains(Inner->Parent));
  }
};

/// The start of a block, or the place after a call or a test within one.
struct ProgramPoint {
  /// The first instruction that runs.
  llvm::Instruction *At;
  Frame *Owner;
  /// The innermost one, or null.
  FrameLoop *Loop;
  bool IsHeader;

  struct Input {
    llvm::Value *V;
    /// Whether it will be used as a cursor.
    bool IsCursor;
    /// The loop for which it counts here, or null.
    FrameLoop *CountsIn;
  };
  /// The live values, those of the callers too.
  llvm::SmallVector<Input, 0> Inputs{};
  /// Which of the analysis' fields may still be read.
  llvm::BitVector LiveFields{};
  /// Those of them that are in local objects, as the frames have them.
  llvm::SmallVector<std::pair<llvm::Value *, unsigned>, 0> LocalFields{};

  /// Sorts points as they run. Each loop has a gap in it for its iteration.
  llvm::SmallVector<unsigned, 8> Order{};
  llvm::SmallVector<std::pair<FrameLoop *, unsigned>, 2> Gaps{};

  bool hasCursors() const;
};

class FlowGraph {
public:
  explicit FlowGraph(Frames &Calls);
  ~FlowGraph();

  ProgramPoint &pointAt(Frame &Owner, llvm::Instruction &At);
  ProgramPoint &startOf(Frame &Owner, llvm::BasicBlock &Block) {
    return pointAt(Owner, *Block.getFirstNonPHIIt());
  }
  /// The innermost one, or null.
  FrameLoop *loopOf(Frame &Owner, const llvm::BasicBlock &Block);
  llvm::ArrayRef<FrameLoop *> outermostLoops() const { return Outermost; }

  Frames &Calls;

private:
  struct Shape;
  Shape &shapeOf(Frame &Owner);
  void describe(ProgramPoint &New, llvm::BasicBlock::iterator From);

  llvm::DenseMap<Frame *, std::unique_ptr<Shape>> Shapes;
  llvm::DenseMap<llvm::Instruction *, ProgramPoint *> ByInstruction;
  std::deque<ProgramPoint> Points;
  std::deque<FrameLoop> Loops;
  llvm::SmallVector<FrameLoop *> Outermost;
};

} // namespace calltailor
