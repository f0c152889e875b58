// Verdicts.h: gives each marked call one remark, at its own line, once all that
// follows from it is known. It is evaluated, evaluated up to a place, only
// copied, or left alone.
#pragma once

#include "llvm-passes/specialize/CopyTable.h"
#include "llvm-passes/support/Host.h"

#include "llvm/ADT/StringSet.h"

namespace calltailor {

/// What has come of \p Copy and of the copies that it calls.
Verdict verdictOf(const Specialization &Copy);

struct VerdictText {
  llvm::StringRef Outcome;
  /// It is empty for a copy that had nothing to evaluate.
  std::string Detail;
  Remark::Kind Is;
};
VerdictText describe(const Verdict &Found);

class Verdicts {
public:
  /// The call \p At now goes to \p Copy. \p Caller is null if it is not in the
  /// table. With \p Continues, it stands for a marked call of a compile.
  void note(const Place &At, const Specialization *Caller,
            const Specialization &Copy, Host &Client, bool Continues = false);
  /// Reports all that were noted.
  void report(llvm::Module &M, Host &Client);

  void leftAlone(llvm::CallBase &Call, llvm::Function &Callee,
                 const Refusal &Why, Host &Client);
  /// \p Call stays, and its callee has become smaller.
  void pruned(llvm::CallBase &Call, llvm::Function &Callee, Host &Client);

private:
  struct Call {
    llvm::WeakVH Caller;
    llvm::DiagnosticLocation Location;
    const Specialization *Copy;
    /// It stands in a copy, so that its line may come many times.
    bool IsRepeated;
    llvm::WeakVH Original;
    std::string Values;
  };
  bool isNew(const llvm::DiagnosticLocation &At, const llvm::Twine &Text);

  llvm::SmallVector<Call, 0> Calls;
  llvm::StringSet<> Said;
};

} // namespace calltailor
