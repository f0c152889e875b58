#include "runtime/engine/Snapshot.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Endian.h"

#include <deque>

using namespace llvm;

namespace calltailor::jit {
namespace {

class Reader {
public:
  Reader(Program &Running, Symbols &Names)
      : Running(Running), Names(Names), M(*Names.marked().getParent()),
        Values(M.getContext()) {}

  /// Returns whether it has all the contents.
  bool read(ArrayRef<uint64_t> Roots);
  Key factsAboutKey();
  std::map<uint64_t, FrozenImage::Part> useBareAddresses();

private:
  struct Object;
  struct Part {
    Block Bytes;
    Object *Whole;
    /// Empty unless its object has contents.
    StringRef Text;
    /// Where its addresses are. Unless a pointer leads here, none is looked
    /// for.
    SmallVector<size_t, 0> Addresses{};

    uint64_t begin() const { return Bytes.Begin; }
    uint64_t wordAt(size_t Offset) const {
      return support::endian::read64le(Text.data() + Offset);
    }
  };
  /// An arena, with the gaps between its blocks.
  struct Object {
    SmallVector<Part *, 1> Parts;
    bool HasContents = false;
    GlobalVariable *Symbol = nullptr;

    uint64_t begin() const { return Parts.front()->begin(); }
  };

  Part *knownPartAt(uint64_t Address);
  Part *partAt(uint64_t Address);
  void add(ArrayRef<Block> Arena);
  void findAddressesIn(Part &One);
  Constant *contentsOf(const Object &One,
                       function_ref<Constant *(uint64_t)> Pointer);
  void declare(Object &One);
  Constant *pointerTo(uint64_t Address);
  std::optional<ArgumentFact> factAbout(Argument &Arg,
                                        const marks::StructKey &Struct,
                                        const uint64_t *&Words);

  Program &Running;
  Symbols &Names;
  Module &M;
  IRBuilder<> Values;
  std::deque<Object> Objects;
  std::deque<std::string> Texts;
  /// Addresses that were asked about in vain.
  DenseSet<uint64_t> Unfrozen;
  std::map<uint64_t, Part> ByBegin;
  /// Those that a pointer leads to, in that order.
  SetVector<Part *> Reached;
  uint64_t Room = limits::SnapshotBytes;
  bool IsComplete = false;
};

} // namespace

Reader::Part *Reader::knownPartAt(uint64_t Address) {
  auto After = ByBegin.upper_bound(Address);
  Part *Before = After == ByBegin.begin() ? nullptr : &std::prev(After)->second;
  return Before && Address - Before->begin() <= Before->Bytes.Size ? Before
                                                                   : nullptr;
}

/// Only the runs that a pointer leads to are searched, so a program costs
/// little more for what shares its arena.
void Reader::add(ArrayRef<Block> Arena) {
  Object &New = Objects.emplace_back();
  uint64_t Size = 0;
  for (Block One : Arena)
    Size += One.Size;
  New.HasContents = Size <= Room;
  Room -= New.HasContents ? Size : 0;
  for (Block One : Arena) {
    StringRef Text =
        Texts.emplace_back(New.HasContents ? Running.read(One) : "");
    for (Block Run :
         New.HasContents ? Running.runsOf(One) : SmallVector<Block, 0>{One})
      New.Parts.push_back(
          &ByBegin
               .emplace(Run.Begin,
                        Part{Run, &New,
                             Text.substr(Run.Begin - One.Begin, Run.Size)})
               .first->second);
  }
}

Reader::Part *Reader::partAt(uint64_t Address) {
  if (!Running.mayBeFrozen(Address))
    return nullptr;
  if (!IsComplete && !knownPartAt(Address) && Unfrozen.insert(Address).second)
    if (SmallVector<Block, 0> Arena = Running.frozenAt(Address); !Arena.empty())
      add(Arena);
  Part *Found = knownPartAt(Address);
  if (Found && Found->Whole->HasContents)
    Reached.insert(Found);
  return Found;
}

/// Packed bytecode has pointers at any offset.
void Reader::findAddressesIn(Part &One) {
  for (size_t Offset = 0; Offset + 8 <= One.Bytes.Size; ++Offset)
    if (uint64_t Word = One.wordAt(Offset);
        partAt(Word) || Names.identify(Word)) {
      One.Addresses.push_back(Offset);
      Offset += 7;
    }
}

Constant *Reader::contentsOf(const Object &Whole,
                             function_ref<Constant *(uint64_t)> Pointer) {
  SmallVector<Constant *, 0> Fields;
  uint64_t Done = Whole.begin();
  for (const Part *One : Whole.Parts) {
    if (One->begin() > Done)
      Fields.push_back(Constant::getNullValue(
          ArrayType::get(Values.getInt8Ty(), One->begin() - Done)));
    Done = One->begin();
    auto AddBytesUpTo = [&](size_t End) {
      if (size_t Begin = Done - One->begin(); End > Begin)
        Fields.push_back(ConstantDataArray::getString(
            M.getContext(), One->Text.slice(Begin, End), false));
      Done = One->begin() + End;
    };
    for (size_t Offset : One->Addresses) {
      AddBytesUpTo(Offset);
      Fields.push_back(Pointer(One->wordAt(Offset)));
      Done += 8;
    }
    AddBytesUpTo(One->Bytes.Size);
  }
  return Fields.size() == 1
             ? Fields.front()
             : ConstantStruct::getAnon(M.getContext(), Fields, /*Packed=*/true);
}

/// Objects may point to each other, so their types come before their contents.
void Reader::declare(Object &One) {
  const Part &Last = *One.Parts.back();
  Type *Ty =
      One.HasContents
          ? contentsOf(One,
                       [&](uint64_t) {
                         return ConstantPointerNull::get(Values.getPtrTy());
                       })
                ->getType()
          : ArrayType::get(Values.getInt8Ty(),
                           Last.begin() + Last.Bytes.Size - One.begin());
  One.Symbol = new GlobalVariable(M, Ty, /*isConstant=*/true,
                                  GlobalValue::ExternalLinkage, nullptr,
                                  "calltailor.frozen");
  One.Symbol->setAlignment(commonAlignment(Align(PageSize), One.begin()));
  Names.add(One.Symbol->getName(), One.begin());
}

Constant *Reader::pointerTo(uint64_t Address) {
  if (Part *Target = partAt(Address))
    return cast<Constant>(Values.CreateConstInBoundsGEP1_64(
        Values.getInt8Ty(), Target->Whole->Symbol,
        Address - Target->Whole->begin()));
  Constant *Known = Names.identify(Address);
  return Known ? Known
               : ConstantExpr::getIntToPtr(Values.getInt64(Address),
                                           Values.getPtrTy());
}

/// Takes the words of \p Arg. Nothing if none of them says anything.
std::optional<ArgumentFact> Reader::factAbout(Argument &Arg,
                                              const marks::StructKey &Struct,
                                              const uint64_t *&Words) {
  KnownBytes Bytes(Struct.Size, M.getDataLayout(), M.getContext());
  for (const marks::KeyField &One : Struct.Fields) {
    uint64_t Word = *Words++;
    if (One.Is == marks::KeyField::Code ||
        (One.Is == marks::KeyField::Data && partAt(Word)))
      Bytes.write(One.Offset, *pointerTo(Word));
    // The rest of a byte with a bit-field is padding, or is never read.
    for (unsigned Index : seq(One.Is == marks::KeyField::Number ? 8U : 0U))
      if ((One.Mask >> 8 * Index & 0xFF) != 0)
        Bytes.write(One.Offset + Index,
                    *Values.getInt8(Word >> 8 * Index & 0xFF));
  }
  if (!Bytes.hasValues())
    return std::nullopt;
  if (!Struct.IsInMemory) {
    Constant *Whole = Bytes.read(0, Arg.getType());
    return Whole ? ArgumentFact::value(Arg.getArgNo(), *Whole)
                 : ArgumentFact::fields(Arg.getArgNo(), *Bytes.toConstant());
  }
  PointerAccessCache Accesses;
  bool Stays = (Arg.hasByValAttr() || Arg.hasNoAliasAttr()) &&
               Accesses.of(Arg).onlyReads();
  if (Stays)
    Accesses.relyOnAnswers();
  else if (Arg.hasByValAttr() && Bytes.size() <= limits::OwnObjectSize)
    return ArgumentFact::ownContents(Arg.getArgNo(), *Bytes.toConstant());
  return ArgumentFact::pointee(
      Arg.getArgNo(), {Bytes.toConstant(),
                       {Arg.getParamAlign().valueOrOne()},
                       Stays ? Lasting::Throughout : Lasting::UntilAnyWrite});
}

bool Reader::read(ArrayRef<uint64_t> Roots) {
  bool IsPartial = false;
  for (uint64_t Word : Roots)
    partAt(Word);
  for (size_t Next = 0, Left = limits::SearchedBytes; Next < Reached.size();
       ++Next) {
    IsPartial |= Reached[Next]->Bytes.Size > Left;
    if (Reached[Next]->Bytes.Size > Left)
      continue;
    Left -= Reached[Next]->Bytes.Size;
    findAddressesIn(*Reached[Next]);
  }
  IsComplete = true; // Another thread may freeze more at any time.
  for (Object &One : Objects)
    declare(One);
  for (Object &One : Objects)
    if (One.HasContents)
      One.Symbol->setInitializer(contentsOf(
          One, [&](uint64_t Address) { return pointerTo(Address); }));
    else
      IsPartial = true;
  return !IsPartial;
}

Key Reader::factsAboutKey() {
  Key Known;
  const uint64_t *Words = Running.Key.data();
  for (Argument &Arg : make_filter_range(Names.marked().args(), marks::isKey)) {
    if (std::optional<marks::StructKey> Struct = marks::structKeyOf(Arg)) {
      if (std::optional<ArgumentFact> Fact = factAbout(Arg, *Struct, Words))
        Known.add(*Fact);
      continue;
    }
    if (marks::countsIfFrozen(Arg) && !partAt(*Words)) {
      ++Words;
      continue;
    }
    Type *Ty = Arg.getType();
    unsigned Bits = M.getDataLayout().getTypeSizeInBits(Ty);
    APInt Value(Bits, ArrayRef(Words, divideCeil(Bits, 64)));
    Known.add(ArgumentFact::value(
        Arg.getArgNo(), Ty->isPointerTy()
                            ? *pointerTo(*Words)
                            : *ConstantFoldCastOperand(Instruction::BitCast,
                                                       Values.getInt(Value), Ty,
                                                       M.getDataLayout())));
    Words += Value.getNumWords();
  }
  return Known;
}

std::map<uint64_t, FrozenImage::Part> Reader::useBareAddresses() {
  for (Object &One : Objects)
    One.Symbol->replaceAllUsesWith(ConstantExpr::getIntToPtr(
        Values.getInt64(One.begin()), Values.getPtrTy()));
  std::map<uint64_t, FrozenImage::Part> Parts;
  for (const auto &[Begin, One] : ByBegin)
    Parts[Begin] = {One.Bytes.Size, Begin - One.Whole->begin(),
                    One.Whole->Symbol};
  return Parts;
}

Snapshot takeSnapshot(Program &Running, Symbols &Names) {
  Reader From(Running, Names);
  bool IsWhole = From.read(Running.Key);
  return {From.factsAboutKey(), !IsWhole};
}

FrozenImage::FrozenImage(ArrayRef<uint64_t> Addresses, Program &Running,
                         Symbols &Names)
    : Layout(Names.marked().getDataLayout()) {
  Reader From(Running, Names);
  From.read(Addresses);
  ByBegin = From.useBareAddresses();
}

const std::pair<const uint64_t, FrozenImage::Part> *
FrozenImage::partWith(uint64_t Address, uint64_t Size) const {
  auto After = ByBegin.upper_bound(Address);
  const auto *Found = After == ByBegin.begin() ? nullptr : &*std::prev(After);
  return Found && Size <= Found->second.Size &&
                 Address - Found->first <= Found->second.Size - Size
             ? Found
             : nullptr;
}

Constant *FrozenImage::read(uint64_t Address, Type &Ty) const {
  const auto *In = partWith(Address, Layout.getTypeStoreSize(&Ty));
  return In && In->second.Object->hasInitializer()
             ? ConstantFoldLoadFromConst(
                   In->second.Object->getInitializer(), &Ty,
                   APInt(64, Address - In->first + In->second.Offset), Layout)
             : nullptr;
}

} // namespace calltailor::jit
