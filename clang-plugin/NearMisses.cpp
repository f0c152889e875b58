#include "clang-plugin/NearMisses.h"

#include "clang/Basic/DiagnosticFrontend.h"
#include "llvm/Demangle/Demangle.h"

using namespace clang;

namespace calltailor {

void NearMisses::note(StringRef Name, ArrayRef<const Rule *> Matching) {
  Names.insert(Name.str());
  Matched.insert(Matching.begin(), Matching.end());
}

static StringRef lastPartOf(StringRef Name) {
  return Name.substr(Name.rfind(':') + 1);
}

/// Best is a name in another scope, and then one with a slip or two.
StringRef NearMisses::likelyName(StringRef Written) const {
  std::string Plain = llvm::demangle(Written);
  StringRef Wanted =
      StringRef(Plain).take_until([](char C) { return C == '(' || C == '<'; });
  Wanted = Wanted.substr(Wanted.rfind(' ') +
                         1); // A template's has its result first.
  StringRef Best;
  unsigned Fewest = std::min<unsigned>(lastPartOf(Wanted).size() / 4, 2) + 1;
  for (StringRef Name : Names) {
    if (Name == Wanted)
      return Name;
    unsigned Slips = lastPartOf(Name) == lastPartOf(Wanted)
                         ? 0
                         : Name.edit_distance_insensitive(Wanted, true, 2);
    if (Slips < Fewest) {
      Fewest = Slips;
      Best = Name;
    }
  }
  return Best;
}

void NearMisses::report(
    const RuleSet &Rules, DiagnosticsEngine &Diags,
    llvm::function_ref<bool(const Rule &)> HasParameter) const {
  for (const Rule &R : Rules.rules()) {
    bool IsMatched = Matched.contains(&R);
    // A function that only the compiler calls is served without a declaration.
    if ((R.Does == Rule::Kind::ImplementedBy && R.namesOneFunction()) ||
        (IsMatched && (R.Parameter.text().empty() || HasParameter(R))))
      continue;
    std::string Text =
        (R.place() + "no " +
         (R.Does == Rule::Kind::Constant ? "variable" : "function") +
         " in this file is named '" + R.Function.text() + "'")
            .str();
    if (IsMatched)
      Text += (" and has a parameter '" + R.Parameter.text() + "'").str();
    else if (StringRef Likely =
                 R.namesOneFunction() ? likelyName(R.Function.text()) : "";
             !Likely.empty())
      Text += ("; did you mean '" + Likely + "'?").str();
    Diags.Report(diag::remark_fe_backend_optimization_remark_missed)
        << AddFlagValue(PassName) << Text;
  }
}

} // namespace calltailor
