#include "llvm-passes/evaluate/ResumePoints.h"

#include "llvm-passes/analysis/TypeAliasing.h"
#include "llvm-passes/evaluate/HiddenBranches.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Checks.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace calltailor {

using Trust = Record::Trust;

template <class List> static auto *entryIn(List &Entries, Slot Which) {
  auto *Found = find_if(
      Entries, [&](const Record::Entry &One) { return One.Which == Which; });
  return Found != Entries.end() ? Found : nullptr;
}

static bool agrees(ArrayRef<Record::Entry> All, ArrayRef<Record::Entry> Some) {
  return all_of(Some, [&](const Record::Entry &One) {
    const Record::Entry *Same = entryIn(All, One.Which);
    return Same && Same->C == One.C;
  });
}

ResumePoints::ResumePoints(Function &F, const Premises &Given, Frames &Calls,
                           const Transfer &Values, Host &Client)
    : F(F), Layout(F.getDataLayout()), Given(Given), Calls(Calls),
      Values(Values), Client(Client) {}

const CursorField *ResumePoints::fieldOf(Slot Which) const {
  std::optional<unsigned> Index = Calls.Cursors.find(Which);
  return Index ? &Calls.Cursors.fields()[*Index] : nullptr;
}

const SlotAccess &ResumePoints::accessOf(Instruction &I) {
  auto [Found, IsNew] = Accesses.try_emplace(&I);
  if (IsNew) {
    // The slot must be the one that the analysis has seen.
    SlotAccess Own = slotOf(I);
    Slot Seen = Calls.Cursors.Flows.slotAt(
        const_cast<Instruction &>(cast<Instruction>(Calls.originOf(I))));
    Found->second = {Own.Base,
                     Own.Start + Own.Which.Offset - Seen.Offset,
                     {Own.Which.Ty, Seen.Offset, Seen.Within},
                     Own.IsElement};
  }
  return Found->second;
}

Record *ResumePoints::find(const SlotAccess &Access, Records &Open) const {
  AbstractValue Base = Values.valueOf(*Access.Base);
  bool HasOtherName =
      Base.isExactAddress() && isa<AllocaInst, Argument>(Base.Object);
  for (Record &One : Open)
    if (is_contained(One.Names, std::pair(Access.Base, Access.Start)) ||
        (HasOtherName &&
         is_contained(One.Names,
                      std::pair(Base.Object, Base.Low + Access.Start))))
      return &One;
  return nullptr;
}

Record &ResumePoints::open(const SlotAccess &Access, Value &Pointer,
                           Records &Open) {
  if (Record *Found = find(Access, Open))
    return *Found;
  if (Open.size() == limits::OpenRecords)
    close(Open, [First = true](Record &) mutable {
      return std::exchange(First, false);
    });
  Record &New = Open.emplace_back(Record{{{Access.Base, Access.Start}}});
  New.Object = Values.valueOf(Pointer).Object;
  return New;
}

void ResumePoints::save(ArrayRef<Entry> Entries) {
  bool HasTag = any_of(Entries, [&](const Entry &One) {
    const CursorField *Field = fieldOf(One.Which);
    return Field && Field->IsTag;
  });
  bool HasCursor = any_of(Entries, [&](const Entry &One) {
    const CursorField *Field = fieldOf(One.Which);
    return Field && Field->IsSaved && One.How != Trust::Scanned &&
           (HasTag || !Field->IsTagged);
  });
  SmallVector<Entry, 2> Kept(make_filter_range(
      Entries, [&](const Entry &One) { return HasTag || fieldOf(One.Which); }));
  if (HasCursor && Saved.size() < Room &&
      none_of(Saved, [&](ArrayRef<Entry> Old) { return agrees(Old, Kept); }))
    Saved.push_back(std::move(Kept));
}

void ResumePoints::close(Records &Open, function_ref<bool(Record &)> Ends) {
  erase_if(Open, [&](Record &One) {
    bool IsOver = Ends(One);
    if (IsOver)
      save(SmallVector<Entry>(
          make_filter_range(One.Entries, [&](const Entry &Held) {
            const CursorField *Field = fieldOf(Held.Which);
            return Held.IsNew || !Field || Field->IsAdvanced ||
                   Field->IsTagged || Field->IsTag;
          })));
    return IsOver;
  });
}

Records ResumePoints::atEntry() const {
  Records Open;
  for (Argument &Arg : F.args()) {
    Constant *Bytes = Given.Arguments.lookup(&Arg).Bytes;
    Record New{{{&Arg, 0}}, {}, {}, &Arg};
    if (Bytes)
      for (auto [Offset, Part] : knownPartsOf(*Bytes, Layout))
        if (Slot Which{Part->getType(), Offset}; fieldOf(Which))
          New.Entries.push_back(
              {Which, canonical(Part, Layout), nullptr, Trust::Likely});
    if (!New.Entries.empty() && Open.size() < limits::OpenRecords)
      Open.push_back(std::move(New));
  }
  return Open;
}

/// A \p Size of 0 is unknown.
void ResumePoints::overwrite(Value &Pointer, int64_t Size, MDNode *Tag,
                             Records &Open) {
  auto [Base, Offset] = splitOffset(Pointer, Layout);
  AbstractValue To = Values.valueOf(Pointer);
  for (Record &One : Open) {
    std::optional<int64_t> Begin;
    for (auto [Name, Start] : One.Names)
      if (Name == Base)
        Begin = Offset - Start;
      else if (To.isExactAddress() && Name == To.Object &&
               isa<AllocaInst, Argument>(Name))
        Begin = To.Low - Start;
    if (Begin && Size > 0) {
      erase_if(One.Entries, [&](const Entry &Old) {
        return Old.Which.Offset < *Begin + Size &&
               *Begin < Old.Which.Offset + storeSize(Old.Which.Ty, Layout);
      });
      continue;
    }
    if (To.Object && !Values.Memory.hasEscaped(*To.Object) &&
        One.Object != To.Object && !One.MayBeInAnyObject)
      continue;
    for (Entry &Old : One.Entries) {
      if (Old.How != Trust::Certain)
        continue;
      auto [MayAlias, IsNew] = Aliases.try_emplace({Old.Tag, Tag});
      if (IsNew)
        MayAlias->second = typesMayAlias(Old.Tag, Tag, F, Client);
      Old.How = MayAlias->second ? Trust::Likely : Trust::Certain;
    }
  }
}

void ResumePoints::store(StoreInst &I, Roles Does, Records &Open) {
  SlotAccess Access = accessOf(I);
  MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  overwrite(*I.getPointerOperand(), storeSize(Access.Which.Ty, Layout), Tag,
            Open);
  Constant *C = Values.valueOf(*I.getValueOperand()).C;
  const CursorField *Field = fieldOf(Access.Which);
  bool Saves = C && Field && (Does & Role::Saves);
  Record *Own =
      Saves ? &open(Access, *I.getPointerOperand(), Open) : find(Access, Open);
  if (Own && Field && Field->IsAdvanced)
    Own->Tested.clear();
  if (!Own || !C || !Access.Which.Ty->isIntOrPtrTy() ||
      (!Field && Access.Which.Within) ||
      (!Field && Own->Entries.size() >= limits::RecordEntries))
    return;
  erase_if(Own->Entries,
           [&](const Entry &Old) { return Old.Which == Access.Which; });
  Own->Entries.push_back({Access.Which, C, Tag, Trust::Certain});
  if (Saves && !Field->IsAdvanced && !Field->IsTagged) {
    Own->Entries.back().IsNew =
        C->getType()->isPointerTy() && !Access.IsElement;
    if (!Own->Entries.back().IsNew)
      save(Own->Entries.back());
  }
  if (Saves && Field->IsAdvanced) // There is one current frame.
    close(Open, [Names = Own->Names, &Access](Record &One) {
      return One.Names != Names && entryIn(One.Entries, Access.Which);
    });
}

/// The place in a constant string that \p Call gets, or null.
Constant *ResumePoints::textGivenTo(CallBase &Call) const {
  for (Value *Arg : Call.args())
    if (Constant *C = Values.valueOf(*Arg).C;
        C && Given.Data.contains(getUnderlyingObject(C)))
      if (StringRef Text; getConstantStringInfo(C, Text))
        return C;
  return nullptr;
}

void ResumePoints::call(CallBase &Call, Records &Open) {
  Constant *Text = textGivenTo(Call);
  for (Value *Arg : Call.args()) {
    AbstractValue Known = Values.valueOf(*Arg);
    auto *Step = dyn_cast<Instruction>(Arg);
    if (Known.C && Calls.Cursors.resumesAfterCalls() &&
        PassedOut.size() < Room &&
        (Arg->getType()->isPointerTy()
             ? Given.Data.contains(getUnderlyingObject(Known.C))
             : Step && any_of(Step->operands(), [&](Value *Operand) {
                 return Calls.rolesOf(*Operand) & Role::Cursor;
               })))
      PassedOut.insert(Known.C);
    // Whoever gets the address of a cursor alone is going to set it.
    if (!Known.isExactAddress())
      continue;
    Slot Whole{Arg->getType(), 0,
               const_cast<Value *>(&Calls.originOf(*Known.Object))};
    if (Call.onlyReadsMemory() ||
        Known.objectSize() != storeSize(Whole.Ty, Layout) || !fieldOf(Whole))
      continue;
    Record &Own = open({Known.Object, 0, Whole}, *Arg, Open);
    Own.Entries.clear();
    Own.Entries.push_back({Whole, Text, nullptr, Trust::Scanned});
  }
}

void ResumePoints::run(Instruction &I, Roles Does, Records &Open) {
  if (auto *Store = dyn_cast<StoreInst>(&I); Store && Store->isSimple()) {
    if (!Open.empty() || (Does & Role::Saves))
      store(*Store, Does, Open);
    return;
  }
  if (isa<ReturnInst>(I) && I.getFunction() == &F) {
    if (Constant *C =
            Does & Role::Saves ? Values.valueOf(*I.getOperand(0)).C : nullptr)
      PassedOut.insert(C);
    return close(Open, [](Record &) { return true; });
  }
  auto *Call = dyn_cast<CallBase>(&I);
  if (auto *Bulk = dyn_cast<MemIntrinsic>(&I); Bulk && !Bulk->isVolatile()) {
    auto *Size =
        dyn_cast_or_null<ConstantInt>(Values.valueOf(*Bulk->getLength()).C);
    overwrite(*Bulk->getRawDest(),
              Size && Size->getValue().ult(limits::AccessExtent)
                  ? static_cast<int64_t>(Size->getZExtValue())
                  : 0,
              nullptr, Open);
  } else if (I.mayWriteToMemory() && !I.isLifetimeStartOrEnd() &&
             !isa<AssumeInst, NoAliasScopeDeclInst>(I) && !isCheck(I)) {
    for (Record &One : Open)
      for (Entry &Old : One.Entries)
        Old.How = std::max(Old.How, Trust::Likely);
  }
  if (isRealCall(I))
    call(*Call, Open);
  if (I.getType()->isPointerTy() && !isa<AllocaInst>(I))
    close(Open, [&](Record &One) {
      erase_if(One.Names, [&](auto &Name) { return Name.first == &I; });
      return One.Names.empty();
    });
}

void ResumePoints::fetch(Constant &Address, Records &Open) {
  for (Record &One : Open)
    for (Entry &Held : One.Entries)
      if (std::exchange(Held.IsNew, false) && Held.C != &Address)
        save(Held);
}

Constant *ResumePoints::certain(LoadInst &Load, Records &Open) {
  if (Open.empty() || !Load.isSimple())
    return nullptr;
  SlotAccess Access = accessOf(Load);
  Record *Own = find(Access, Open);
  Entry *Found = Own ? entryIn(Own->Entries, Access.Which) : nullptr;
  return Found && Found->How == Trust::Certain &&
                 Found->Tag == Load.getMetadata(LLVMContext::MD_tbaa)
             ? Found->C
             : nullptr;
}

/// Whether \p C may take the place of \p For, once they have compared equal.
/// The end of one object may equal the start of the next.
bool ResumePoints::isCursor(Constant &C, Value &For) const {
  if (C.getType() != For.getType() || !C.getType()->isPointerTy())
    return C.getType() == For.getType() && isa<ConstantInt>(C);
  auto [Base, Offset] = splitOffset(C, Layout);
  auto *Data = dyn_cast<GlobalVariable>(Base);
  if (!Data || Data->getAddressSpace() != 0 || !constantContentsOf(*Data) ||
      Offset < 0 || Offset >= storeSize(Data->getValueType(), Layout))
    return false;
  // The linker may make one string the tail of another. The emitter prevents
  // that for those of this file.
  if (Data->hasGlobalUnnamedAddr() && !Data->hasLocalLinkage())
    return false;
  return Offset > 0 ||
         (isa<Instruction>(For) && mustBeInside(cast<Instruction>(For)));
}

ResumePoints::Guess ResumePoints::guess(Value &V, Roles Does, Records &Open,
                                        bool IsAtStart) {
  Guess Result;
  SmallSetVector<Constant *, 4> Found;
  auto AddFollowing = [&](Constant *Text) {
    Result.IsFromLibrary = true;
    for (unsigned Step = 0; Text && Step <= limits::ScannedBytes; ++Step)
      Found.insert(canonical(
          ConstantExpr::getGetElementPtr(
              Type::getInt8Ty(F.getContext()), Text,
              ConstantInt::get(Layout.getIndexType(Text->getType()), Step)),
          Layout));
  };
  bool MayStart = false;
  if (auto *Load = dyn_cast<LoadInst>(&V)) {
    SlotAccess Access = accessOf(*Load);
    Record *Own = find(Access, Open);
    const CursorField *Field = fieldOf(Access.Which);
    if (Entry *Last = Own ? entryIn(Own->Entries, Access.Which) : nullptr) {
      if (Last->How == Trust::Scanned)
        AddFollowing(Last->C);
      else
        Found.insert(Last->C);
    } else if ((Own && !Own->Tested.empty()) ||
               ((Does & Role::Resumes) && Field && Field->IsSaved &&
                !Field->IsTagged)) {
      Result.IsOpen = true;
      MayStart = Field && !Field->IsTag;
      for (ArrayRef<Entry> One : Saved)
        if (const Entry *Held = entryIn(One, Access.Which);
            Held && (!Own || agrees(One, Own->Tested)))
          Found.insert(Held->C);
    }
  } else if (auto *Call = dyn_cast<CallBase>(&V); Call && textGivenTo(*Call)) {
    AddFollowing(textGivenTo(*Call));
  } else {
    Result.IsOpen = true;
    Result.IsFromLibrary = Call != nullptr;
    MayStart = !Call;
    Found.insert(PassedOut.begin(), PassedOut.end());
  }
  // A program that is resumed must have started once.
  if (MayStart && IsAtStart && V.getType()->isIntegerTy())
    Found.insert(Constant::getNullValue(V.getType()));
  else if (MayStart && IsAtStart)
    for (GlobalVariable &Data : F.getParent()->globals())
      if (Given.Data.contains(&Data))
        Found.insert(&Data);
  copy_if(Found, std::back_inserter(Result.Values),
          [&](Constant *C) { return isCursor(*C, V); });
  return Result;
}

void ResumePoints::assume(LoadInst &Load, Constant &C, Records &Open,
                          bool WasOpen) {
  SlotAccess Access = accessOf(Load);
  Record &Own = open(Access, *Load.getPointerOperand(), Open);
  const CursorField *Field = fieldOf(Access.Which);
  Entry New{Access.Which, &C, Load.getMetadata(LLVMContext::MD_tbaa),
            Trust::Certain};
  erase_if(Own.Entries,
           [&](const Entry &Old) { return Old.Which == New.Which; });
  // The tag that has selected the record is used up.
  if (!(WasOpen && Field && Field->IsTag && Own.Tested.empty()))
    Own.Entries.push_back(New);
  if (!WasOpen)
    return;
  Own.Tested.push_back(New);
  SmallVector<Entry> Agreed;
  for (ArrayRef<Entry> One : Saved)
    for (const Entry &Held : agrees(One, Own.Tested) ? One : ArrayRef<Entry>())
      if (Entry *Before = entryIn(Agreed, Held.Which); !Before)
        Agreed.push_back({Held.Which, Held.C, Held.Tag, Trust::Likely});
      else if (Before->C != Held.C)
        Before->C = nullptr;
  for (const Entry &One : Agreed)
    if (One.C && !entryIn(Own.Entries, One.Which) &&
        !entryIn(Own.Tested, One.Which))
      Own.Entries.push_back(One);
  if (none_of(Agreed, [&](const Entry &One) {
        const CursorField *Other = fieldOf(One.Which);
        return !One.C && Other && !Other->IsTag;
      }))
    Own.Tested.clear();
}

void ResumePoints::pass(Records &Open, const ProgramPoint &To,
                        function_ref<Value &(Value &)> SourceOf) {
  if (Open.empty())
    return;
  // From here on, the paths of all cursors may be joined.
  if (none_of(To.Inputs, std::mem_fn(&ProgramPoint::Input::IsCursor)))
    for (Record &One : Open)
      for (Entry &Held : One.Entries)
        if (std::exchange(Held.IsNew, false))
          save(Held);
  SmallPtrSet<Value *, 32> Staying;
  SmallVector<std::tuple<Value *, Value *, int64_t>> Renamed;
  for (const ProgramPoint::Input &One : To.Inputs) {
    if (!One.V->getType()->isPointerTy())
      continue;
    Value &Source = SourceOf(*One.V);
    auto &[Base, Offset] = Bases[&Source];
    if (!Base)
      std::tie(Base, Offset) = splitOffset(Source, Layout);
    if (&Source == One.V)
      Staying.insert(Base);
    else
      Renamed.emplace_back(One.V, Base, Offset);
  }
  close(Open, [&](Record &One) {
    decltype(One.Names) Names;
    for (auto [Name, Start] : One.Names) {
      auto *Arg = dyn_cast<Argument>(Name);
      if (Staying.contains(Name) || isa<Constant>(Name) ||
          isFixedAddress(*Name, Layout) || (Arg && Arg->getParent() == &F))
        Names.emplace_back(Name, Start);
      for (auto [New, Base, Offset] : Renamed)
        if (Base == Name &&
            !is_contained(Names, std::pair(New, Start - Offset)))
          Names.emplace_back(New, Start - Offset);
    }
    One.Names = std::move(Names);
    return One.Names.empty() ||
           none_of(
               concat<Entry>(One.Entries, One.Tested), [&](const Entry &Held) {
                 std::optional<unsigned> Field = Calls.Cursors.find(Held.Which);
                 return Field && To.LiveFields.test(*Field);
               });
  });
}

bool ResumePoints::join(Records &Old, const Records &New) {
  bool Changed = false;
  close(Old, [&](Record &Mine) {
    const Record *Theirs = find_if(New, [&](const Record &One) {
      return any_of(One.Names,
                    [&](auto Name) { return is_contained(Mine.Names, Name); });
    });
    if (Theirs == New.end())
      return Changed = true;
    size_t Before =
        Mine.Names.size() + Mine.Entries.size() + Mine.Tested.size();
    erase_if(Mine.Names,
             [&](auto Name) { return !is_contained(Theirs->Names, Name); });
    erase_if(Mine.Entries,
             [&](const Entry &One) { return !agrees(Theirs->Entries, One); });
    if (!agrees(Theirs->Tested, Mine.Tested))
      Mine.Tested.clear();
    Changed |=
        Before != Mine.Names.size() + Mine.Entries.size() + Mine.Tested.size();
    for (Entry &One : Mine.Entries) {
      const Entry &Same = *entryIn(Theirs->Entries, One.Which);
      Trust Both = std::max(
          {One.How, Same.How, Same.Tag == One.Tag ? One.How : Trust::Likely});
      Changed |= std::exchange(One.How, Both) != Both;
    }
    if (Mine.Object != Theirs->Object || Theirs->MayBeInAnyObject)
      Changed |= !std::exchange(Mine.MayBeInAnyObject, true);
    return false;
  });
  return Changed;
}

void ResumePoints::addCursors(const Records &Open, const ProgramPoint &At,
                              Context &Into) const {
  size_t Begin = Into.Cursors.size();
  for (const Record &One : Open) {
    for (const Entry &Held : One.Entries)
      if (std::optional<unsigned> Field = Calls.Cursors.find(Held.Which);
          Field && Held.C && At.LiveFields.test(*Field) &&
          (Calls.Cursors.fields()[*Field].IsAdvanced ||
           Held.How == Trust::Scanned))
        Into.Cursors.push_back({{nullptr, *Field}, Held.C});
    for (const Entry &Held : One.Tested)
      if (std::optional<unsigned> Field = Calls.Cursors.find(Held.Which))
        Into.Cursors.push_back({{nullptr, ~int64_t(*Field)}, Held.C});
  }
  llvm::sort(Into.Cursors.begin() + Begin, Into.Cursors.end(),
             [](const CursorValue &A, const CursorValue &B) {
               return A.Name.second < B.Name.second;
             });
}

bool ResumePoints::mayBeReadBy(const Records &Open, CallBase &Call) const {
  ArrayRef<unsigned> Fields = Calls.Cursors.fieldsReadBy(Calls.originOf(Call));
  auto IsReached = [&](std::pair<Value *, int64_t> Name) {
    return isa<Constant>(Name.first) || any_of(Call.args(), [&](Value *Arg) {
             return Arg->getType()->isPointerTy() &&
                    splitOffset(*Arg, Layout).first == Name.first;
           });
  };
  return !Fields.empty() && any_of(Open, [&](const Record &One) {
    return any_of(One.Names, IsReached) &&
           any_of(One.Entries, [&](const Entry &Held) {
             std::optional<unsigned> Field = Calls.Cursors.find(Held.Which);
             return Field && is_contained(Fields, *Field);
           });
  });
}

} // namespace calltailor
