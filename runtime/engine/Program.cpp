#include "runtime/engine/Program.h"

using namespace llvm;

namespace calltailor::jit {

constexpr size_t MessageSize = sizeof(Channel::Data);

Program::Program(Channel &With) : Asked(With.Asked), With(With) {
  const auto *Words = reinterpret_cast<const uint64_t *>(With.Data);
  Key.assign(Words, Words + Asked.KeyLength);
  Words += Asked.KeyLength;
  for (const char *Name : {
#define HELPER(NAME) #NAME,
#include "common/JitHelpers.def"
       })
    if (uint64_t Address = *Words++)
      Helpers[Name] = Address;
}

StringRef Program::ask(Message What, uint64_t Address, uint64_t Size) {
  With.Says = What;
  With.Address = Address;
  With.Size = Size;
  With.passTo(Channel::Program);
  for (uint32_t Turn = 0; (Turn = With.Turn) != Channel::Compiler;)
    Channel::sleepWhile(&With.Turn, Turn, 0);
  return {With.Data, With.Length};
}

std::string Program::read(Block Bytes) {
  std::string All;
  All.reserve(Bytes.Size);
  while (All.size() < Bytes.Size && !IsStale) {
    StringRef Part = ask(Message::Read, Bytes.Begin + All.size(),
                         std::min(Bytes.Size - All.size(), MessageSize));
    IsStale = Part.empty();
    All += Part;
  }
  All.resize(Bytes.Size);
  return All;
}

bool Program::mayBeFrozen(uint64_t Address) const {
  for (const Block *One = Asked.Regions;
       One != std::end(Asked.Regions) && One->Size > 0; ++One)
    if (One->contains(Address))
      return true;
  return false;
}

SmallVector<Block, 0> Program::frozenAt(uint64_t Address) {
  if (IsStale)
    return {};
  auto All = arrayOf<Block>(ask(Message::FindObject, Address, 0));
  sort(All, [](Block A, Block B) { return A.Begin < B.Begin; });
  return All;
}

SmallVector<Block, 0> Program::runsOf(Block Whole) {
  SmallVector<Block, 0> Runs{Whole};
  if (Whole.Size <= MessageSize / 2 || Whole.Size / PageSize >= MessageSize / 2)
    return Runs;
  for (auto [Page, First] : enumerate(arrayOf<uint16_t>(
           ask(Message::FindAllocations, Whole.Begin, Whole.Size))))
    if (uint64_t Start = Whole.Begin + Page * PageSize + First - 1;
        Page > 0 && First > 0) {
      Runs.back().Size = Start - Runs.back().Begin;
      Runs.push_back({Start, Whole.Begin + Whole.Size - Start});
    }
  return Runs;
}

std::pair<uint64_t, std::string> Program::constantsAround(uint64_t Address) {
  StringRef Answer = ask(Message::ReadConstant, Address, MessageSize / 2);
  if (Answer.empty())
    return {};
  return {arrayOf<Block>(Answer.take_front(sizeof(Block))).front().Begin,
          Answer.drop_front(sizeof(Block)).str()};
}

uint64_t Program::reserve(size_t Bytes, size_t Frames) {
  if (sizeof(Result) + Frames * sizeof(Frame) > MessageSize)
    return 0;
  auto Place = arrayOf<uint64_t>(ask(Message::Reserve, Frames, Bytes));
  return Place.empty() ? 0 : Place.front();
}

void Program::send(Message What, StringRef Bytes) {
  for (size_t Done = 0; Done < Bytes.size(); Done += MessageSize) {
    With.Length = copy(Bytes.substr(Done, MessageSize), With.Data) - With.Data;
    ask(What, Done, Bytes.size());
  }
}

void Program::finish(const Result &Made, ArrayRef<Frame> Frames) {
  auto *Head = new (With.Data) Result(Made);
  copy(Frames, reinterpret_cast<Frame *>(Head + 1));
  With.Says = Message::Done;
  With.Length = sizeof Made + Frames.size() * sizeof(Frame);
  With.passTo(Channel::Program);
}

} // namespace calltailor::jit
