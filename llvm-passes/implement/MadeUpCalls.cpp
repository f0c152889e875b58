#include "llvm-passes/implement/MadeUpCalls.h"

#include "common/Limits.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

bool isHelper(StringRef Name) {
  // The last three are SPARC's and Windows'.
  return Name.starts_with("__") || Name.starts_with("_Unwind") ||
         Name.starts_with("_Q") || Name.starts_with("_all") ||
         Name.starts_with("_aull");
}

bool isMemory(StringRef Name) {
  return isBulkOperation(Name) || Name == "bzero";
}

static bool mayCopyMemory(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
    auto *Length = dyn_cast<ConstantInt>(Bulk->getLength());
    return isBulkOperation(operationOf(I)) &&
           (!Length || Length->getValue().ugt(limits::InPlaceBytesForSize));
  }
  // With constant text, strcpy and its kin become copies.
  Function *Callee = Call ? directCallee(*Call) : nullptr;
  StringRef Name = Callee ? Callee->getName() : "";
  return (Call && Call->hasByValArgument()) || isa<VACopyInst>(I) ||
         (isLibraryFunction(Name) &&
          any_of(ArrayRef<StringRef>{"cpy", "cat", "copy", "move", "set",
                                     "zero", "sprintf", "snprintf"},
                 [&](StringRef Part) { return Name.contains(Part); }));
}

static bool mayNeedHelper(Instruction &I) {
  auto IsReal = [](const Value *V) { return V->getType()->isFPOrFPVectorTy(); };
  if (I.isAtomic() || IsReal(&I) || any_of(I.operand_values(), IsReal))
    return true;
  return !isa<AllocaInst, BranchInst, CastInst, GetElementPtrInst, ICmpInst,
              LoadInst, PHINode, ReturnInst, SelectInst, StoreInst,
              UnreachableInst>(I) &&
         !I.isBitwiseLogicOp() && !isAssumeLikeIntrinsic(&I) &&
         !(isa<CallInst>(I) && isRealCall(I)) &&
         I.getOpcode() != Instruction::Add && I.getOpcode() != Instruction::Sub;
}

bool mayLeadToCallOf(StringRef Name, Function &F) {
  if (F.isDeclaration())
    return false;
  if (isMemory(Name))
    return F.isPresplitCoroutine() ||
           F.getAttributes().hasAttrSomewhere(Attribute::ByVal) ||
           any_of(instructions(F), mayCopyMemory);
  if (isHelper(Name)) { // A loop may be replaced by a division.
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    return !BackEdges.empty() || any_of(instructions(F), mayNeedHelper);
  }
  return Name.starts_with("sincos") &&
         any_of(instructions(F), [](Instruction &I) {
           return is_contained({"sin", "cos", "sincos"}, operationOf(I));
         });
}

} // namespace calltailor
