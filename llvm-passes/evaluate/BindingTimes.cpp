#include "llvm-passes/evaluate/BindingTimes.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

Value *conditionOf(const Instruction &Terminator) {
  if (const auto *Branch = dyn_cast<BranchInst>(&Terminator))
    return Branch->isConditional() ? Branch->getCondition() : nullptr;
  const auto *Switch = dyn_cast<SwitchInst>(&Terminator);
  return Switch ? Switch->getCondition() : nullptr;
}

bool BindingTimes::mayBeConstant(const Value &V) const {
  return isa<Constant>(V) || Possible.contains(&V);
}

static bool mayBeConstantMemory(const Value &Pointer, Host &Client) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(&Pointer, Objects);
  return any_of(Objects, [&](const Value *Object) {
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return !Global ||
           Client.readConstantMemory(const_cast<GlobalVariable &>(*Global));
  });
}

ConstantInt *onlyNonZeroValue(const Instruction &I) {
  auto *Right = isa<BinaryOperator>(I) && I.getType()->isIntegerTy()
                    ? dyn_cast<ConstantInt>(I.getOperand(1))
                    : nullptr;
  if (!Right || Right->getBitWidth() == 1)
    return nullptr;
  if (I.getOpcode() == Instruction::And && Right->getValue().isPowerOf2())
    return Right;
  if (!Instruction::isShift(I.getOpcode()) ||
      I.getOpcode() == Instruction::Shl ||
      !Right->equalsInt(Right->getBitWidth() - 1))
    return nullptr;
  return ConstantInt::getSigned(Right->getIntegerType(),
                                I.getOpcode() == Instruction::LShr ? 1 : -1);
}

bool BindingTimes::isHiddenBranch(const Instruction &I) const {
  if (onlyNonZeroValue(I)) // As in "pc += flags & 1".
    return !mayBeConstant(*I.getOperand(0));
  if (I.getNumOperands() == 0 || !I.getOperand(0)->getType()->isIntegerTy(1) ||
      mayBeConstant(*I.getOperand(0)) || I.getType()->isIntegerTy(1))
    return false;
  return isa<ZExtInst, SExtInst>(I) ||
         (isa<SelectInst>(I) && mayBeConstant(*I.getOperand(1)) &&
          mayBeConstant(*I.getOperand(2)));
}

bool BindingTimes::mayFold(const Instruction &I) const {
  auto IsPossible = [&](const Value *V) { return mayBeConstant(*V); };
  if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    if (I.getParent() != L.getHeader())
      return any_of(Phi->incoming_values(), IsPossible);
    return any_of(Phi->blocks(), [&](const BasicBlock *From) {
      return !L.contains(From) &&
             isa<Constant>(Phi->getIncomingValueForBlock(From));
    });
  }
  if (isa<SelectInst>(I) && IsPossible(I.getOperand(0)))
    return IsPossible(I.getOperand(1)) || IsPossible(I.getOperand(2));
  if (I.getType()->isIntegerTy(1) &&
      (isa<SelectInst>(I) || I.getOpcode() == Instruction::And ||
       I.getOpcode() == Instruction::Or))
    return any_of(I.operands(),
                  [&](const Value *V) { return Possible.contains(V); });
  if (isHiddenBranch(I))
    return true;
  if (I.getType()->isVoidTy() || I.isTerminator() || I.isEHPad() ||
      isa<AllocaInst>(I) || !all_of(I.operands(), IsPossible))
    return false;
  if (isa<LoadInst>(I) || Folder.isStringLength(I))
    return !I.isVolatile() &&
           mayBeConstantMemory(*I.getOperand(0), Folder.Client);
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return Call->getCalledFunction() &&
           canConstantFoldCallTo(Call, Call->getCalledFunction());
  return !I.mayHaveSideEffects();
}

void BindingTimes::addSlice(Value &V) {
  SmallVector<Value *> Pending{&V};
  while (!Pending.empty()) {
    auto *I = dyn_cast<Instruction>(Pending.pop_back_val());
    if (I && Possible.contains(I) && Cursor.insert(I))
      append_range(Pending, I->operands());
  }
}

/// A loop in which the cursor moves ends only if its count is followed too.
bool BindingTimes::addExits(const Loop &Inner) {
  size_t Before = Cursor.size();
  SmallVector<BasicBlock *> Exiting;
  Inner.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting)
    if (Value *Condition = conditionOf(*Block->getTerminator()))
      addSlice(*Condition);
  return Cursor.size() != Before;
}

BindingTimes::BindingTimes(Loop &L, ConstantFolder Folder)
    : Folder(Folder), L(L) {
  SmallVector<Instruction *> Pending;
  auto PushUsers = [&](Instruction &I) {
    for (User *U : I.users())
      if (L.contains(cast<Instruction>(U)))
        Pending.push_back(cast<Instruction>(U));
  };
  for (BasicBlock *Block : reverse(L.blocks()))
    for (Instruction &I : reverse(*Block))
      Pending.push_back(&I);
  while (!Pending.empty()) {
    Instruction &I = *Pending.pop_back_val();
    if (Possible.contains(&I) || !mayFold(I))
      continue;
    Possible.insert(&I);
    if (isa<LoadInst>(I) || Folder.isStringLength(I))
      Reads.push_back(&I);
    PushUsers(I);
  }

  for (Pending = Reads; !Pending.empty();) {
    Instruction &I = *Pending.pop_back_val();
    if (Possible.contains(&I) && Data.insert(&I).second)
      PushUsers(I);
  }

  for (Instruction *Read : Reads)
    addSlice(*Read->getOperand(0));
  addExits(L);
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const Loop *Inner : L.getLoopsInPreorder())
      if (any_of(Inner->getHeader()->phis(),
                 [&](PHINode &Phi) { return Cursor.contains(&Phi); }))
        Grew |= addExits(*Inner);
  }
}

bool BindingTimes::hasCursor() const {
  return any_of(L.getHeader()->phis(),
                [&](PHINode &Phi) { return Cursor.contains(&Phi); });
}

PhiSet BindingTimes::allPhis() const {
  PhiSet Phis;
  for (BasicBlock *Block : L.blocks())
    for (PHINode &Phi : Block->phis())
      if (Possible.contains(&Phi))
        Phis.insert(&Phi);
  return Phis;
}

PhiSet BindingTimes::cursorPhis() const {
  PhiSet Phis = allPhis();
  Phis.remove_if([&](PHINode *Phi) { return !Cursor.contains(Phi); });
  return Phis;
}

SmallVector<Instruction *> BindingTimes::hiddenBranches() const {
  SmallVector<Instruction *> Found;
  for (Instruction *I : Cursor)
    if (isHiddenBranch(*I))
      Found.push_back(I);
  return Found;
}

} // namespace calltailor
