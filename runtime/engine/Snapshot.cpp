#include "runtime/engine/Snapshot.h"

#include "common/IRMarks.h"
#include "common/Limits.h"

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
  struct Object {
    Block Bytes;
    /// Where its addresses are. Nothing if its contents are left out.
    std::optional<SmallVector<size_t, 0>> Addresses{};
    GlobalVariable *Symbol = nullptr;

    uint64_t begin() const { return reinterpret_cast<uintptr_t>(Bytes.Begin); }
    uint64_t wordAt(size_t Offset) const {
      return support::endian::read64le(Bytes.Begin + Offset);
    }
  };

  Object *objectAt(uint64_t Address);
  void findAddressesIn(Object &One);
  SmallVector<Constant *, 0>
  partsOf(const Object &One, function_ref<Constant *(uint64_t)> Pointer);
  void declare(Object &One);
  Constant *pointerTo(uint64_t Address);

  Request &Asked;
  Symbols &Program;
  Module &M;
  IRBuilder<> Values;
  /// In the order in which they were reached.
  std::deque<Object> Objects;
  std::map<uint64_t, Object *> ByBegin;
  bool IsComplete = false;
};

} // namespace

Reader::Object *Reader::objectAt(uint64_t Address) {
  if (Address - reinterpret_cast<uintptr_t>(Asked.Reserved.Begin) >=
      Asked.Reserved.Size)
    return nullptr;
  if (auto After = ByBegin.upper_bound(Address); After != ByBegin.begin())
    if (auto [Begin, Known] = *std::prev(After);
        Address - Begin <= Known->Bytes.Size)
      return Known;
  Block Found = IsComplete ? Block() : Asked.frozenAt(Address);
  if (!Found.Begin)
    return nullptr;
  Object &New = Objects.emplace_back(Object{Found});
  return ByBegin[New.begin()] = &New;
}

/// Packed bytecode has pointers at any offset.
void Reader::findAddressesIn(Object &One) {
  One.Addresses.emplace();
  for (size_t Offset = 0; Offset + 8 <= One.Bytes.Size; ++Offset)
    if (uint64_t Word = One.wordAt(Offset);
        objectAt(Word) || Program.identify(Word)) {
      One.Addresses->push_back(Offset);
      Offset += 7;
    }
}

SmallVector<Constant *, 0>
Reader::partsOf(const Object &One, function_ref<Constant *(uint64_t)> Pointer) {
  SmallVector<Constant *, 0> Parts;
  size_t Done = 0;
  auto AddBytesUpTo = [&](size_t End) {
    if (End > Done)
      Parts.push_back(ConstantDataArray::getString(
          M.getContext(), {One.Bytes.Begin + Done, End - Done}, false));
  };
  for (size_t Offset : *One.Addresses) {
    AddBytesUpTo(Offset);
    Parts.push_back(Pointer(One.wordAt(Offset)));
    Done = Offset + 8;
  }
  AddBytesUpTo(One.Bytes.Size);
  return Parts;
}

static Constant *joined(ArrayRef<Constant *> Parts) {
  return Parts.size() == 1 ? Parts.front()
                           : ConstantStruct::getAnon(Parts, /*Packed=*/true);
}

/// Objects may point to each other, so their types come before their contents.
void Reader::declare(Object &One) {
  Type *Ty = ArrayType::get(Values.getInt8Ty(), One.Bytes.Size);
  if (One.Addresses && !One.Addresses->empty())
    Ty = joined(partsOf(One, [&](uint64_t) {
           return ConstantPointerNull::get(Values.getPtrTy());
         }))->getType();
  One.Symbol = new GlobalVariable(M, Ty, /*isConstant=*/true,
                                  GlobalValue::ExternalLinkage, nullptr,
                                  "calltailor.frozen");
  One.Symbol->setAlignment(Align(sys::Process::getPageSizeEstimate()));
  Program.add(One.Symbol->getName(), One.begin());
}

Constant *Reader::pointerTo(uint64_t Address) {
  if (Object *Target = objectAt(Address))
    return cast<Constant>(Values.CreateConstInBoundsGEP1_64(
        Values.getInt8Ty(), Target->Symbol, Address - Target->begin()));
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
      objectAt(Asked.Key[Index]);
  for (size_t Next = 0, Room = limits::SnapshotBytes; Next < Objects.size();
       ++Next) {
    Result.IsPartial |= Objects[Next].Bytes.Size > Room;
    if (Objects[Next].Bytes.Size > Room)
      continue;
    Room -= Objects[Next].Bytes.Size;
    findAddressesIn(Objects[Next]);
  }
  IsComplete = true; // Another thread may freeze more at any time.
  for (Object &One : Objects)
    declare(One);
  for (Object &One : Objects)
    if (One.Addresses)
      One.Symbol->setInitializer(joined(
          partsOf(One, [&](uint64_t Address) { return pointerTo(Address); })));

  const uint64_t *Words = Asked.Key;
  for (Argument &Arg :
       make_filter_range(Program.marked().args(), marks::isKey)) {
    Type *Ty = Arg.getType();
    unsigned Bits = M.getDataLayout().getTypeSizeInBits(Ty);
    APInt Value(Bits, ArrayRef(Words, divideCeil(Bits, 64)));
    Result.Known.add({Arg.getArgNo(), ArgumentFact::Kind::Value,
                      Ty->isPointerTy()
                          ? pointerTo(*Words)
                          : ConstantFoldCastOperand(Instruction::BitCast,
                                                    Values.getInt(Value), Ty,
                                                    M.getDataLayout())});
    Words += Value.getNumWords();
  }
  return Result;
}

Snapshot takeSnapshot(Request &Asked, Symbols &Program) {
  return Reader(Asked, Program).run();
}

} // namespace calltailor::jit
