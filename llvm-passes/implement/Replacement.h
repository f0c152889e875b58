// Replacement.h: which function implements which, from the first step to the
// last.
#pragma once

#include "common/IRMarks.h"

#include "llvm-passes/support/Remarks.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace calltailor {

constexpr Reporter ImplementReport("calltailor-implement");

struct Replacement {
  /// The implemented function or intrinsic, whose declaration may be gone by
  /// now.
  std::string Name;
  /// See operationOf.
  std::string Operation;
  /// The scalar implementation and then the vector variants.
  llvm::SmallVector<llvm::Function *, 2> Functions;
  /// The body that the implemented function had, if it had one.
  llvm::Function *OwnBody = nullptr;
  /// Whether the scalar implementation is ours, and only calls the original.
  bool HasOnlyVectors = false;
  /// The attribute's place in the source, or 0.
  uint64_t Location = 0;

  llvm::Function &scalar() const { return *Functions.front(); }
  llvm::ArrayRef<llvm::Function *> vectors() const {
    return llvm::ArrayRef(Functions).drop_front();
  }
  /// The attribute of the functions whose calls must reach the original.
  std::string exemption() const { return (marks::CallsOriginal + Name).str(); }
  llvm::SmallVector<llvm::Function *> exemptFunctions() const;
};

/// A warning at the attribute, that a call in \p Caller is not served.
void warnUnserved(const Replacement &R, const llvm::Function &Caller,
                  const Refusal &Why);

/// Removes each !implementedby, and returns those that are well formed.
llvm::SmallVector<Replacement, 0>
takeMarkedReplacements(llvm::Module &M,
                       llvm::FunctionAnalysisManager &Analyses);

/// The record in the module. It does not keep the functions alive.
void storeReplacement(llvm::Module &M, const Replacement &R);
llvm::SmallVector<Replacement, 0> storedReplacements(llvm::Module &M);
bool hasStoredReplacements(const llvm::Module &M);
void dropStoredReplacements(llvm::Module &M);

} // namespace calltailor
