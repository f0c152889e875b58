#include "llvm-passes/support/LongBlocks.h"

#include "common/Compat.h"
#include "common/Limits.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace calltailor {

/// Ends the block before \p At with an empty "asm goto" that has no labels.
static void cutBefore(Instruction &At) {
  BasicBlock &Head = *At.getParent();
  BasicBlock *Tail = Head.splitBasicBlock(&At);
  IRBuilder<> Builder(Head.getTerminator());
  CallBrInst *Cut = Builder.CreateCallBr(
      InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false), "", "",
                     /*hasSideEffects=*/true),
      Tail, {});
  Cut->setMemoryEffects(MemoryEffects::none());
  Cut->setDoesNotThrow();
  Head.back().eraseFromParent();
}

void cutLongBlocks(Function &F) {
  // Other targets lack asm goto, and a Windows handler would need a bundle.
  Triple Machine = compat::tripleOf(*F.getParent());
  if (!(Machine.isX86() || Machine.isAArch64() || Machine.isARM() ||
        Machine.isThumb() || Machine.isRISCV()) ||
      (F.hasPersonalityFn() && Machine.isOSWindows()) ||
      F.hasFnAttribute(Attribute::AlwaysInline) ||
      F.hasFnAttribute(Attribute::SpeculativeLoadHardening))
    return;
  SmallVector<Instruction *> Cuts;
  for (BasicBlock &Block : F) {
    // The slots must stay in the entry block, and a tail call before its
    // return.
    size_t Length = 0, First = Cuts.size();
    for (Instruction &I : reverse(Block)) {
      if (isa<AllocaInst>(I) && Block.isEntryBlock())
        break;
      if (!isa<PHINode>(I) && !I.isEHPad() &&
          ++Length % limits::BlockLength == 0)
        Cuts.push_back(&I);
    }
    if (Length < 2 * limits::BlockLength)
      Cuts.truncate(First);
  }
  for (Instruction *At : Cuts)
    cutBefore(*At);
}

} // namespace calltailor
