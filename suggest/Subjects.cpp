#include "suggest/Subjects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace calltailor {

/// A longer list is too long a test.
constexpr size_t MostListed = 8;

/// Only an integer can come from another file, through a value list.
static Call callFromOutside(Call Site, const Candidate &Callee,
                            const Namesakes &Others) {
  Site.Caller.clear();
  for (const auto &[Name, Formal] : Callee.Parameters) {
    auto Types = Others.Types.find(Name);
    auto Value = Formal.ListedAs ? Site.Integers.find(*Formal.ListedAs)
                                 : Site.Integers.end();
    if (Value == Site.Integers.end() || Types == Others.Types.end() ||
        Types->second.size() > 1 || Value->second.getBitWidth() != Formal.Bits)
      continue;
    std::string Text = toString(Value->second, 10, Formal.IsSigned);
    // These are too large for a plain decimal literal.
    if (Formal.Bits == 64 && Value->second.isNegative()) {
      if (Formal.IsSigned && Value->second.isMinSignedValue())
        continue;
      Text += Formal.IsSigned ? "" : "u";
    }
    Site.Constants[Name] = {Text, Text};
  }
  return Site;
}

static void dropLongLists(std::vector<Subject> &All) {
  for (const Subject &Named : All)
    for (const auto &[Name, Formal] : Named.Facts->Source->Parameters)
      if (valuesOf(All, Name, /*OnlyListed=*/true).size() > MostListed)
        for (Subject &One : All)
          for (Call &Site : One.Calls)
            if (Site.Caller.empty())
              Site.Constants.erase(Name);
}

Overview overviewOf(const Project &Whole) {
  // An inline function is in many files, each time with the whole count.
  StringMap<const Unit *> Owners;
  std::multimap<StringRef, const Call *> FromOutside;
  for (const Unit &File : Whole.Units)
    for (const auto &[Symbol, Facts] : File.Functions)
      if (!Facts.IsLocal)
        Owners.try_emplace(Symbol, &File);
  auto Owns = [&](const Unit &File, const std::string &Symbol) {
    const FunctionFacts &Facts = File.Functions.at(Symbol);
    return !Facts.IsShared || Owners.lookup(Symbol) == &File;
  };
  for (const Unit &File : Whole.Units)
    for (const auto &[Callee, Site] : File.CallsOut)
      if (Owns(File, Site.Caller))
        FromOutside.emplace(Callee, &Site);

  Overview Result;
  Result.HasProfile = Whole.HasProfile;
  for (const Unit &File : Whole.Units)
    for (const auto &[Symbol, Facts] : File.Functions) {
      if (Owns(File, Symbol)) {
        Result.Work += Facts.Count * Facts.OwnWork;
        Result.Bytes += Facts.Bytes;
      }
      auto Others = Facts.Source ? Whole.Names.find(Facts.Source->RuleName)
                                 : Whole.Names.end();
      if (Others == Whole.Names.end())
        continue;
      Subject New{&File, Symbol, &Facts, {}};
      for (const Call &Site : Facts.Calls)
        if (Owns(File, Site.Caller))
          New.Calls.push_back(Site);
      if (!Facts.IsLocal && Owners.lookup(Symbol) == &File)
        for (auto [Callee, Site] : make_range(FromOutside.equal_range(Symbol)))
          New.Calls.push_back(
              callFromOutside(*Site, *Facts.Source, Others->second));
      Result.ByName[Others->first].push_back(std::move(New));
    }
  for (auto &[Name, All] : Result.ByName)
    dropLongLists(All);
  return Result;
}

} // namespace calltailor
