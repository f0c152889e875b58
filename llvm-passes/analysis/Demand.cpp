#include "llvm-passes/analysis/Demand.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace calltailor {

/// A parameter attribute that lasts until the specializer has next run.
constexpr StringLiteral DerivedMark = "calltailor-derived";

Demand demandOf(const Argument &Arg) {
  if (!marks::has(Arg, marks::Specialize))
    return marks::has(Arg, DerivedMark) ? Demand::Derived : Demand::None;
  return marks::has(Arg, marks::Must) ? Demand::Required : Demand::Wanted;
}

Demand demandAt(const CallBase &Call, const Argument &Formal) {
  return isDemanded(Formal) && Call.getAttributes().hasParamAttr(
                                   Formal.getArgNo(), marks::Must)
             ? Demand::Required
             : demandOf(Formal);
}

bool hasDemand(const Function &F) {
  return marks::hasMarkedParameter(F) ||
         any_of(F.getAttributes(),
                [](AttributeSet Set) { return Set.hasAttribute(DerivedMark); });
}

bool needsConstant(CallBase &Call) {
  if (auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return any_of(
        Assembly->ParseConstraints(), [](const InlineAsm::ConstraintInfo &One) {
          return One.Type == InlineAsm::isInput &&
                 none_of(One.Codes, [](StringRef Code) {
                   return StringRef("rmg{0123456789").contains(Code[0]);
                 });
        });
  Function *Callee = directCallee(Call);
  return Call.hasFnAttr("dontcall-error") || Call.hasFnAttr("dontcall-warn") ||
         (Callee && any_of(Callee->args(), [&](Argument &Formal) {
            return demandAt(Call, Formal) == Demand::Required;
          }));
}

bool needsConstants(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    return isa<CallBase>(I) && needsConstant(cast<CallBase>(I));
  });
}

void deriveDemand(Argument &Arg) {
  Arg.addAttr(Attribute::get(Arg.getContext(), DerivedMark));
}

void dropDemand(Argument &Arg) {
  for (StringRef Mark :
       {marks::Specialize, marks::Must, marks::Jit, DerivedMark})
    Arg.getParent()->removeParamAttr(Arg.getArgNo(), Mark);
}

void dropDerivedDemands(Function &F) {
  for (Argument &Arg : F.args())
    F.removeParamAttr(Arg.getArgNo(), DerivedMark);
}

Argument *sourceParameter(Value &V) {
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(&V);
  for (size_t Next = 0; Next < Sources.size() && Next < limits::SourceSearch;
       ++Next) {
    Value *Source = Sources[Next];
    if (auto *Arg = dyn_cast<Argument>(Source))
      return Arg;
    if (isa<AllocaInst>(Source)) { // The slot of an unoptimized parameter.
      for (User *U : Source->users())
        if (auto *Store = dyn_cast<StoreInst>(U))
          Sources.insert(Store->getValueOperand());
    } else if (auto *I = dyn_cast<Instruction>(Source);
               I && !isa<CallBase>(I) && !I->isVolatile()) {
      Sources.insert(I->op_begin(), I->op_end());
    }
  }
  return nullptr;
}

} // namespace calltailor
