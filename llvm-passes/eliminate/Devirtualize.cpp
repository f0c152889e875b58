#include "llvm-passes/eliminate/Devirtualize.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

#include <numeric>

using namespace llvm;

namespace calltailor {

using Constants = SmallSetVector<Constant *, 8>;

/// Whether the table that the program reads has this module's address of
/// \p Entry. Another file's table has an equivalent function, but its address
/// is the same only if the linker gives both files one symbol.
static bool holdsAtRunTime(const GlobalVariable &Table, const Constant &Entry) {
  const auto *Symbol = dyn_cast<GlobalValue>(Entry.stripInBoundsOffsets());
  if (!Symbol)
    return true;
  if (Symbol->hasDLLImportStorageClass()) // The table has that of a thunk.
    return false;
  return Table.hasExactDefinition() ||
         (Table.isDSOLocal() && !Table.isDeclarationForLinker() &&
          !Symbol->hasLocalLinkage());
}

namespace {

/// Finds every constant that a pointer can be.
class PossibleValues {
public:
  explicit PossibleValues(const DataLayout &Layout) : Layout(Layout) {}

  /// Returns false if \p V can be something else too.
  bool collect(Value *V, Constants &Found) {
    SmallSetVector<Value *, 8> Sources;
    Sources.insert(V);
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      if (++Steps > limits::IndirectValues)
        return false;
      Value *Source = Sources[Next]->stripPointerCasts();
      if (auto *C = dyn_cast<Constant>(Source))
        Found.insert(C);
      else if (auto *Phi = dyn_cast<PHINode>(Source))
        Sources.insert(Phi->op_begin(), Phi->op_end());
      else if (auto *Select = dyn_cast<SelectInst>(Source))
        Sources.insert(Select->op_begin() + 1, Select->op_end());
      else if (auto *Load = dyn_cast<LoadInst>(Source);
               !Load || !Load->isSimple() || !collectEntries(*Load, Found))
        return false;
    }
    return true;
  }

private:
  /// The load reads at Offset plus some multiple of Stride from its table.
  bool collectEntries(LoadInst &Load, Constants &Found) {
    Value *Base = Load.getPointerOperand()->stripPointerCasts();
    APInt Start(Layout.getIndexTypeSizeInBits(Base->getType()), 0);
    compat::VariableOffsets Scales;
    while (auto *Element = dyn_cast<GetElementPtrInst>(Base)) {
      if (!Element->isInBounds() ||
          Layout.getIndexTypeSizeInBits(Element->getType()) !=
              Start.getBitWidth() ||
          !Element->collectOffset(Layout, Start.getBitWidth(), Scales, Start))
        return false;
      Base = Element->getPointerOperand()->stripPointerCasts();
    }
    if (!Start.isSignedIntN(32))
      return false;
    int64_t Offset = Start.getSExtValue();
    uint64_t Stride = 0;
    for (auto &[Index, Scale] : Scales)
      Stride = std::gcd(Stride, Scale.abs().getLimitedValue());
    Constants Tables;
    return collect(Base, Tables) && all_of(Tables, [&](Constant *Table) {
             return readTable(*Table, Offset, static_cast<int64_t>(Stride),
                              Load.getType(), Found);
           });
  }

  bool readTable(Constant &Start, int64_t Offset, int64_t Stride, Type *Ty,
                 Constants &Found) {
    APInt Within(Layout.getIndexTypeSizeInBits(Start.getType()), 0);
    auto *Table = dyn_cast<GlobalVariable>(
        Start.stripAndAccumulateConstantOffsets(Layout, Within, true));
    if (!Table || !Table->isConstant() || !Table->hasDefinitiveInitializer())
      return false;
    Offset += Within.getSExtValue();
    int64_t Last = Stride
                       ? static_cast<int64_t>(
                             Layout.getTypeAllocSize(Table->getValueType())) -
                             static_cast<int64_t>(Layout.getTypeStoreSize(Ty))
                       : Offset;
    for (int64_t At = Stride ? (Offset % Stride + Stride) % Stride : Offset;
         At <= Last; At += std::max<int64_t>(Stride, 1)) {
      Constant *Entry =
          ConstantFoldLoadFromConst(Table->getInitializer(), Ty,
                                    APInt(64, At, /*isSigned=*/true), Layout);
      if (!Entry || ++Steps > limits::IndirectValues ||
          !holdsAtRunTime(*Table, *Entry))
        return false;
      Found.insert(cast<Constant>(Entry->stripPointerCasts()));
    }
    return true;
  }

  const DataLayout &Layout;
  size_t Steps = 0;
};

} // namespace

static SmallVector<Function *> targetsOf(CallBase &Call) {
  Constants Values;
  if (!Call.isIndirectCall() || Call.isMustTailCall() ||
      Call.hasOperandBundles() ||
      !PossibleValues(Call.getDataLayout())
           .collect(Call.getCalledOperand(), Values))
    return {};
  SmallVector<Function *> Targets;
  for (Constant *Value : Values) {
    if (Value->isNullValue() || isa<UndefValue>(Value)) // Never called.
      continue;
    auto *Target = dyn_cast<Function>(Value);
    if (!Target || !callMatches(Call, *Target) ||
        Targets.size() == limits::IndirectTargets)
      return {};
    Targets.push_back(Target);
  }
  return Targets;
}

bool hasFewTargets(CallBase &Call) { return !targetsOf(Call).empty(); }

bool devirtualize(Function &F) {
  SmallVector<std::pair<CallBase *, SmallVector<Function *>>> Found;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I))
      if (SmallVector<Function *> Targets = targetsOf(*Call); !Targets.empty())
        Found.emplace_back(Call, std::move(Targets));
  for (auto &[Call, Targets] : Found) {
    for (Function *Target : drop_end(Targets))
      promoteCallWithIfThenElse(*Call, Target);
    promoteCall(*Call, Targets.back());
  }
  return !Found.empty();
}

} // namespace calltailor
