#include "llvm-passes/specialize/BodyHash.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace calltailor {
namespace {

/// Writes down a body without what differs between files for no reason: the
/// names of values, types and local symbols, and debug info. LLVM's
/// StructuralHash leaves out flags and attributes, which are the point here.
class Describer {
public:
  void add(const Function &F) {
    add(F.getAttributes());
    for (const Argument &Arg : F.args())
      Numbers.try_emplace(&Arg, Numbers.size());
    for (const BasicBlock &Block : F) {
      Numbers.try_emplace(&Block, Numbers.size());
      for (const Instruction &I : Block)
        Numbers.try_emplace(&I, Numbers.size());
    }
    for (const Instruction &I : instructions(F))
      add(I);
  }

  void add(const Value &V) {
    if (auto Found = Numbers.find(&V); Found != Numbers.end())
      return number(Found->second);
    number(V.getValueID());
    if (const auto *Symbol = dyn_cast<GlobalValue>(&V)) {
      Text += Symbol->hasLocalLinkage() ? "" : Symbol->getName();
      Referenced.insert(Symbol);
    } else if (const auto *Integer = dyn_cast<ConstantInt>(&V)) {
      Integer->getValue().toStringUnsigned(Text, 16);
    } else if (const auto *Real = dyn_cast<ConstantFP>(&V)) {
      Real->getValueAPF().bitcastToAPInt().toStringUnsigned(Text, 16);
    } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&V)) {
      Text += Data->getRawDataValues();
    } else if (const auto *Asm = dyn_cast<InlineAsm>(&V)) {
      Text += Asm->getAsmString();
    } else if (const auto *Wrapper = dyn_cast<MetadataAsValue>(&V)) {
      if (const auto *Mode = dyn_cast<MDString>(Wrapper->getMetadata()))
        Text += Mode->getString();
    } else if (const auto *C = dyn_cast<Constant>(&V)) {
      Numbers.try_emplace(C, Numbers.size());
      for (const Value *Operand : C->operands())
        add(*Operand);
    }
  }

  SmallString<256> Text;
  SmallSetVector<const GlobalValue *, 8> Referenced;

private:
  void number(uint64_t Value) {
    Text += utohexstr(Value);
    Text += ',';
  }

  void add(AttributeList Attributes) {
    for (AttributeSet Set : Attributes)
      for (Attribute A : Set)
        if (!A.isTypeAttribute())
          Text += A.getAsString();
  }

  void add(const Instruction &I) {
    number(I.getOpcode());
    number(I.getRawSubclassOptionalData()); // nsw, inbounds, fast-math, ...
    number(I.getType()->getScalarSizeInBits());
    number(I.isVolatile() + 2 * I.isAtomic());
    for (unsigned Kind :
         {LLVMContext::MD_tbaa, LLVMContext::MD_range, LLVMContext::MD_fpmath,
          LLVMContext::MD_nonnull, LLVMContext::MD_invariant_group})
      Text += I.hasMetadata(Kind) ? 'm' : '-';
    if (const auto *Compare = dyn_cast<CmpInst>(&I))
      number(Compare->getPredicate());
    if (const auto *Call = dyn_cast<CallBase>(&I))
      add(Call->getAttributes());
    if (const auto *Switch = dyn_cast<SwitchInst>(&I))
      for (const auto &Case : Switch->cases())
        add(*Case.getCaseValue());
    for (const Value *Operand : I.operands())
      add(*Operand);
  }

  DenseMap<const Value *, unsigned> Numbers;
};

} // namespace

const BodyHashes::Part &BodyHashes::partOf(const GlobalValue &Symbol) {
  auto [Entry, IsNew] = Parts.try_emplace(&Symbol);
  if (!IsNew || Symbol.isDeclaration())
    return Entry->second;
  Describer Body;
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  if (const auto *F = dyn_cast<Function>(&Symbol))
    Body.add(*F);
  else if (!Variable || Variable->isConstant())
    Body.add(*Symbol.getOperand(0)); // The initializer or the aliasee.
  return Entry->second = {
             xxh3_64bits(Body.Text),
             SmallVector<const GlobalValue *>(Body.Referenced.getArrayRef())};
}

uint64_t BodyHashes::of(const Constant &C) {
  Describer All;
  All.add(C);
  for (size_t Next = 0; Next < All.Referenced.size(); ++Next) {
    const Part &One = partOf(*All.Referenced[Next]);
    All.Text += utohexstr(One.Hash);
    All.Referenced.insert(One.Referenced.begin(), One.Referenced.end());
  }
  return xxh3_64bits(All.Text);
}

} // namespace calltailor
