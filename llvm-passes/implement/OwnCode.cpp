#include "llvm-passes/implement/OwnCode.h"

#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Analysis/ValueTracking.h"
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

static SmallVector<Function *> rootsOf(const Replacement &R) {
  SmallVector<Function *> Roots(R.Functions.begin(), R.Functions.end());
  if (R.OwnBody)
    Roots.push_back(R.OwnBody);
  // Specialized copies of an implementation inherit its exemption.
  append_range(Roots, R.exemptFunctions());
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

SetVector<GlobalObject *> reachedBy(const Replacement &R) {
  SetVector<GlobalObject *> Reached;
  auto Reach = [&](GlobalObject *Object) {
    if (Object && !Object->isDeclaration() && Object->getName() != R.Name)
      Reached.insert(Object);
  };
  for (Function *Root : rootsOf(R))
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

bool exemptOwnCode(const Replacement &R,
                   function_ref<bool(Instruction &)> IsUse) {
  SetVector<GlobalObject *> Leading = leadingToUse(reachedBy(R), IsUse);
  SmallVector<Function *> Roots = rootsOf(R);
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
    } else if (ThroughPointer || whyNot(Transformation::Bypass, *F)) {
      ImplementReport.missed(
          *F, *F, "keeps calling the original",
          Refusal(Reason::SharedHelper, quotedName(R.scalar())));
      Exempt.push_back(F);
    } else {
      Exempt.push_back(Copies[F] =
                           makeLocalCopy(*F, F->getName() + CopySuffix));
    }
  }
  for (Function *F : Exempt) {
    F->addFnAttr(R.exemption());
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Copy = Copies.lookup(directCallee(*Call)))
          retarget(*Call, *Copy);
  }
  return !Exempt.empty();
}

namespace {

/// Decides which addresses of a implemented function are its implementation's
/// alone.
class Privacy {
public:
  explicit Privacy(const SetVector<GlobalObject *> &Reached)
      : Reached(Reached) {}

  /// Whether only that code can read \p Variable.
  bool isPrivate(const GlobalVariable &Variable) const {
    SmallSetVector<const User *, 8> Holders;
    Holders.insert(&Variable);
    for (size_t Next = 0; Next < Holders.size(); ++Next) {
      const User *Holder = Holders[Next];
      const auto *Symbol = dyn_cast<GlobalValue>(Holder);
      if (const auto *I = dyn_cast<Instruction>(Holder)) {
        if (!Reached.contains(const_cast<Function *>(I->getFunction())))
          return false;
      } else if (Symbol && !Symbol->isDiscardableIfUnused()) {
        return false;
      } else {
        Holders.insert(Holder->user_begin(), Holder->user_end());
      }
    }
    return true;
  }

  /// Whether that code hands \p Variable to another file, whose calls through
  /// it cannot be tested.
  bool leavesModule(const GlobalVariable &Variable) const {
    return any_of(Variable.users(), [&](const User *U) {
      const auto *Call = dyn_cast<CallBase>(U);
      const Function *Callee = Call ? directCallee(*Call) : nullptr;
      return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
             Reached.contains(const_cast<Function *>(Call->getFunction()));
    });
  }

  /// Whether the address in \p Start ends up in a variable that others read.
  /// The code is not optimized yet, so this looks through stack slots.
  bool isPublished(const Use &Start) const {
    SmallSetVector<const Use *, 8> Uses;
    Uses.insert(&Start);
    auto Follow = [&](const Value &V) {
      for (const Use &U : V.uses())
        Uses.insert(&U);
    };
    for (size_t Next = 0; Next < Uses.size(); ++Next) {
      const Use &U = *Uses[Next];
      const auto *Call = dyn_cast<CallBase>(U.getUser());
      const Function *Callee = Call ? directCallee(*Call) : nullptr;
      if (isa<PHINode, SelectInst>(U.getUser()))
        Follow(*U.getUser());
      else if (Callee && U.getOperandNo() < Callee->arg_size())
        Follow(*Callee->getArg(U.getOperandNo()));
      const auto *Store = dyn_cast<StoreInst>(U.getUser());
      if (!Store || U.getOperandNo() == StoreInst::getPointerOperandIndex())
        continue;
      const Value *Into = getUnderlyingObject(Store->getPointerOperand());
      if (const auto *Variable = dyn_cast<GlobalVariable>(Into);
          Variable && !isPrivate(*Variable))
        return true;
      if (isa<AllocaInst>(Into))
        for (const User *Load : Into->users())
          if (isa<LoadInst>(Load))
            Follow(*Load);
    }
    return false;
  }

private:
  const SetVector<GlobalObject *> &Reached;
};

} // namespace

/// Makes \p Compare, which tests for \p F, accept \p Original too.
static void acceptBoth(ICmpInst &Compare, Function &F, Function &Original) {
  Instruction *Second = Compare.clone();
  Second->replaceUsesOfWith(&F, &Original);
  Second->insertAfter(&Compare);
  auto *Either = BinaryOperator::Create(
      Compare.isTrueWhenEqual() ? Instruction::Or : Instruction::And, Second,
      Second, "", std::next(Second->getIterator()));
  Compare.replaceAllUsesWith(Either);
  Either->setOperand(0, &Compare);
}

void keepOriginalForOwnCode(const Replacement &R, Function &F,
                            Function &Original) {
  SetVector<GlobalObject *> Reached = reachedBy(R);
  Privacy Addresses(Reached);
  bool SeesRealAddress = false;
  for (GlobalObject *Object : Reached) {
    auto *Variable = dyn_cast<GlobalVariable>(Object);
    if (!Variable || !is_contained(referencedBy(*Variable), &F))
      continue;
    ValueToValueMapTy Map;
    Map[&F] = &Original;
    if (Addresses.isPrivate(*Variable) || Addresses.leavesModule(*Variable))
      Variable->setInitializer(MapValue(Variable->getInitializer(), Map));
    else
      SeesRealAddress = true;
  }
  SeesRealAddress |= any_of(F.uses(), [&](Use &U) {
    auto *I = dyn_cast<Instruction>(U.getUser());
    return I && Reached.contains(I->getFunction()) && Addresses.isPublished(U);
  });
  auto MayCallF = [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return SeesRealAddress && Call && Call->isIndirectCall() &&
           callMatches(*Call, F);
  };
  exemptOwnCode(R, [&](Instruction &I) {
    return is_contained(I.operand_values(), &F) || MayCallF(I);
  });

  Reached = reachedBy(R);
  SmallVector<Instruction *> OwnCode;
  for (GlobalObject *Object : Reached)
    if (auto *Own = dyn_cast<Function>(Object);
        Own && Own->hasFnAttribute(R.exemption()))
      append_range(OwnCode, make_pointer_range(instructions(*Own)));
  for (Instruction *I : OwnCode) {
    auto *Compare = dyn_cast<ICmpInst>(I);
    if (Compare && Compare->isEquality() &&
        is_contained(I->operand_values(), &F))
      acceptBoth(*Compare, F, Original);
    else
      for (Use &U : I->operands())
        if (U == &F && !Addresses.isPublished(U))
          U.set(&Original);
    if (MayCallF(*I))
      promoteCallWithIfThenElse(cast<CallBase>(*I), &F)
          .setCalledOperand(&Original);
  }
}

} // namespace calltailor
