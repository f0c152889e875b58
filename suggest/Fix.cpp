#include "suggest/Fix.h"

#include "suggest/Include.h"
#include "suggest/Write.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace calltailor {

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
  size_t Tail = Text.size() - Macros.rbegin()->first;
  for (const auto &[Offset, Macro] : reverse(Macros))
    Text.insert(Offset, Macro);
  addInclude(Path, Text, Macros.begin()->first, Text.size() - Tail);
  if (Error Failure = writeToOutput(Path, [&](raw_ostream &Out) {
        Out << Text;
        return Error::success();
      }))
    return Failure;
  return errorCodeToError(sys::fs::setPermissions(Path, *Permissions));
}

/// A list need not fit the other functions that are made from the same text.
static bool canWrite(const Suggestion::Mark &Mark, const Parameter &Place) {
  return !Place.File.empty() && (Mark.Listed.empty() || !Place.MayBeShared);
}

FixResult fixSources(std::vector<Suggestion> &All) {
  std::map<std::string, std::map<unsigned, std::string>> Edits;
  for (const Suggestion &One : All)
    for (const Suggestion::Mark &Mark : One.Marks)
      for (const Parameter *Place : Mark.Places)
        if (canWrite(Mark, *Place))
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
        return canWrite(Mark, *Place) && Edited.count(Place->File);
      });
    });
  erase_if(All, [](const Suggestion &One) { return One.Marks.empty(); });
  Result.HasEdited = !Edited.empty();
  return Result;
}

} // namespace calltailor
