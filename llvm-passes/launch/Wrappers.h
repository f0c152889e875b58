// Wrappers.h: sends a call of the runtime to a function that also serves the
// kernel's variants. A wrapper passes any other address on untouched, so one
// call may have a chain of them.
//
//   launch(kernel, args)   =>   launch(args.n == 16 ? kernel.16 : kernel, args)
//   set(kernel, limit)     =>   the same, and set(kernel.16, limit)
//   ask(kernel)            =>   min(the same, ask(kernel.16))
//
// Invariant: a variant is launched only if it has had every setting and every
// query that its kernel has had. For that the kernel counts both, and so does
// each variant, in the word whose address is its handle. All files share these
// words by name, so one that cannot reach a variant only has to count. A launch
// that a variant fails is repeated with the general kernel, and one that a
// graph captures has only that.
#pragma once

#include "llvm-passes/launch/RuntimeCall.h"

namespace calltailor {

/// What the file that defines a kernel knows of its variants. For any other
/// file, either may turn out to be null at the link.
struct Directory {
  /// pick(array of pointers to the arguments, threads of the block) gives a
  /// handle, or null.
  llvm::Constant *Picker;
  /// For each variant its handle and its bound, and then a null handle.
  llvm::Constant *Table;

  static Directory none(llvm::LLVMContext &Context);
  static llvm::FunctionType *pickerType(llvm::LLVMContext &Context);
  static llvm::StructType *rowType(llvm::LLVMContext &Context);
};

void wrapLaunch(const RuntimeCall &Launch, llvm::GlobalValue &Handle,
                const Directory &Variants);
/// For a setting or a query.
void passOn(const RuntimeCall &Setting, llvm::GlobalValue &Handle,
            const Directory &Variants);

} // namespace calltailor
