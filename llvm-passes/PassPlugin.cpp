// PassPlugin.cpp: the entry point for opt, lld and clang -fpass-plugin.
#include "common/Compat.h"
#include "llvm-passes/pipeline/Pipeline.h"

#include CALLTAILOR_PASS_PLUGIN_HEADER

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  llvm::PassPluginLibraryInfo Info{};
  Info.APIVersion = LLVM_PLUGIN_API_VERSION;
  Info.PluginName = "calltailor";
  Info.PluginVersion = CALLTAILOR_RELEASE;
  Info.RegisterPassBuilderCallbacks = [](llvm::PassBuilder &Builder) {
    if (!calltailor::hasFrontEnd())
      calltailor::registerPasses(Builder);
  };
  return Info;
}
