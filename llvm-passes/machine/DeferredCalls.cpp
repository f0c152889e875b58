#include "llvm-passes/machine/DeferredCalls.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/TailCalls.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

/// On the load that tells which call has been noted, or 0 for none.
constexpr StringLiteral Deferred = "calltailor.deferred";

static bool mayComeBack(CallBase &Call) {
  Function *Callee = directCallee(Call);
  std::optional<TailCall> Tail = asTailCall(Call);
  return Tail && !Tail->Accumulator && !Tail->Other && Call.isTailCall() &&
         Callee && Callee->isDeclarationForLinker() &&
         !Call.hasFnAttr(Attribute::NoCallback) &&
         !Call.onlyAccessesInaccessibleMemOrArgMem();
}

void deferTailCalls(Function &Marked) {
  SmallVector<CallBase *> Calls = realCallsIn(Marked);
  erase_if(Calls, [](CallBase *Call) { return !mayComeBack(*Call); });
  if (Calls.empty() || Marked.doesNotRecurse())
    return;
  LLVMContext &Context = Marked.getContext();
  IRBuilder<> Builder(&Marked.getEntryBlock().front());
  SmallVector<StructType *> Notes;
  for (CallBase *Call : Calls) {
    SmallVector<Type *> Fields{Builder.getInt32Ty()};
    append_range(Fields, map_range(Call->args(), [](Value *Argument) {
                   return Argument->getType();
                 }));
    Notes.push_back(StructType::get(Context, Fields));
  }
  const DataLayout &Layout = Marked.getDataLayout();
  AllocaInst *Noted =
      Builder.CreateAlloca(*max_element(Notes, [&](Type *A, Type *B) {
        return Layout.getTypeAllocSize(A).getFixedValue() <
               Layout.getTypeAllocSize(B).getFixedValue();
      }));
  for (Type *Note : Notes)
    Noted->setAlignment(
        std::max(Noted->getAlign(), Layout.getABITypeAlign(Note)));
  Builder.CreateStore(Builder.getInt32(0), Noted);

  Builder.SetInsertPoint(BasicBlock::Create(Context, "deferred", &Marked));
  // With one call there is no choice, and only a volatile load would stay.
  LoadInst *Which =
      Builder.CreateLoad(Builder.getInt32Ty(), Noted, /*isVolatile=*/true);
  Which->setMetadata(Deferred, MDNode::get(Context, {}));
  SwitchInst *Choice = nullptr;
  for (auto [Index, Call, Note] : enumerate(Calls, Notes)) {
    BasicBlock *Later = BasicBlock::Create(Context, "", &Marked);
    ConstantInt *Number = Builder.getInt32(Index + 1);
    if (Choice)
      Choice->addCase(Number, Later);
    else
      Choice = Builder.CreateSwitch(Which, Later);
    IRBuilder<> Store(Call), Load(Later);
    auto &Twin = *cast<CallBase>(Call->clone());
    Store.CreateStore(Number, Noted);
    for (Use &Argument : Twin.args()) {
      unsigned Field = Argument.getOperandNo() + 1;
      if (isa<Constant>(Argument))
        continue;
      Store.CreateStore(Argument, Store.CreateStructGEP(Note, Noted, Field));
      Argument.set(Load.CreateLoad(Argument->getType(),
                                   Load.CreateStructGEP(Note, Noted, Field)));
    }
    Twin.insertInto(Later, Later->end());
    Load.CreateRet(Marked.getReturnType()->isVoidTy() ? nullptr : &Twin);
    BasicBlock &Block = *Call->getParent();
    changeToUnreachable(Call);
    ReplaceInstWithInst(Block.getTerminator(),
                        BranchInst::Create(Which->getParent()));
  }
  EliminateUnreachableBlocks(Marked);
}

static LoadInst *findChoice(Function &F) {
  for (Instruction &I : instructions(F))
    if (I.getMetadata(Deferred))
      return cast<LoadInst>(&I);
  return nullptr;
}

void returnAtDeferredCalls(Function &Loop) {
  LoadInst *Which = findChoice(Loop);
  if (!Which)
    return;
  BasicBlock &Block = *Which->getParent();
  changeToUnreachable(Which);
  Type *Result = Loop.getReturnType();
  ReplaceInstWithInst(
      Block.getTerminator(),
      ReturnInst::Create(Loop.getContext(), Result->isVoidTy()
                                                ? nullptr
                                                : PoisonValue::get(Result)));
  EliminateUnreachableBlocks(Loop);
}

void makeDeferredCallAfter(CallInst &Run) {
  LoadInst *Which = findChoice(*Run.getFunction());
  if (!Which)
    return;
  // Its block may have been merged into the only one that leads there.
  BasicBlock *Calls = Which->getParent();
  if (Which != &Calls->front())
    Calls = Calls->splitBasicBlock(Which);
  BasicBlock &Block = *Run.getParent(),
             *Return = Block.splitBasicBlock(Run.getNextNode());
  Block.getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Block);
  Builder.CreateCondBr(Builder.CreateIsNull(Builder.CreateLoad(
                           Which->getType(), Which->getPointerOperand())),
                       Return, Calls);
}

} // namespace calltailor
