#include "runtime/library/LoadedObjects.h"

#include "runtime/library/Heap.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

// They have other names in C++, so that their real types do not matter.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
#define HELPER(NAME) void helper##NAME() asm(#NAME);
#define OPTIONAL_HELPER(NAME) [[gnu::weak]] HELPER(NAME)
#include "common/JitHelpers.def"
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace calltailor::jit {

namespace {
struct Segments {
  const Elf64_Phdr *First = nullptr;
  size_t Count = 0;
  uint64_t Shift = 0;

  const Elf64_Phdr *begin() const { return First; }
  const Elf64_Phdr *end() const { return First + Count; }
  Block bytesOf(const Elf64_Phdr &One) const {
    return {Shift + One.p_vaddr, One.p_memsz};
  }
};
} // namespace

bool isLoaded(uint64_t Address) {
  dl_find_object Found{};
  return _dl_find_object(pointerTo(Address), &Found) == 0;
}

static Segments segmentsAround(uint64_t Address) {
  dl_find_object Found{};
  if (_dl_find_object(pointerTo(Address), &Found) != 0)
    return {};
  // What the loader gives of the program may be only one of its segments.
  if (!Found.dlfo_link_map->l_prev && !*Found.dlfo_link_map->l_name)
    return {pointerTo<Elf64_Phdr>(getauxval(AT_PHDR)), getauxval(AT_PHNUM),
            Found.dlfo_link_map->l_addr};
  const auto *File = static_cast<const Elf64_Ehdr *>(Found.dlfo_map_start);
  if (std::memcmp(File->e_ident, ELFMAG, SELFMAG) != 0 ||
      File->e_phoff + File->e_phnum * sizeof(Elf64_Phdr) > PageSize)
    return {};
  return {pointerTo<Elf64_Phdr>(addressOf(File) + File->e_phoff), File->e_phnum,
          Found.dlfo_link_map->l_addr};
}

Block libraryAt(uint64_t Address) {
  Segments All = segmentsAround(Address);
  uint64_t Begin = UINT64_MAX, End = 0;
  for (const Elf64_Phdr &One : All)
    if (Block Bytes = All.bytesOf(One); One.p_type == PT_LOAD) {
      Begin = std::min(Begin, Bytes.Begin);
      End = std::max(End, Bytes.Begin + Bytes.Size);
    }
  return End > 0 ? Block{Begin, End - Begin} : Block();
}

Block segmentAt(uint64_t Address, bool IsWritable) {
  Segments All = segmentsAround(Address);
  for (const Elf64_Phdr &One : All) {
    // This library's room for code is a segment without bytes in the file.
    bool Fits = One.p_type == PT_LOAD
                    ? (One.p_flags & (PF_R | PF_W)) ==
                              (IsWritable ? PF_R | PF_W : PF_R) &&
                          One.p_filesz > 0
                    : One.p_type == PT_GNU_RELRO && !IsWritable;
    if (Fits && All.bytesOf(One).contains(Address))
      return All.bytesOf(One);
  }
  return {};
}

uint64_t *listHelpers(uint64_t *Into) {
  static void (*const All[])() = {
#define HELPER(NAME) helper##NAME,
#include "common/JitHelpers.def"
  };
  for (auto *One : All)
    *Into++ = reinterpret_cast<uintptr_t>(One);
  return Into;
}

} // namespace calltailor::jit
