#include "llvm-passes/machine/Stations.h"

#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/evaluate/StrayPointers.h"
#include "llvm-passes/machine/Cursors.h"
#include "llvm-passes/machine/DeferredCalls.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/StackFrame.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

namespace {

/// A clone of the marked function, which has a switch for each computed goto.
struct Twin {
  explicit Twin(Function &F)
      : Body(*makeLocalCopy(F, F.getName() + CopySuffix, Map)) {
    replaceIndirectBranches(Body, Map);
    for (const auto &[Old, New] : Map)
      if (New && isa<Instruction, Argument>(Old))
        Originals[New] = const_cast<Value *>(Old);
  }

  template <class T> T *of(T *Old) { return Old ? cast<T>(Map[Old]) : nullptr; }

  ValueToValueMapTy Map;
  Function &Body;
  DenseMap<Value *, Value *> Originals;
};

class MachineOutliner {
public:
  MachineOutliner(Function &F, BasicBlock &Dispatch, ArrayRef<PinPlace> Pins);

  std::optional<Stations> run();

private:
  void addGuards(Remainder &Trial, const Signature &Type, Function &Enter);
  std::optional<Stations::Own> inMarked(const Remainder::Entrance &One,
                                        unsigned Number, const Signature &Type);

  Function &F;
  Twin Copy;
  /// For each entrance, in the twin. The first is the dispatch, which has no
  /// cursor.
  SmallVector<Instruction *> Places;
  SmallVector<Value *> Cursors;
  /// The same, in the marked function.
  SmallVector<PinPlace, 0> Own;
};

} // namespace

MachineOutliner::MachineOutliner(Function &F, BasicBlock &Dispatch,
                                 ArrayRef<PinPlace> Pins)
    : F(F), Copy(F), Places{Copy.of(&Dispatch)->getTerminator()},
      Cursors{nullptr}, Own(1) {
  for (const PinPlace &One : Pins) {
    // What computes a label has no twin, and nor has a computed goto.
    Instruction *At = One.At;
    while (!At->isTerminator() &&
           !isa_and_nonnull<Instruction>(Copy.Map.lookup(At)))
      At = At->getNextNode();
    At = At->isTerminator() ? Copy.of(At->getParent())->getTerminator()
                            : Copy.of(At);
    // It gets its real use with the guard, but may be live at an earlier pin.
    if (One.Looks)
      IRBuilder<>(At).CreateFreeze(Copy.of(One.Looks));
    SmallVector<Value *, 1> Index(One.Index ? 1 : 0, Copy.of(One.Index));
    Pin New = Pin::create(*At, One.Is, *Copy.of(One.Cursor), Index);
    if (One.Is == Pin::Merge)
      continue;
    Places.push_back(New.Call);
    Cursors.push_back(&New.cursor());
    Own.push_back(One);
  }
}

void MachineOutliner::addGuards(Remainder &Trial, const Signature &Type,
                                Function &Enter) {
  for (auto [One, Place, Cursor, Original] :
       zip_equal(Trial.Entrances, Places, Cursors, Own)) {
    SmallVector<Value *> Operands{Cursor ? Cursor : Place->getOperand(0)};
    if (Original.Looks)
      Operands.push_back(Copy.of(Original.Looks));
    BasicBlock &Leave = addGuardBefore(
        *Place, Cursor ? Guard::AtStation : Guard::AtFetch, Operands);
    IRBuilder<> Builder(&Leave);
    returnCallOf(Enter,
                 Type.pack(Builder, One, Cursor, [](Value *V) { return V; }),
                 Leave)
        ->setIsNoInline();
    if (std::optional<Pin> Old = Pin::at(*Place)) {
      SmallVector<Value *> Companions(Old->index() ? 1 : 0, Old->index());
      for (Value *V : liveValuesAt(One))
        if (V->getType()->isPointerTy() && !isa<AllocaInst>(V) &&
            V != &Old->cursor())
          Companions.push_back(V);
      Place = Pin::create(*Place, Old->kind(), *Cursor, Companions).Call;
      Old->Call->eraseFromParent();
    }
  }
}

/// Nothing if a label is live there.
std::optional<Stations::Own>
MachineOutliner::inMarked(const Remainder::Entrance &One, unsigned Number,
                          const Signature &Type) {
  auto Original = [&](Value *V) { return Copy.Originals.lookup(V); };
  SmallVector<Value *> Live(map_range(liveValuesAt(One), Original));
  if (is_contained(Live, nullptr))
    return std::nullopt;
  for (Value *Object : make_filter_range(Live, IsaPred<AllocaInst>))
    dropLifetimeMarkers(*Object);
  const PinPlace &Place = Own[Number];
  IRBuilder<> Builder(Place.At);
  return Stations::Own{Place.At, Place.Cursor, Place.Looks,
                       Type.pack(Builder, One, Cursors[Number], Original)};
}

std::optional<Stations> MachineOutliner::run() {
  // The first remainder only shows the live values. The second has the guards.
  Remainder Trial = outlineRemainder(Copy.Body, Places, "");
  std::optional<Signature> Type =
      Trial.Body ? Signature::of(Trial, Cursors) : std::nullopt;
  if (Trial.Body)
    Trial.Body->eraseFromParent();
  if (!Type ||
      Type->Type->getNumParams() * Places.size() > limits::MachineWidth) {
    Copy.Body.eraseFromParent();
    return std::nullopt;
  }

  std::string Name = (F.getName() + CopySuffix).str();
  Stations Made{&Copy.Body,
                nullptr,
                makeLocalShell(F, Type->Type, Name + ".enter"),
                {},
                {}};
  DominatorTree Dominators(Copy.Body);
  for (auto [V, Position] : Type->Positions)
    if (isa<Instruction>(V) && V->getType()->isPointerTy() &&
        mayStray(cast<Instruction>(*V), Dominators))
      Made.Strays.insert(Position);
  Made.Enter->setCallingConv(Signature::Convention);
  Made.Enter->removeFnAttr(Attribute::NoReturn); // A jump needs its return.
  Made.Enter->setPersonalityFn(nullptr);
  Made.Enter->setSubprogram(nullptr);
  markFallback(*Made.Enter);
  for (unsigned Number : seq<unsigned>(1, Places.size()))
    if (auto One = inMarked(Trial.Entrances[Number], Number, *Type))
      Made.InMarked.push_back(*One);
  addGuards(Trial, *Type, *Made.Enter);
  Remainder Rest = outlineRemainder(Copy.Body, Places, Name + ".loop");
  Made.Loop = &Type->adopt(Rest);
  returnAtDeferredCalls(*Made.Loop);
  for (CallBase *Call : directCallsOf(*Made.Enter))
    if (Call->getFunction() == Made.Loop)
      cast<CallInst>(Call)->setTailCallKind(CallInst::TCK_MustTail);
    else
      makeDeferredCallAfter(*cast<CallInst>(Call));
  removePins(Copy.Body);
  return Made;
}

static bool canMove(Function &F) {
  return mayHaveRemainder(F) && none_of(instructions(F), [](Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           return returnsTwice(I) || isa<CallBrInst>(I) ||
                  (Call && Call->cannotDuplicate());
         });
}

std::optional<Stations> outlineMachine(Function &F, MaybeRefusal &Why) {
  removeUnreachableBlocks(F);
  Twin Trial(F);
  std::optional<CursorWeb> Web = findCursorWeb(Trial.Body);
  BasicBlock *Dispatch = nullptr;
  if (Web) {
    for (BasicBlock &Block : F)
      if (Trial.of(&Block) == Web->Dispatch->getParent())
        Dispatch = &Block;
    for (Value *&Part : Web->Parts)
      Part = Trial.Originals.lookup(Part);
    for (CursorWeb::Source &One : Web->Sources) {
      One.Cursor = cast<Instruction>(Trial.Originals.at(One.Cursor));
      One.Restart = Trial.Originals.lookup(One.Restart);
    }
  }
  Trial.Body.eraseFromParent();
  if (!Web)
    return std::nullopt;
  if (!canMove(F)) {
    Why = Reason::MachineStays;
    return std::nullopt;
  }
  std::optional<Stations> Made;
  if (Web->Sources.size() <= limits::MachinePins &&
      count_if(Web->Sources, [](auto &One) { return One.Is != Pin::Merge; }) <=
          limits::MachineStations) {
    deferTailCalls(F);
    Made = MachineOutliner(F, *Dispatch, placePins(F, *Web)).run();
  }
  if (!Made)
    Why = Reason::MachineTooWide;
  return Made;
}

} // namespace calltailor
