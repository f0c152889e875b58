#include "llvm-passes/embed/KeyWords.h"

#include "common/IRMarks.h"
#include "llvm-passes/analysis/PointerAccesses.h"

using namespace llvm;

namespace calltailor {

static uint64_t bitsOf(const Argument &Arg) {
  return Arg.getParent()->getDataLayout().getTypeSizeInBits(Arg.getType());
}

unsigned wordsFor(const Argument &Arg) {
  Type *Ty = Arg.getType();
  bool IsValue = Ty->isPointerTy()
                     ? Ty->getPointerAddressSpace() == 0 &&
                           !Arg.hasPointeeInMemoryValueAttr()
                     : Ty->isIntOrIntVectorTy() || Ty->isFPOrFPVectorTy();
  return IsValue ? divideCeil(bitsOf(Arg), 64) : 0;
}

static jit::KeyWord::Kind kindOf(const Argument &Arg) {
  Type *Ty = Arg.getType();
  if (Attribute State = Arg.getParent()->getAttributes().getParamAttr(
          Arg.getArgNo(), marks::State);
      State.isValid())
    return State.getValueAsString().empty() ? jit::KeyWord::StatePointer
                                            : jit::KeyWord::LargeMachine;
  if (Ty->isPointerTy())
    return marks::countsByFrozenData(Arg) ? jit::KeyWord::DataPointer
           : marks::countsIfFrozen(Arg)   ? jit::KeyWord::FieldPointer
                                          : jit::KeyWord::AnyPointer;
  if (Ty->isFloatTy() || Ty->isDoubleTy())
    return jit::KeyWord::Real;
  return Ty->isIntegerTy() && wordsFor(Arg) == 1 ? jit::KeyWord::Integer
                                                 : jit::KeyWord::Bytes;
}

SmallVector<KeyWordInfo> describeKey(const Function &Marked) {
  SmallVector<KeyWordInfo> Words;
  for (const Argument &Arg : make_filter_range(Marked.args(), marks::isKey)) {
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg);
    if (!Struct) {
      Words.append(wordsFor(Arg),
                   {&Arg, kindOf(Arg), static_cast<unsigned>(bitsOf(Arg))});
      continue;
    }
    for (const marks::KeyField &One : Struct->Fields)
      Words.push_back(
          {&Arg,
           One.Is == marks::KeyField::Data   ? jit::KeyWord::FieldPointer
           : One.Is == marks::KeyField::Code ? jit::KeyWord::AnyPointer
                                             : jit::KeyWord::Bytes,
           64});
  }
  return Words;
}

static Value *wordOf(IRBuilder<> &Builder, Value &Actual, uint64_t Offset) {
  const DataLayout &Layout = Builder.GetInsertBlock()->getDataLayout();
  Value *Bits = Builder.CreateBitOrPointerCast(
      Builder.CreateFreeze(&Actual),
      Builder.getIntNTy(Layout.getTypeSizeInBits(Actual.getType())));
  return Builder.CreateZExtOrTrunc(
      Offset == 0 ? Bits : Builder.CreateLShr(Bits, 8 * Offset),
      Builder.getInt64Ty());
}

SmallVector<Value *> keyWordsOf(IRBuilder<> &Builder, const Function &Marked,
                                ArrayRef<Value *> Arguments) {
  SmallVector<Value *> Words;
  for (const Argument &Formal :
       make_filter_range(Marked.args(), marks::isKey)) {
    Value &Actual = *Arguments[Formal.getArgNo()];
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Formal);
    if (!Struct) {
      for (uint64_t Index : seq(wordsFor(Formal)))
        Words.push_back(wordOf(Builder, Actual, 8 * Index));
      continue;
    }
    for (const marks::KeyField &One : Struct->Fields) {
      Value *Word =
          !Struct->IsInMemory
              ? wordOf(Builder, Actual, One.Offset)
              : wordOf(Builder,
                       *Builder.CreateAlignedLoad(
                           Builder.getIntNTy(8 * One.size()),
                           Builder.CreateConstInBoundsGEP1_64(
                               Builder.getInt8Ty(), &Actual, One.Offset),
                           Align(1)),
                       0);
      Words.push_back(Builder.CreateAnd(Word, One.Mask));
    }
  }
  return Words;
}

void storeKey(IRBuilder<> &Builder, const Function &Marked,
              ArrayRef<Value *> Arguments, Value &Array) {
  for (auto [Index, Word] : enumerate(keyWordsOf(Builder, Marked, Arguments)))
    Builder.CreateStore(Word, Builder.CreateConstInBoundsGEP1_64(
                                  Builder.getInt64Ty(), &Array, Index));
}

void dropUnreadFields(Function &F) {
  PointerAccessCache Accesses;
  for (Argument &Arg : F.args()) {
    std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg);
    if (!Struct)
      continue;
    if (const PointerAccesses *Uses =
            Struct->IsInMemory ? &Accesses.of(Arg) : nullptr;
        Uses && Uses->Escapes.empty())
      Struct->keepBytes([&](int64_t At) {
        return any_of(Uses->Reads, [&](const Access &Any) {
          return Any.begin() <= At && At < Any.end();
        });
      });
    marks::setStructKey(Arg, *Struct);
    if (Struct->Fields.empty())
      F.removeParamAttr(Arg.getArgNo(), marks::Jit);
  }
}

} // namespace calltailor
