#include "llvm-passes/specialize/CheckFacts.h"

#include "common/IRMarks.h"
#include "llvm-passes/specialize/ConstantObjects.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace calltailor {
namespace {

class FactChecker {
public:
  FactChecker(CallBase &Call, const Argument &Formal, KnownMemory &Memory)
      : Call(Call), Formal(Formal), Memory(Memory),
        Layout(Call.getDataLayout()), Builder(&Call) {}

  void check(Value &Actual, const ArgumentFact &Fact) {
    if (Fact.Is == ArgumentFact::Kind::Value ||
        Fact.Is == ArgumentFact::Kind::Fields)
      return checkValue(Actual);
    // What is passed by value gets another address on the way.
    if (Fact.Alignment > 1 && !Formal.hasByValAttr())
      checkAlignment(Builder, Actual, Fact.Alignment,
                     KnownAlignment{Fact.Alignment}.plus(Fact.Offset).Remainder,
                     message("alignment"));
    checkContents(Actual,
                  Fact.Is == ArgumentFact::Kind::Object ? -Fact.Offset : 0,
                  *Fact.C);
  }

private:
  std::string message(StringRef What) const {
    std::string Where = "in " + quotedName(*Call.getFunction());
    if (const DILocation *At = Call.getDebugLoc(); At && At->getLine() > 0)
      Where = formatv("at {0}:{1}", At->getFilename(), At->getLine());
    return formatv("calltailor: check failed for the call of {0} {1}: its copy "
                   "assumes other {2} for {3}\n",
                   quotedName(*Formal.getParent()), Where, What,
                   marks::describeParameter(Formal));
  }

  Value &inMemory(Value &V) {
    BasicBlock &Entry = Call.getFunction()->getEntryBlock();
    Value *Slot = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(V.getType());
    Builder.CreateStore(&V, Slot);
    return *Slot;
  }

  void checkContents(Value &Pointer, int64_t Start, Constant &Bytes) {
    for (auto [Offset, Part] : knownPartsOf(Bytes, Layout)) {
      Value *Field = Builder.CreateGEP(Builder.getInt8Ty(), &Pointer,
                                       Builder.getInt64(Start + Offset));
      // A constant object stands for any that has its contents.
      if (Pointee Inner = Part->getType()->isPointerTy()
                              ? pointeeOf(*Part, Layout)
                              : Pointee{Part, 0};
          Constant *Contents = contentsOfConstantObject(*Inner.Base))
        checkContents(
            *Builder.CreateAlignedLoad(Part->getType(), Field, Align(1)),
            -Inner.Offset, *Contents);
      else
        checkBytes(Builder, *Field,
                   isa<ConstantData>(Part)
                       ? *constantObject(*Call.getModule(), Part)
                       : inMemory(*Part),
                   storeSize(Part->getType(), Layout), message("contents"));
    }
  }

  /// The optimizer may fold a load by the very assumption that is to be tested,
  /// so the memory that it reads is tested as well.
  void checkValue(Value &Actual) {
    SmallSetVector<Value *, 8> Sources;
    Sources.insert(&Actual);
    for (size_t Next = 0; Next < Sources.size() && Next < limits::SourceSearch;
         ++Next)
      if (auto *Load = dyn_cast<LoadInst>(Sources[Next])) {
        Builder.SetInsertPoint(Load);
        checkContents(*Load->getPointerOperand(), 0,
                      *Memory.bytesOf(*Load).toConstant());
      } else if (auto *I = dyn_cast<Instruction>(Sources[Next]);
                 I && !isa<PHINode>(I) && !isRealCall(*I)) {
        Sources.insert(I->value_op_begin(), I->value_op_end());
      }
    Builder.SetInsertPoint(&Call);
    // Folded, such arithmetic may give another zero, NaN or last bit.
    if (!isa<Constant, LoadInst>(Actual) &&
        none_of(Sources, IsaPred<FPMathOperator>))
      checkContents(inMemory(Actual), 0, *Memory.bytesOf(Actual).toConstant());
  }

  CallBase &Call;
  const Argument &Formal;
  KnownMemory &Memory;
  const DataLayout &Layout;
  IRBuilder<> Builder;
};

} // namespace

void checkFacts(CallBase &Call, const Specialization &Callee, const Key &Known,
                KnownMemory &Memory) {
  SmallVector<unsigned> Positions = Callee.originalPositions();
  for (unsigned ArgNo : seq(Call.arg_size())) {
    Argument *Formal = parameterFor(Call, ArgNo, Callee.function());
    const ArgumentFact *Fact =
        Formal ? Known.find(Positions[Formal->getArgNo()]) : nullptr;
    const ArgumentFact *Tested =
        Fact ? Callee.Known.find(Fact->ArgNo) : nullptr;
    if (Fact && Fact->C && !(Tested && Tested->C == Fact->C))
      FactChecker(Call, *Formal, Memory)
          .check(*Call.getArgOperand(ArgNo), *Fact);
  }
}

} // namespace calltailor
