#include "llvm-passes/evaluate/DataFlow.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/CharacterClasses.h"
#include "llvm-passes/analysis/TypeAliasing.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/evaluate/OutlineHandlers.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/CheckedAccesses.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr uint8_t MarkedPointer = DataPointer | Flow::IntoMarked;
constexpr uint8_t FirstPointer = MarkedPointer | Flow::IntoFirst;

bool isFreshAllocation(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call && Call->returnDoesNotAlias() &&
         Call->hasFnAttr(Attribute::AllocSize);
}

bool Flow::add(const Flow &Other) {
  bool Grew = (Other.Bits & ~Bits) != 0;
  Bits |= Other.Bits;
  for (const Location &New : Other.Locations) {
    auto IsSame = [&](const Location &One) { return One.Object == New.Object; };
    Location *Old = find_if(Locations, IsSame);
    if (Old == Locations.end()) {
      Locations.push_back(New);
      Grew = true;
    } else if (Old->IsExact && (!New.IsExact || New.Offset != Old->Offset)) {
      *Old = {New.Object, std::min(Old->Offset, New.Offset), false};
      Grew = true;
    }
  }
  return Grew;
}

/// What is loaded from, or returned by, something that is not followed.
static Flow unknownOf(Type *Ty) {
  return {Ty->isPointerTy() ? Flow::IntoUnknown : Flow::Reloaded};
}

DataFlow::DataFlow(Function &Root, const Premises &Given, Host &Client,
                   BodyLookup BodyOf, bool AllConstantsAreData,
                   ArrayRef<Constant *> Named)
    : Root(Root), Marked(Given.Data), Client(Client), BodyOf(BodyOf),
      AllConstantsAreData(AllConstantsAreData), Layout(Root.getDataLayout()) {
  for (Constant *One : Named)
    note(*One);
  for (Argument &Arg : Root.args()) {
    Constant *Bytes = Given.Arguments.lookup(&Arg).Bytes;
    Flows[&Arg] = Given.Data.contains(&Arg) ? Flow{FirstPointer}
                  : Bytes ? Flow{Flow::Known, {{&Arg, 0, true}}}
                          : unknownOf(Arg.getType());
    if (!Bytes)
      continue;
    note(*Bytes);
    for (auto [Offset, Part] : knownPartsOf(*Bytes, Layout))
      write(Objects[&Arg],
            {Offset, storeSize(Part->getType(), Layout), true, nullptr, nullptr,
             Flow{Part->getType()->isPointerTy() ? FirstPointer : KnownData}},
            nullptr);
  }
  enter(Root);
  for (unsigned Round = 0;
       std::exchange(Changed, false) && Round < limits::ValueDepth; ++Round)
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (size_t Next = 0; Next < Instructions.size(); ++Next)
      visit(*Instructions[Next]);
}

const Flow &DataFlow::of(Value &V) const {
  static const Flow Nothing, Number{Flow::Known};
  if (isa<ConstantData>(V))
    return Number;
  auto Found = Flows.find(&V);
  return Found != Flows.end() ? Found->second : Nothing;
}

ArrayRef<Function *> DataFlow::calleesOf(CallBase &Call) const {
  auto Found = Callees.find(&Call);
  return Found != Callees.end() ? ArrayRef(Found->second)
                                : ArrayRef<Function *>();
}

ArrayRef<CallBase *> DataFlow::callsOf(Function &F) const {
  auto Found = Calls.find(&F);
  return Found != Calls.end() ? ArrayRef(Found->second)
                              : ArrayRef<CallBase *>();
}

Slot DataFlow::slotAt(Instruction &Access) const {
  auto Found = SlotOf.find(&Access);
  Slot Which = Found != SlotOf.end() ? Found->second : slotOf(Access).Which;
  const Flow &Pointer = of(*getLoadStorePointerOperand(&Access));
  if (!Pointer.is(Flow::IntoUnknown) && !Pointer.Locations.empty() &&
      isa<AllocaInst>(Pointer.Locations.front().Object))
    Which.Within = Pointer.Locations.front().Object;
  return Which;
}

/// Finds the functions that \p C leads to.
void DataFlow::note(Constant &C) {
  for (SmallVector<Constant *> Pending{&C}; !Pending.empty();) {
    Constant *Next = Pending.pop_back_val();
    if (isa<ConstantData, BlockAddress>(Next) || !Noted.insert(Next).second)
      continue;
    if (auto *F = dyn_cast<Function>(Next)) {
      Targets.insert(F);
    } else if (auto *Variable = dyn_cast<GlobalVariable>(Next)) {
      if (Constant *Contents = constantContentsOf(*Variable))
        Pending.push_back(Contents);
    } else {
      for (Value *Part : Next->operand_values())
        Pending.push_back(cast<Constant>(Part));
    }
  }
}

void DataFlow::enter(Function &F) {
  if (!Functions.insert(&F))
    return;
  Changed = true;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      Instructions.push_back(&I);
      if (isa<LoadInst, StoreInst>(I))
        SlotOf[&I] = slotOf(I).Which;
      auto *Call = dyn_cast<CallBase>(&I);
      for (Use &Operand : I.operands()) {
        auto *C = dyn_cast<Constant>(Operand);
        if (!C || isa<ConstantData>(C) || (Call && Call->isCallee(&Operand)))
          continue;
        note(*C);
        auto *Cast = dyn_cast<PtrToIntOperator>(C);
        auto *Variable = dyn_cast<GlobalVariable>(
            getUnderlyingObject(Cast ? Cast->getPointerOperand() : C));
        uint8_t Bits = Flow::Known;
        if (Variable)
          Bits |=
              Variable->isConstant() ? Flow::IntoConstant : Flow::IntoUnknown;
        if (Variable && AllConstantsAreData && constantContentsOf(*Variable))
          Bits |= Flow::FromData;
        if (!Variable && C->getType()->isPointerTy() &&
            Client.readProgramMemory(*C, *Type::getInt8Ty(C->getContext())))
          Bits = DataPointer;
        Flows[C].Bits = Marked.contains(Variable) ? FirstPointer : Bits;
      }
    }
}

void DataFlow::visit(Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return store(*Store);
  if (auto *Return = dyn_cast<ReturnInst>(&I)) {
    if (Value *Returned = Return->getReturnValue())
      Changed |= Results[I.getFunction()].add(of(*Returned));
    return;
  }
  if (isa<BranchInst, SwitchInst>(I) &&
      (I.getNumSuccessors() > 1 ? of(*I.getOperand(0)).is(KnownData)
                                : Chosen.contains(I.getParent())))
    for (BasicBlock *Next : successors(&I))
      Changed |= Chosen.insert(Next).second;
  if (I.getType()->isVoidTy() && !isa<CallBase>(I))
    return;
  if (Flow New = compute(I); New.Bits != 0 || !New.Locations.empty())
    Changed |= Flows[&I].add(New);
}

Flow DataFlow::computeAddress(GetElementPtrInst &I) {
  Flow Result = of(*I.getPointerOperand());
  if (isCharacterTable(*I.getPointerOperand()))
    Result.Bits = Flow::Known | Flow::IntoConstant;
  for (Value *Index : I.indices()) {
    const Flow &Step = of(*Index);
    if (Step.is(KnownData))
      Result.Bits |= Flow::FromData;
    if (!Step.is(Flow::Known) &&
        !(Step.is(Flow::Reloaded) && Result.is(Flow::IntoMarked)))
      Result.Bits &= ~Flow::Known;
  }
  if (Result.Locations.empty())
    return Result;
  unsigned Width = Layout.getIndexTypeSizeInBits(I.getType());
  compat::VariableOffsets Variable;
  APInt Fixed(Width, 0);
  bool IsExact = I.collectOffset(Layout, Width, Variable, Fixed) &&
                 Variable.empty() && Fixed.abs().ult(limits::AccessExtent);
  for (Location &One : Result.Locations) {
    if (One.IsExact && Fixed.abs().ult(limits::AccessExtent))
      One.Offset += Fixed.getSExtValue();
    One.IsExact &= IsExact;
  }
  return Result;
}

Flow DataFlow::compute(Instruction &I) {
  if (isa<AllocaInst>(I))
    return {Flow::Known, {{&I, 0, true}}};
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return load(*Load);
  if (auto *Element = dyn_cast<GetElementPtrInst>(&I);
      Element && !I.getType()->isVectorTy())
    return computeAddress(*Element);
  if (Value *Address = addressHiddenBy(I))
    return of(*Address);
  if (auto *Call = dyn_cast<CallBase>(&I);
      Call && (isRealCall(I) || !Call->doesNotAccessMemory()))
    return call(*Call);
  Flow Any;
  bool AllKnown = true;
  for (Value *Operand : isa<CallBase>(I)
                            ? cast<CallBase>(I).args()
                            : drop_begin(I.operands(), isa<SelectInst>(I))) {
    Any.add(of(*Operand));
    AllKnown &= of(*Operand).is(Flow::Known);
  }
  if ((isa<SelectInst>(I) && of(*I.getOperand(0)).is(KnownData)) ||
      (isa<PHINode>(I) && I.getType()->isIntegerTy() &&
       Chosen.contains(I.getParent()) &&
       count_if(I.operands(), IsaPred<ConstantInt>) > 1))
    Any.Bits |= Flow::FromData;
  if (mayHideBranch(I) && !isa<SelectInst>(I))
    Any.Bits |= Flow::Known;
  if (isa<PHINode, SelectInst, CastInst, FreezeInst, InsertValueInst,
          ExtractValueInst>(I) ||
      I.getType()->isPointerTy())
    return Any;
  bool IsLogic = I.isBitwiseLogicOp() && I.getType()->isIntegerTy(1);
  uint8_t Kept = AllKnown || IsLogic || mayHideBranch(I) ? KnownData : 0;
  if (isa<BinaryOperator>(I))
    Kept |= Flow::Reloaded;
  return {static_cast<uint8_t>(Any.Bits & Kept)};
}

bool DataFlow::mayAlias(MDNode *Loaded, MDNode *Stored) const {
  if (Loaded == Stored || !Loaded || !Stored)
    return true;
  auto [Entry, IsNew] = Aliases.try_emplace({Loaded, Stored});
  if (IsNew)
    Entry->second = typesMayAlias(Loaded, Stored, Root, Client);
  return Entry->second;
}

bool DataFlow::mayFind(LoadInst &Load, Location At, const Contents &One) const {
  int64_t End = At.Offset + storeSize(Load.getType(), Layout);
  if ((One.IsExact && One.Offset + One.Size <= At.Offset) ||
      (At.IsExact && End <= One.Offset))
    return false;
  return (At.IsExact && One.IsExact) || !One.Ty ||
         (One.Ty == Load.getType() &&
          mayAlias(Load.getMetadata(LLVMContext::MD_tbaa), One.Tag));
}

/// A pointer that walks over a local array and may also leave it, as one to a
/// stack that grows does, is taken for unknown.
static bool isFollowed(const Location &At, const Flow &Pointer) {
  return At.IsExact || !Pointer.is(Flow::IntoUnknown);
}

Flow DataFlow::load(LoadInst &I) {
  const Flow &From = of(*I.getPointerOperand());
  Flow Result;
  if (From.is(Flow::IntoConstant | Flow::Known))
    Result.Bits =
        From.Bits & (I.getType()->isPointerTy() ? MarkedPointer : KnownData);
  for (const Location &At : From.Locations)
    if (auto Found = Objects.find(At.Object);
        Found != Objects.end() && isFollowed(At, From))
      for (const Contents &One : Found->second)
        if (mayFind(I, At, One))
          Result.add(One.Held);
  if (!I.getType()->isPointerTy() && !From.is(Flow::Known)) {
    Result.Bits &= Flow::Reloaded;
    Result.Bits |= Flow::Reloaded;
  }
  if (!From.is(Flow::IntoUnknown))
    return Result;
  Result.add(unknownOf(I.getType()));
  if (auto Found = Slots.find(slotAt(I).asTuple());
      Found != Slots.end() && I.getType()->isPointerTy())
    for (const Contents &One : Found->second)
      // Without types, too many fields share a slot for all pointers to pass.
      if (MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
          One.Held.is(namesField(Tag) && namesField(One.Tag) ? MarkedPointer
                                                             : FirstPointer) &&
          mayAlias(Tag, One.Tag))
        Result.Bits |= MarkedPointer;
  return Result;
}

void DataFlow::write(ContentsList &All, const Contents &New, Instruction *By) {
  auto Shape = [](const Contents &One) {
    return std::tie(One.Offset, One.Size, One.IsExact, One.Ty, One.Tag);
  };
  Contents *Old = find_if(
      All, [&](const Contents &One) { return Shape(One) == Shape(New); });
  if (Old == All.end()) {
    if (All.size() >= limits::AccessesPerCallee)
      return;
    Old = &All.emplace_back(
        Contents{New.Offset, New.Size, New.IsExact, New.Ty, New.Tag});
  }
  Changed |= Old->Held.add(New.Held);
  if (By)
    Old->Writers.insert(By);
}

void DataFlow::store(StoreInst &I) {
  const Flow &To = of(*I.getPointerOperand());
  Type *Ty = I.getValueOperand()->getType();
  Contents New{0,
               storeSize(Ty, Layout),
               true,
               Ty,
               I.getMetadata(LLVMContext::MD_tbaa),
               of(*I.getValueOperand())};
  if (isa<ConstantInt>(I.getValueOperand()) && Chosen.contains(I.getParent()))
    New.Held.Bits |= Flow::FromData;
  write(Slots[slotAt(I).asTuple()], New, &I);
  for (const Location &At : To.Locations) {
    New.Offset = At.Offset;
    New.IsExact = At.IsExact;
    if (isFollowed(At, To))
      write(Objects[At.Object], New, &I);
  }
}

/// A \p Size of 0 is unknown.
void DataFlow::copy(Instruction &By, const Flow &To, const Flow &From,
                    int64_t Size) {
  Flow Outside{static_cast<uint8_t>(From.Bits &
                                    (From.is(Flow::IntoConstant | Flow::Known)
                                         ? MarkedPointer
                                         : uint8_t(Flow::IntoUnknown)))};
  for (const Location &At : To.Locations) {
    if (!isFollowed(At, To))
      continue;
    bool IsExact = At.IsExact && Size > 0;
    ContentsList Parts{{At.Offset, Size, IsExact, nullptr, nullptr, Outside}};
    for (const Location &Source : From.Locations)
      for (const Contents &One : Objects.lookup(Source.Object)) {
        int64_t Within = One.Offset - Source.Offset;
        if (!IsExact || !Source.IsExact || !One.IsExact)
          Parts.front().Held.add(
              Within + One.Size > 0 || !One.IsExact ? One.Held : Flow());
        else if (Within + One.Size > 0 && Within < Size)
          Parts.push_back(
              {At.Offset + std::max<int64_t>(Within, 0),
               std::min(Within + One.Size, Size) - std::max<int64_t>(Within, 0),
               true, nullptr, nullptr, One.Held});
      }
    for (const Contents &Part : Parts)
      write(Objects[At.Object], Part, &By);
  }
}

/// A small callee may reach a cursor by any pointer.
bool DataFlow::follows(CallBase &Call, Function &Callee) {
  if (Callee.isDeclaration() || Callee.isInterposable() || isFallback(Callee) ||
      isHandler(Callee) || !callMatches(Call, Callee) || Call.doesNotReturn())
    return false;
  unsigned &Size = Sizes[&Callee];
  Size = Size > 0 ? Size : Callee.getInstructionCount();
  return Instructions.size() + Size <= limits::EnteredSize &&
         any_of(Call.args(), [&](Value *Arg) {
           const Flow &Passed = of(*Arg);
           return Passed.is(KnownData) || !Passed.Locations.empty() ||
                  (Passed.is(Flow::IntoUnknown) && Size <= limits::SmallHelper);
         });
}

/// The library's functions on text may be folded, as strtol is.
Flow DataFlow::callOutside(CallBase &Call) {
  if (isFreshAllocation(Call))
    return {Flow::Known, {{&Call, 0, true}}};
  Flow Result = unknownOf(Call.getType());
  bool AllKnown = true, GetsData = false;
  uint8_t Text = 0;
  for (Value *Arg : Call.args()) {
    AllKnown &= of(*Arg).is(Flow::Known);
    GetsData |= of(*Arg).is(KnownData);
    Text |= of(*Arg).is(DataPointer) ? of(*Arg).Bits & FirstPointer : 0;
  }
  bool GetsText = Text != 0 && !Call.isIndirectCall() &&
                  !Call.returnDoesNotAlias() &&
                  (AllKnown || Text == FirstPointer || Call.onlyReadsMemory());
  if (GetsText && Call.getType()->isPointerTy())
    Result.Bits |= Text;
  else if (GetsData && AllKnown)
    Result.Bits |= KnownData;
  for (Value *Arg : Call.args())
    for (const Location &At : of(*Arg).Locations)
      if (GetsText && At.IsExact && !Call.onlyReadsMemory())
        write(Objects[At.Object],
              {At.Offset, Layout.getPointerSize(), true, Arg->getType(),
               nullptr, Flow{Text}},
              &Call);
  return Result;
}

Flow DataFlow::call(CallBase &Call) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&Call)) {
    auto *Size = dyn_cast<ConstantInt>(Copy->getLength());
    copy(Call, of(*Copy->getRawDest()), of(*Copy->getRawSource()),
         Size ? static_cast<int64_t>(Size->getLimitedValue(INT_MAX)) : 0);
  } else if (auto *List = dyn_cast<VACopyInst>(&Call)) {
    copy(Call, of(*List->getDest()), of(*List->getSrc()), 0);
  }
  Function *Direct = directCallee(Call);
  if (!isRealCall(Call) || guardOf(Call) || (Direct && isFallback(*Direct)))
    return {};
  SmallVector<Function *, 1> Possible;
  if (Direct)
    Possible.push_back(Direct);
  else if (of(*Call.getCalledOperand()).is(Flow::Known))
    append_range(Possible, Targets);
  for (Function *Callee : Possible)
    if (!is_contained(calleesOf(Call), &BodyOf(*Callee)) &&
        follows(Call, *Callee)) {
      Function &Body = BodyOf(*Callee);
      Callees[&Call].push_back(&Body);
      Calls[&Body].push_back(&Call);
      enter(Body);
    }
  if (calleesOf(Call).empty())
    return callOutside(Call);
  Flow Result;
  for (Function *Callee : calleesOf(Call)) {
    for (Argument &Formal : Callee->args()) {
      Flow Passed = of(*Call.getArgOperand(Formal.getArgNo()));
      if (Formal.hasByValAttr()) {
        Flow Own{Flow::Known, {{&Formal, 0, true}}};
        copy(Call, Own, Passed, storeSize(Formal.getParamByValType(), Layout));
        Passed = Own;
      }
      Changed |= Flows[&Formal].add(Passed);
    }
    Result.add(Results.lookup(Callee));
  }
  return Result;
}

SmallVector<DataFlow::Writer, 0> DataFlow::writersOf(Location At,
                                                     LoadInst &Load) const {
  SmallVector<Writer, 0> Found;
  auto All = Objects.find(At.Object);
  if (All == Objects.end())
    return Found;
  for (const Contents &One : All->second) {
    if (!mayFind(Load, At, One))
      continue;
    for (Instruction *By : One.Writers) {
      Writer &New = Found.emplace_back(Writer{By, {}});
      auto *Formal = dyn_cast<Argument>(At.Object);
      Location To{At.Object, 0, true};
      if (auto *Copy = dyn_cast<MemTransferInst>(By)) {
        New.From = of(*Copy->getRawSource()).Locations;
        for (const Location &Target : of(*Copy->getRawDest()).Locations)
          To = Target.Object == At.Object ? Target : To;
      } else if (auto *Call = dyn_cast<CallBase>(By);
                 Call && Formal &&
                 is_contained(calleesOf(*Call), Formal->getParent())) {
        New.From = of(*Call->getArgOperand(Formal->getArgNo())).Locations;
      }
      for (Location &Source : New.From) {
        Source.IsExact &= At.IsExact && To.IsExact;
        Source.Offset += Source.IsExact ? At.Offset - To.Offset : 0;
      }
    }
  }
  return Found;
}

SmallVector<StoreInst *, 0> DataFlow::storesFor(LoadInst &Load) const {
  SmallVector<StoreInst *, 0> Found;
  auto All = Slots.find(slotAt(Load).asTuple());
  if (All == Slots.end())
    return Found;

  for (const Contents &One : All->second)
    if (mayAlias(Load.getMetadata(LLVMContext::MD_tbaa), One.Tag))
      for (Instruction *By : One.Writers)
        if (slotAt(*By) == slotAt(Load)) // It may have changed since.

          Found.push_back(cast<StoreInst>(By));
  return Found;
}

} // namespace calltailor
