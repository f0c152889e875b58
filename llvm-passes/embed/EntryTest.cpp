#include "llvm-passes/embed/EntryTest.h"

#include "common/JitSite.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/embed/Site.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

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

/// A function like \p F that only hands its arguments on. What was inferred
/// from the body, and what belongs at the start of one, does not apply.
static Function &createForwarder(Function &F) {
  Function &New = *Function::Create(F.getFunctionType(), F.getLinkage(),
                                    F.getAddressSpace());
  F.getParent()->getFunctionList().insert(F.getIterator(), &New);
  New.copyAttributesFrom(&F);
  New.setComdat(F.getComdat());
  New.setPersonalityFn(nullptr);
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
        Attribute::NoRecurse, Attribute::Speculatable, Attribute::AlwaysInline,
        Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq, Attribute::SanitizeThread})
    New.removeFnAttr(Kind);
  New.removeFnAttr("instrument-function-entry-inlined");
  // It may name local symbols of its comdat.
  New.addFnAttr(Attribute::NoInline);
  return New;
}

Function &splitOffSymbol(Function &F) {
  Function &Test = createForwarder(F);
  Test.takeName(&F);
  Test.copyMetadata(&F, 0);
  Test.setSubprogram(nullptr);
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
      : IRBuilder<>(BasicBlock::Create(F.getContext(), "", &F)), F(F) {}

  SmallVector<Value *> keyWords(const Function &Marked);
  /// On x86 a volatile load keeps its order as an acquiring one does, and only
  /// it becomes the operand of another instruction.
  Value *read(Type *Ty, Value *Words, unsigned Index) {
    return CreateAlignedLoad(
        Ty, CreateConstInBoundsGEP1_64(getInt64Ty(), Words, Index), Align(8),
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

private:
  Function &F;
};

} // namespace

SmallVector<Value *> Forwarder::keyWords(const Function &Marked) {
  SmallVector<Value *> Words;
  for (const Argument &Formal :
       make_filter_range(Marked.args(), marks::isKey)) {
    // The padding of a struct has no value.
    Value *Actual = CreateFreeze(F.getArg(Formal.getArgNo()));
    Value *Bits = CreateBitOrPointerCast(
        Actual,
        getIntNTy(F.getDataLayout().getTypeSizeInBits(Actual->getType())));
    for (uint64_t Index : seq(wordsFor(Formal)))
      Words.push_back(CreateZExtOrTrunc(
          Index == 0 ? Bits : CreateLShr(Bits, 64 * Index), getInt64Ty()));
  }
  return Words;
}

CallInst *Forwarder::jumpTo(Value *Code, const Function &Model) {
  CallInst *Call =
      createCall(*this, {F.getFunctionType(), Code},
                 SmallVector<Value *>(make_pointer_range(F.args())));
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
  SmallVector<Value *> Words = Builder.keyWords(Test);
  Value *Key =
      Builder.CreateAlloca(ArrayType::get(Builder.getInt64Ty(), Words.size()));
  for (auto [Index, Word] : enumerate(Words))
    Builder.CreateStore(Word, Builder.CreateConstInBoundsGEP1_64(
                                  Builder.getInt64Ty(), Key, Index));
  Type *Pointer = Builder.getPtrTy();
  CallInst *Code = createCall(Builder,
                              Miss.getParent()->getOrInsertFunction(
                                  jit::LookUpSymbol, Pointer, Pointer, Pointer),
                              {&Site, Key});
  Code->setDoesNotThrow();
  Builder.jumpTo(Code, Miss);
}

void buildEntryTest(Function &Test, Function &General, const Extract &Carried,
                    const MaybeRefusal &Why) {
  Function &Miss = createForwarder(General);
  Miss.setName(Test.getName() + CopySuffix + ".miss");
  for_each(Miss.args(), dropDemand);
  GlobalVariable &Site = createSite(Test, General, Miss, Carried, Why);
  buildMiss(Miss, Test, Site);

  Forwarder Builder(Test);
  Type *Pointer = Builder.getPtrTy();
  SmallVector<Value *> Words = Builder.keyWords(Test), Compared = Words;
  for (Value *Word : drop_begin(Words))
    Compared[0] = Builder.CreateAdd(
        Builder.CreateMul(Compared[0], Builder.getInt64(jit::WordMixer)), Word);
  Value *Table = Builder.read(Pointer, &Site, 0);
  Value *Slot = Builder.CreateLShr(
      Builder.CreateMul(Builder.readWord(Table, jit::Multiplier), Compared[0]),
      64 - jit::SlotBits);
  Value *Entry = Builder.read(
      Pointer, Builder.CreateInBoundsGEP(Pointer, Table, Slot), jit::FirstSlot);
  BasicBlock *Missed = Builder.newBlock(), *Plain = Builder.newBlock();
  for (auto [Index, Word] : enumerate(Compared))
    Builder.require(Builder.CreateICmpEQ(
                        Builder.readWord(Entry, jit::EntryHash + Index), Word),
                    Missed, /*IsLikely=*/true);
  Builder.jumpTo(Builder.read(Pointer, Entry, jit::EntryCode), Miss);

  Builder.SetInsertPoint(Missed);
  for (Argument &Arg :
       make_filter_range(Test.args(), marks::countsByFrozenData)) {
    Value *Address = Builder.CreatePtrToInt(Builder.CreateFreeze(&Arg),
                                            Builder.getInt64Ty());
    Value *Offset =
        Builder.CreateSub(Address, Builder.readWord(Table, jit::FrozenBegin));
    Builder.require(
        Builder.CreateICmpULT(Offset, Builder.readWord(Table, jit::FrozenSize)),
        Plain, /*IsLikely=*/false);
  }
  if (none_of(Test.args(), marks::countsByFrozenData))
    Builder.require(
        Builder.CreateIsNotNull(Builder.readWord(Table, jit::FrozenSize)),
        Plain, /*IsLikely=*/false);
  Builder.jumpTo(&Miss, Miss);

  Builder.SetInsertPoint(Plain);
  Builder.jumpTo(&General, Miss)
      ->addFnAttr(Attribute::get(Test.getContext(), marks::GeneralBody));
  Test.addFnAttr(marks::EntryTest);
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
