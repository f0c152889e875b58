#include "llvm-passes/support/TrialMachine.h"

#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace calltailor {

std::unique_ptr<TargetMachine> machineFor(Module &M, OptimizationLevel Level) {
  std::string Message;
  const Target *Found =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Message);
  auto Model = find_if(M, [](Function &F) { return !F.isDeclaration(); });
  if (!Found || !Found->hasMCAsmBackend() || Model == M.end())
    return nullptr;
  TargetOptions Options;
  if (auto *ABI = dyn_cast_or_null<MDString>(M.getModuleFlag("target-abi")))
    Options.MCOptions.ABIName = ABI->getString();
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      M.getTargetTriple(),
      Model->getFnAttribute("target-cpu").getValueAsString(),
      Model->getFnAttribute("target-features").getValueAsString(), Options,
      M.getPICLevel() == PICLevel::NotPIC ? std::nullopt
                                          : std::optional(Reloc::PIC_),
      M.getCodeModel(),
      CodeGenOpt::getLevel(static_cast<int>(Level.getSpeedupLevel()))
          .value_or(CodeGenOptLevel::Default)));
}

} // namespace calltailor
