// KeyWords.h: the 64-bit words that stand for a function's marked arguments.
#pragma once

#include "common/JitSite.h"

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// The words that \p Arg itself takes. 0 if it is no value.
unsigned wordsFor(const llvm::Argument &Arg);

struct KeyWordInfo {
  const llvm::Argument *Of;
  jit::KeyWord::Kind Is;
  unsigned Bits;
};
llvm::SmallVector<KeyWordInfo> describeKey(const llvm::Function &Marked);

/// The words of a call of \p Marked with \p Arguments, in the same order. A
/// FieldPointer is as the call has it.
llvm::SmallVector<llvm::Value *>
keyWordsOf(llvm::IRBuilder<> &Builder, const llvm::Function &Marked,
           llvm::ArrayRef<llvm::Value *> Arguments);
/// The same, stored in \p Array.
void storeKey(llvm::IRBuilder<> &Builder, const llvm::Function &Marked,
              llvm::ArrayRef<llvm::Value *> Arguments, llvm::Value &Array);

/// Takes from the struct keys of \p F the fields that it never reads.
void dropUnreadFields(llvm::Function &F);

} // namespace calltailor
