#include "llvm-passes/support/LibraryGuards.h"

#include "common/Compat.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace llvm;

namespace calltailor {

/// LoopIdiomRecognize makes these, and leaves a function alone altogether if it
/// is named as one of them, since they may be built on one another.
constexpr StringLiteral LoopIdioms[] = {"memset", "memcpy", "memmove", "strlen",
                                        "wcslen"};

/// LLVM makes these out of other calls, often once an argument is constant.
constexpr StringLiteral RewriteTargets[] = {
    "bcmp",   "calloc", "exp10",  "exp2",   "fputc",   "fputs",
    "fwrite", "ldexp",  "memchr", "memcmp", "memrchr", "putchar",
    "puts",   "stpcpy", "strchr", "strcpy", "strncmp", "strncpy"};

static bool runsAsPartOf(Function &F, StringRef Name) {
  Function *Definition = F.getParent()->getFunction(Name);
  if (!Definition || Definition->isDeclarationForLinker())
    return false;
  SmallSetVector<Function *, 8> Reached;
  Reached.insert(Definition);
  for (size_t Next = 0; Next < Reached.size() && !Reached.contains(&F); ++Next)
    for (CallBase *Call : realCallsIn(*Reached[Next]))
      if (Function *Callee = directCallee(*Call))
        Reached.insert(Callee);
  return Reached.contains(&F);
}

/// As in expf, which may be written as (float)exp(x).
static bool isFloatLibraryFunction(const Function &F) {
  LibFunc Known = NotLibFunc;
  return F.getReturnType()->isFloatTy() && F.getName().ends_with("f") &&
         TargetLibraryInfo(
             TargetLibraryInfoImpl(compat::tripleOf(*F.getParent())))
             .getLibFunc(F.getName(), Known);
}

SmallVector<std::string, 0> libraryGuardsOf(Function &F) {
  SmallVector<std::string, 0> Guards;
  if (F.hasFnAttribute("no-builtins"))
    return Guards;
  auto Forbid = [&](StringRef Name) {
    Guards.push_back(("no-builtin-" + Name).str());
  };
  if (any_of(LoopIdioms, [&](StringRef Name) { return runsAsPartOf(F, Name); }))
    for_each(LoopIdioms, Forbid);
  for (StringRef Name : RewriteTargets)
    if (runsAsPartOf(F, Name))
      Forbid(Name);
  if (isFloatLibraryFunction(F))
    Forbid(F.getName());
  return Guards;
}

} // namespace calltailor
