// Host.h: all that the engine asks of its client. The defaults are those of a
// compiler, which has the whole module and reads initializers.
#pragma once

#include "common/Limits.h"
#include "llvm-passes/support/Remarks.h"
#include "llvm-passes/support/Simplify.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace calltailor {

/// What \p Variable holds for as long as any copy runs, or null.
inline llvm::Constant *constantContentsOf(llvm::GlobalVariable &Variable) {
  return Variable.isConstant() && Variable.hasDefinitiveInitializer()
             ? Variable.getInitializer()
             : nullptr;
}

class Host {
public:
  virtual ~Host() = default;

  virtual llvm::OptimizationLevel level() const = 0;
  virtual llvm::FunctionAnalysisManager &analyses() = 0;

  virtual void simplify(llvm::Function &F, Simplification How) {
    simplifyFunction(F, How, analyses());
  }

  /// Whether the engine may put the body of a function in place of a call.
  virtual bool mayInline(const llvm::Function &) { return true; }
  /// Whether the user has asked that \p F be not inlined.
  virtual bool isNoInline(const llvm::Function &F) {
    return F.hasFnAttribute(llvm::Attribute::NoInline);
  }
  /// Only a program that runs can see the read-only memory of other files.
  virtual bool readsProgramMemory() const { return false; }
  /// What a load from such memory finds, or null.
  virtual llvm::Constant *readProgramMemory(llvm::Constant &, llvm::Type &) {
    return nullptr;
  }
  /// Whether a link may yet bring the bodies of other files.
  virtual bool awaitsLink() const { return false; }
  /// Why a declaration has no body here, and what would give it one.
  virtual Reason whyNoBody() const { return Reason::NoBody; }
  /// The size that one evaluated function may have.
  virtual uint64_t largestLoop() const { return limits::EvaluatedSize; }
  /// Told the steps of each evaluation. Returns whether more may follow.
  virtual bool allowsSteps(uint64_t) { return true; }
  /// Where the solver's states are to be printed, or null.
  virtual llvm::raw_ostream *statePrinter() { return nullptr; }
  /// Asked before each new copy that the budget has admitted.
  virtual bool allowsCopyOf(const llvm::Function &) { return true; }
  virtual bool wantsRemarks(const llvm::Function &F) {
    return SpecializeReport.wantsRemarks(F);
  }
  virtual void report(const Remark &Message) { SpecializeReport.emit(Message); }

  void reportMissed(const Place &At, const llvm::GlobalValue &Subject,
                    llvm::StringRef Outcome, const Refusal &Why) {
    report({At, Subject, Outcome, Why.text(), Remark::Kind::Missed});
  }
  /// Drops what is cached about \p F.
  void invalidate(llvm::Function &F) {
    analyses().invalidate(F, llvm::PreservedAnalyses::none());
  }
};

} // namespace calltailor
