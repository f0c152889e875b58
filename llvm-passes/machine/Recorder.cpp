#include "llvm-passes/machine/Recorder.h"

#include "common/JitSite.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/machine/Pins.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace calltailor {

/// A guest may recurse through the loop, so its frame is to stay small.
static bool hasSmallFrame(Function &F) {
  return frameSize(F) - byValueSize(F) <= limits::MachineHelperFrame;
}

static bool isHelper(Function &Callee, Function &Model, Host &Client) {
  return !Callee.isDeclaration() && !isFallback(Callee) && !hasDemand(Callee) &&
         !Callee.doesNotReturn() && !Callee.hasFnAttribute(Attribute::Cold) &&
         Callee.getInstructionCount() <= limits::MachineHelper &&
         Client.mayInline(Callee) && !Client.isNoInline(Callee) &&
         !whyNot(Transformation::Enter, Callee) && hasSmallFrame(Callee) &&
         isInlineViable(Callee).isSuccess() &&
         AttributeFuncs::areInlineCompatible(Model, Callee) &&
         Callee.getFnAttribute("target-features") ==
             Model.getFnAttribute("target-features") &&
         none_of(instructions(Callee), IsaPred<CallBrInst>);
}

/// Those that add the least come first.
static void inlineHelpers(Function &Model, uint64_t Room, Host &Client,
                          function_ref<bool(Function &)> MayInline) {
  MapVector<Function *, SmallVector<CallBase *>> Calls;
  for (CallBase *Call : realCallsIn(Model))
    if (Function *Callee = directCallee(*Call);
        Callee && callMatches(*Call, *Callee) &&
        !Call->getAttributes().hasFnAttr(Attribute::NoInline))
      Calls[Callee].push_back(Call);
  auto All = Calls.takeVector();
  erase_if(All, [&](auto &One) {
    return !isHelper(*One.first, Model, Client) || !MayInline(*One.first);
  });
  auto Growth = [](const auto &One) {
    return uint64_t(One.first->getInstructionCount()) * One.second.size();
  };
  sort(All, [&](auto &A, auto &B) {
    return std::pair(Growth(A), A.first->getName()) <
           std::pair(Growth(B), B.first->getName());
  });

  for (auto &One : All) {
    if (Growth(One) > Room)
      break;
    Room -= Growth(One);
    for (CallBase *Call : One.second) {
      InlineFunctionInfo Info;
      inlineCall(*Call, Info);
    }
  }
}

Function &makeModel(Function &Loop, const Twine &Name, Host &Client,
                    function_ref<bool(Function &)> MayInline) {
  Function &Model = *makeLocalCopy(Loop, Name);
  for (uint64_t Room : limits::MachineGrowth)
    inlineHelpers(Model, Room, Client, MayInline);
  removeUnreachableBlocks(Model);
  // So a block that has run shows which way a branch has gone.
  SplitAllCriticalEdges(
      Model, CriticalEdgeSplittingOptions().setMergeIdenticalEdges());
  return Model;
}

static bool isOneOfSeveralWays(BasicBlock &Block) {
  BasicBlock *Before = Block.getUniquePredecessor();
  if (!Before || Before->isEntryBlock() ||
      isa<UnreachableInst>(Block.getTerminator()))
    return false;
  Instruction *Choice = Before->getTerminator();
  if (Choice->getNumSuccessors() < 2 || isa<InvokeInst>(Choice))
    return false;
  auto *Condition = dyn_cast<Instruction>(Choice->getOperand(0));
  return !Condition || !guardOf(*Condition);
}

/// The calls of the library, with one argument less.
static Function &makeNote(Function &Recorder, Constant &Machine) {
  IRBuilder<> Builder(Recorder.getContext());
  Type *Word = Builder.getInt64Ty(), *Void = Builder.getVoidTy();
  Module &M = *Recorder.getParent();
  Function &Note = *Function::createWithDefaultAttr(
      FunctionType::get(Void, {Word, Builder.getInt32Ty(), Word}, false),
      GlobalValue::InternalLinkage, 0, Recorder.getName() + ".note", &M);
  Note.setComdat(Recorder.getComdat());
  Note.addFnAttr(Attribute::NoInline);
  Note.setDoesNotThrow();
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &Note));
  createCall(Builder,
             M.getOrInsertFunction(jit::RecordSymbol, Void, Word,
                                   Builder.getInt32Ty(), Word,
                                   Builder.getPtrTy()),
             {Note.getArg(0), Note.getArg(1), Note.getArg(2), &Machine})
      ->setTailCall();
  Builder.CreateRetVoid();
  return Note;
}

Function &makeRecorder(Function &Model, const Twine &Name, Constant &Machine) {
  Function &F = *makeLocalCopy(Model, Name);
  F.setComdat(Model.getComdat());
  F.addFnAttr(Attribute::OptimizeForSize);
  F.addFnAttr(Attribute::NoImplicitFloat); // The vectorizers would take long.
  Function &Note = makeNote(F, Machine);
  IRBuilder<> Builder(&F.getEntryBlock().front());
  Type *Word = Builder.getInt64Ty();
  AllocaInst *Context = Builder.CreateAlloca(Word);
  Builder.CreateStore(Builder.getInt64(0), Context);
  auto Record = [&](uint32_t Event, Value *Seen) {
    createCall(
        Builder, &Note,
        {Builder.CreateLoad(Word, Context), Builder.getInt32(Event), Seen});
  };
  auto AsNumber = [&](Value &Pointer) {
    return Builder.CreateFreeze(Builder.CreatePtrToInt(&Pointer, Word));
  };
  for (auto [Number, Block] : enumerate(F))
    if (isOneOfSeveralWays(Block)) {
      Builder.SetInsertPoint(&*Block.getFirstInsertionPt());
      Record(Number, UndefValue::get(Word));
    }
  for (auto [Index, One] : enumerate(pinsOf(F))) {
    Builder.SetInsertPoint(One.Call);
    Value *Cursor = AsNumber(One.cursor());
    Record(jit::Record::Pin + Index + 1, Cursor);
    Builder.CreateStore(Builder.CreateOr(Cursor, jit::contextOf(Index + 1, 0)),
                        Context);
    if (Value *Position = One.index())
      Record(jit::Record::Index,
             Builder.CreateFreeze(Builder.CreateZExt(Position, Word)));
    for (auto [Place, Companion] : enumerate(One.companions()))
      Record(jit::Record::Companion + Place, AsNumber(*Companion));
    One.Call->eraseFromParent();
  }
  DominatorTree Dominators(F);
  PromoteMemToReg(Context, Dominators);
  return F;
}

} // namespace calltailor
