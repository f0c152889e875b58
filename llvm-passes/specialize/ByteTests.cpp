#include "llvm-passes/specialize/ByteTests.h"

#include "common/Compat.h"
#include "common/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The instructions that compute a truth value from one byte and constants.
struct ByteTest {
  Value *Byte = nullptr;
  /// Each comes after its operands.
  SmallSetVector<Instruction *, 8> Steps;

  bool add(Value &V, unsigned Depth = 0);
};

} // namespace

static bool readsConstant(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  const auto *Data =
      Load ? dyn_cast<GlobalVariable>(getUnderlyingObject(Load->getOperand(0)))
           : nullptr;
  return Data && Load->isSimple() && Data->isConstant() &&
         Data->hasDefinitiveInitializer();
}

bool ByteTest::add(Value &V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(&V);
  if (isa<Constant>(V) || Steps.contains(I))
    return true;
  if (I && Depth < limits::ByteTestDepth && V.getType()->isIntOrPtrTy() &&
      (readsConstant(*I) || isa<BinaryOperator, ICmpInst, ZExtInst, SExtInst,
                                TruncInst, GetElementPtrInst>(I))) {
    ByteTest Before = *this;
    if (all_of(I->operand_values(),
               [&](Value *Operand) { return add(*Operand, Depth + 1); })) {
      Steps.insert(I);
      return true;
    }
    *this = std::move(Before);
  }
  if (!V.getType()->isIntegerTy(8) || (Byte && Byte != &V))
    return false;
  Byte = &V;
  return true;
}

/// One byte for each answer, or nothing if one of them is not known.
static std::string answersOf(const ByteTest &Test, const DataLayout &Layout) {
  std::string Answers;
  for (unsigned Number : seq(256)) {
    SmallDenseMap<Value *, Constant *, 16> Known{
        {Test.Byte, ConstantInt::get(Test.Byte->getType(), Number)}};
    for (Instruction *I : Test.Steps) {
      auto Operands = to_vector(map_range(I->operand_values(), [&](Value *V) {
        return isa<Constant>(V) ? cast<Constant>(V) : Known.lookup(V);
      }));
      if (!(Known[I] = ConstantFoldInstOperands(I, Operands, Layout)))
        return "";
    }
    auto *Answer = dyn_cast<ConstantInt>(Known[Test.Steps.back()]);
    if (!Answer)
      return "";
    Answers += static_cast<char>(Answer->isOne());
  }
  return Answers;
}

/// A comparison, if the answer changes at most twice from byte to byte.
static Value *compareWithRange(IRBuilderBase &Builder, Value &Byte,
                               StringRef Answers) {
  size_t Begin =
      std::min(Answers.find_first_not_of(Answers.front()), size_t(256));
  size_t End = std::min(Answers.find(Answers.front(), Begin), size_t(256));
  if (Answers.find_first_not_of(Answers.front(), End) != StringRef::npos)
    return nullptr;
  return Builder.CreateICmp(Answers.front() ? ICmpInst::ICMP_UGE
                                            : ICmpInst::ICMP_ULT,
                            Builder.CreateSub(&Byte, Builder.getInt8(Begin)),
                            Builder.getInt8(End - Begin));
}

void tabulateByteTests(Function &F) {
  if (F.hasOptSize() || F.hasOptNone() || compat::isGPU(*F.getParent()))
    return;
  SmallVector<WeakTrackingVH> Replaced;
  StringMap<Constant *> Tables;
  for (Instruction &I : instructions(F)) {
    ByteTest Test;
    if (!isa<ICmpInst, TruncInst>(I) || !I.getType()->isIntegerTy(1) ||
        Replaced.size() >= limits::ByteTests || !Test.add(I) || !Test.Byte ||
        count_if(Test.Steps, IsaPred<BinaryOperator>) < 3 ||
        none_of(Test.Steps, IsaPred<LoadInst>))
      continue;
    std::string Answers = answersOf(Test, F.getDataLayout());
    if (Answers.empty())
      continue;
    IRBuilder<> Builder(&I);
    Value *Answer = compareWithRange(Builder, *Test.Byte, Answers);
    if (!Answer) {
      Constant *&Table = Tables[Answers];
      if (!Table)
        Table = Builder.CreateGlobalString(Answers, "byte.test");
      Answer = Builder.CreateIsNotNull(Builder.CreateLoad(
          Builder.getInt8Ty(),
          Builder.CreateInBoundsPtrAdd(
              Table, Builder.CreateZExt(Test.Byte, Builder.getInt32Ty()))));
    }
    I.replaceAllUsesWith(Answer);
    Replaced.push_back(&I);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}

} // namespace calltailor
