#include "runtime/engine/Snapshot.h"

#include "common/IRMarks.h"
#include "common/Limits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Process.h"

#include <deque>

using namespace llvm;

namespace calltailor::jit {
namespace {

class Reader {
public:
  Reader(Request &Asked, Symbols &Program)
      : Asked(Asked), Program(Program), M(*Program.marked().getParent()),
        Values(M.getContext()) {}

  Snapshot run();

private:
  struct Object;
  struct Part {
    Block Bytes;
    Object *Whole;
    /// Where its addresses are. Unless a pointer leads here, none is looked
    /// for.
    SmallVector<size_t, 0> Addresses{};

    uint64_t begin() const { return reinterpret_cast<uintptr_t>(Bytes.Begin); }
    uint64_t wordAt(size_t Offset) const {
      return support::endian::read64le(Bytes.Begin + Offset);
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

  Request &Asked;
  Symbols &Program;
  Module &M;
  IRBuilder<> Values;
  std::deque<Object> Objects;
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

void Reader::add(ArrayRef<Block> Arena) {
  Object &New = Objects.emplace_back();
  uint64_t Size = 0;
  for (Block One : Arena) {
    Part Next{One, &New};
    New.Parts.push_back(&ByBegin.emplace(Next.begin(), Next).first->second);
    Size += One.Size;
  }
  New.HasContents = Size <= Room;
  Room -= New.HasContents ? Size : 0;
}

Reader::Part *Reader::partAt(uint64_t Address) {
  if (Address - reinterpret_cast<uintptr_t>(Asked.Reserved.Begin) >=
      Asked.Reserved.Size)
    return nullptr;
  if (!IsComplete && !knownPartAt(Address))
    if (Blocks Arena = Asked.frozenAt(Address); Arena.Count > 0)
      add({Arena.First, Arena.Count});
  Part *Found = knownPartAt(Address);
  if (Found && Found->Whole->HasContents)
    Reached.insert(Found);
  return Found;
}

/// Packed bytecode has pointers at any offset.
void Reader::findAddressesIn(Part &One) {
  for (size_t Offset = 0; Offset + 8 <= One.Bytes.Size; ++Offset)
    if (uint64_t Word = One.wordAt(Offset);
        partAt(Word) || Program.identify(Word)) {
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
            M.getContext(), {One->Bytes.Begin + Begin, End - Begin}, false));
      Done = One->begin() + End;
    };
    for (size_t Offset : One->Addresses) {
      AddBytesUpTo(Offset);
      Fields.push_back(Pointer(One->wordAt(Offset)));
      Done += 8;
    }
    AddBytesUpTo(One->Bytes.Size);
  }
  return Fields.size() == 1 ? Fields.front()
                            : ConstantStruct::getAnon(Fields, /*Packed=*/true);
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
  One.Symbol->setAlignment(Align(sys::Process::getPageSizeEstimate()));
  Program.add(One.Symbol->getName(), One.begin());
}

Constant *Reader::pointerTo(uint64_t Address) {
  if (Part *Target = partAt(Address))
    return cast<Constant>(Values.CreateConstInBoundsGEP1_64(
        Values.getInt8Ty(), Target->Whole->Symbol,
        Address - Target->Whole->begin()));
  Constant *Known = Program.identify(Address);
  return Known ? Known
               : ConstantExpr::getIntToPtr(Values.getInt64(Address),
                                           Values.getPtrTy());
}

Snapshot Reader::run() {
  Snapshot Result;
  for (uint64_t Index = 0; Index < Asked.At->KeyLength; ++Index)
    if (KeyWord::Kind Is = Asked.At->Key[Index].Is;
        Is == KeyWord::DataPointer || Is == KeyWord::FunctionPointer)
      partAt(Asked.Key[Index]);
  for (size_t Next = 0, Left = limits::SearchedBytes; Next < Reached.size();
       ++Next) {
    Result.IsPartial |= Reached[Next]->Bytes.Size > Left;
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
      Result.IsPartial = true;

  const uint64_t *Words = Asked.Key;
  for (Argument &Arg :
       make_filter_range(Program.marked().args(), marks::isKey)) {
    Type *Ty = Arg.getType();
    unsigned Bits = M.getDataLayout().getTypeSizeInBits(Ty);
    APInt Value(Bits, ArrayRef(Words, divideCeil(Bits, 64)));
    Result.Known.add(ArgumentFact::value(
        Arg.getArgNo(), Ty->isPointerTy()
                            ? *pointerTo(*Words)
                            : *ConstantFoldCastOperand(Instruction::BitCast,
                                                       Values.getInt(Value), Ty,
                                                       M.getDataLayout())));
    Words += Value.getNumWords();
  }
  return Result;
}

Snapshot takeSnapshot(Request &Asked, Symbols &Program) {
  return Reader(Asked, Program).run();
}

} // namespace calltailor::jit
