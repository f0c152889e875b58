#include "suggest/Rank.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace calltailor {

/// More values than these mean too many copies, or too long a run-time test.
constexpr size_t MaxValues = 24, MaxListed = 8;
constexpr double FollowerShare = 0.1;

namespace {

struct Node {
  const FunctionFacts *Function;
  const ParameterFacts *Parameter;
  /// The values that a copy can see, and those that only a list can bring here.
  std::set<std::string> Values{}, Foreign{};
  double Score = 0;
  std::string Reason{};
  /// The score of its own uses in hot code, even if too low to ask for a copy.
  double Share = 0;
  std::string Uses{};

  bool hasTooMany() const { return Values.size() > MaxValues; }
};

class Ranker {
public:
  explicit Ranker(const Facts &Program) : Program(Program) {
    for (const auto &[Key, Function] : Program.Functions) {
      ByName[Function.RuleName].push_back(&Function);
      for (auto [Index, Parameter] : llvm::enumerate(Function.Parameters))
        if (!Parameter.Name.empty())
          Nodes.emplace(ParameterId(Key, Index), Node{&Function, &Parameter});
    }
  }

  std::vector<Suggestion> run();

private:
  Node *find(const ParameterId &Id) {
    auto Found = Nodes.find(Id);
    return Found == Nodes.end() ? nullptr : &Found->second;
  }
  std::set<std::string> passedValues(const Passing &Call);
  bool canList(const Node &N);
  void propagateValues();
  std::set<std::string> hotFunctions() const;
  void scorePayoffs();
  void scoreChains();

  const Facts &Program;
  std::map<ParameterId, Node> Nodes;
  std::map<std::string, std::vector<const FunctionFacts *>> ByName;
};

} // namespace

/// A computed value is shown as "f(source)", so that one which is computed anew
/// at each level of a recursion counts as many.
std::set<std::string> Ranker::passedValues(const Passing &Call) {
  if (Call.From.empty())
    return {Call.Value};
  std::set<std::string> Passed;
  for (const ParameterId &Id : Call.From) {
    const Node *Source = find(Id);
    if (!Source || Source->Values.empty())
      return {};
    for (const std::string &Value : Source->Values)
      Passed.insert(Call.Unchanged ? Value : "f(" + Value + ")");
  }
  return Passed;
}

/// A rule reaches every overload, and a list must fit them all.
bool Ranker::canList(const Node &N) {
  return N.Parameter->IsInteger && N.Foreign.size() <= MaxListed &&
         llvm::all_of(ByName[N.Function->RuleName], [&](const auto *Other) {
           return llvm::all_of(Other->Parameters, [&](const ParameterFacts &P) {
             return P.Name != N.Parameter->Name ||
                    (P.Type == N.Parameter->Type && !Other->IsVariadic);
           });
         });
}

void Ranker::propagateValues() {
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const Passing &Call : Program.Passings) {
      Node *To = find(Call.To);
      if (!To || To->hasTooMany())
        continue;
      for (const std::string &Value : passedValues(Call)) {
        if (Call.Foreign && (!To->Parameter->IsInteger || Value.front() == 'f'))
          continue;
        if (Call.Foreign)
          To->Foreign.insert(Value);
        Grew |= To->Values.insert(Value).second;
      }
    }
  }
}

std::set<std::string> Ranker::hotFunctions() const {
  std::set<std::string> Hot;
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const auto &[Caller, Callee, InLoop] : Program.Calls)
      if (InLoop || Hot.count(Caller))
        Grew |= Hot.insert(Callee).second;
  }
  return Hot;
}

void Ranker::scorePayoffs() {
  std::set<std::string> Hot = hotFunctions();
  for (auto &[Id, N] : Nodes) {
    llvm::SmallSetVector<llvm::StringRef, 4> Kinds;
    for (const Payoff &Place : N.Parameter->Payoffs)
      if (Place.InLoop || Hot.count(Id.first)) {
        N.Share += Place.Share;
        Kinds.insert(Place.What);
      }
    // The compiler finds the only value of a local function unaided.
    size_t Fewest = N.Function->IsLocal ? 2 : 1;
    N.Uses = "steers " + llvm::join(Kinds, ", ") + " in hot code";
    if (N.Share >= 1 && N.Values.size() >= Fewest && !N.hasTooMany()) {
      N.Score = N.Share;
      N.Reason = N.Uses;
    }
  }
}

/// Every parameter on the way to one that pays needs the mark too. And where
/// copies are made anyway, a smaller gain further down is worth having.
void Ranker::scoreChains() {
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const Passing &Call : Program.Passings) {
      Node *To = find(Call.To);
      if (!To || Call.Foreign || passedValues(Call).empty())
        continue;
      for (const ParameterId &Id : Call.From) {
        Node &Source = *find(Id);
        if (Source.Score > 0 && To->Score == 0 && To->Share >= FollowerShare &&
            !To->hasTooMany()) {
          To->Score = std::min(To->Share, Source.Score);
          To->Reason = To->Uses;
          Grew = true;
        }
        if (Source.Score >= To->Score || Source.hasTooMany())
          continue;
        if (Source.Reason.empty())
          Source.Reason = "reaches '" + To->Parameter->Name + "' of " +
                          To->Function->RuleName;
        Source.Score = To->Score;
        Grew = true;
      }
    }
  }
}

static std::vector<std::string> sorted(const std::set<std::string> &Values) {
  std::vector<std::string> Result(Values.begin(), Values.end());
  llvm::sort(Result, [](llvm::StringRef A, llvm::StringRef B) {
    return A.compare_numeric(B) < 0;
  });
  return Result;
}

std::vector<Suggestion> Ranker::run() {
  propagateValues();
  scorePayoffs();
  scoreChains();
  std::vector<const Node *> Chosen;
  for (const auto &[Id, N] : Nodes)
    if (N.Score > 0 && (canList(N) || N.Values.size() > N.Foreign.size()))
      Chosen.push_back(&N);
  std::vector<Suggestion> Result;
  Result.reserve(Chosen.size());
  for (const Node *N : Chosen)
    Result.push_back({N->Function, N->Parameter, N->Score, N->Reason,
                      sorted(N->Values),
                      canList(*N) ? llvm::join(sorted(N->Foreign), ",") : ""});
  llvm::sort(Result, [](const Suggestion &A, const Suggestion &B) {
    return std::tie(B.Score, A.Function->RuleName, A.Parameter->Name,
                    A.Reason) <
           std::tie(A.Score, B.Function->RuleName, B.Parameter->Name, B.Reason);
  });
  return Result;
}

std::vector<Suggestion> suggest(const Facts &Program) {
  return Ranker(Program).run();
}

} // namespace calltailor
