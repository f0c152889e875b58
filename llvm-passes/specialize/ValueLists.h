// ValueLists.h: replaces a body by one run-time test of all its value lists.
//
//   f(a (1, 2), b (true, false)) { ... }
//     =>  f(a, b) { a == 1 ? (b ? f.1.true() : f.1.false()) : a == 2 ? ... }
//
// Invariant: the test runs once, on entry, and every way out of it calls a copy
// for which the outcome of the test holds.
#pragma once

#include "llvm-passes/specialize/Budget.h"

namespace calltailor {

/// Whether the list of \p Formal can be tested only for a value that all
/// threads agree on, and \p Actual is one.
bool enablesTest(llvm::Value &Actual, const llvm::Argument &Formal,
                 const CopyTable &Table);

/// Whether \p Caller has already found \p Actual to be none of the values that
/// \p Formal lists.
bool hasFailedTest(llvm::Value &Actual, const llvm::Argument &Formal,
                   const Specialization &Caller);

struct ListTest {
  struct List {
    /// The parameter, and its position in the original.
    llvm::Argument *Tested;
    unsigned Position;
    /// Empty if the budget has no room for this list.
    llvm::SmallVector<llvm::Constant *> Values;
  };
  llvm::SmallVector<List> Lists;
  /// Whether a list is still tested after another has missed.
  bool TestsEachAlone = false;
  /// Whether listed values had to be left out.
  bool IsCut = false;
  /// Whether all threads agree on the tested values.
  bool IsUniform = false;
};

MaybeRefusal whyNotTestLists(const llvm::Function &F, const ListTest &Plan);

/// The lists that \p Tester has yet to test, cut to \p Room combinations.
ListTest planListTest(const Specialization &Tester, uint64_t Room);

struct ListOutcome {
  Key Known;
  Purpose For;
};
llvm::SmallVector<ListOutcome, 0> outcomesOf(const Specialization &Tester,
                                             const ListTest &Plan);
/// Makes the body of \p Tester the test. Each outcome is a call of the tester
/// itself, which the caller must redirect.
llvm::SmallVector<std::pair<llvm::CallInst *, Key>, 0>
buildListTest(const Specialization &Tester, const ListTest &Plan);
/// What holds of the arguments of \p Tester if nothing comes of the test.
Key unlistedKey(const Specialization &Tester, const ListTest &Plan);

} // namespace calltailor
