#include "suggest/Write.h"

#include "clang/Tooling/Inclusions/HeaderIncludes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace calltailor {

void writeMarksFile(ArrayRef<Suggestion> All, raw_ostream &Out) {
  constexpr size_t ShownValues = 8, ShownLength = 40;
  std::set<std::string> Written;
  for (const Suggestion &One : All) {
    std::string Rule =
        "fun:" + One.Function->RuleName + "=" + One.Parameter->Name;
    if (!One.List.empty())
      Rule += "(" + One.List + ")";
    if (!Written.insert(Rule).second)
      continue;
    Out << (Written.size() == 1 ? "[always_specialize]\n" : "") << Rule
        << "  # " << One.Reason << "; values: ";
    ListSeparator Comma;
    for (StringRef Value : ArrayRef(One.Values).take_front(ShownValues))
      Out << Comma << Value.take_front(ShownLength).split('\n').first;
    Out << (One.Values.size() > ShownValues ? ", ...\n" : "\n");
  }
}

static void addInclude(StringRef Path, std::string &Text) {
  constexpr StringLiteral Header = "calltailor/attributes.h";
  constexpr StringLiteral ByteOrderMark = "\xEF\xBB\xBF";
  if (StringRef(Text).contains(Header))
    return;
  size_t Start =
      StringRef(Text).starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0;
  std::optional<clang::tooling::Replacement> Place =
      clang::tooling::HeaderIncludes(Path, Text.substr(Start), {})
          .insert(Header, /*IsAngled=*/true,
                  clang::tooling::IncludeDirective::Include);
  Text.insert(Start + (Place ? Place->getOffset() : 0),
              "#include <" + Header.str() + ">" +
                  (StringRef(Text).contains("\r\n") ? "\r\n" : "\n"));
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

bool fixSources(std::vector<Suggestion> &All) {
  erase_if(All, [](const Suggestion &One) { return One.Parameter->IsMarked; });
  std::map<std::string, std::map<unsigned, std::string>> Edits;
  for (const Suggestion &One : All)
    if (!One.Parameter->File.empty())
      Edits[One.Parameter->File][One.Parameter->Offset] =
          One.List.empty() ? "CALLTAILOR_SPECIALIZE "
                           : "CALLTAILOR_SPECIALIZE_FOR(" + One.List + ") ";
  bool AllWritten = true;
  for (const auto &[Path, Macros] : Edits) {
    if (Error Failure = edit(Path, Macros)) {
      errs() << "error: cannot edit " << Path << ": "
             << toString(std::move(Failure)) << '\n';
      AllWritten = false;
      continue;
    }
    errs() << Path << ": marked " << Macros.size() << " parameters\n";
    erase_if(All, [&Path = Path](const Suggestion &One) {
      return One.Parameter->File == Path;
    });
  }
  if (!All.empty())
    errs() << "note: the rules on standard output are for code that was not "
              "edited; pass them in a marks file\n";
  return AllWritten;
}

} // namespace calltailor
