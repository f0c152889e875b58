#include "clang-plugin/Dependencies.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace calltailor {
namespace {

/// -MP takes the first file for the source, so ours wait for the end.
class Dependencies final : public PPCallbacks {
public:
  Dependencies(Preprocessor &Reader, std::vector<std::string> Paths)
      : Reader(Reader), Paths(std::move(Paths)) {}

  void EndOfMainFile() override {
    for (const std::string &Path : Paths)
      if (OptionalFileEntryRef File =
              Reader.getFileManager().getOptionalFileRef(Path))
        Reader.getPPCallbacks()->HasInclude({}, Path, /*IsAngled=*/false, File,
                                            SrcMgr::C_User);
  }

private:
  Preprocessor &Reader;
  std::vector<std::string> Paths;
};

} // namespace

void addDependencies(Preprocessor &Reader, std::vector<std::string> Paths) {
  Reader.addPPCallbacks(
      std::make_unique<Dependencies>(Reader, std::move(Paths)));
}

} // namespace calltailor
