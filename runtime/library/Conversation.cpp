#include "runtime/library/Conversation.h"

#include "runtime/library/LoadedObjects.h"
#include "runtime/library/Processor.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace calltailor::jit {

void sendRequest(Channel &To, Copy *For, const FrozenMemory &Memory,
                 const Settings &Wishes) {
  static uint64_t Requests = 0;
  Request &Asked = To.Asked;
  Asked.LLVMMajor = 0;
  Asked.MaxSeconds = Wishes.MaxSeconds;
  Asked.MaxMegabytes = Wishes.MaxMegabytes;
  if (For) {
    const Site &At = *For->Owner->At;
    Asked.LLVMMajor = At.LLVMMajor;
    Asked.Number = ++Requests;
    Asked.Bitcode = {addressOf(At.Bitcode), At.BitcodeSize};
    Asked.Addresses = addressOf(At.Addresses);
    Asked.General = addressOf(At.General);
    Asked.KeyLength = At.KeyLength;
    Asked.Library = For->Owner->Library;
    Memory.Space.listRegions(Asked.Regions);
    Asked.Counters = addressOf(For->Counters);
    const Machine *Loop = For->Owner->Loop;
    Asked.Slots = Loop ? addressOf(Loop->Slots) : 0;
    Asked.Miss = Loop ? addressOf(Loop->Miss) : 0;
    Asked.IsSampled = Loop ? addressOf(&Loop->IsSampled) : 0;
    Asked.Records =
        For->HoldsPaths ? For->Owner->Paths.load()->beginCompile() : Block();
    Asked.MayGuess = addressOf(&For->MayGuess);
    Asked.Features = activeFeatures();
    Asked.PerfProcess = Wishes.WritesPerfMap ? getpid() : 0;
    Asked.Explains = Wishes.Logs;
    std::memcpy(Asked.DumpFolder, Wishes.DumpFolder, sizeof Asked.DumpFolder);
    listHelpers(std::copy_n(For->key(), At.KeyLength,
                            reinterpret_cast<uint64_t *>(To.Data)));
  }
  ++To.Made;
  To.passTo(Channel::Compiler);
}

/// A sanitizer's memcpy would object to the gaps between the program's
/// constants.
static void copyUnchecked(char *To, uint64_t From, size_t Size) {
  asm volatile("rep movsb" : "+D"(To), "+S"(From), "+c"(Size) : : "memory");
}

static size_t readConstant(Channel &To) {
  Block Segment = segmentAt(To.Address, /*IsWritable=*/false);
  if (Segment.Size == 0)
    return 0;
  uint64_t Aligned = To.Address / To.Size * To.Size,
           Begin = std::max(Segment.Begin, Aligned);
  Block Part{Begin,
             std::min(Segment.Begin + Segment.Size, Aligned + To.Size) - Begin};
  std::memcpy(To.Data, &Part, sizeof Part);
  copyUnchecked(To.Data + sizeof Part, Begin, Part.Size);
  return sizeof Part + Part.Size;
}

/// Returns the length of the answer.
static size_t serve(Channel &To, Copies &Store, const FrozenMemory &Memory) {
  Copy &For = *Store.Compiling;
  switch (To.Says) {
  case Message::Read:
    copyUnchecked(To.Data, To.Address, To.Size);
    return To.Size;
  case Message::FindObject: {
    FrozenObject *Found = Memory.objectAt(To.Address);
    return Found && Store.addUse(For, *Found)
               ? sizeof(Block) *
                     Memory.blocksAt(To.Address,
                                     reinterpret_cast<Block *>(To.Data),
                                     sizeof To.Data / sizeof(Block))
               : 0;
  }
  case Message::FindAllocations: {
    auto *Starts = reinterpret_cast<uint16_t *>(To.Data);
    for (uint64_t Offset = 0; Offset < To.Size; Offset += PageSize)
      *Starts++ = Memory.Space.pageAt(To.Address + Offset)->FirstAllocation;
    return reinterpret_cast<char *>(Starts) - To.Data;
  }
  case Message::ReadConstant:
    return readConstant(To);
  case Message::Reserve:
    For.Pages = Store.Code.reserve(To.Size, To.Address);
    std::memcpy(To.Data, &For.Pages.Begin, sizeof For.Pages.Begin);
    return For.Pages.Size > 0 ? sizeof For.Pages.Begin : 0;
  case Message::WriteCode:
    std::memcpy(pointerTo(For.Pages.Begin + To.Address), To.Data, To.Length);
    return 0;
  case Message::WriteImage:
    if (To.Address == 0 &&
        (For.Image.Bytes = static_cast<char *>(allocate(To.Size))))
      For.Image.Size = To.Size;
    if (For.Image.Bytes)
      std::memcpy(For.Image.Bytes + To.Address, To.Data, To.Length);
    return 0;
  case Message::WriteUses:
    For.Owner->Paths.load()->plan(To.Data, To.Length);
    return 0;
  default:
    return 0;
  }
}

void answer(Channel &To, Copies &Store, const FrozenMemory &Memory,
            bool Declines) {
  To.Length = Declines ? 0 : serve(To, Store, Memory);
  To.passTo(Channel::Compiler);
}

void *publish(const Channel &From, Copies &Store) {
  Copy &For = *Store.Compiling;
  const auto &Made = *reinterpret_cast<const Result *>(From.Data);
  if (!Made.CountsCalls)
    deallocate(std::exchange(For.Counters, nullptr), CallCounters * CacheLine);
  return Store.Code.publish(For.Pages,
                            reinterpret_cast<const Frame *>(&Made + 1),
                            (From.Length - sizeof Made) / sizeof(Frame))
             ? pointerTo(For.Pages.Begin + Made.EntryOffset)
             : nullptr;
}

} // namespace calltailor::jit
