// FlowGraph.h: what a trace needs to know of its function's shape: the order of
// the blocks, the loops, and what is live and what steers where.
// It is valid until the function or its binding times change.
#pragma once

#include "llvm-passes/evaluate/BindingTimes.h"

#include "llvm/IR/CycleInfo.h"

namespace calltailor {

class FlowGraph {
public:
  FlowGraph(llvm::Function &F, const BindingTimes &Times);

  struct Input {
    llvm::Instruction *Value;
    bool Steers;
    /// The loop for which it counts here, or null.
    const llvm::Cycle *CountsIn = nullptr;
  };
  struct Node {
    /// In reverse postorder.
    unsigned Rank = 0;
    /// The block's phis, and then what is live into it from outside the entry.
    llvm::SmallVector<Input, 0> Inputs;
    /// The steering fields that may be read from here on.
    llvm::SmallVector<const BindingTimes::SteeringField *, 0> KeyFields;
  };
  const Node &operator[](const llvm::BasicBlock &Block) const {
    return Nodes.find(&Block)->second;
  }

  /// The innermost one, or null. A loop here may have several entries.
  const llvm::Cycle *loopOf(const llvm::BasicBlock &Block) const {
    return Loops.getCycle(&Block);
  }
  /// The loop whose header \p Block is, or null.
  const llvm::Cycle *loopAt(const llvm::BasicBlock &Block) const;
  bool contains(const llvm::Cycle &Loop, const llvm::BasicBlock &Block) const {
    return Loop.contains(loopOf(Block));
  }

  llvm::Function &F;
  llvm::CycleInfo Loops;

private:
  void markLive(llvm::Instruction &I, const BindingTimes &Times,
                const llvm::Cycle *CountsIn);
  void markLive(const BindingTimes::SteeringField &Steering);

  llvm::DenseMap<const llvm::BasicBlock *, Node> Nodes;
  /// The nodes point into this copy, which outlives BindingTimes::update.
  llvm::MapVector<Variable, BindingTimes::SteeringField> Fields;
};

/// The value that a branch or switch tests, or null.
llvm::Value *conditionOf(const llvm::Instruction &Terminator);

} // namespace calltailor
