#include "runtime/engine/Debuggers.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FormatVariadic.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using calltailor::jit::DebuggerEntry;

namespace {
// NOLINTNEXTLINE(performance-enum-size): the debugger reads this width.
enum Action : uint32_t {
  None,
  Added,
  Removed
}; // NOLINT(performance-enum-size)
struct Descriptor {
  uint32_t Version;
  Action Last;
  DebuggerEntry::Link *Subject, *First;
};
} // namespace

// A debugger looks for these two in each library, and stops in the function.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
Descriptor __jit_debug_descriptor = {1, None, nullptr, nullptr};
[[gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace calltailor::jit {

static void announce(Action Done, DebuggerEntry::Link &Subject) {
  __jit_debug_descriptor.Last = Done;
  __jit_debug_descriptor.Subject = &Subject;
  __jit_debug_register_code();
}

DebuggerEntry::DebuggerEntry(MemoryBufferRef Object,
                             const SectionAddresses &Loaded)
    : Image(
          WritableMemoryBuffer::getNewUninitMemBuffer(Object.getBufferSize())) {
  copy(Object.getBuffer(), Image->getBufferStart());
  auto File = cantFail(
      object::ELF64LEFile::create(Image->getMemBufferRef().getBuffer()));
  for (const auto &Section : cantFail(File.sections()))
    if (Section.sh_flags & ELF::SHF_ALLOC)
      const_cast<object::ELF64LE::Shdr &>(Section).sh_addr =
          Loaded.lookup(cantFail(File.getSectionName(Section)));

  Listed = {__jit_debug_descriptor.First, nullptr, Image->getBufferStart(),
            Image->getBufferSize()};
  if (Listed.Next)
    Listed.Next->Previous = &Listed;
  __jit_debug_descriptor.First = &Listed;
  announce(Added, Listed);
}

DebuggerEntry::~DebuggerEntry() {
  (Listed.Previous ? Listed.Previous->Next : __jit_debug_descriptor.First) =
      Listed.Next;
  if (Listed.Next)
    Listed.Next->Previous = Listed.Previous;
  announce(Removed, Listed);
}

void DebuggerEntry::writePerfMap() const {
  std::string Lines;
  auto File = cantFail(object::ELF64LEObjectFile::create(*Image));
  for (object::ELFSymbolRef Symbol : File.symbols())
    if (Symbol.getELFType() == ELF::STT_FUNC && Symbol.getSize() > 0)
      Lines += formatv("{0:x-} {1:x-} {2}\n", cantFail(Symbol.getAddress()),
                       Symbol.getSize(), demangle(cantFail(Symbol.getName())));
  // Anyone may have put a link there.
  int Map = open(formatv("/tmp/perf-{0}.map", getpid()).str().c_str(),
                 O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (Map < 0)
    return;
  std::ignore = write(Map, Lines.data(), Lines.size());
  close(Map);
}

} // namespace calltailor::jit
