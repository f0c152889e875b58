#include "llvm-passes/launch/PushedBlocks.h"

#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

#include <map>

using namespace llvm;

namespace calltailor {

/// Clang calls a stub only if its push has returned 0, and nests such pairs.
static CallBase *pushFor(CallBase &Launch, const DominatorTree &Dominators) {
  for (DomTreeNode *Node = Dominators.getNode(Launch.getParent()); Node;
       Node = Node->getIDom()) {
    auto *Branch = dyn_cast<BranchInst>(Node->getBlock()->getTerminator());
    auto *Test = Branch && Branch->isConditional()
                     ? dyn_cast<ICmpInst>(Branch->getCondition())
                     : nullptr;
    auto *Push = Test && Test->isEquality() &&
                         match(Test->getOperand(1), PatternMatch::m_Zero())
                     ? dyn_cast<CallBase>(Test->getOperand(0))
                     : nullptr;
    Function *Callee = Push ? directCallee(*Push) : nullptr;
    if (Callee && gpu::isInRuntime(Callee->getName()) &&
        Callee->getName().ends_with("PushCallConfiguration") &&
        Dominators.dominates(
            {Node->getBlock(),
             Branch->getSuccessor(Test->getPredicate() == ICmpInst::ICMP_NE)},
            Launch.getParent()))
      return Push;
  }
  return nullptr;
}

/// Empty unless all of it is constant. A push takes a launch's grid and block,
/// and two more arguments.
static SmallVector<Constant *> blockOf(CallBase *Push,
                                       const RuntimeCall &Launch) {
  SmallVector<Constant *> Parts;
  if (!Push || Push->arg_size() != 2 * Launch.Dim3 + 2)
    return {};
  for (unsigned Operand : Launch.blockOperands()) {
    Value *Part = Push->getArgOperand(Operand - 1);
    if (!isa<ConstantInt, ConstantDataArray>(Part) ||
        Part->getType() != Launch.Call->getArgOperand(Operand)->getType())
      return {};
    Parts.push_back(cast<Constant>(Part));
  }
  return Parts;
}

static uint64_t threadsOf(ArrayRef<Constant *> Block,
                          const DataLayout &Layout) {
  KnownBytes Bytes(*ConstantStruct::getAnon(Block), Layout);
  uint64_t Threads = 1;
  for (int64_t Offset : {0, 4, 8})
    if (auto *Side = dyn_cast_or_null<ConstantInt>(
            Bytes.read(Offset, Type::getInt32Ty(Block.front()->getContext()))))
      Threads = SaturatingMultiply(Threads, Side->getZExtValue());
  return Threads;
}

SmallVector<std::pair<Function *, uint64_t>>
copyStubForBlocks(Function &Stub, const RuntimeCall &Launch) {
  SmallVector<std::pair<Function *, uint64_t>> Made;
  std::map<SmallVector<Constant *>, Function *> Copies;
  std::map<Function *, DominatorTree> Dominators;
  for (CallBase *Call : directCallsOf(Stub)) {
    Function &Caller = *Call->getFunction();
    SmallVector<Constant *> Block = blockOf(
        pushFor(*Call, Dominators.try_emplace(&Caller, Caller).first->second),
        Launch);
    if (Block.empty())
      continue;
    Function *&Copy = Copies[Block];
    if (!Copy) {
      ValueToValueMapTy Map;
      Copy = makeLocalCopy(Stub, Stub.getName() + CopySuffix, Map);
      for (auto [Operand, Part] : zip_equal(Launch.blockOperands(), Block))
        cast<CallBase>(Map[Launch.Call])->setArgOperand(Operand, Part);
      Made.emplace_back(Copy, threadsOf(Block, Stub.getDataLayout()));
    }
    retarget(*Call, *Copy);
  }
  return Made;
}

} // namespace calltailor
