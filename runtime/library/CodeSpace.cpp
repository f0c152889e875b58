#include "runtime/library/CodeSpace.h"

#include "runtime/library/Heap.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <sys/mman.h>

// library.ld puts the first right behind the table of .eh_frame_hdr.
asm(R"(.pushsection .calltailor.frames, "a"
       .balign 4
       FrameRoom: .zero 0x40000
       .popsection
       .pushsection .calltailor.before, "a", @nobits
       .balign 4096
       .zero 4096
       CodeRoom:
       .section .calltailor.code, "a", @nobits
       .zero 0x4000000
       .section .calltailor.after, "a", @nobits
       .zero 1
       .popsection)");
extern "C" [[gnu::visibility("hidden")]] char FrameRoom[], CodeRoom[];

namespace calltailor::jit {

namespace {
/// Both are offsets from the header. One that is repeated does no harm.
struct TableEntry {
  std::atomic<int32_t> Start, Record;
};
struct TableHeader {
  char Encodings[4];
  int32_t Section;
  std::atomic<uint32_t> Count;

  TableEntry *entries() { return reinterpret_cast<TableEntry *>(this + 1); }
};
} // namespace

constexpr size_t EntriesPerPage = 2;
static_assert(limits::RunTimeMemory == 0x4000000 &&
              limits::RunTimeMemory / PageSize * EntriesPerPage *
                      sizeof(TableEntry) ==
                  0x40000);

const char *CodeSpace::whyUnusable() {
  if (Header)
    return nullptr;
  dl_find_object Own{};
  auto *Table = static_cast<TableHeader *>(
      _dl_find_object(CodeRoom, &Own) == 0 ? Own.dlfo_eh_frame : nullptr);
  if (!Table || std::memcmp(Table->Encodings, "\x01\x1b\x03\x3b", 4) != 0 ||
      addressOf(FrameRoom) - addressOf(Table->entries() + Table->Count) >
          PageSize)
    return "this library was linked without its table of frames";
  if (mprotect(CodeRoom, PageSize, PROT_READ | PROT_EXEC) != 0)
    return "the system refuses executable memory";
  Header = reinterpret_cast<char *>(Table);
  OwnEntries = Table->Count;
  return nullptr;
}

/// Without frames, the entries only keep the order.
bool CodeSpace::setFrames(Block Pages, const Frame *Frames, size_t Count) {
  auto &Table = *reinterpret_cast<TableHeader *>(Header);
  size_t First = OwnEntries + (Pages.Begin - addressOf(CodeRoom)) / PageSize *
                                  EntriesPerPage,
         End = First + Pages.Size / PageSize * EntriesPerPage;
  char *Begin = pointerTo(addressOf(Header) & -PageSize);
  size_t Size = addressOf(Table.entries() + End) - addressOf(Begin);
  if (mprotect(Begin, Size, PROT_READ | PROT_WRITE) != 0)
    return false;
  auto Base = static_cast<int32_t>(Pages.Begin - addressOf(Header));
  for (size_t Index = First; Index < End; ++Index) {
    const Frame *One =
        Count > 0 ? Frames + std::min(Index - First, Count - 1) : nullptr;
    Table.entries()[Index].Record.store(
        One ? Base + static_cast<int32_t>(One->Record)
            : Table.entries()->Record.load(),
        std::memory_order_release);
    Table.entries()[Index].Start.store(
        Base + static_cast<int32_t>(One ? One->Start
                                        : (Index - First) / EntriesPerPage *
                                                  PageSize +
                                              PageSize - 1),
        std::memory_order_release);
  }
  Table.Count = std::max<uint32_t>(Table.Count, End);
  mprotect(Begin, Size, PROT_READ);
  return true;
}

Block CodeSpace::reserve(size_t Bytes, size_t Frames) {
  size_t Wanted = std::max((Bytes + PageSize - 1) / PageSize,
                           (Frames + EntriesPerPage - 1) / EntriesPerPage);
  size_t Run = 0;
  for (size_t Step = 0, At = Next; Step < 2 * PageCount; ++Step, ++At) {
    if (At == PageCount)
      At = Run = 0;
    Run = IsTaken[At] ? 0 : Run + 1;
    if (Run < Wanted)
      continue;
    size_t First = At + 1 - Wanted;
    Block Pages{addressOf(CodeRoom) + First * PageSize, Wanted * PageSize};
    if (!setFrames(Pages, nullptr, 0) ||
        mprotect(pointerTo(Pages.Begin), Pages.Size, PROT_READ | PROT_WRITE) !=
            0)
      break;
    std::fill_n(IsTaken + First, Wanted, true);
    Next = At + 1;
    return Pages;
  }
  return {};
}

bool CodeSpace::publish(Block Pages, const Frame *Frames, size_t Count) {
  return mprotect(pointerTo(Pages.Begin), Pages.Size, PROT_READ | PROT_EXEC) ==
             0 &&
         setFrames(Pages, Frames, Count);
}

void CodeSpace::release(Block Pages) {
  if (Pages.Size == 0)
    return;
  // Then they are one mapping with their neighbours.
  mprotect(pointerTo(Pages.Begin), Pages.Size, PROT_READ | PROT_EXEC);
  madvise(pointerTo(Pages.Begin), Pages.Size, MADV_DONTNEED);
  std::fill_n(IsTaken + (Pages.Begin - addressOf(CodeRoom)) / PageSize,
              Pages.Size / PageSize, false);
}

} // namespace calltailor::jit
