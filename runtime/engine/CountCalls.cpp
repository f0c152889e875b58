#include "runtime/engine/CountCalls.h"

#include "common/JitChannel.h"
#include "common/JitSite.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/TailCalls.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;

namespace calltailor::jit {

bool canCountCalls(Function &Entry, uint64_t General) {
  return none_of(realCallsIn(Entry), [&](CallBase *Call) {
    using namespace PatternMatch;
    if (match(Call->getCalledOperand(), m_IntToPtr(m_SpecificInt(General))))
      return false;
    Function *Callee = directCallee(*Call);
    // The C library's functions do not call back.
    bool MayComeBack =
        !Callee || !(Callee->doesNotRecurse() || isFallback(*Callee) ||
                     Callee->hasFnAttribute(Attribute::WillReturn) ||
                     (Callee->isDeclaration() && Callee->doesNotFreeMemory()));
    return !Call->isMustTailCall() && Call->isTailCall() && asTailCall(*Call) &&
           MayComeBack;
  });
}

void countCalls(Function &Entry, uint64_t Counters) {
  IRBuilder<> Builder(&Entry.getEntryBlock(),
                      Entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  // Threads have their stacks far apart, so they seldom share a counter.
  Value *Stack =
      Builder.CreatePtrToInt(Builder.CreateStackSave(), Builder.getInt64Ty());
  Value *Index =
      Builder.CreateLShr(Builder.CreateMul(Builder.CreateLShr(Stack, 16),
                                           Builder.getInt64(KeyMixer)),
                         64 - Log2_64(CallCounters));
  Value *Own = Builder.CreateIntToPtr(
      Builder.CreateAdd(Builder.CreateMul(Index, Builder.getInt64(CacheLine)),
                        Builder.getInt64(Counters)),
      Builder.getPtrTy());
  auto Count = [&](IRBuilder<> &At, AtomicRMWInst::BinOp How) {
    At.CreateAtomicRMW(How, Own, At.getInt64(1), Align(8),
                       AtomicOrdering::SequentiallyConsistent);
  };
  Count(Builder, AtomicRMWInst::Add);
  EscapeEnumerator Exits(Entry, "", /*HandleExceptions=*/false);
  while (IRBuilder<> *Exit = Exits.Next())
    if (!isa<ResumeInst>(Exit->GetInsertPoint())) // A resume is a call.
      Count(*Exit, AtomicRMWInst::Sub);
}

} // namespace calltailor::jit
