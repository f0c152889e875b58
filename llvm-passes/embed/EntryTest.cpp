#include "llvm-passes/embed/EntryTest.h"

#include "common/JitSite.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/embed/Countdown.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/embed/Site.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace calltailor {

bool canBeJumpedTo(const Function &F) {
  // The target needs a register that carries no argument, and that the
  // function need not restore. An object passed by value would be copied over
  // the return address.
  if (F.hasFnAttribute("no_caller_saved_registers") ||
      any_of(F.args(), std::mem_fn(&Argument::hasByValAttr)))
    return false;
  constexpr unsigned RegistersBesideTarget = 10;
  unsigned Registers = 0;
  for (const Argument &Arg : F.args())
    Registers += Arg.getType()->isFPOrFPVectorTy() ? 0 : wordsFor(Arg);
  return F.getCallingConv() == CallingConv::PreserveNone
             ? Registers <= RegistersBesideTarget
             : is_contained({CallingConv::C, CallingConv::Fast,
                             CallingConv::X86_64_SysV},
                            F.getCallingConv());
}

void allowJumps(Function &F) {
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
        Attribute::NoRecurse, Attribute::Speculatable, Attribute::AlwaysInline})
    F.removeFnAttr(Kind);
}

/// A function like \p F that only hands its arguments on. What was inferred
/// from the body, and what belongs at the start of one, does not apply.
static Function &createForwarder(Function &F) {
  Function &New = *Function::Create(F.getFunctionType(), F.getLinkage(),
                                    F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), &New);
  New.copyAttributesFrom(&F);
  New.setComdat(F.getComdat());
  New.setPersonalityFn(nullptr);
  allowJumps(New);
  for (Attribute::AttrKind Kind :
       {Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq, Attribute::SanitizeThread})
    New.removeFnAttr(Kind);
  New.removeFnAttr("instrument-function-entry-inlined");
  // It may name local symbols of its comdat.
  New.addFnAttr(Attribute::NoInline);
  return New;
}

/// A debugger would not step through a function without lines.
static void addLines(Function &Forwarder, const Function &Model,
                     bool KeepsName) {
  if (!Model.getSubprogram())
    return;
  TempDISubprogram Own = Model.getSubprogram()->clone();
  Own->replaceRetainedNodes(nullptr);
  if (!KeepsName) {
    Own->replaceDeclaration(nullptr);
    Own->replaceLinkageName(nullptr);
    constexpr unsigned NameOperand = 2;
    Own->replaceOperandWith(
        NameOperand, MDString::get(Model.getContext(), Forwarder.getName()));
  }
  Forwarder.setSubprogram(MDNode::replaceWithDistinct(std::move(Own)));
}

Function &splitOffSymbol(Function &F) {
  Function &Test = createForwarder(F);
  Test.takeName(&F);
  Test.copyMetadata(&F, 0);
  Test.setSubprogram(nullptr);
  addLines(Test, F, /*KeepsName=*/true);
  F.replaceUsesWithIf(&Test,
                      [](Use &U) { return !isa<BlockAddress>(U.getUser()); });
  if (F.isUsedByMetadata())
    ValueAsMetadata::handleRAUW(&F, &Test);
  for (CallBase *Call : directCallsOf(Test))
    Call->removeFnAttr(Attribute::AlwaysInline);
  F.setName(Test.getName() + CopySuffix + ".general");
  makeLocal(F);
  F.setComdat(Test.getComdat());
  F.removeFnAttr(Attribute::AlwaysInline);
  return Test;
}

namespace {

/// The body of a forwarder.
class Forwarder : public IRBuilder<> {
public:
  explicit Forwarder(Function &F)
      : IRBuilder<>(BasicBlock::Create(F.getContext(), "", &F)), F(F),
        Arguments(make_pointer_range(F.args())) {
    if (DISubprogram *Own = F.getSubprogram())
      SetCurrentDebugLocation(
          DILocation::get(F.getContext(), Own->getScopeLine(), 0, Own));
  }
  /// On x86 a volatile load keeps its order as an acquiring one does, and only
  /// it becomes the operand of another instruction.
  Value *read(Type *Ty, Value *Words, int64_t Index) {
    return CreateAlignedLoad(
        Ty, CreateInBoundsGEP(getInt64Ty(), Words, getInt64(Index)), Align(8),
        /*isVolatile=*/true);
  }
  Value *readWord(Value *Words, unsigned Index) {
    return read(getInt64Ty(), Words, Index);
  }
  BasicBlock *newBlock() { return BasicBlock::Create(F.getContext(), "", &F); }
  /// Goes on in a new block if \p Holds.
  void require(Value *Holds, BasicBlock *Otherwise, bool IsLikely) {
    BasicBlock *Next = newBlock();
    MDBuilder Odds(F.getContext());
    CreateCondBr(Holds, Next, Otherwise,
                 IsLikely ? Odds.createBranchWeights(4, 1)
                          : Odds.createUnlikelyBranchWeights());
    SetInsertPoint(Next);
  }
  CallInst *jumpTo(Value *Code, const Function &Model);

  Function &F;
  const SmallVector<Value *> Arguments;
};

} // namespace

CallInst *Forwarder::jumpTo(Value *Code, const Function &Model) {
  CallInst *Call = createCall(*this, {F.getFunctionType(), Code}, Arguments);
  Call->setCallingConv(F.getCallingConv());
  Call->setAttributes(Model.getAttributes().removeFnAttributes(F.getContext()));
  Call->addFnAttr(Attribute::NoInline);
  if (F.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  Call->setTailCallKind(canBeJumpedTo(F) ? CallInst::TCK_MustTail
                                         : CallInst::TCK_NoTail);
  if (Call->getType()->isVoidTy())
    CreateRetVoid();
  else
    CreateRet(Call);
  return Call;
}

static void buildMiss(Function &Miss, Function &Test, GlobalVariable &Site) {
  Forwarder Builder(Miss);
  Value *Key = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt64Ty(), describeKey(Test).size()));
  storeKey(Builder, Test, Builder.Arguments, *Key);
  Type *Pointer = Builder.getPtrTy();
  CallInst *Code = createCall(Builder,
                              Miss.getParent()->getOrInsertFunction(
                                  jit::LookUpSymbol, Pointer, Pointer, Pointer),
                              {&Site, Key});
  Code->setDoesNotThrow();
  Builder.jumpTo(Code, Miss);
}

/// The words that an entry must have, the hash first.
static SmallVector<Value *> wordsToCompare(Forwarder &Builder, Value *Table) {
  SmallVector<Value *> Words =
      keyWordsOf(Builder, Builder.F, Builder.Arguments);
  for (auto [Word, Info] : zip_equal(Words, describeKey(Builder.F)))
    if (Info.Is == jit::KeyWord::FieldPointer) {
      Value *Offset =
          Builder.CreateSub(Word, Builder.readWord(Table, jit::FrozenBegin));
      Word = Builder.CreateSelect(
          Builder.CreateIsNull(Builder.CreateLShr(Offset, jit::FrozenBits)),
          Word, Builder.getInt64(0));
    }
  for (Value *Word : drop_begin(Words))
    Words[0] = Builder.CreateAdd(
        Builder.CreateMul(Words[0], Builder.getInt64(jit::WordMixer)), Word);
  return Words;
}

/// Jumps to the code of \p Entry if that has the key, and else gives the next.
static Value *tryEntry(Forwarder &Builder, Value *Entry,
                       ArrayRef<Value *> Words, Function &Miss) {
  BasicBlock *Other = Builder.newBlock();
  for (auto [Index, Word] : enumerate(Words))
    Builder.require(Builder.CreateICmpEQ(
                        Builder.readWord(Entry, jit::EntryHash + Index), Word),
                    Other, /*IsLikely=*/true);
  Builder.jumpTo(Builder.read(Builder.getPtrTy(), Entry, jit::EntryCode), Miss);
  Builder.SetInsertPoint(Other);
  return Builder.read(Builder.getPtrTy(), Entry, jit::EntryNext);
}

GlobalVariable &buildEntryTest(Function &Test, Function &General,
                               Function *ForLink, const Extract &Carried,
                               const MaybeRefusal &Why) {
  Function &Miss = createForwarder(General);
  Miss.setName(Test.getName() + CopySuffix + ".miss");
  addLines(Miss, General, /*KeepsName=*/false);
  for_each(Miss.args(), dropDemand);
  GlobalVariable &Site = createSite(Test, Test, &General, &Miss, Carried, Why);
  buildMiss(Miss, Test, Site);

  Forwarder Builder(Test);
  Type *Pointer = Builder.getPtrTy();
  Value *Table = Builder.read(Pointer, &Site, 0);
  SmallVector<Value *> Words = wordsToCompare(Builder, Table);
  Value *Slot = Builder.CreateLShr(
      Builder.CreateMul(Builder.readWord(Table, jit::Multiplier), Words[0]),
      64 - jit::SlotBits);
  // The first entry stands apart, so that a hit there pays for no loop.
  Value *Second = tryEntry(
      Builder,
      Builder.read(Pointer, Builder.CreateInBoundsGEP(Pointer, Table, Slot),
                   jit::FirstSlot),
      Words, Miss);
  BasicBlock *First = Builder.GetInsertBlock(), *Chain = Builder.newBlock(),
             *Missed = Builder.newBlock(), *Plain = Builder.newBlock();
  Builder.CreateBr(Chain);
  Builder.SetInsertPoint(Chain);
  PHINode *Entry = Builder.CreatePHI(Pointer, 2);
  Entry->addIncoming(Second, First);
  Builder.require(Builder.CreateIsNotNull(Entry), Missed, /*IsLikely=*/false);
  Value *Next = tryEntry(Builder, Entry, Words, Miss);
  Entry->addIncoming(Next, Builder.GetInsertBlock());
  Builder.CreateBr(Chain);

  Builder.SetInsertPoint(Missed);
  Value *Cost = Builder.readWord(Table, jit::MissCost);
  Builder.require(countDown(Builder, *Cost), Plain, /*IsLikely=*/false);
  Builder.jumpTo(&Miss, Miss);

  Builder.SetInsertPoint(Plain);
  if (ForLink) { // A site that has stopped asking has nothing to count either.
    BasicBlock *Counting = Builder.newBlock();
    Builder.require(Builder.CreateIsNull(Cost), Counting, /*IsLikely=*/false);
    Builder.jumpTo(ForLink, Miss)
        ->addFnAttr(Attribute::get(Test.getContext(), marks::GeneralBody));
    Builder.SetInsertPoint(Counting);
  }
  CallInst *Last = Builder.jumpTo(&General, Miss);
  if (!ForLink)
    Last->addFnAttr(Attribute::get(Test.getContext(), marks::GeneralBody));
  Test.addFnAttr(marks::EntryTest);
  return Site;
}

Function *generalBodyBehind(const Function &F) {
  if (F.hasFnAttribute(marks::EntryTest))
    for (const BasicBlock &Block : F)
      for (const Instruction &I : Block)
        if (const auto *Call = dyn_cast<CallBase>(&I);
            Call && Call->hasFnAttr(marks::GeneralBody))
          return Call->getCalledFunction();
  return nullptr;
}

} // namespace calltailor
