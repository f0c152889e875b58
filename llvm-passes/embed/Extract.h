// Extract.h: makes the bitcode that a program carries for a marked function.
//
//   static int calls;                      extern int calls.local;
//   static int get(int i) { ... }    =>    available_externally get.local ...
//
// Invariant: the bitcode defines no symbol. Its bodies and initializers are
// only there to be read, and each name is bound to the program's own address.
#pragma once

#include "llvm-passes/embed/Reach.h"

#include "llvm/ADT/SmallString.h"

namespace calltailor {

/// The names that a copy may need beside those of its reach, and what they
/// stand for. They take precedence.
using Bindings = llvm::SmallVector<std::pair<std::string, llvm::Constant *>, 0>;

struct Extract {
  llvm::SmallString<0> Bitcode;
  /// In the order of the bitcode's list. For a thread-local variable, the
  /// program must give a function that returns its address.
  llvm::SmallVector<llvm::Constant *, 0> Symbols;
  /// Those of them that a copy can only call.
  llvm::SmallPtrSet<const llvm::Constant *, 16> OnlyCalled;
};

class Extractor {
public:
  /// Copying a module takes time for all that it declares, so one copy serves
  /// for \p All. Their unnamed symbols get names.
  Extractor(llvm::Module &M, llvm::ArrayRef<Reach> All, unsigned SpeedLevel);

  Extract extract(const Reach &One, const Bindings &More) const;

private:
  std::unique_ptr<llvm::Module> Shared;
};

} // namespace calltailor
