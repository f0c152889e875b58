# Compiled once, for both plugins.
add_library(calltailor-pass-objects OBJECT
  Pipeline.cpp
  analysis/ConstantFolder.cpp
  eliminate/Devirtualize.cpp
  eliminate/EliminateCalls.cpp
  eliminate/Flatten.cpp
  eliminate/Probe.cpp
  evaluate/Evaluate.cpp
  evaluate/Expand.cpp
  evaluate/Steering.cpp
  evaluate/Trace.cpp
  implement/Conventions.cpp
  implement/Implement.cpp
  implement/Library.cpp
  implement/OwnCode.cpp
  implement/Replace.cpp
  implement/Service.cpp
  implement/Trades.cpp
  internalize/Internalize.cpp
  specialize/BodyHash.cpp
  specialize/CopyTable.cpp
  specialize/Decide.cpp
  specialize/Dispatch.cpp
  specialize/Explain.cpp
  specialize/HoldMarked.cpp
  specialize/Image.cpp
  specialize/Instantiate.cpp
  specialize/KnownValues.cpp
  specialize/LinkTime.cpp
  specialize/PointerUses.cpp
  specialize/Redirect.cpp
  specialize/Specialize.cpp
  specialize/TailCycles.cpp
  support/Calls.cpp
  support/Constants.cpp
  support/Copyable.cpp
  support/DeadFunctions.cpp
  support/Hold.cpp
  support/InlineAssembly.cpp
  support/LibraryGuards.cpp
  support/LocalCopy.cpp
  support/Report.cpp
  support/StackFrame.cpp
  support/Stage.cpp)
calltailor_configure(calltailor-pass-objects)
target_precompile_headers(calltailor-pass-objects PRIVATE ${PROJECT_SOURCE_DIR}/common/Compat.h
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/DiagnosticInfo.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)

calltailor_add_plugin(calltailor-passes calltailor-passes PassPlugin.cpp)
