#include "llvm-passes/support/CheckedAccesses.h"

#include "common/Compat.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Purpose = "checked address";

Value *addressHiddenBy(Value &V) { return operandOfIdentity(V, Purpose); }

/// strlen, memchr and their kin, which LLVM folds without asking for the end.
static bool readsText(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  StringRef Name = Callee && Callee->isDeclaration() ? Callee->getName() : "";
  return (Name.starts_with("str") || Name.starts_with("mem") ||
          Name == "bcmp") &&
         Call->onlyReadsMemory();
}

/// The bytes that are accessed through \p Pointer, if their number is fixed.
static std::optional<uint64_t> sizeAt(const Use &Pointer) {
  auto *I = cast<Instruction>(Pointer.getUser());
  if (isa<MemIntrinsic>(I) ||
      (readsText(*I) && cast<CallInst>(I)->arg_size() == 3))
    if (auto *Length = dyn_cast<ConstantInt>(I->getOperand(2)))
      return Length->getLimitedValue();
  if (!isa<LoadInst, StoreInst>(I) || getLoadStoreType(I)->isScalableTy())
    return std::nullopt;
  return I->getDataLayout().getTypeStoreSize(getLoadStoreType(I));
}

static bool isInBounds(const Use &Pointer, Value &Address) {
  const DataLayout &Layout =
      cast<Instruction>(Pointer.getUser())->getDataLayout();
  if (auto *Call = dyn_cast<CallInst>(Pointer.getUser());
      Call && readsText(*Call) &&
      Call->getCalledOperand()->getName().starts_with("str"))
    if (StringRef Text;
        getConstantStringInfo(&Address, Text, /*TrimAtNul=*/false) &&
        Text.contains('\0'))
      return true;
  std::optional<uint64_t> Size = sizeAt(Pointer);
  return Size &&
         isDereferenceableAndAlignedPointer(
             &Address, Align(1),
             APInt(Layout.getIndexTypeSizeInBits(Address.getType()), *Size),
             Layout);
}

/// No constant of the copy can move such an access.
static bool hasFixedPlace(const Use &Pointer, bool ArgumentsAreFixed) {
  const Value *Base = Pointer->stripInBoundsConstantOffsets();
  return sizeAt(Pointer) && ((ArgumentsAreFixed && isa<Argument>(Base)) ||
                             (isa<AllocaInst, GlobalVariable>(Base) &&
                              isInBounds(Pointer, *Pointer)));
}

void hideCheckedAddresses(Function &F, bool ArgumentsAreFixed) {
  // There the assembly would ask for a register that all threads share.
  if (!checksAccesses(F) || compat::isGPU(*F.getParent()))
    return;
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst, StoreInst, MemIntrinsic>(I) && !readsText(I))
      continue;
    for (Use &Pointer : isa<CallInst>(I)
                            ? cast<CallInst>(I).args()
                            : drop_begin(I.operands(), isa<StoreInst>(I))) {
      if (!Pointer->getType()->isPointerTy() || Pointer->isSwiftError() ||
          hasFixedPlace(Pointer, ArgumentsAreFixed) ||
          addressHiddenBy(*Pointer))
        continue;
      IRBuilder<> Builder(&I);
      Pointer.set(createIdentity(Builder, *Pointer, Purpose));
    }
  }
}

bool isValidRead(Instruction &Hidden, Constant &Address) {
  auto *Data = dyn_cast<GlobalVariable>(getUnderlyingObject(&Address));
  return Data && Data->isConstant() && all_of(Hidden.uses(), [&](Use &Pointer) {
           return isInBounds(Pointer, Address);
         });
}

bool revealValidReads(Function &F) {
  if (!checksAccesses(F))
    return false;
  bool Found = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Address = dyn_cast_or_null<Constant>(addressHiddenBy(I));
        Address && isValidRead(I, *Address)) {
      I.replaceAllUsesWith(Address);
      I.eraseFromParent();
      Found = true;
    }
  return Found;
}

} // namespace calltailor
