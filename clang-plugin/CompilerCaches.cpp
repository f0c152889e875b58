#include "clang-plugin/CompilerCaches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace calltailor {

static std::string contentsOf(const Twine &Path) {
  auto File = MemoryBuffer::getFileAsStream(Path);
  return File ? (*File)->getBuffer().trim().str() : "";
}

/// The cache's program, if one waits for this compile. When it is turned off or
/// cannot cache a command, it becomes the compiler instead.
static std::string cacheAbove() {
  // Clang's driver and a wrapper may stand in between.
  constexpr unsigned Generations = 4;
  std::string Process = "self";
  for (unsigned Step = 0; Step < Generations; ++Step) {
    Process = StringRef(contentsOf("/proc/" + Process + "/status"))
                  .split("\nPPid:")
                  .second.split('\n')
                  .first.trim()
                  .str();
    SmallString<64> Program;
    if (!sys::fs::real_path("/proc/" + Process + "/exe", Program) &&
        is_contained({"ccache", "sccache"}, sys::path::filename(Program)))
      return Program.str().str();
  }
  return "";
}

/// It may come from the environment or from one of several files.
static std::string settingOf(StringRef Ccache, StringRef Name) {
  SmallString<64> Answer;
  if (sys::fs::createTemporaryFile("calltailor", "txt", Answer))
    return "";
  FileRemover Remover(Answer);
  sys::ExecuteAndWait(Ccache, {Ccache, "--get-config", Name}, std::nullopt,
                      {StringRef(), Answer.str(), StringRef()});
  return contentsOf(Answer);
}

std::optional<std::string> findBlindCache(ArrayRef<std::string> MarksFiles,
                                          bool ListsDependencies) {
  std::string Cache = MarksFiles.empty() ? "" : cacheAbove();
  if (Cache.empty())
    return std::nullopt;
  StringRef Name = sys::path::filename(Cache);
  std::string Variable = Name.upper() + "_EXTRAFILES";
  std::string Hashed = sys::Process::GetEnv(Variable).value_or("");
  if (Name == "ccache" && Hashed.empty())
    Hashed = settingOf(Cache, "extra_files_to_hash");
  const std::string *Missed =
      find_if(MarksFiles, [&](const std::string &Marks) {
        return none_of(split(Hashed, ':'), [&](StringRef One) {
          return sys::fs::equivalent(One, Marks);
        });
      });
  if (Missed == MarksFiles.end() || (Name == "ccache" && ListsDependencies &&
                                     settingOf(Cache, "depend_mode") == "true"))
    return std::nullopt;
  return Name.str() + " would not notice a change of '" + *Missed +
         "'; add that file to " + Variable +
         ", or add -fplugin-arg-calltailor-stamp= with a hash of the marks "
         "files";
}

} // namespace calltailor
