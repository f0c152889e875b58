#include "runtime/compiler/Worker.h"

#include "common/Limits.h"

#include <chrono>
#include <cstring>
#include <dlfcn.h>
#include <glob.h>
#include <sys/resource.h>

namespace calltailor::jit {

using Clock = std::chrono::steady_clock;

static void limit(decltype(RLIMIT_DATA) What, rlim_t Bytes) {
  rlimit Own{};
  getrlimit(What, &Own);
  Own.rlim_cur = std::min(Bytes, Own.rlim_max);
  setrlimit(What, &Own);
}

/// With 0 for \p Major, the newest.
static std::string engineFor(uint64_t Major, const std::string &Folder) {
  std::string Start = Folder + "/calltailor-jit-";
  if (Major != 0)
    return Start + std::to_string(Major) + ".so";
  glob_t Found{};
  glob((Start + "*.so").c_str(), GLOB_NOCHECK, nullptr, &Found);
  std::string Path = Found.gl_pathv[Found.gl_pathc - 1];
  globfree(&Found);
  return Path;
}

/// Null after it has refused the request.
static const EngineInterface *load(const std::string &Path, Channel &With) {
  void *Library = dlopen(Path.c_str(), RTLD_LAZY);
  const auto *Engine = static_cast<const EngineInterface *>(
      Library ? dlsym(Library, EngineSymbol) : nullptr);
  if (Engine && std::strcmp(Engine->Version, CALLTAILOR_RELEASE) == 0)
    return Engine;
  With.refuse(Message::Unable,
              (Engine
                   ? "the engine " + Path + " has version " + Engine->Version +
                         ", and the library " CALLTAILOR_RELEASE
                   : std::string("the engine cannot be loaded: ") + dlerror())
                  .c_str());
  return nullptr;
}

static bool awaitRequest(Channel &With) {
  Clock::time_point End =
      Clock::now() + std::chrono::seconds(limits::WorkerSeconds);
  for (uint32_t Turn = 0; (Turn = With.Turn) != Channel::Compiler;) {
    if (Clock::now() >= End)
      return false;
    Channel::sleepWhile(&With.Turn, Turn, 1000 * limits::WorkerSeconds);
  }
  return true;
}

void work(Channel &With, const std::string &Folder) {
  limit(RLIMIT_STACK, limits::EngineStack);
  const EngineInterface *Engine = nullptr;
  std::string Loaded;
  while (awaitRequest(With)) {
    std::string Path = engineFor(With.Asked.LLVMMajor, Folder);
    if (Engine && Path != Loaded && With.Asked.LLVMMajor != 0)
      return;
    With.Begun = With.Made.load();
    Clock::duration Loading{};
    if (!Engine) {
      Clock::time_point Start = Clock::now();
      if (!(Engine = load(Loaded = Path, With)))
        return;
      Loading = Clock::now() - Start;
    }
    limit(RLIMIT_DATA, rlim_t(With.Asked.MaxMegabytes) << 20);
    if (With.Asked.LLVMMajor == 0)
      With.refuse(Message::Done, "");
    else
      Engine->Compile(
          With, std::chrono::duration_cast<std::chrono::microseconds>(Loading)
                    .count());
  }
}

} // namespace calltailor::jit
