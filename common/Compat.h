// Compat.h: the only C++ file that branches on the LLVM major version.
// Targets that use Clang define CALLTAILOR_WITH_CLANG to get the second half.
#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#define CALLTAILOR_PASS_PLUGIN_HEADER "llvm/Plugins/PassPlugin.h"
#else
#define CALLTAILOR_PASS_PLUGIN_HEADER "llvm/Passes/PassPlugin.h"
#endif

// APFloat's inline code refers to these variables, which LLVM 19 lacks. If they
// were not weak, loading would fail there before HostCheck.cpp could say why.
#if LLVM_VERSION_MAJOR >= 22
asm(".weak _ZN4llvm11APFloatBase13semIEEEdoubleE");
asm(".weak _ZN4llvm11APFloatBase18semPPCDoubleDoubleE");
#endif

namespace calltailor::compat {

/// What GEPOperator::collectOffset fills.
#if LLVM_VERSION_MAJOR >= 20
using VariableOffsets = llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4>;
#else
using VariableOffsets = llvm::MapVector<llvm::Value *, llvm::APInt>;
#endif

inline llvm::Triple tripleOf(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple());
}

inline void setDoesNotCapture(llvm::Argument &Arg) {
#if LLVM_VERSION_MAJOR >= 21
  Arg.addAttr(llvm::Attribute::getWithCaptureInfo(Arg.getContext(),
                                                  llvm::CaptureInfo::none()));
#else
  Arg.addAttr(llvm::Attribute::NoCapture);
#endif
}

/// \p Expander is SCEVExpander.
template <class Expander, class Evolution>
Expander makeExpander(Evolution &For,
                      [[maybe_unused]] const llvm::DataLayout &Layout) {
#if LLVM_VERSION_MAJOR >= 22
  return Expander(For, "turns");
#else
  return Expander(For, Layout, "turns");
#endif
}

/// What __launch_bounds__ does to a kernel for NVPTX.
inline void setMostThreads(llvm::Function &Kernel, unsigned Threads) {
#if LLVM_VERSION_MAJOR >= 21
  Kernel.addFnAttr("nvvm.maxntid", std::to_string(Threads));
#else
  llvm::LLVMContext &Context = Kernel.getContext();
  Kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          Context, {llvm::ValueAsMetadata::get(&Kernel),
                    llvm::MDString::get(Context, "maxntidx"),
                    llvm::ValueAsMetadata::get(llvm::ConstantInt::get(
                        llvm::Type::getInt32Ty(Context), Threads))}));
#endif
}

/// Calls \p Work with an empty import list of \p Importer, and with what
/// lto::thinBackend takes after its map of modules.
template <class Importer, class Callback> auto withImportList(Callback Work) {
#if LLVM_VERSION_MAJOR >= 20
  typename Importer::ImportIDTable IDs;
  typename Importer::ImportMapTy Imports(IDs);
  return Work(Imports, /*CodeGenOnly=*/false);
#else
  typename Importer::ImportMapTy Imports;
  return Work(Imports);
#endif
}

inline bool isGPU(const llvm::Module &M) {
  llvm::Triple Target = tripleOf(M);
  return Target.isAMDGPU() || Target.isNVPTX();
}

} // namespace calltailor::compat

#ifdef CALLTAILOR_WITH_CLANG
#include "clang/Sema/ParsedAttr.h"

namespace calltailor::compat {

inline clang::IdentifierInfo *identifierOf(const clang::IdentifierLoc &Name) {
#if LLVM_VERSION_MAJOR >= 21
  return Name.getIdentifierInfo();
#else
  return Name.Ident;
#endif
}

inline clang::SourceLocation locationOf(const clang::IdentifierLoc &Name) {
#if LLVM_VERSION_MAJOR >= 21
  return Name.getLoc();
#else
  return Name.Loc;
#endif
}

} // namespace calltailor::compat
#endif
