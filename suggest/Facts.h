// Facts.h: what the tool knows of a program. It holds no AST, so the facts of
// many files can be merged.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace calltailor {

/// A function's key, the same in every file, and a parameter's position.
using ParameterId = std::pair<std::string, unsigned>;

/// A place where it would pay if a parameter were constant.
struct Payoff {
  std::string What;
  /// What a constant saves there, as a share of the enclosing loop or function.
  /// A sum of 1 is worth a copy.
  double Share;
  bool InLoop;
};

struct ParameterFacts {
  std::string Name, Type;
  bool IsInteger = false;
  bool IsMarked = false;
  /// Where a macro can be written; an empty file if the source cannot be
  /// edited.
  std::string File;
  unsigned Offset = 0;
  std::vector<Payoff> Payoffs;
};

struct FunctionFacts {
  std::string RuleName;
  bool IsLocal = false, IsVariadic = false;
  std::vector<ParameterFacts> Parameters;
};

/// What one call passes to one parameter, if that can be a constant.
struct Passing {
  ParameterId To;
  /// The caller's parameters that it is computed from, or else its value.
  std::set<ParameterId> From;
  std::string Value;
  /// Whether it is one of those parameters as it is.
  bool Unchanged;
  /// Whether the callee's body is in another file than the call.
  bool Foreign;

  bool operator<(const Passing &Other) const {
    return std::tie(To, From, Value, Unchanged, Foreign) <
           std::tie(Other.To, Other.From, Other.Value, Other.Unchanged,
                    Other.Foreign);
  }
};

struct Facts {
  std::map<std::string, FunctionFacts> Functions;
  std::set<Passing> Passings;
  /// Caller, callee, and whether the call is in a loop.
  std::set<std::tuple<std::string, std::string, bool>> Calls;

  void merge(Facts &Other) {
    Functions.merge(Other.Functions);
    Passings.merge(Other.Passings);
    Calls.merge(Other.Calls);
  }
};

} // namespace calltailor
