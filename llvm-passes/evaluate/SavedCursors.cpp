// SavedCursors.cpp: the part of CursorAnalysis that finds where a cursor leaves
// for memory or for another function, and where it may come back.
#include "llvm-passes/evaluate/CursorAnalysis.h"

#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

constexpr unsigned PointerToMarked =
    Flow::Known | Flow::FromData | Flow::IntoMarked;

/// Whether \p Holds for something that \p V is computed from without a load or
/// a call, and through the phis that \p Passes.
static bool comesFrom(Value &V, function_ref<bool(Value &)> Holds,
                      function_ref<bool(PHINode &)> Passes) {
  SmallSetVector<Value *, 8> Behind;
  Behind.insert(&V);
  for (size_t Next = 0; Next < Behind.size() && Next < limits::SourceSearch;
       ++Next) {
    if (Holds(*Behind[Next]))
      return true;
    if (auto *I = dyn_cast<Instruction>(Behind[Next]);
        I && !isa<LoadInst, CallBase>(I) &&
        (!isa<PHINode>(I) || Passes(*cast<PHINode>(I))))
      Behind.insert(I->value_op_begin(), I->value_op_end());
  }
  return false;
}

/// An array holds registers or saved cursors, but not the one that moves.
static bool isElement(Value &V) {
  return isa<LoadInst, StoreInst>(V) &&
         isa<GEPOperator>(slotOf(cast<Instruction>(V)).Base);
}

/// Whether \p V is computed from a cursor, and not only from what it fetches.
bool CursorAnalysis::isPosition(Value &V) const {
  return comesFrom(
      V,
      [&](Value &One) {
        return Flows.of(One).is(PointerToMarked) ||
               (isa<PHINode, Argument, LoadInst>(One) &&
                !(rolesOf(One) & Role::Fetch) && !isElement(One) &&
                Reached.contains({&One, static_cast<unsigned>(Way::Directly)}));
      },
      [](PHINode &) { return true; });
}

/// Whether \p Store puts back what was loaded from its slot in the same step of
/// the program. A short loop, as over blanks, may lie between the two.
bool CursorAnalysis::advances(StoreInst &Store) {
  if (isElement(Store) && Store.getValueOperand()->getType()->isIntegerTy())
    return false;
  Function &F = *Store.getFunction();
  auto [Found, IsNew] = Cycles.try_emplace(&F);
  CycleInfo &Loops = Found->second;
  if (IsNew)
    Loops.compute(F);
  SmallVector<const Cycle *> Passed;
  Slot Which = Flows.slotAt(Store);
  return comesFrom(
      *Store.getValueOperand(),
      [&](Value &One) {
        auto *Load = dyn_cast<LoadInst>(&One);
        return Load && Flows.slotAt(*Load) == Which &&
               none_of(Passed, [&](const Cycle *Loop) {
                 return Loop->contains(Load->getParent()) ||
                        (!Loops.getCycle(Load->getParent()) &&
                         Flows.callsOf(F).empty());
               });
      },
      [&](PHINode &Phi) {
        const Cycle *Loop = Loops.getCycle(Phi.getParent());
        if (!Loop || !Loop->isEntry(Phi.getParent()))
          return true;
        Passed.push_back(Loop);
        return Loop->getNumBlocks() <= limits::BlocksAhead;
      });
}

/// \p Load gives the place of a fetch.
void CursorAnalysis::findSlot(LoadInst &Load) {
  Slot Which = Flows.slotAt(Load);
  bool IsPointer =
      Flows.of(Load).is(PointerToMarked) && Which.Ty->isPointerTy();
  const Flow &From = Flows.of(*Load.getPointerOperand());
  if (From.is(PointerToMarked) && !From.is(Flow::IntoUnknown) &&
      From.Locations.empty())
    return;
  SmallVector<StoreInst *, 0> Stores = Flows.storesFor(Load);
  if (!IsPointer &&
      (!Which.Ty->isIntegerTy() || none_of(Stores, [&](StoreInst *Store) {
        return isPosition(*Store->getValueOperand());
      })))
    return;
  unsigned Field = addField(nullptr, Which);
  All[&Load] |= Role::Guessed | Role::Resumes;
  addReader(Field, Load);
  // While the depth of a local stack is known, so is what was pushed.
  for (const Location &At : From.Locations)
    if (!At.IsExact && isa<AllocaInst>(At.Object)) {
      All[At.Object] |= Role::IsStack;
      use(Load, *Load.getPointerOperand(), Way::Indirectly);
    }
  for (StoreInst *Store : Stores) {
    Value &Stored = *Store->getValueOperand();
    if (rolesOf(*Store) & Role::Saves)
      continue;
    bool Advances = advances(*Store);
    // A number that is computed from the slot would give new ones without end.
    bool IsComputed =
        !IsPointer &&
        comesFrom(
            Stored,
            [&](Value &One) {
              return isElement(One) &&
                     Flows.slotAt(cast<Instruction>(One)) == Which;
            },
            [](PHINode &) { return false; });
    if (!Advances &&
        (IsComputed || !Flows.of(Stored).is(IsPointer ? PointerToMarked
                                                      : unsigned(Flow::Known))))
      continue;
    Fields[Field].IsSaved = true;
    Fields[Field].IsAdvanced |= Advances;
    use(*Store, Stored, Way::Indirectly);
    for (SmallVector<Instruction *> Pending{Store}; !Pending.empty();)
      if (Instruction *Next = Pending.pop_back_val();
          !(std::exchange(All[Next], rolesOf(*Next) | Role::Saves) &
            Role::Saves))
        append_range(Pending, Flows.callsOf(*Next->getFunction()));
  }
}

/// A tag is switched on, and then a cursor is loaded from the same object.
void CursorAnalysis::findTags() {
  for (Function *F : Flows.functions()) {
    DenseMap<Value *, SmallVector<Instruction *, 2>> Reloads;
    for (Instruction &I : instructions(*F))
      if (isa<LoadInst>(I) && (rolesOf(I) & Role::Guessed))
        Reloads[slotOf(I).Base].push_back(&I);
    if (Reloads.empty())
      continue;
    DominatorTree Dominators(*F);
    for (BasicBlock &Block : *F) {
      auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
      Value *Tested = Switch ? Switch->getCondition() : nullptr;
      while (auto *Cast = dyn_cast_or_null<CastInst>(Tested))
        Tested = Cast->getOperand(0);
      auto *Tag = dyn_cast_or_null<LoadInst>(Tested);
      if (!Tag || (rolesOf(*Tag) & Role::Fetch) ||
          !Flows.of(*Tag->getPointerOperand()).is(Flow::IntoUnknown))
        continue;
      SmallVector<StoreInst *, 0> Stores = Flows.storesFor(*Tag);
      erase_if(Stores, [&](StoreInst *Store) {
        return !Flows.of(*Store->getValueOperand()).is(Flow::Known);
      });
      bool Selects = false;
      for (Instruction *Reload : Reloads.lookup(slotOf(*Tag).Base))
        if (!Stores.empty() &&
            Dominators.properlyDominates(&Block, Reload->getParent())) {
          Fields[addField(nullptr, Flows.slotAt(*Reload))].IsTagged = true;
          Selects = true;
        }
      if (!Selects)
        continue;
      unsigned Field = addField(nullptr, Flows.slotAt(*Tag));
      Fields[Field].IsTag = Fields[Field].IsSaved = true;
      All[Tag] |= Role::Guessed | Role::Resumes;
      addReader(Field, *Tag);
      for (StoreInst *Store : Stores)
        use(*Store, *Store->getValueOperand(), Way::Indirectly);
    }
  }
}

void CursorAnalysis::findResumes() {
  Function &Root = *Flows.functions().front();
  auto IsDirect = [](unsigned How) {
    return static_cast<Way>(How) == Way::Directly;
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto [V, How] = Reached[Next];
    auto *Load = dyn_cast<LoadInst>(V);
    if (Load && Load->isSimple() && IsDirect(How))
      findSlot(*Load);
    if (auto *Call = dyn_cast<CallBase>(V); Call && isRealCall(*Call) &&
                                            IsDirect(How) &&
                                            V->getType()->isIntOrPtrTy()) {
      All[V] |= Role::Resumes;
      ResumesAfterCalls = true;
    }
    // A function that returns its cursor may be called with it again.
    if (auto *Arg = dyn_cast<Argument>(V);
        Arg && Arg->getParent() == &Root && IsDirect(How) &&
        Arg->getType() == Root.getReturnType() &&
        Arg->getType()->isIntOrPtrTy())
      for (BasicBlock &Block : Root)
        if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
            Return && isPosition(*Return->getReturnValue())) {
          All[V] |= Role::Resumes;
          All[Return] |= Role::Saves;
          use(*Return, *Return->getReturnValue(), Way::Indirectly);
        }
    drain();
  }
  // These only go on to a store, as in "frame->pc += 2".
  for (auto [V, How] : Reached)
    if (auto *Load = dyn_cast<LoadInst>(V);
        Load && Load->isSimple() && (rolesOf(*V) & Role::Cursor) &&
        !(rolesOf(*V) & (Role::Guessed | Role::Fetch)))
      if (Slot Which = Flows.slotAt(*Load);
          find(Which) ||
          (Which.Ty->isPointerTy() && Flows.of(*Load).is(PointerToMarked))) {
        All[V] |= Role::Guessed;
        addReader(addField(nullptr, Which), *Load);
      }
  findTags();
  drain();
}

} // namespace calltailor
