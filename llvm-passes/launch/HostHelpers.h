// HostHelpers.h: small pieces of the host code that the passes write.
#pragma once

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// Windows has none.
bool hasWeakReferences(const llvm::Module &M);

/// A local function with an empty entry block, named after the kernel.
llvm::Function &addHelper(llvm::GlobalValue &Handle, llvm::StringRef Job,
                          llvm::FunctionType *Type);
llvm::BasicBlock *addBlock(llvm::Function &F);
/// Goes on in a new block if \p Condition holds, and in \p Otherwise if not.
void require(llvm::IRBuilderBase &Builder, llvm::Value *Condition,
             llvm::BasicBlock *Otherwise);

/// A word that is as visible as \p Handle is.
llvm::GlobalVariable &countOf(llvm::GlobalValue &Handle,
                              const llvm::Twine &Suffix, int64_t Initial);
/// The count of the kernel's own settings.
llvm::GlobalVariable &settingsOf(llvm::GlobalValue &Handle);
llvm::Value *readCount(llvm::IRBuilderBase &Builder, llvm::Value &Count);
void addToCount(llvm::IRBuilderBase &Builder, llvm::Value &Count,
                llvm::Value *Amount);

} // namespace calltailor
