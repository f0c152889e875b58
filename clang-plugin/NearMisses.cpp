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

void NearMisses::report(const RuleSet &Rules, DiagnosticsEngine &Diags) const {
  for (const Rule &R : Rules.rules()) {
    // A function that only the compiler calls is served without a declaration.
    if (Matched.contains(&R) || !R.namesOneFunction() ||
        R.Does == Rule::Kind::ImplementedBy)
      continue;
    if (StringRef Likely = likelyName(R.Function.text()); !Likely.empty())
      Diags.Report(diag::remark_fe_backend_optimization_remark_missed)
          << AddFlagValue(PassName)
          << (R.place() + "no function in this file is named '" +
              R.Function.text() + "'; did you mean '" + Likely + "'?")
                 .str();
  }
}

} // namespace calltailor
