// Compat.h: the only C++ file that branches on the LLVM major version.
// Targets that use Clang define CALLTAILOR_WITH_CLANG to get the second half.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#define CALLTAILOR_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define CALLTAILOR_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif

namespace calltailor::compat {

inline llvm::Function *declareIntrinsic(llvm::Module &M, llvm::Intrinsic::ID ID,
                                        llvm::ArrayRef<llvm::Type *> Types) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::Intrinsic::getOrInsertDeclaration(&M, ID, Types);
#else
  return llvm::Intrinsic::getDeclaration(&M, ID, Types);
#endif
}

inline llvm::Intrinsic::ID lookupIntrinsic(llvm::StringRef Name) {
#if LLVM_VERSION_MAJOR >= 22
  return llvm::Intrinsic::lookupIntrinsicID(Name);
#else
  return llvm::Function::lookupIntrinsicID(Name);
#endif
}

inline llvm::Triple tripleOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}

} // namespace calltailor::compat

#ifdef CALLTAILOR_WITH_CLANG
#include "clang/Sema/ParsedAttr.h"

namespace calltailor::compat {

inline clang::IdentifierInfo *identifierOf(const clang::IdentifierLoc &Name) {
#if LLVM_VERSION_MAJOR >= 22
  return Name.getIdentifierInfo();
#else
  return Name.Ident;
#endif
}

inline clang::SourceLocation locationOf(const clang::IdentifierLoc &Name) {
#if LLVM_VERSION_MAJOR >= 22
  return Name.getLoc();
#else
  return Name.Loc;
#endif
}

} // namespace calltailor::compat
#endif
