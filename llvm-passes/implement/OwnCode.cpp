#include "llvm-passes/implement/OwnCode.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace calltailor {

static SmallVector<GlobalObject *> referencedBy(GlobalObject &Object) {
  SmallSetVector<Constant *, 16> Constants;
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (auto *C = dyn_cast<Constant>(Operand); C && !isa<ConstantData>(C))
        Constants.insert(C);
  };
  if (auto *F = dyn_cast<Function>(&Object))
    for_each(instructions(*F), AddOperands);
  else
    AddOperands(Object);
  SmallVector<GlobalObject *> Found;
  for (size_t Next = 0; Next < Constants.size(); ++Next) {
    if (auto *Other = dyn_cast<GlobalObject>(Constants[Next]))
      Found.push_back(Other);
    else
      AddOperands(*Constants[Next]);
  }
  return Found;
}

static SmallVector<Function *> rootsOf(const Service &Served) {
  SmallVector<Function *> Roots(Served.Forms.begin(), Served.Forms.end());
  if (Served.OwnBody)
    Roots.push_back(Served.OwnBody);
  // Specialized copies of an implementation inherit its exemption.
  for (Function &F : *Served.scalar().getParent())
    if (F.hasFnAttribute(Served.exemption()))
      Roots.push_back(&F);
  return Roots;
}

/// Whether \p Call could run a function whose address its caller can get at.
static bool mayCallBack(const CallBase &Call) {
  const Function *Callee = directCallee(Call);
  return !Callee ||
         (Callee->isDeclaration() && any_of(Call.args(), [](Value *V) {
            return V->getType()->isPointerTy();
          }));
}

SetVector<GlobalObject *> reachedBy(const Service &Served) {
  SetVector<GlobalObject *> Reached;
  auto Reach = [&](GlobalObject *Object) {
    if (Object && !Object->isDeclaration() && Object->getName() != Served.Name)
      Reached.insert(Object);
  };
  for (Function *Root : rootsOf(Served))
    Reached.insert(Root);
  bool FollowsAddresses = false;
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (CallBase *Call : realCallsIn(*cast<Function>(Reached[Next]))) {
      FollowsAddresses |= mayCallBack(*Call);
      Reach(directCallee(*Call));
    }
  for (size_t Next = 0; FollowsAddresses && Next < Reached.size(); ++Next)
    for_each(referencedBy(*Reached[Next]), Reach);
  return Reached;
}

/// Those of \p Reached that hold a use, or refer to one that does.
static SetVector<GlobalObject *>
leadingToUse(const SetVector<GlobalObject *> &Reached,
             function_ref<bool(Instruction &)> IsUse) {
  DenseMap<GlobalObject *, SmallVector<GlobalObject *, 2>> Referrers;
  SetVector<GlobalObject *> Leading;
  for (GlobalObject *Object : Reached) {
    for (GlobalObject *Other : referencedBy(*Object))
      Referrers[Other].push_back(Object);
    if (auto *F = dyn_cast<Function>(Object);
        F && any_of(instructions(*F), IsUse))
      Leading.insert(F);
  }
  for (size_t Next = 0; Next < Leading.size(); ++Next)
    for (GlobalObject *Referrer : Referrers.lookup(Leading[Next]))
      Leading.insert(Referrer);
  return Leading;
}

bool exemptOwnCode(const Service &Served,
                   function_ref<bool(Instruction &)> IsUse) {
  SetVector<GlobalObject *> Leading = leadingToUse(reachedBy(Served), IsUse);
  SmallVector<Function *> Roots = rootsOf(Served);
  // A helper that is reached through a pointer cannot be swapped for a copy,
  // and then neither can it be made to call copies.
  bool ThroughPointer = any_of(Leading, [&](GlobalObject *Object) {
    auto *F = dyn_cast<Function>(Object);
    return !F || (!is_contained(Roots, F) && any_of(F->uses(), [&](Use &U) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallBase>(U.getUser());
      return I && Leading.contains(I->getFunction()) &&
             !(Call && Call->isCallee(&U));
    }));
  });

  SmallVector<Function *> Exempt;
  DenseMap<Function *, Function *> Copies;
  for (GlobalObject *Object : Leading) {
    auto *F = dyn_cast<Function>(Object);
    if (!F)
      continue;
    if (is_contained(Roots, F)) {
      Exempt.push_back(F);
    } else if (ThroughPointer || whyNotCallCopy(*F)) {
      ImplementReport.missed(*F, *F, "keeps calling the original",
                             "the implementation '" +
                                 displayName(Served.scalar()) +
                                 "' may call it, and it cannot be copied");
      Exempt.push_back(F);
    } else {
      Exempt.push_back(Copies[F] =
                           makeLocalCopy(*F, F->getName() + CopySuffix));
    }
  }
  for (Function *F : Exempt) {
    F->addFnAttr(Served.exemption());
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Copy = Copies.lookup(directCallee(*Call)))
          Call->setCalledOperand(Copy);
  }
  return !Exempt.empty();
}

static bool takesAddressOf(GlobalObject &Object, Function &F) {
  auto *Code = dyn_cast<Function>(&Object);
  if (!Code)
    return is_contained(referencedBy(Object), &F);
  return any_of(F.uses(), [&](Use &U) {
    auto *I = dyn_cast<Instruction>(U.getUser());
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return I && I->getFunction() == Code && !(Call && Call->isCallee(&U));
  });
}

/// Whether \p U passes a value to code that this module does not have.
static bool leavesModule(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  const Function *Callee = Call ? directCallee(*Call) : nullptr;
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
         Call->isArgOperand(&U);
}

void keepOriginalForOwnCode(const Service &Served, Function &F,
                            Function &Original) {
  bool HasAddress = any_of(reachedBy(Served), [&](GlobalObject *Object) {
    return takesAddressOf(*Object, F);
  });
  auto MayCallF = [&](CallBase &Call) {
    return directCallee(Call) == &F ||
           (HasAddress && Call.isIndirectCall() && callMatches(Call, F));
  };
  auto HandsOutF = [&](Use &U) { return U == &F && leavesModule(U); };
  exemptOwnCode(Served, [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && (MayCallF(*Call) || any_of(Call->args(), HandsOutF));
  });

  SetVector<GlobalObject *> Reached = reachedBy(Served);
  for (GlobalObject *Object : Reached) {
    // No call in another file can be tested, so it gets the original's address.
    if (auto *Table = dyn_cast<GlobalVariable>(Object);
        Table && Table->hasLocalLinkage() && all_of(Table->uses(), [&](Use &U) {
          return leavesModule(U) &&
                 Reached.contains(cast<CallBase>(U.getUser())->getFunction());
        })) {
      ValueToValueMapTy Map;
      Map[&F] = &Original;
      Table->setInitializer(MapValue(Table->getInitializer(), Map));
    }
    auto *Own = dyn_cast<Function>(Object);
    if (!Own || !Own->hasFnAttribute(Served.exemption()))
      continue;
    for (CallBase *Call : realCallsIn(*Own)) {
      for (Use &U : make_filter_range(Call->args(), HandsOutF))
        U.set(&Original);
      if (MayCallF(*Call))
        (Call->isIndirectCall() ? promoteCallWithIfThenElse(*Call, &F) : *Call)
            .setCalledOperand(&Original);
    }
  }
}

} // namespace calltailor
