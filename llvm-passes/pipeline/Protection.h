// Protection.h: the one owner of every change that only fends off the
// optimizer. A function has one record, which names its protections and what
// they changed. Invariant: when a pipeline ends, nothing of them is left but
// ThinLTO's import.
#pragma once

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace calltailor {

/// Protection.cpp lists the tricks behind each, with the pass that they stop.
enum class Protection : uint8_t {
  /// It keeps its body, signature and marks, and each call stays a call.
  Marked,
  /// For the time before our specializer starts.
  UntilSpecializer,
  /// For the time in which LLVM's own specializer runs.
  FromFunctionSpecializer,
  /// A copy whose calls may yet move to another copy.
  OpenCopy,
  /// Each call of an implementation stays a call.
  Implementation,
  /// A function that is to look for run-time copies keeps its calls till then.
  UntilEntryTest,
  /// A general body that the link will copy stays as it is.
  UntilFullLink,
  /// It is built for size, but its copies have been found to be smaller.
  ForEvaluation,
  /// A general body can be imported. This one is stored in bitcode.
  ThinImport,
  /// Its callers learn nothing from its body.
  CalledBySealed,
};

void protect(llvm::Function &F, Protection Why);
bool isProtected(const llvm::Function &F, Protection Why);
/// Whether \p F has noinline once nothing is protected.
bool hasOwnNoInline(const llvm::Function &F);
/// Returns whether \p F had that protection.
bool restore(llvm::Function &F, Protection Why);
/// Also ends what keepAlive does for \p Why. Returns the functions that had it.
llvm::SmallVector<llvm::Function *> restoreAll(llvm::Module &M, Protection Why);

/// A call has a record too, which stays with it when it is moved or redirected.
enum class CallProtection : uint8_t {
  /// It is not inlined, though it has alwaysinline. This goes with Marked.
  NotForced,
  /// It is not duplicated, and so its function is inlined at most once.
  Single,
  /// It is not inlined when its target becomes known.
  Indirect,
  /// It is not inlined, since it leaves a sealed import.
  FromSealed,
};

void protect(llvm::CallBase &Call, CallProtection Why);
/// Returns the functions that had such calls.
llvm::SmallVector<llvm::Function *> restoreAll(llvm::Module &M,
                                               CallProtection Why);
/// Whether \p Call will have to be inlined once nothing is protected.
bool isForced(const llvm::CallBase &Call);

/// Whether \p V is what keepAlive has made.
bool isKeeper(const llvm::Value &V, Protection Why);
/// Whether anything in \p M is kept alive for \p Why.
bool keepsAlive(const llvm::Module &M, Protection Why);
/// Gives what ThinLTO has imported the protection UntilSpecializer: the
/// functions into which a constant may follow, and the constants.
void protectImports(llvm::Module &M);

/// Keeps \p Values in the module. A kept function counts as called from unknown
/// places, so its signature, convention and view of its arguments stay.
void keepAlive(llvm::Module &M, llvm::ArrayRef<llvm::Constant *> Values,
               Protection Why);

/// Makes ThinLTO import \p Callees, whatever their size, where \p Caller is.
void requestImports(llvm::Function &Caller,
                    llvm::DenseSet<llvm::GlobalValue::GUID> Callees);

/// The same for constants.
void requestImports(llvm::Function &Caller,
                    llvm::ArrayRef<llvm::Constant *> Data);

/// The name of something that is still protected, or nothing.
std::optional<std::string> findProtected(const llvm::Module &M,
                                         bool MayAwaitImport);

} // namespace calltailor
