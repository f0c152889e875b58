#include "llvm-passes/evaluate/CursorMoves.h"

#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The cursors that walk the marked data or last from turn to turn, and the
/// objects that hold some. Others are a handler's own affair.
struct LastingCursors {
  LastingCursors(Function &F, const CursorAnalysis &Cursors);

  SetVector<Value *> Values;
  /// Null stands for any object that is not followed.
  SmallPtrSet<Value *, 4> Holders;
};

} // namespace

LastingCursors::LastingCursors(Function &F, const CursorAnalysis &Cursors) {
  CycleInfo Cycles;
  Cycles.compute(F);
  auto Add = [&](Value *V) {
    if (Cursors.rolesOf(*V) & Role::Cursor)
      Values.insert(V);
  };
  for (Instruction &I : instructions(F)) {
    const Cycle *Loop = Cycles.getTopLevelParentCycle(I.getParent());
    if (isa<PHINode>(I) && Loop && Loop->isEntry(I.getParent()))
      Add(&I);
    if (Cursors.rolesOf(I) & (Role::Fetch | Role::UsesCursor))
      for (Value *Operand : I.operands())
        if (Cursors.Flows.of(*Operand).is(Flow::IntoMarked |
                                          Flow::IntoConstant))
          Add(Operand);
    for (unsigned Field : Cursors.fieldsReadBy(I))
      if (isRealCall(I) && Cursors.fields()[Field].Where.Ty->isPointerTy())
        Holders.insert(Cursors.fields()[Field].Object);
  }
  for (size_t Next = 0; Next < Values.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Values[Next]);
    if (auto *Load = dyn_cast_or_null<LoadInst>(I))
      Holders.insert(getUnderlyingObject(Load->getPointerOperand()));
    if (I)
      for_each(I->operand_values(), Add);
  }
}

/// A va_list is a cursor too. These are its address, and those of the
/// arguments.
static SetVector<Value *> placesOfVariableArguments(Function &F,
                                                    const DataFlow &Flows) {
  SmallPtrSet<Value *, 2> Lists;
  for (Function *One : Flows.functions())
    for (Instruction &I : instructions(*One))
      if (isa<VAStartInst, VACopyInst>(I))
        Lists.insert(getUnderlyingObject(I.getOperand(0)));
  SetVector<Value *> Places;
  for (Instruction &I : instructions(F))
    if (Value *Pointer = getLoadStorePointerOperand(&I);
        Pointer &&
        any_of(Flows.of(*Pointer).Locations,
               [&](const Location &At) { return Lists.contains(At.Object); })) {
      Places.insert(Pointer);
      if (isa<LoadInst>(I) && I.getType()->isPointerTy())
        Places.insert(&I);
    }
  for (size_t Next = 0; Next < Places.size(); ++Next)
    for (User *U : Places[Next]->users())
      if (isa<GetElementPtrInst, PHINode, SelectInst, IntrinsicInst>(U) &&
          U->getType()->isPointerTy())
        Places.insert(U);
  return Places;
}

static bool movesCursor(Instruction &I, const CursorAnalysis &Cursors,
                        const LastingCursors &Lasting) {
  Roles Does = Cursors.rolesOf(I);
  if (Does & Role::Saves)
    return true;
  if (isa<StoreInst>(I))
    return (Does & Role::UsesCursor) &&
           Lasting.Holders.contains(getUnderlyingObject(I.getOperand(1)));
  if (any_of(Cursors.fieldsReadBy(I), [&](unsigned Field) {
        return Lasting.Holders.contains(Cursors.fields()[Field].Object);
      }))
    return true;
  // LLVM may have hoisted the fetch of the next turn.
  if (isa<LoadInst>(I) && Lasting.Values.contains(I.getOperand(0)) &&
      any_of(I.users(), [&](User *U) {
        return isa<PHINode>(U) &&
               any_of(cast<PHINode>(U)->getParent()->phis(),
                      [&](PHINode &Other) {
                        return Lasting.Values.contains(&Other);
                      });
      }))
    return true;
  return Lasting.Values.contains(&I) &&
         (isa<PHINode>(I) || isRealCall(I) ||
          any_of(I.users(), IsaPred<PHINode, ReturnInst>));
}

CursorMoves::CursorMoves(Function &F, const CursorAnalysis &Cursors) {
  for (Instruction *One : Cursors.dispatches())
    if (One->getFunction() == &F)
      Dispatches.insert(One);
  LastingCursors Lasting(F, Cursors);
  SetVector<Value *> Arguments = placesOfVariableArguments(F, Cursors.Flows);
  for (Instruction &I : instructions(F))
    if (isa<VAArgInst>(I) ||
        Arguments.contains(getLoadStorePointerOperand(&I)) ||
        movesCursor(I, Cursors, Lasting))
      Moves.insert(&I);
}

CursorMoves CursorMoves::mappedBy(ValueToValueMapTy &Map) const {
  CursorMoves Twin;
  for (Instruction *I : Moves)
    Twin.Moves.insert(cast<Instruction>(Map[I]));
  for (Instruction *I : Dispatches)
    Twin.Dispatches.insert(cast<Instruction>(Map[I]));
  return Twin;
}

} // namespace calltailor
