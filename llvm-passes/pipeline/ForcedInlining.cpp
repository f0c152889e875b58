#include "llvm-passes/pipeline/ForcedInlining.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"

using namespace llvm;

namespace calltailor {
namespace {

class ForcedSizes {
public:
  /// The calls of \p F that will each add much code to their caller.
  SmallVector<CallBase *> largeCallsOf(Function &F) {
    SmallVector<CallBase *> Calls = directCallsOf(F);
    erase_if(Calls, [&](CallBase *Call) {
      return !isForced(*Call) || sizeOf(F) < limits::InlinedSize ||
             !callMatches(*Call, F) ||
             any_of(
                 F.args(),
                 [&](Argument &Formal) {
                   return demandOf(Formal) == Demand::Required &&
                          !isa<Constant>(
                              Call->getArgOperand(Formal.getArgNo()));
                 });
    });
    return Calls;
  }

private:
  /// With all that is forced into it, up to the limit.
  uint64_t sizeOf(Function &F) {
    auto [Entry, IsNew] = Sizes.try_emplace(&F, 0);
    if (!IsNew)
      return Entry->second;
    uint64_t Size = F.getInstructionCount();
    for (CallBase *Call : realCallsIn(F))
      if (Size < limits::InlinedSize && isForced(*Call))
        Size += sizeOf(*directCallee(*Call));
    return Sizes[&F] = Size;
  }

  DenseMap<Function *, uint64_t> Sizes;
};

} // namespace

void deriveDemandsOfWrappers(Module &M) {
  ForcedSizes Sizes;
  SmallVector<Function *> Pending(
      make_pointer_range(make_filter_range(M, hasDemand)));
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    for (CallBase *Call : Sizes.largeCallsOf(F)) {
      Function &Wrapper = *Call->getFunction();
      if (!Wrapper.hasFnAttribute(Attribute::AlwaysInline) &&
          Wrapper.getInstructionCount() > limits::InlinedSize)
        continue;
      for (Argument &Formal : make_filter_range(F.args(), isDemanded)) {
        Argument *Source =
            sourceParameter(*Call->getArgOperand(Formal.getArgNo()));
        if (!Source || isDemanded(*Source) ||
            Wrapper.hasFnAttribute(Attribute::NoInline) ||
            whyNotSpecialize(Wrapper))
          continue;
        deriveDemand(*Source);
        Pending.push_back(&Wrapper);
      }
    }
  }
}

void protectForcedCalls(Module &M) {
  ForcedSizes Sizes;
  for (Function &F : make_filter_range(M, hasDemand))
    for (CallBase *Call : Sizes.largeCallsOf(F))
      protect(*Call, CallProtection::Single);
}

} // namespace calltailor
