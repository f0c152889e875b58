#include "runtime/library/EngineLoader.h"

#include "runtime/library/AddressSpace.h"

#include <cstring>
#include <dlfcn.h>
#include <filesystem>
#include <sys/mman.h>

namespace calltailor::jit {

std::string ownFolder() {
  Dl_info Own{};
  std::error_code Failure;
  dladdr(reinterpret_cast<void *>(ownFolder), &Own);
  return std::filesystem::canonical(Own.dli_fname, Failure).parent_path();
}

static bool mayExecuteMemory() {
  void *Page = mapPages(nullptr, 1, PROT_READ | PROT_WRITE);
  bool IsAllowed = !Page || mprotect(Page, 1, PROT_READ | PROT_EXEC) == 0;
  if (Page)
    munmap(Page, 1);
  return IsAllowed;
}

LoadedEngine loadEngine(const std::string &Folder, uint64_t LLVMMajor) {
  if (!mayExecuteMemory())
    return {nullptr, "the system refuses executable memory"};
  std::string Path =
      Folder + "/calltailor-jit-" + std::to_string(LLVMMajor) + ".so";
  // Its LLVM must not serve the symbols of another that the process has.
  void *Library = dlopen(Path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto *Functions = static_cast<const EngineInterface *>(
      Library ? dlsym(Library, EngineSymbol) : nullptr);
  if (!Functions)
    return {nullptr, std::string("the engine cannot be loaded: ") + dlerror()};
  if (std::strcmp(Functions->Version, CALLTAILOR_VERSION) != 0)
    return {nullptr, "the engine " + Path + " has version " +
                         Functions->Version +
                         ", and the library " CALLTAILOR_VERSION};
  return {Functions, ""};
}

} // namespace calltailor::jit
