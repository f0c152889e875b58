#include "llvm-passes/embed/Countdown.h"

#include "common/JitSite.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace calltailor {

/// In \p Operation, $0 has the variable's offset. It is the first of \p
/// Results.
static CallInst *onCountdown(IRBuilder<> &Builder, Type *Results,
                             ArrayRef<Value *> Operands, StringRef Operation,
                             const Twine &Constraints) {
  auto *Type = FunctionType::get(
      Results, SmallVector<llvm::Type *>(Operands.size(), Builder.getInt64Ty()),
      false);
  std::string Text = ("movq " + Twine(jit::CountdownSymbol) +
                      "@gottpoff(%rip), $0\n\t" + Operation)
                         .str();
  CallInst *Call =
      createCall(Builder,
                 {Type, InlineAsm::get(Type, Text, Constraints.str(),
                                       /*hasSideEffects=*/true)},
                 Operands);
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

Value *readCountdown(IRBuilder<> &Builder) {
  return onCountdown(Builder, Builder.getInt64Ty(), {}, "movq %fs:($0), $0",
                     "=r");
}

void writeCountdown(IRBuilder<> &Builder, Value &Left) {
  onCountdown(Builder, Builder.getInt64Ty(), &Left, "movq $1, %fs:($0)",
              "=&r,r");
}

Value *countDown(IRBuilder<> &Builder, Value &Cost) {
  CallInst *Call = onCountdown(
      Builder, StructType::get(Builder.getInt64Ty(), Builder.getInt8Ty()),
      &Cost, "subq $2, %fs:($0)", "=&r,={@ccs},r,~{flags}");
  return Builder.CreateIsNotNull(Builder.CreateExtractValue(Call, 1));
}

} // namespace calltailor
