#include "llvm-passes/evaluate/Frames.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace calltailor {

static bool hasAll(const Function &F, const Function &Of,
                   ArrayRef<StringRef> Starts) {
  return all_of(Of.getAttributes().getFnAttrs(), [&](Attribute One) {
    return !One.isStringAttribute() ||
           F.getFnAttribute(One.getKindAsString()) == One ||
           none_of(Starts, [&](StringRef Start) {
             return One.getKindAsString().starts_with(Start);
           });
  });
}

/// Whether the code of \p Callee means the same within \p Caller, and fits.
static bool isSuitable(Function &Caller, Function &Callee,
                       FunctionAnalysisManager &Analyses) {
  if (&Callee == &Caller || whyNot(Transformation::Enter, Callee) ||
      Callee.getSection() != Caller.getSection() ||
      Callee.nullPointerIsDefined() != Caller.nullPointerIsDefined())
    return false;
  uint64_t Frame = frameSize(Callee);
  return Frame <= Caller.getFnAttributeAsParsedInteger(
                      InlineConstants::MaxInlineStackSizeAttributeName,
                      limits::EnteredFrame) &&
         AttributeFuncs::areInlineCompatible(Caller, Callee) &&
         Analyses.getResult<TargetIRAnalysis>(Callee).areInlineCompatible(
             &Caller, &Callee) &&
         hasAll(Caller, Callee,
                {"no-builtin", marks::CallsOriginal, marks::ServedBy}) &&
         hasAll(Callee, Caller, {marks::ServedBy});
}

bool Frames::mayEnter(CallBase &Call, Function &Callee,
                      FunctionAnalysisManager &Analyses) {
  auto [Entry, IsNew] = Suitable.try_emplace(&Callee);
  if (IsNew)
    Entry->second = isSuitable(F, Callee, Analyses);
  return Entry->second && callMatches(Call, Callee) && !Call.isMustTailCall() &&
         !isa<CallBrInst>(Call) && !Call.hasOperandBundles() &&
         Stacks.lookup(&Call).size() < limits::FrameDepth &&
         Added + Callee.getInstructionCount() < limits::EnteredSize;
}

Frames::Site Frames::makeSite(CallBase &Call) {
  BasicBlock &Head = *Call.getParent();
  BasicBlock *Plain = Head.splitBasicBlock(Call.getIterator());
  Site New;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    New.After = BasicBlock::Create(F.getContext(), "", &F);
    BranchInst::Create(Invoke->getNormalDest(), New.After);
    Invoke->getNormalDest()->replacePhiUsesWith(Plain, New.After);
    Invoke->setNormalDest(New.After);
  } else {
    New.After = Plain->splitBasicBlock(std::next(Call.getIterator()));
  }
  if (!Call.getType()->isVoidTy()) {
    New.Result = PHINode::Create(Call.getType(), 2, "", New.After->begin());
    Call.replaceAllUsesWith(New.Result);
    New.Result->addIncoming(&Call, Plain);
  }
  Head.getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Head);
  New.Choice = Builder.CreateSwitch(Builder.getInt32(0), Plain);
  Calls[New.Choice] = &Call;
  return New;
}

void Frames::add(CallBase &Call, Function &Callee) {
  if (!Sites.contains(&Call))
    Sites[&Call] = makeSite(Call);
  Site &Here = Sites[&Call];
  BasicBlock *Entry = BasicBlock::Create(F.getContext(), "", &F, Here.After);
  IRBuilder<> Builder(Entry);
  auto *Direct = cast<CallBase>(Call.clone());
  Direct->insertInto(Entry, Entry->end());
  Direct->setCalledOperand(&Callee);
  if (auto *Invoke = dyn_cast<InvokeInst>(Direct))
    for (PHINode &Phi : Invoke->getUnwindDest()->phis())
      Phi.addIncoming(Phi.getIncomingValueForBlock(Call.getParent()), Entry);
  else
    Builder.CreateBr(Here.After);
  if (Here.Result)
    Here.Result->addIncoming(Direct, Entry);
  Here.Choice->addCase(Builder.getInt32(Here.Choice->getNumCases() + 1), Entry);

  InlineFunctionInfo Info;
  Info.UpdateProfile = false;
  bool Inlined = inlineCall(*Direct, Info);
  Here.Entries[&Callee] = Inlined ? Entry : nullptr;
  Open.push_back({&Call, &Callee, Info.StaticAllocas});
  RecursiveFrames += isWithin(Call, Callee);
  Added += Callee.getInstructionCount();
  SmallVector<Function *, 4> Stack = Stacks.lookup(&Call);
  Stack.push_back(&Callee);
  for (CallBase *Inner : Info.InlinedCallSites)
    Stacks[Inner] = Stack;
}

static bool isUsed(Value &Pointer,
                   function_ref<bool(const BasicBlock &)> Runs) {
  return any_of(Pointer.users(), [&](User *U) {
    auto &I = *cast<Instruction>(U);
    return Runs(*I.getParent()) && !I.isLifetimeStartOrEnd() &&
           (!isa<GetElementPtrInst>(I) || isUsed(I, Runs));
  });
}

bool Frames::closeLargeFrames(function_ref<bool(const BasicBlock &)> Runs) {
  size_t Before = Open.size();
  erase_if(Open, [&](const Frame &One) {
    bool IsLarge =
        !F.doesNotRecurse() && any_of(One.Slots, [&](AllocaInst *Slot) {
          return Slot->getAllocationSize(F.getDataLayout())
                         ->getKnownMinValue() > limits::RevealedArrays &&
                 isUsed(*Slot, Runs);
        });
    if (IsLarge) {
      Sites[One.Call].Entries[One.Callee] = nullptr;
      Suitable[One.Callee] = false;
    }
    return IsLarge;
  });
  return Open.size() != Before;
}

std::optional<BasicBlock *> Frames::entryOf(CallBase &Call,
                                            Function &Callee) const {
  auto Here = Sites.find(&Call);
  if (Here == Sites.end() || !Here->second.Entries.contains(&Callee))
    return std::nullopt;
  return Here->second.Entries.lookup(&Callee);
}

Value &Frames::resultOf(CallBase &Call) const {
  auto Here = Sites.find(&Call);
  return Here != Sites.end() && Here->second.Result
             ? *cast<Value>(Here->second.Result)
             : Call;
}

} // namespace calltailor
