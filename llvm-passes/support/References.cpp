#include "llvm-passes/support/References.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

void addReferenced(SetVector<Constant *> &Reached,
                   function_ref<bool(Constant &)> Enters) {
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa_and_nonnull<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Constant &One = *Reached[Next];
    if (!Enters(One))
      continue;
    AddOperands(One);
    if (auto *F = dyn_cast<Function>(&One))
      for_each(instructions(*F), AddOperands);
  }
}

bool isPartOfData(Constant &C) {
  auto *Variable = dyn_cast<GlobalVariable>(&C);
  return Variable ? Variable->isConstant() : !isa<GlobalValue, BlockAddress>(C);
}

} // namespace calltailor
