calltailor_add_layer(common FOLDER . SOURCES GPURuntime.cpp IRMarks.cpp Options.cpp)

# Every layer reuses this header. Compat.h must be in each object; see there.
target_precompile_headers(calltailor-common PRIVATE Compat.h
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/TargetLibraryInfo.h> <llvm/Analysis/TargetTransformInfo.h>
  <llvm/Analysis/ValueTracking.h> <llvm/IR/DiagnosticInfo.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
