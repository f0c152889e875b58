#include "llvm-passes/eliminate/KernelCost.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace calltailor {

bool KernelCost::mayBeWorseThan(const KernelCost &Before) const {
  auto MayExceed = [](std::optional<uint64_t> A, std::optional<uint64_t> B) {
    return !A || !B || *A > *B;
  };
  constexpr uint64_t FreeScalars =
      80; // They limit the occupancy on no processor.
  return MayExceed(Before.Occupancy, Occupancy) ||
         (IsDerived && MayExceed(ScalarRegisters, FreeScalars) &&
          MayExceed(ScalarRegisters, Before.ScalarRegisters)) ||
         MayExceed(Spills, Before.Spills) ||
         MayExceed(ScalarSpills, Before.ScalarSpills) ||
         // With a dynamic stack, the scratch figure is no bound.
         (!Before.DynamicStack && MayExceed(Scratch, Before.Scratch));
}

bool KernelCost::isBetterThan(const KernelCost &Before) const {
  auto IsLess = [](std::optional<uint64_t> A, std::optional<uint64_t> B) {
    return A && B && *A < *B;
  };
  // The few bytes of a frame do not count beside a large array.
  uint64_t Slack = Scratch.value_or(0) / 8;
  return IsLess(Before.Occupancy, Occupancy) || IsLess(Spills, Before.Spills) ||
         (Scratch && IsLess(*Scratch + Slack, Before.Scratch)) ||
         (Before.DynamicStack && !DynamicStack);
}

std::string KernelCost::describe() const {
  auto Text = [](std::optional<uint64_t> Figure) {
    return Figure ? std::to_string(*Figure) : "unknown";
  };
  return "occupancy " + Text(Occupancy) + ", " + Text(Registers) + " VGPRs, " +
         Text(Spills) + " spills, " + Text(ScalarSpills) + " scalar spills, " +
         Text(Scratch) + " scratch bytes" +
         (DynamicStack ? " and a dynamic stack" : "");
}

namespace {

/// Reads the remarks behind -Rpass-analysis=kernel-resource-usage.
struct OccupancyHandler final : DiagnosticHandler {
  explicit OccupancyHandler(StringMap<std::string> &Found) : Found(Found) {}

  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Pass == "kernel-resource-usage";
  }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getKind() != DK_MachineOptimizationRemarkAnalysis)
      return true;
    const auto &Remark =
        static_cast<const DiagnosticInfoOptimizationBase &>(Info);
    for (const auto &Field : Remark.getArgs())
      if (Field.Key == "Occupancy")
        Found[Remark.getFunction().getName()] = Field.Val;
    return true;
  }

  StringMap<std::string> &Found;
};

} // namespace

CostReader::CostReader(LLVMContext &Context) {
  Context.setDiagnosticHandler(std::make_unique<OccupancyHandler>(Occupancies));
}

/// The expression is "occupancy(most waves, granule of registers, registers in
/// all, generation, waves that LDS allows, scalar registers, vector
/// registers)".
static void readOccupancy(StringRef Text, KernelCost &Cost) {
  if (uint64_t Number = 0; !Text.getAsInteger(10, Number))
    Cost.Occupancy = Number;
  if (!Text.consume_front("occupancy(") || !Cost.Registers)
    return;
  std::array<uint64_t, 5> Numbers{};
  for (uint64_t &Number : Numbers)
    if (Text.consumeInteger(10, Number) || Number == 0 ||
        !Text.consume_front(", "))
      return;
  auto [Most, Granule, InAll, Generation, Allowed] = Numbers;
  uint64_t Fitting =
      InAll / alignTo(std::max<uint64_t>(*Cost.Registers, 1), Granule);
  Cost.Occupancy = std::min({Most, Allowed, std::max<uint64_t>(Fitting, 1)});
  Cost.IsDerived = true;
}

// Unlike the remarks, the metadata is written when all callees have their
// figures.
KernelCosts CostReader::finish(StringRef Assembly) const {
  msgpack::Document Metadata;
  if (!Metadata.fromYAML(Assembly.rsplit("\t.amdgpu_metadata")
                             .second.split("\t.end_amdgpu_metadata")
                             .first) ||
      !Metadata.getRoot().isMap())
    return {};
  KernelCosts Found;
  for (msgpack::DocNode &Node :
       Metadata.getRoot().getMap()["amdhsa.kernels"].getArray(
           /*Convert=*/true)) {
    msgpack::MapDocNode &Kernel = Node.getMap(/*Convert=*/true);
    auto Figure = [&](StringRef Key) {
      msgpack::DocNode &Value = Kernel[Key];
      return Value.getKind() == msgpack::Type::UInt
                 ? std::optional(Value.getUInt())
                 : std::nullopt;
    };
    std::string Name = Kernel[".name"].toString();
    KernelCost &Cost = Found[Name];
    Cost.Registers = Figure(".vgpr_count");
    Cost.ScalarRegisters = Figure(".sgpr_count");
    Cost.Spills = Figure(".vgpr_spill_count");
    Cost.ScalarSpills = Figure(".sgpr_spill_count");
    Cost.Scratch = Figure(".private_segment_fixed_size");
    msgpack::DocNode &Dynamic = Kernel[".uses_dynamic_stack"];
    Cost.DynamicStack =
        Dynamic.getKind() == msgpack::Type::Boolean && Dynamic.getBool();
    readOccupancy(Occupancies.lookup(Name), Cost);
  }
  return Found;
}

} // namespace calltailor
