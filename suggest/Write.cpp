#include "suggest/Write.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;

namespace calltailor {

static std::vector<std::string> sorted(const std::set<std::string> &Values) {
  std::vector<std::string> Result(Values.begin(), Values.end());
  sort(Result,
       [](StringRef A, StringRef B) { return A.compare_numeric(B) < 0; });
  return Result;
}

std::string valueList(const Suggestion::Mark &Mark) {
  return Mark.Listed.empty() ? "" : "(" + join(sorted(Mark.Listed), ",") + ")";
}

static void writeEstimate(const Suggestion &One, raw_ostream &Out) {
  auto Percent = [](double Share) { return std::max(1L, lround(100 * Share)); };
  Out << (One.Marks.size() > 1 ? "with the function's other rules, saves"
                               : "saves")
      << " about " << Percent(One.ShareOfCalls) << "% of the work in its calls";
  if (One.ShareOfRun > 0)
    Out << " (" << Percent(One.ShareOfRun) << "% of the run)";
  Out << ", for about " << 10 * std::max(0L, lround(One.Bytes / 10))
      << " bytes";
}

static void writeValues(const Suggestion::Mark &Mark, raw_ostream &Out) {
  constexpr size_t ShownValues = 6, ShownLength = 30;
  std::vector<std::string> Values = sorted(Mark.Values);
  ListSeparator Comma;
  for (StringRef Value : ArrayRef(Values).take_front(ShownValues)) {
    StringRef Start = Value.take_front(ShownLength).split('\n').first;
    Out << Comma << Start << (Start == Value ? "" : "...");
  }
  Out << (Values.size() > ShownValues ? ", ..." : "");
}

/// A glob gets no warning where it meets a function without the parameter.
static std::string asGlob(std::string Name) {
  auto Last = find_if(reverse(Name), isAlnum);
  if (Last == Name.rend())
    return Name + '*';
  size_t Index = Name.rend() - Last - 1;
  return Name.insert(Index + 1, "]").insert(Index, "[");
}

void writeMarksFile(const Advice &Found, raw_ostream &Out) {
  if (!Found.Suggestions.empty())
    Out << "[always_specialize]\n";
  for (const Suggestion &One : Found.Suggestions)
    for (const Suggestion::Mark &Mark : One.Marks) {
      Out << "fun:"
          << (Mark.IsMissingSomewhere ? asGlob(One.Function) : One.Function);
      Out << '=' << Mark.Parameter << valueList(Mark)
          << (One.NeedsLTO ? "  # needs LTO; " : "  # ");
      writeEstimate(One, Out);
      Out << "; values: ";
      writeValues(Mark, Out);
      Out << '\n';
    }
  for (const RunTimeHint &One : Found.Hints)
    Out << "# " << One.Function << " is hot and interprets '" << One.Parameter
        << "', which it gets at run time. If the same data comes often, try "
           "jit_specialize.\n";
}

} // namespace calltailor
