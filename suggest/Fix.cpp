#include "suggest/Fix.h"

#include "suggest/Write.h"

#include "clang/Lex/Lexer.h"
#include "clang/Tooling/Inclusions/HeaderIncludes.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace calltailor {
namespace {

/// The start of a C++20 module unit. Only its global fragment may include.
struct ModuleStart {
  size_t Offset;
  bool HasFragment;
};

} // namespace

static std::optional<ModuleStart> moduleStart(StringRef Text) {
  clang::LangOptions Language;
  Language.LineComment = true;
  clang::Lexer Words({}, Language, Text.begin(), Text.begin(), Text.end());
  auto Next = [&] {
    clang::Token Word;
    Words.LexFromRawLexer(Word);
    return StringRef(Words.getBufferLocation() - Word.getLength(),
                     Word.getLength());
  };
  StringRef First = Next(), Second = Next();
  if (First == "module" && Second == ";")
    return ModuleStart{static_cast<size_t>(Second.end() - Text.begin()), true};
  if (First == "module" || (First == "export" && Second == "module"))
    return ModuleStart{static_cast<size_t>(First.begin() - Text.begin()),
                       false};
  return std::nullopt;
}

static void addInclude(StringRef Path, std::string &Text) {
  constexpr StringLiteral Header = "calltailor/attributes.h";
  constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";
  if (StringRef(Text).contains(Header))
    return;
  std::string Line = "#include <" + Header.str() + ">";
  std::string End = StringRef(Text).contains("\r\n") ? "\r\n" : "\n";
  if (std::optional<ModuleStart> Unit = moduleStart(Text)) {
    Text.insert(Unit->Offset,
                Unit->HasFragment ? End + Line : "module;" + End + Line + End);
    return;
  }
  size_t Start =
      StringRef(Text).starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  std::optional<clang::tooling::Replacement> Place =
      clang::tooling::HeaderIncludes(Path, Text.substr(Start), {})
          .insert(Header, /*IsAngled=*/true,
                  clang::tooling::IncludeDirective::Include);
  Text.insert(Start + (Place ? Place->getOffset() : 0), Line + End);
}

/// \p Macros is by offset.
static Error edit(StringRef Path,
                  const std::map<unsigned, std::string> &Macros) {
  auto Buffer = MemoryBuffer::getFile(Path);
  auto Permissions = sys::fs::getPermissions(Path);
  if (!Buffer || !Permissions)
    return errorCodeToError(Buffer ? Permissions.getError()
                                   : Buffer.getError());
  if ((*Permissions & sys::fs::all_write) == 0)
    return createStringError("it is read-only");
  std::string Text = (*Buffer)->getBuffer().str();
  if (Macros.rbegin()->first > Text.size())
    return createStringError("it has changed since it was read");
  for (const auto &[Offset, Macro] : reverse(Macros))
    Text.insert(Offset, Macro);
  addInclude(Path, Text);
  if (Error Failure = writeToOutput(Path, [&](raw_ostream &Out) {
        Out << Text;
        return Error::success();
      }))
    return Failure;
  return errorCodeToError(sys::fs::setPermissions(Path, *Permissions));
}

FixResult fixSources(std::vector<Suggestion> &All) {
  std::map<std::string, std::map<unsigned, std::string>> Edits;
  for (const Suggestion &One : All)
    for (const Suggestion::Mark &Mark : One.Marks)
      for (const Parameter *Place : Mark.Places)
        if (!Place->File.empty())
          Edits[Place->File][Place->Offset] =
              Mark.Listed.empty()
                  ? "CALLTAILOR_SPECIALIZE "
                  : "CALLTAILOR_SPECIALIZE_FOR" + valueList(Mark) + " ";

  FixResult Result;
  std::set<std::string> Edited;
  for (const auto &[Path, Macros] : Edits) {
    if (Error Failure = edit(Path, Macros)) {
      errs() << "error: cannot edit " << Path << ": "
             << toString(std::move(Failure)) << '\n';
      Result.HasFailed = true;
      continue;
    }
    errs() << Path << ": marked " << Macros.size()
           << (Macros.size() == 1 ? " parameter\n" : " parameters\n");
    Edited.insert(Path);
  }
  for (Suggestion &One : All)
    erase_if(One.Marks, [&](const Suggestion::Mark &Mark) {
      return all_of(Mark.Places, [&](const Parameter *Place) {
        return Edited.count(Place->File);
      });
    });
  erase_if(All, [](const Suggestion &One) { return One.Marks.empty(); });
  Result.HasEdited = !Edited.empty();
  return Result;
}

} // namespace calltailor
