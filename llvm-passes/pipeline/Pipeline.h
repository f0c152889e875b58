// Pipeline.h: where each pass runs, and under which name.
#pragma once

#include "llvm-passes/support/PipelineContext.h"

#include "llvm/IR/PassManager.h"

#include <functional>

namespace llvm {
class PassBuilder;
class PipelineTuningOptions;
} // namespace llvm

namespace calltailor {

/// Adds the passes to every pipeline that \p Builder makes. \p Compile is the
/// phase of a pipeline that compiles one file, which only a front end knows.
void registerPasses(llvm::PassBuilder &Builder,
                    LTOPhase Compile = LTOPhase::None,
                    Scope Within = Scope::Pipeline);

/// Does our work where the driver has split the compile, and leaves the real
/// pipeline to a step without the plugin. It adds no instrumentation.
void runEarlyPipeline(llvm::Module &M, llvm::PassBuilder &Compiler,
                      const PipelineContext &Where,
                      const llvm::PipelineTuningOptions &Tuning);

/// Says that a front end in this process calls registerPasses itself, so that
/// the library of passes stays out if it is loaded too.
void announceFrontEnd();
bool hasFrontEnd();

/// Calls \p Work once, before the first pass that runs, whichever that is. This
/// is the only hook in a pipeline that has no extension points.
void beforeFirstPass(llvm::PassBuilder &Builder,
                     std::function<void(llvm::Module &)> Work);

} // namespace calltailor
