#include "runtime/engine/Linker.h"

#include "llvm/ExecutionEngine/RuntimeDyld.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"

#include <deque>

using namespace llvm;

namespace calltailor::jit {
namespace {

/// Keeps the sections here, each with its offset in the block.
class Sections final : public RuntimeDyld::MemoryManager {
public:
  struct Section {
    uint64_t Offset;
    std::vector<uint8_t> Bytes;
  };

  uint8_t *allocateCodeSection(uintptr_t Bytes, unsigned Alignment, unsigned,
                               StringRef Name) override {
    Section &New =
        All.emplace_back(Section{alignTo(Size, std::max(Alignment, 1U)),
                                 std::vector<uint8_t>(Bytes + 1)});
    Size = New.Offset + Bytes;
    Unwind = Name == ".eh_frame" ? &New : Unwind;
    Unfit = Alignment > PageSize ? Name : Unfit;
    return New.Bytes.data();
  }
  uint8_t *allocateDataSection(uintptr_t Bytes, unsigned Alignment, unsigned ID,
                               StringRef Name, bool IsReadOnly) override {
    // A copy defines no variable, so only the link writes to these.
    if (!IsReadOnly && Name != ".got" && !Name.starts_with(".data"))
      Unfit = Name;
    return allocateCodeSection(Bytes, Alignment, ID, Name);
  }
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}
  void deregisterEHFrames() override {}
  bool finalizeMemory(std::string *) override { return false; }

  std::deque<Section> All;
  uint64_t Size = 0;
  const Section *Unwind = nullptr;
  StringRef Unfit;
};

class Resolver final : public JITSymbolResolver {
public:
  explicit Resolver(const Symbols &Known) : Known(Known) {}

  void lookup(const LookupSet &Names, OnResolvedFunction Give) override {
    LookupResult All;
    for (StringRef Name : Names)
      All[Name] = {Known.resolve(Name).value_or(0), JITSymbolFlags::Exported};
    Give(std::move(All));
  }
  Expected<LookupSet> getResponsibilitySet(const LookupSet &Names) override {
    return Names;
  }
  bool allowsZeroSymbols() override { return true; }

private:
  const Symbols &Known;
};

} // namespace

static Error checkReferences(const object::ObjectFile &File,
                             const Symbols &Known) {
  for (object::SectionRef Section : File.sections())
    for (object::RelocationRef One : Section.relocations()) {
      object::symbol_iterator Symbol = One.getSymbol();
      if (Symbol == File.symbol_end() ||
          !(cantFail(Symbol->getFlags()) & object::SymbolRef::SF_Undefined))
        continue;
      StringRef Name = cantFail(Symbol->getName());
      if (!Known.resolve(Name))
        return createStringError("its copy needs the symbol '" + Name +
                                 "', whose address is not known");
      if (!is_contained({ELF::R_X86_64_64, ELF::R_X86_64_PLT32,
                         ELF::R_X86_64_GOTPCREL, ELF::R_X86_64_GOTPCRELX,
                         ELF::R_X86_64_REX_GOTPCRELX},
                        One.getType()))
        return createStringError("its copy cannot reach the symbol '" + Name +
                                 "' from afar");
    }
  return Error::success();
}

/// Before the link, only their number is right.
static SmallVector<Frame, 0> framesIn(const Sections::Section *Unwind) {
  using support::endian::read32le;
  SmallVector<Frame, 0> Frames;
  // A record has its length, 0 if it is a CIE, and its function from there.
  for (size_t At = 0, Length = 0; Unwind && At + 12 <= Unwind->Bytes.size() &&
                                  (Length = read32le(&Unwind->Bytes[At])) != 0;
       At += 4 + Length)
    if (auto Own = static_cast<uint32_t>(Unwind->Offset + At);
        read32le(&Unwind->Bytes[At + 4]) != 0)
      Frames.push_back({Own + 8 + read32le(&Unwind->Bytes[At + 8]), Own});
  // Of two at one address the first is empty, and an unwinder takes the last.
  sort(Frames, [](Frame A, Frame B) {
    return std::tie(A.Start, A.Record) < std::tie(B.Start, B.Record);
  });
  return Frames;
}

Expected<LinkedCopy> linkInto(Program &Running, MemoryBufferRef Object,
                              StringRef Entry, const Symbols &Known) {
  std::unique_ptr<object::ObjectFile> File;
  if (Error Failure =
          object::ObjectFile::createObjectFile(Object).moveInto(File))
    return Failure;
  if (Error Failure = checkReferences(*File, Known))
    return Failure;
  Sections Parts;
  Resolver Names(Known);
  RuntimeDyld Linker(Parts, Names);
  std::unique_ptr<RuntimeDyld::LoadedObjectInfo> Loaded =
      Linker.loadObject(*File);
  if (!Parts.Unfit.empty())
    return createStringError("its copy cannot have the section " + Parts.Unfit);
  uint64_t Base = 0;
  if (!Linker.hasError()) {
    if (!(Base = Running.reserve(Parts.Size, framesIn(Parts.Unwind).size())))
      return createStringError("the copies in this process have no room left");
    for (Sections::Section &One : Parts.All)
      Linker.mapSectionAddress(One.Bytes.data(), Base + One.Offset);
    Linker.resolveRelocations();
  }
  if (Linker.hasError())
    return createStringError("its copy cannot be linked: " +
                             Linker.getErrorString());

  std::string Code;
  for (const Sections::Section &One : Parts.All) {
    Code.resize(One.Offset);
    Code.append(One.Bytes.begin(), One.Bytes.end() - 1);
  }
  LinkedCopy Made{
      Linker.getSymbol(Entry).getAddress() - Base, framesIn(Parts.Unwind),
      Loaded->getObjectForDebug(*File).getBinary()->getData().str()};
  Running.send(Message::WriteCode, Code);
  Running.send(Message::WriteImage, Made.Image);
  return Made;
}

} // namespace calltailor::jit
