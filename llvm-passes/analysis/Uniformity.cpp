#include "llvm-passes/analysis/Uniformity.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace calltailor {

using Values = SmallSetVector<Value *, 8>;

static bool describesBlock(Intrinsic::ID ID) {
  return is_contained({Intrinsic::amdgcn_workgroup_id_x,
                       Intrinsic::amdgcn_workgroup_id_y,
                       Intrinsic::amdgcn_workgroup_id_z,
                       Intrinsic::amdgcn_dispatch_ptr,
                       Intrinsic::amdgcn_implicitarg_ptr},
                      ID) ||
         is_contained({Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                       Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                       Intrinsic::nvvm_read_ptx_sreg_ctaid_z,
                       Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                       Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                       Intrinsic::nvvm_read_ptx_sreg_ntid_z,
                       Intrinsic::nvvm_read_ptx_sreg_nctaid_x,
                       Intrinsic::nvvm_read_ptx_sreg_nctaid_y,
                       Intrinsic::nvvm_read_ptx_sreg_nctaid_z},
                      ID);
}

/// The one value that is ever stored in the slot of an unoptimized variable.
static Value *onlyValueIn(Value &Slot, Type *Ty) {
  Value *Stored = nullptr;
  for (SmallVector<Value *> Pointers{&Slot}; !Pointers.empty();)
    for (Use &U : Pointers.pop_back_val()->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (isa<AddrSpaceCastInst>(I))
        Pointers.push_back(&I);
      else if (isa<StoreInst>(I) && U.getOperandNo() == 1 && !Stored &&
               I.getOperand(0)->getType() == Ty)
        Stored = I.getOperand(0);
      else if (!isa<LoadInst>(I) && !I.isLifetimeStartOrEnd())
        return nullptr;
    }
  return Stored;
}

/// What must be uniform for \p Load to be, or null if nothing would do.
static Value *sourceOf(LoadInst &Load) {
  constexpr unsigned ConstantMemory = 4;
  Value *Pointer = Load.getPointerOperand(),
        *Object = getUnderlyingObject(Pointer);
  if (!Load.isSimple())
    return nullptr;
  if (isa<AllocaInst>(Object))
    return onlyValueIn(*Object, Load.getType());
  auto *Arg = dyn_cast<Argument>(Object);
  bool IsKernelArgument = Arg && marks::isKernel(*Arg->getParent()) &&
                          Arg->hasByValAttr() && Arg->onlyReadsMemory();
  return IsKernelArgument ||
                 Object->getType()->getPointerAddressSpace() == ConstantMemory
             ? Pointer
             : nullptr;
}

static bool addActuals(Argument &Formal, Values &Needed) {
  Function &F = *Formal.getParent();
  bool IsKernel = marks::isKernel(F);
  if (!IsKernel && (!F.hasLocalLinkage() || F.hasAddressTaken() ||
                    F.use_empty() || Formal.hasPassPointeeByValueCopyAttr()))
    return false;
  for (CallBase *Call : directCallsOf(F)) {
    if (!callMatches(*Call, F))
      return false;
    Needed.insert(Call->getArgOperand(Formal.getArgNo()));
  }
  return true;
}

/// A phi is never taken for uniform, since the threads may come different ways.
static bool addOperands(Instruction &I, Values &Needed) {
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Value *Source = sourceOf(*Load);
    if (Source)
      Needed.insert(Source);
    return Source != nullptr;
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call && describesBlock(Call->getIntrinsicID()))
    return true;
  if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst,
           FreezeInst, MinMaxIntrinsic, ExtractElementInst>(I))
    return false;
  Needed.insert(I.value_op_begin(), I.value_op_end());
  return true;
}

bool isUniformInBlock(
    Value &V, function_ref<std::optional<bool>(Argument &)> OfParameter) {
  Values Needed;
  Needed.insert(&V);
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    Value &One = *Needed[Next];
    bool Holds = isa<Constant>(One) && !isa<UndefValue>(One);
    if (auto *I = dyn_cast<Instruction>(&One)) {
      Holds = addOperands(*I, Needed);
    } else if (auto *Formal = dyn_cast<Argument>(&One)) {
      std::optional<bool> Told = marks::isKernel(*Formal->getParent())
                                     ? std::nullopt
                                     : OfParameter(*Formal);
      Holds = Told ? *Told : addActuals(*Formal, Needed);
    }
    if (!Holds || Needed.size() > limits::UniformSearch)
      return false;
  }
  return true;
}

} // namespace calltailor
