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

static void addGuard(const Remainder::Entrance &One, Guard Kind,
                     Function &Fallback) {
  Function &F = *One.At->getFunction();
  LLVMContext &Context = F.getContext();
  BasicBlock *Block = One.At->getParent();
  Value *Operand = deciderOf(*One.At);
  Instruction *Jump = Block->getSinglePredecessor()->getTerminator();
  IRBuilder<> Builder(Jump);
  Builder.SetCurrentDebugLocation(One.At->getDebugLoc());
  auto *Test = cast<Function>(
      F.getParent()
          ->getOrInsertFunction(GuardName,
                                FunctionType::get(Builder.getInt1Ty(),
                                                  Builder.getInt32Ty(), true))
          .getCallee());
  Test->setOnlyAccessesInaccessibleMemory();
  for (Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoMerge})
    Test->addFnAttr(Kind);
  Value *Leaves = createCall(Builder, Test,
                             {Builder.getInt32(static_cast<unsigned>(Kind)),
                              Operand ? Operand : Builder.getInt32(0)});
  BasicBlock *Leave = BasicBlock::Create(Context, "leave", &F);
  Builder.CreateCondBr(Leaves, Leave, Block,
                       MDBuilder(Context).createUnlikelyBranchWeights());
  Jump->eraseFromParent();

  returnCallOf(Fallback, One.Arguments, *Leave)->setIsNoInline();
}

Function *outlineFallback(Function &F, ArrayRef<GuardPlace> Places,
                          const Twine &Name) {
  Remainder Rest = outlineRemainder(F,
                                    SmallVector<Instruction *>(map_range(
                                        Places, std::mem_fn(&GuardPlace::At))),
                                    Name);
  for (const Remainder::Entrance &One : Rest.Entrances)
    addGuard(
        One,
        find_if(Places,
                [&](const GuardPlace &Given) { return Given.At == One.At; })
            ->Kind,
        *Rest.Body);
  if (Rest.Body)
    Rest.Body->addFnAttr(FallbackAttribute);
  return Rest.Body;
}

} // namespace calltailor
