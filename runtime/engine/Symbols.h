// Symbols.h: the address in the running program of each name that a copy uses.
#pragma once

#include "common/JitSite.h"
#include "runtime/engine/Program.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

#include <map>

namespace calltailor::jit {

constexpr const char *HostTriple = "x86_64-unknown-linux-gnu";

class Symbols {
public:
  /// \p M is the bitcode of the request.
  Symbols(llvm::Module &M, Program &Running);

  llvm::Function &marked() const { return *Marked; }
  void add(llvm::StringRef Name, uint64_t Address) { ByName[Name] = Address; }
  bool lists(const llvm::GlobalValue &Symbol) const;
  /// 0 if the name is not listed.
  uint64_t listed(llvm::StringRef Name) const { return ByName.lookup(Name); }
  /// Also finds the library functions that LLVM makes up calls of.
  std::optional<uint64_t> resolve(llvm::StringRef Name) const;

  /// The function at \p Address or the place within a vtable, if it is sure to
  /// be that. Only until the module's symbols change.
  llvm::Constant *identify(uint64_t Address) const;

private:
  const llvm::StringMap<uint64_t> &Helpers;
  llvm::Function *Marked = nullptr;
  llvm::StringMap<uint64_t> ByName;
  /// Null where the linker has given two symbols one address.
  std::map<uint64_t, llvm::GlobalObject *> ByAddress;
};

} // namespace calltailor::jit
