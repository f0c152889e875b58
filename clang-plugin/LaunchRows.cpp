#include "clang-plugin/LaunchRows.h"

#include "clang-plugin/ASTSupport.h"
#include "clang-plugin/KernelLaunches.h"
#include "clang-plugin/ParameterMarks.h"
#include "common/Limits.h"

#include "clang/AST/ASTContext.h"

#include <set>

using namespace clang;

namespace calltailor {
namespace {

struct Row {
  /// Four for each constant; see Annotation::Launches.
  std::vector<int64_t> Constants;
  int64_t Threads = 0;
};

} // namespace

static bool canVary(const ParmVarDecl &Param) {
  return isMarked(Param) && whyNoLaunchConstant(Param).empty();
}

static std::vector<int64_t> constantsOf(const ParmVarDecl &Param,
                                        const Guess &Value) {
  std::vector<int64_t> Found;
  bool IsStruct = Param.getType()->isRecordType();
  uint64_t Size = sizeInBytes(Param.getType(), Param.getASTContext());
  for (const auto &[Offset, One] : Value.Parts)
    if (std::optional<int64_t> Bits = One.bits();
        Bits && Found.size() < 4 * limits::LaunchFields &&
        (IsStruct ? Offset + One.Size <= Size : Offset == 0))
      Found.insert(Found.end(),
                   {Param.getFunctionScopeIndex(), static_cast<int64_t>(Offset),
                    IsStruct ? static_cast<int64_t>(One.Size) : 0, *Bits});
  return Found;
}

/// 0 if it is unknown, or would bound nothing. The author's own bound wins.
static int64_t threadsOf(const FunctionDecl &Kernel, const Guess &Block) {
  int64_t Threads = 1,
          Most = Kernel.getASTContext().getLangOpts().GPUMaxThreadsPerBlock;
  for (uint64_t Offset : {0, 4, 8})
    Threads *=
        std::clamp<int64_t>(Block.at(Offset).bits().value_or(0), 0, Most);
  return Threads < Most &&
                 llvm::none_of(
                     Kernel.attrs(),
                     llvm::IsaPred<CUDALaunchBoundsAttr,
                                   AMDGPUFlatWorkGroupSizeAttr,
                                   AMDGPUWavesPerEUAttr, ReqdWorkGroupSizeAttr>)
             ? Threads
             : 0;
}

/// Where a listed argument is a side of the block too, each value of the list
/// is a launch of its own.
static void addRows(const FunctionDecl &Kernel, const FoundLaunch &Launch,
                    std::vector<Row> &Rows) {
  Row Own{{}, threadsOf(Kernel, Launch.Block)};
  for (auto [Param, Arg] : llvm::zip(Kernel.parameters(), Launch.Args)) {
    if (!canVary(*Param))
      continue;
    llvm::append_range(Own.Constants, constantsOf(*Param, Arg));
    size_t Symbol = Arg.at().Symbol;
    auto IsSame = [&](auto &Part) { return Part.second.Symbol == Symbol; };
    SmallVector<int64_t, 0> Listed = listedIntegers(*Param);
    if (Symbol == 0 || Listed.empty() ||
        llvm::none_of(Launch.Block.Parts, IsSame))
      continue;
    for (int64_t Value : Listed) {
      FoundLaunch One = Launch;
      Scalar Known{APValue(llvm::APSInt::get(Value)), sizeof Value};
      One.Args[Param->getFunctionScopeIndex()].Parts[0] = Known;
      for (auto &Part : llvm::make_filter_range(One.Block.Parts, IsSame))
        Part.second = Known;
      if (Rows.size() < limits::LaunchingCopies)
        addRows(Kernel, One, Rows);
    }
    return;
  }
  Rows.push_back(std::move(Own));
}

SmallVector<int64_t, 0> rowsOf(const FunctionDecl &Kernel,
                               ArrayRef<const FoundLaunch *> Launches,
                               bool AreAll) {
  std::vector<Row> Rows;
  for (const FoundLaunch *One : Launches)
    addRows(Kernel, *One, Rows);
  SmallVector<int64_t, 0> Integers;
  std::set<std::pair<std::vector<int64_t>, int64_t>> Seen;
  auto Add = [&](const std::vector<int64_t> &Constants, int64_t Threads) {
    if (!Seen.insert({Constants, Threads}).second)
      return;
    Integers.append({Threads, static_cast<int64_t>(Constants.size())});
    llvm::append_range(Integers, Constants);
  };
  // Another launch may have any block, and so may one whose guess is wrong.
  for (const FoundLaunch *One : Launches)
    for (const Scalar &Side : llvm::make_second_range(One->Block.Parts))
      AreAll &= !Side.IsDoubtful;
  if (!AreAll && !Rows.empty()) {
    Add({}, 0);
    for (const Row &One : Rows)
      Add(One.Constants, 0);
  }
  for (const Row &One : Rows)
    Add(One.Constants, One.Threads);
  return Integers;
}

std::string whyMissed(const FunctionDecl &Kernel, const FoundLaunch *Launch) {
  for (auto [Index, Param] : llvm::enumerate(Kernel.parameters())) {
    if (!canVary(*Param))
      continue;
    SmallVector<int64_t, 0> Listed = listedIntegers(*Param);
    std::vector<int64_t> Given = Launch && Index < Launch->Args.size()
                                     ? constantsOf(*Param, Launch->Args[Index])
                                     : std::vector<int64_t>();
    std::string Parameter =
        "parameter " + (Param->getIdentifier()
                            ? "'" + Param->getName().str() + "'"
                            : std::to_string(Index + 1));
    if (Given.empty() && Listed.empty())
      return Launch
                 ? "no constant is found for " + Parameter + " at this launch"
                 : "its address is not followed from here to a launch; give " +
                       Parameter + " a value list";
    if (!Given.empty() && !Kernel.isDefined() &&
        !llvm::is_contained(Listed, Given.back()))
      return "it is defined in another file; put the value in its list";
  }
  return "";
}

} // namespace calltailor
