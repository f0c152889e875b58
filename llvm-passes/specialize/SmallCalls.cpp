#include "llvm-passes/specialize/SmallCalls.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/analysis/Payoff.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/FunctionProperties.h"

using namespace llvm;

namespace calltailor {

static bool leadsToData(Constant &C) {
  return isa<ConstantAggregate>(C)
             ? any_of(C.operand_values(),
                      [&](Value *Part) {
                        return leadsToData(*cast<Constant>(Part));
                      })
             : pointsToData(C);
}

static bool isData(const ArgumentFact &Fact, Argument &Formal,
                   KnownMemory &Memory) {
  if (!Fact.C || Fact.Is == ArgumentFact::Kind::Value)
    return Fact.C && pointsToData(*Fact.C);
  return leadsToData(*Fact.C) || (Formal.getType()->isPointerTy() &&
                                  !all_of(Memory.Accesses.of(Formal).Reads,
                                          std::mem_fn(&Access::isExact)));
}

/// Without a loop there is nothing to write out, and a copy costs about what a
/// number's does. With an operand that must be constant, there is no choice.
static bool mayGrowByData(Function &Source) {
  return (hasCycle(Source) || !realCallsIn(Source).empty()) &&
         !needsConstants(Source);
}

bool dropData(Key &Known, CallBase &Call, const Specialization &Callee,
              KnownMemory &Memory) {
  Function &Source = *Callee.Set->Source;
  auto IsNew = [&](const ArgumentFact &Fact) {
    return !Callee.Known.find(Fact.ArgNo);
  };
  SmallVector<std::string> Parameters;
  for (const ArgumentFact &Fact : make_filter_range(Known.facts(), IsNew))
    if (Argument &Formal = *Source.getArg(Fact.ArgNo);
        isData(Fact, Formal, Memory))
      Parameters.push_back(marks::parameterName(Formal));
  if (Parameters.empty() || needsConstant(Call) || !mayGrowByData(Source))
    return false;
  // The length of a view goes with its start, and what only follows with both.
  Key Rest = Callee.Known;
  for (const ArgumentFact &Fact : make_filter_range(Known.facts(), IsNew))
    if (Argument &Formal = *Source.getArg(Fact.ArgNo);
        isDemanded(Formal) &&
        !is_contained(Parameters, marks::parameterName(Formal)))
      Rest.add(Fact);
  Rest.KeepsSignature = Known.KeepsSignature;
  Known = Rest;
  return true;
}

} // namespace calltailor
