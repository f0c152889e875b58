#include "runtime/engine/Loader.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Support/Process.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void __register_frame(void *), __deregister_frame(void *);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

using namespace llvm;
using namespace llvm::orc;

namespace calltailor::jit {
namespace {

class SectionRecorder final : public ObjectLinkingLayer::Plugin {
public:
  SectionRecorder(SectionAddresses &Sections, size_t &Bytes)
      : Sections(Sections), Bytes(Bytes) {}

  void modifyPassConfig(MaterializationResponsibility &, jitlink::LinkGraph &,
                        jitlink::PassConfiguration &Config) override {
    Config.PostFixupPasses.emplace_back([this](jitlink::LinkGraph &Graph) {
      SmallDenseMap<unsigned, size_t> ByProtection;
      for (jitlink::Section &One : Graph.sections()) {
        if (One.getMemLifetime() == MemLifetime::NoAlloc)
          continue;
        jitlink::SectionRange Range(One);
        Sections[One.getName()] = Range.getStart().getValue();
        ByProtection[static_cast<unsigned>(One.getMemProt())] +=
            Range.getSize();
      }
      for (auto [Protection, Size] : ByProtection)
        Bytes += alignTo(Size, sys::Process::getPageSizeEstimate());
      return Error::success();
    });
  }
  Error notifyFailed(MaterializationResponsibility &) override {
    return Error::success();
  }
  Error notifyRemovingResources(JITDylib &, ResourceKey) override {
    return Error::success();
  }
  void notifyTransferringResources(JITDylib &, ResourceKey,
                                   ResourceKey) override {}

private:
  SectionAddresses &Sections;
  size_t &Bytes;
};

} // namespace

Expected<Loader *> Loader::create(JITTargetMachineBuilder Target) {
  auto New = std::make_unique<Loader>();
  Expected<std::unique_ptr<LLJIT>> Jit =
      LLJITBuilder()
          .setJITTargetMachineBuilder(std::move(Target))
          .setPlatformSetUp(setUpInactivePlatform)
          .setObjectLinkingLayerCreator(
              [&](ExecutionSession &Session, auto &...) {
                auto Layer = std::make_unique<ObjectLinkingLayer>(Session);
                Layer->addPlugin(std::make_unique<SectionRecorder>(
                    New->Sections, New->LinkedBytes));
                return Expected<std::unique_ptr<ObjectLayer>>(std::move(Layer));
              })
          .create();
  if (!Jit)
    return Jit.takeError();
  New->Jit = Jit->release();
  // The look-up only says that a link has failed, and this is told why.
  New->Jit->getExecutionSession().setErrorReporter(
      [Self = New.get()](Error Why) {
        Self->Failure = toString(std::move(Why));
      });
  return New.release();
}

static Expected<SymbolMap> bind(MemoryBufferRef Object, const Symbols &Program,
                                ExecutionSession &Session) {
  auto File = object::ObjectFile::createObjectFile(Object);
  if (!File)
    return File.takeError();
  SymbolMap Bound;
  for (object::SymbolRef Symbol : (*File)->symbols()) {
    StringRef Name = cantFail(Symbol.getName());
    if (!(cantFail(Symbol.getFlags()) & object::SymbolRef::SF_Undefined) ||
        Name.empty() || Name == "_GLOBAL_OFFSET_TABLE_")
      continue;
    std::optional<uint64_t> Address = Program.resolve(Name);
    if (!Address)
      return createStringError("its copy needs the symbol '" + Name +
                               "', whose address is not known");
    Bound[Session.intern(Name)] = {ExecutorAddr(*Address), JITSymbolFlags()};
  }
  return Bound;
}

Expected<std::unique_ptr<LoadedCopy>>
Loader::load(MemoryBufferRef Object, StringRef Entry, const Symbols &Program) {
  ExecutionSession &Session = Jit->getExecutionSession();
  Expected<SymbolMap> Bound = bind(Object, Program, Session);
  if (!Bound)
    return Bound.takeError();
  JITDylib &Library = Session.createBareJITDylib(Entry.str());
  auto New = std::make_unique<LoadedCopy>(*Jit, Library);
  Sections.clear();
  LinkedBytes = 0;
  Failure.clear();
  if (Error Failed =
          joinErrors(Library.define(absoluteSymbols(std::move(*Bound))),
                     Jit->addObjectFile(
                         Library, MemoryBuffer::getMemBuffer(Object, false))))
    return Failed;
  Expected<ExecutorAddr> Code = Jit->lookup(Library, Entry);
  if (!Code) {
    std::string General = toString(Code.takeError());
    return createStringError("its copy cannot be loaded: " +
                             (Failure.empty() ? General : Failure));
  }
  New->Code = Code->toPtr<void *>();
  New->Bytes = LinkedBytes + Object.getBufferSize();
  New->Visible.emplace(Object, Sections);
  if (uint64_t Frames = Sections.lookup(".eh_frame"))
    New->registerFrames(ExecutorAddr(Frames).toPtr<void *>(), Program);
  return New;
}

void LoadedCopy::registerFrames(void *Section, const Symbols &Program) {
  using Function = void (*)(void *);
  auto Register = [&](Function Add, Function Remove) {
    if (!Add || !Remove || is_contained(Deregistrations, Remove))
      return;
    Add(Section);
    Deregistrations.push_back(Remove);
  };
  Frames = Section;
  Register(__register_frame, __deregister_frame);
  for (const auto &[Add, Remove] : FrameRegistries)
    Register(ExecutorAddr(Program.listed(Add)).toPtr<Function>(),
             ExecutorAddr(Program.listed(Remove)).toPtr<Function>());
}

LoadedCopy::~LoadedCopy() {
  for (auto *Remove : Deregistrations)
    Remove(Frames);
  Visible.reset();
  ExecutionSession &Session = Jit.getExecutionSession();
  consumeError(Session.removeJITDylib(Library));
  Session.getSymbolStringPool()->clearDeadEntries();
}

} // namespace calltailor::jit
