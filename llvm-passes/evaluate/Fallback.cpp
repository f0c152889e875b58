#include "llvm-passes/evaluate/Fallback.h"

#include "llvm-passes/evaluate/CursorAnalysis.h"
#include "llvm-passes/evaluate/Remainder.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral FallbackAttribute = "calltailor-fallback";

bool isGuardFunction(const Value &V) {
  return isa<Function>(V) && V.getName() == GuardName;
}

std::optional<Guard> guardOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !isGuardFunction(*Call->getCalledOperand()))
    return std::nullopt;
  return static_cast<Guard>(
      cast<ConstantInt>(Call->getArgOperand(0))->getZExtValue());
}

bool isFallback(const Function &F) {
  return F.hasFnAttribute(FallbackAttribute);
}

bool hasGuards(const Function &F) {
  return F.getParent()->getFunction(GuardName) &&
         any_of(instructions(F),
                [](const Instruction &I) { return guardOf(I).has_value(); });
}

void removeGuards(Function &F) {
  if (!hasGuards(F))
    return;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (guardOf(I)) {
      I.replaceAllUsesWith(ConstantInt::getFalse(F.getContext()));
      I.eraseFromParent();
    }
  removeUnreachableBlocks(F);
}

CallInst *createGuard(IRBuilderBase &Builder, Guard Kind,
                      ArrayRef<Value *> Operands) {
  auto *Test = cast<Function>(
      Builder.GetInsertBlock()
          ->getModule()
          ->getOrInsertFunction(GuardName,
                                FunctionType::get(Builder.getInt1Ty(),
                                                  Builder.getInt32Ty(), true))
          .getCallee());
  Test->setOnlyAccessesInaccessibleMemory();
  for (Attribute::AttrKind Promise :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoMerge})
    Test->addFnAttr(Promise);
  SmallVector<Value *> Arguments{Builder.getInt32(static_cast<unsigned>(Kind))};
  append_range(Arguments, Operands);
  return createCall(Builder, Test, Arguments);
}

BasicBlock &addGuardBefore(Instruction &At, Guard Kind,
                           ArrayRef<Value *> Operands) {
  Function &F = *At.getFunction();
  BasicBlock *Block = At.getParent();
  Instruction *Jump = Block->getSinglePredecessor()->getTerminator();
  IRBuilder<> Builder(Jump);
  Builder.SetCurrentDebugLocation(At.getDebugLoc());
  BasicBlock *Leave = BasicBlock::Create(F.getContext(), "leave", &F);
  Builder.CreateCondBr(createGuard(Builder, Kind, Operands), Leave, Block,
                       MDBuilder(F.getContext()).createUnlikelyBranchWeights());
  Jump->eraseFromParent();
  return *Leave;
}

void markFallback(Function &F) { F.addFnAttr(FallbackAttribute); }

Function *outlineFallback(Function &F, ArrayRef<GuardPlace> Places,
                          const Twine &Name) {
  Remainder Rest = outlineRemainder(F,
                                    SmallVector<Instruction *>(map_range(
                                        Places, std::mem_fn(&GuardPlace::At))),
                                    Name);
  for (const Remainder::Entrance &One : Rest.Entrances) {
    Value *Operand = deciderOf(*One.At);
    BasicBlock &Leave = addGuardBefore(
        *One.At,
        find_if(Places,
                [&](const GuardPlace &Given) { return Given.At == One.At; })
            ->Kind,
        Operand ? Operand
                : ConstantInt::get(Type::getInt32Ty(F.getContext()), 0));
    returnCallOf(*Rest.Body, One.Arguments, Leave)->setIsNoInline();
  }
  if (Rest.Body)
    markFallback(*Rest.Body);
  return Rest.Body;
}

} // namespace calltailor
