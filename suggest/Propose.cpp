#include "suggest/Propose.h"

#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace calltailor {

/// The instructions that the trials of one function may copy, while they last.
constexpr uint64_t AmpleAllowance = 100000;

/// Every parameter that gets a constant, since some pay only together.
static Proposal widestProposal(const std::string &Name, ArrayRef<Subject> All) {
  Proposal Result{&Name, All};
  for (const Subject &Callee : All)
    for (const Call &Site : Callee.Calls)
      if (Site.Count > 0 && !Site.Constants.empty()) {
        Result.Work += Site.Count * Callee.Facts->Work;
        for (const auto &[Parameter, Value] : Site.Constants)
          Result.Marked.insert(Parameter);
      }
  return Result;
}

/// Leaves out each parameter that is not missed.
static void narrow(Proposal &One, const Overview &Seen, const Policy &Judge,
                   uint64_t Allowance) {
  // A guess of which calls are busy deserves fewer trials.
  Estimator Engine(One.All, /*TriedKeys=*/Seen.HasProfile ? 4 : 2,
                   {Judge.trialSteps(), Allowance});
  std::optional<Estimate> Widest = Engine.with(One.Marked);
  One.IsTried = Widest.has_value();
  One.Result = std::move(Widest).value_or(Estimate());
  for (const std::string &Name : ParameterSet(One.Marked)) {
    if (One.Marked.size() == 1 || !Judge.mayPayWithFewer(One.Result))
      break;
    ParameterSet Fewer = One.Marked;
    Fewer.erase(Name);
    std::optional<Estimate> Without = Engine.with(Fewer);
    if (Without && !Judge.isWorthARule(One.Result, *Without)) {
      One.Marked = std::move(Fewer);
      One.Result = std::move(*Without);
    }
  }
  One.Copied = Engine.copied();
}

/// The busiest come first, in batches, so that threads do not change which
/// trials the allowance covers.
std::vector<Proposal> propose(const Overview &Seen, const Policy &Judge) {
  std::vector<Proposal> All;
  for (const auto &[Name, Subjects] : Seen.ByName)
    if (Proposal One = widestProposal(Name, Subjects);
        Judge.mayMatter(One.Work))
      All.push_back(std::move(One));
  sort(All, [](const Proposal &A, const Proposal &B) {
    return std::tie(B.Work, *A.Name) < std::tie(A.Work, *B.Name);
  });
  uint64_t Left = Judge.trialAllowance();
  for (MutableArrayRef<Proposal> Rest = All; !Rest.empty();) {
    auto Batch = Rest.take_front(std::max<size_t>(1, Left / AmpleAllowance));
    uint64_t Each = Left / Batch.size();
    if (Each == 0)
      break;
    parallelForEach(Batch,
                    [&](Proposal &One) { narrow(One, Seen, Judge, Each); });
    for (const Proposal &One : Batch)
      Left -= One.Copied;
    Rest = Rest.drop_front(Batch.size());
  }
  return All;
}

} // namespace calltailor
