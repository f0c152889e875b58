#include "llvm-passes/eliminate/Flatten.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/ColdCode.h"
#include "llvm-passes/eliminate/Devirtualize.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/Remarks.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace calltailor {

Flattener::Recursion Flattener::recursionOf(Function &F) {
  if (!Recursions.empty())
    return Recursions.lookup(&F);
  CallGraph Graph(Ctx.M);
  DenseSet<CallGraphNode *> CallsUnknown{Graph.getCallsExternalNode()};
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group) {
    if (any_of(*Group, [&](CallGraphNode *Node) {
          return any_of(*Node, [&](const CallGraphNode::CallRecord &Call) {
            return CallsUnknown.contains(Call.second);
          });
        }))
      CallsUnknown.insert(Group->begin(), Group->end());
    for (CallGraphNode *Node : *Group) {
      Function *Member = Node->getFunction();
      bool Possible = Member && CallsUnknown.contains(Node) &&
                      !Member->doesNotRecurse() && !marks::isKernel(*Member) &&
                      Member->getName() != "main";
      Recursions[Member] = Group.hasCycle() ? Recursion::Certain
                           : Possible       ? Recursion::Possible
                                            : Recursion::None;
    }
  }
  return Recursions.lookup(&F);
}

uint64_t Flattener::flatFrame(Function &F) {
  auto [Entry, IsNew] = FlatFrames.try_emplace(&F, UINT32_MAX);
  if (!IsNew)
    return Entry->second;
  uint64_t Deepest = 0;
  for (CallBase *Call : realCallsIn(F))
    if (Function *Callee = directCallee(*Call);
        Callee && !whyNotInline(*Callee))
      Deepest = std::max(Deepest, flatFrame(*Callee));
  return FlatFrames[&F] = frameSize(F) + Deepest;
}

MaybeRefusal Flattener::whyNotInline(Function &Callee) {
  auto [Entry, IsNew] = Refusals.try_emplace(&Callee);
  if (!IsNew)
    return Entry->second;
  if (MaybeRefusal Why = whyNot(Transformation::Bypass, Callee))
    return Entry->second =
               Why->Why == Reason::NoBody ? whyNoBodyIn(Ctx.Phase) : Why;
  if (Callee.hasFnAttribute(Attribute::NoInline))
    return Entry->second = Reason::NoInline;
  if (recursionOf(Callee) == Recursion::Certain)
    return Entry->second = Reason::Recursive;
  if (InlineResult Viable = isInlineViable(Callee); !Viable.isSuccess())
    return Entry->second =
               Refusal(Reason::InlinerRefuses, Viable.getFailureReason());
  return std::nullopt;
}

/// Such a call keeps an object of its caller in scratch memory.
static bool passesLocal(CallBase &Call) {
  return any_of(Call.args(), [](Value *Argument) {
    return isa<AllocaInst>(getUnderlyingObject(Argument));
  });
}

MaybeRefusal Flattener::whyNotInline(CallBase &Call) {
  Function *Callee = directCallee(Call);
  if (!Callee)
    return Reason::UnknownTargets;
  if (!callMatches(Call, *Callee))
    return Reason::TypeMismatch;
  if (MaybeRefusal Why = whyNotInline(*Callee))
    return Why;
  if (Callee == Call.getFunction())
    return Reason::Recursive;
  if (SparesErrorPaths && isRightBeforeError(Call) && !passesLocal(Call))
    return Reason::ErrorPath;
  if (recursionOf(*Call.getFunction()) != Recursion::None &&
      flatFrame(*Callee) > limits::FrameInRecursion)
    return Reason::FrameInRecursion;
  FunctionAnalysisManager &Analyses = Ctx.functionAnalyses();
  // The hint lifts AMDGPU's limit on blocks, for which the budget stands here.
  bool HadHint = Callee->hasFnAttribute(Attribute::InlineHint);
  Callee->addFnAttr(Attribute::InlineHint);
  std::optional<InlineResult> Decided = getAttributeBasedInliningDecision(
      Call, Callee, Analyses.getResult<TargetIRAnalysis>(*Callee),
      [&](Function &F) -> const TargetLibraryInfo & {
        return Analyses.getResult<TargetLibraryAnalysis>(F);
      });
  if (!HadHint)
    Callee->removeFnAttr(Attribute::InlineHint);
  if (Decided && !Decided->isSuccess())
    return Refusal(Reason::InlinerRefuses, Decided->getFailureReason());
  return std::nullopt;
}

uint64_t Flattener::flatSize(Function &F) {
  // Meeting a function that is still being sized means recursion.
  auto [Entry, IsNew] = FlatSizes.try_emplace(&F, Budget + 1);
  if (!IsNew)
    return Entry->second;
  uint64_t Size = F.getInstructionCount();
  for (CallBase *Call : realCallsIn(F))
    if (Size <= Budget && !whyNotInline(*Call))
      Size += flatSize(*directCallee(*Call));
  return FlatSizes[&F] = Size;
}

uint64_t Flattener::excess(CallBase &Call) {
  uint64_t Size = flatSize(*directCallee(Call));
  return marks::isKernel(*Call.getFunction())
             ? 0
             : Size - std::min(Size, ModuleSize);
}

MaybeRefusal Flattener::whyNotFit(CallBase &Call, uint64_t CallerSize) {
  if (CallerSize + flatSize(*directCallee(Call)) > Budget)
    return Refusal(Reason::CallerTooLarge, quotedName(*Call.getFunction()),
                   std::to_string(Budget));
  if (ModuleSpent + excess(Call) > Budget / limits::ExponentialShare)
    return Reason::ModuleTooLarge;
  return std::nullopt;
}

/// While one call stays, the others cost little more.
MaybeRefusal Flattener::whyNotTry(Function &F) {
  uint64_t Most = std::max(limits::TriedCallee, Budget / limits::TriedShare);
  for (CallBase *Call : realCallsIn(F))
    if (!whyNotInline(*Call) && flatSize(*directCallee(*Call)) > Most)
      return Refusal(Reason::CalleeTooLarge, quotedName(*directCallee(*Call)),
                     std::to_string(Most));
  return std::nullopt;
}

bool Flattener::hasCallWithStack(Function &F) {
  return any_of(realCallsIn(F), [&](CallBase *Call) {
    if (whyNotInline(*Call))
      return hasFewTargets(*Call);
    Function &Callee = *directCallee(*Call);
    return passesLocal(*Call) || frameSize(Callee) > 0 ||
           any_of(realCallsIn(Callee), [&](CallBase *Inner) {
             return !whyNotInline(*Inner) || hasFewTargets(*Inner);
           });
  });
}

bool Flattener::hasWork(Function &F) {
  uint64_t Size = F.getInstructionCount();
  return !F.hasOptNone() && any_of(realCallsIn(F), [&](CallBase *Call) {
    return whyNotInline(*Call) ? hasFewTargets(*Call) : !whyNotFit(*Call, Size);
  });
}

/// A call is inlined with everything below it, or not at all.
unsigned Flattener::inlineAll(Function &F) {
  unsigned Inlined = 0;
  uint64_t Size = F.getInstructionCount();
  SmallVector<WeakVH> Outermost;
  append_range(Outermost, realCallsIn(F));
  for (Value *Handle : Outermost) {
    auto *Outer = cast_or_null<CallBase>(Handle);
    if (!Outer || whyNotInline(*Outer) || whyNotFit(*Outer, Size))
      continue;
    ModuleSpent += excess(*Outer);
    for (SmallVector<WeakVH> Pending{Outer}; !Pending.empty();) {
      auto *Call = cast_or_null<CallBase>(Pending.pop_back_val());
      if (!Call || !isRealCall(*Call) || whyNotInline(*Call) || Size > Budget)
        continue;
      Function &Callee = *directCallee(*Call);
      InlineFunctionInfo Info;
      if (!inlineCall(*Call, Info))
        continue;
      ++Inlined;
      Size += Callee.getInstructionCount();
      append_range(Pending, Info.InlinedCallSites);
    }
  }
  return Inlined;
}

unsigned Flattener::flatten(Function &F) {
  unsigned Total = 0;
  for (unsigned Round = 0; Round < limits::FlattenRounds && hasWork(F);
       ++Round) {
    if (devirtualize(F)) { // The new edges may close a cycle.
      Recursions.clear();
      Refusals.clear();
    }
    Total += inlineAll(F);
    Ctx.invalidate(F);
    if (!Ctx.inlines())
      continue;
    hideArrayLengths(F);
    do
      Ctx.run(Ctx.Builder.buildFunctionSimplificationPipeline(
                  Ctx.Level, ThinOrFullLTOPhase::None),
              F);
    while (revealSmallArrayLengths(F));
  }
  FlatSizes.erase(&F);
  FlatFrames.erase(&F);
  return Total;
}

} // namespace calltailor
