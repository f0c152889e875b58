// Service.h: which function serves which, from the first step to the last.
#pragma once

#include "llvm-passes/support/Report.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace calltailor {

constexpr Reporter ImplementReport("calltailor-implement");
constexpr llvm::StringLiteral ImplementOwner = "implement";

struct Service {
  /// The served function or intrinsic, whose declaration may be gone by now.
  std::string Name;
  /// See operationOf.
  std::string Operation;
  /// The scalar implementation and then the vector forms.
  llvm::SmallVector<llvm::Function *, 2> Forms;
  /// The body that the served function had, if it had one.
  llvm::Function *OwnBody = nullptr;

  llvm::Function &scalar() const { return *Forms.front(); }
  llvm::ArrayRef<llvm::Function *> vectors() const {
    return llvm::ArrayRef(Forms).drop_front();
  }
  /// The attribute of the functions whose calls must reach the original.
  std::string exemption() const { return "calltailor-within-" + Name; }
};

/// Removes each !implementedby, and returns those that are well formed.
llvm::SmallVector<Service, 0>
takeMarkedServices(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses);

/// The record in the module, which also keeps the functions alive.
void storeService(llvm::Module &M, const Service &Served);
llvm::SmallVector<Service, 0> storedServices(llvm::Module &M);
bool hasStoredServices(const llvm::Module &M);
void dropStoredServices(llvm::Module &M);

} // namespace calltailor
