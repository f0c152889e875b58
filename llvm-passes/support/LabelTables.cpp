#include "llvm-passes/support/LabelTables.h"

#include "common/Limits.h"
#include "llvm-passes/support/Constants.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace calltailor {

static bool namesLabel(const Value &V) {
  return isa<BlockAddress>(V) ||
         (isa<ConstantExpr, ConstantAggregate>(V) &&
          any_of(cast<User>(V).operands(),
                 [](const Value *Part) { return namesLabel(*Part); }));
}

/// The first term of a constant that subtracts the address \p Base, or null.
static Value *minuendOf(Constant &C, const BlockAddress &Base) {
  Value *Whole =
      Operator::getOpcode(&C) == Instruction::Trunc ? C.getOperand(0) : &C;
  auto *Difference = dyn_cast<SubOperator>(Whole);
  return Difference &&
                 match(Difference->getOperand(1), m_PtrToInt(m_Specific(&Base)))
             ? Difference->getOperand(0)
             : nullptr;
}

/// The label that \p C is, or that is \p C bytes from \p Base.
static BasicBlock *labelOf(Constant &C, BlockAddress *Base) {
  if (auto *Label = dyn_cast<BlockAddress>(&C); Label && !Base)
    return Label->getBasicBlock();
  Constant *To = nullptr, *From = nullptr;
  if (!Base)
    return match(&C, m_PtrAdd(m_Constant(From), m_Constant(To))) &&
                   isa<BlockAddress>(From)
               ? labelOf(*To, cast<BlockAddress>(From))
               : nullptr;
  if (C.isNullValue())
    return Base->getBasicBlock();
  Value *Target = minuendOf(C, *Base);
  return Target && match(Target, m_PtrToInt(m_Constant(To)))
             ? labelOf(*To, nullptr)
             : nullptr;
}

/// LLVM puts a small number in place of the address of a block that it deletes.
static bool isDeletedLabel(Constant &Entry, BlockAddress *Base) {
  return Base && isa_and_nonnull<ConstantInt>(minuendOf(Entry, *Base));
}

namespace {

/// Gives each way to a label a number, and computes it where the address is.
class Numbering {
public:
  /// Without \p Map it only checks, and changes nothing.
  Numbering(Function &F, ValueToValueMapTy *Map)
      : F(F), Map(Map), NumberTy(F.getDataLayout().getIndexType(
                            PointerType::getUnqual(F.getContext()))) {}

  /// What a value is: a label, an offset from Base, or with Entry set, a
  /// pointer to one of those of that type.
  struct Role {
    BlockAddress *Base = nullptr;
    Type *Entry = nullptr;
  };
  /// Null if it has none.
  Value *numberOf(Value &V, Role As);

  MapVector<uint64_t, BasicBlock *> Labels;
  /// The instructions that compute labels and offsets.
  SetVector<Instruction *> Addresses;
  /// The pointers into tables.
  SmallPtrSet<Value *, 16> Pointers;

private:
  Value *compute(Instruction &I, Role As, Value *&Slot);
  Value *numberOfConstant(Constant &C, Role As);
  bool addTable(GlobalVariable &Table, Role As);
  Value *placeholder() const { return PoisonValue::get(NumberTy); }

  Function &F;
  ValueToValueMapTy *Map;
  Type *NumberTy;
  std::map<std::tuple<Value *, BlockAddress *, Type *>, Value *> Known;
  uint64_t Next = 0;
};

} // namespace

bool Numbering::addTable(GlobalVariable &Table, Role As) {
  const DataLayout &Layout = F.getDataLayout();
  if (!Table.isConstant() || !Table.hasDefinitiveInitializer())
    return false;
  uint64_t Size = Layout.getTypeAllocSize(Table.getValueType()),
           Step = Layout.getTypeStoreSize(As.Entry);
  if (Size > static_cast<uint64_t>(limits::ObjectSize) ||
      Table.getPointerAlignment(Layout) < Step)
    return false;
  for (uint64_t At = 0; At + Step <= Size; At += Step) {
    Constant *Entry = ConstantFoldLoadFromConst(
        Table.getInitializer(), As.Entry, APInt(64, At), Layout);
    if (Entry && Map) // It names a block of the original.
      Entry = MapValue(Entry, *Map, RF_NoModuleLevelChanges);
    if (BasicBlock *Label = Entry ? labelOf(*Entry, As.Base) : nullptr)
      Labels[Next + At] = Label;
    else if (Entry && namesLabel(*Entry) && !isDeletedLabel(*Entry, As.Base))
      return false;
  }
  Next += Size;
  return true;
}

Value *Numbering::numberOfConstant(Constant &C, Role As) {
  if (!As.Entry) {
    BasicBlock *Label = labelOf(C, As.Base);
    if (!Label)
      return isa<UndefValue>(C) || (!As.Base && C.isNullValue()) ? placeholder()
                                                                 : nullptr;
    Labels[Next] = Label;
    return ConstantInt::get(NumberTy, std::exchange(Next, Next + 8));
  }
  if (auto *Table = dyn_cast<GlobalVariable>(&C)) {
    uint64_t Start = Next;
    return addTable(*Table, As) ? ConstantInt::get(NumberTy, Start) : nullptr;
  }
  APInt Offset(NumberTy->getIntegerBitWidth(), 0);
  Value *Table =
      C.stripAndAccumulateConstantOffsets(F.getDataLayout(), Offset, true);
  Value *Start = isa<GlobalVariable>(Table) ? numberOf(*Table, As) : nullptr;
  return Start ? ConstantInt::get(NumberTy,
                                  cast<ConstantInt>(Start)->getValue() + Offset)
               : nullptr;
}

Value *Numbering::compute(Instruction &I, Role As, Value *&Slot) {
  IRBuilder<> Builder(&I);
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    PHINode *New =
        Map ? Builder.CreatePHI(NumberTy, Phi->getNumIncomingValues())
            : nullptr;
    Slot = New ? New : placeholder();
    for (auto [Incoming, From] :
         zip_equal(Phi->incoming_values(), Phi->blocks())) {
      Value *Number = numberOf(*Incoming, As);
      if (!Number)
        return nullptr;
      if (New)
        New->addIncoming(Number, From);
    }
    return Slot;
  }
  if (isa<SelectInst>(I)) {
    Value *IfTrue = numberOf(*I.getOperand(1), As),
          *IfFalse = numberOf(*I.getOperand(2), As);
    return !IfTrue || !IfFalse ? nullptr
           : Map ? Builder.CreateSelect(I.getOperand(0), IfTrue, IfFalse)
                 : placeholder();
  }
  if (As.Entry) {
    Value *Start =
        isa<GetElementPtrInst>(I) ? numberOf(*I.getOperand(0), As) : nullptr;
    return Start && Map
               ? Builder.CreateAdd(
                     Start, emitGEPOffset(&Builder, F.getDataLayout(), &I))
               : Start;
  }
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return Load->isSimple() && I.getType()->isIntOrPtrTy() &&
                   Load->getPointerAddressSpace() == 0 &&
                   Load->getAlign() >= F.getDataLayout()
                                           .getTypeStoreSize(I.getType())
                                           .getFixedValue()
               ? numberOf(*Load->getPointerOperand(), {As.Base, I.getType()})
               : nullptr;
  if (As.Base)
    return isa<SExtInst>(I) ? numberOf(*I.getOperand(0), As) : nullptr;
  Value *Base = nullptr, *Offset = nullptr;
  return match(&I, m_PtrAdd(m_Value(Base), m_Value(Offset))) &&
                 isa<BlockAddress>(Base)
             ? numberOf(*Offset, {cast<BlockAddress>(Base)})
             : nullptr;
}

Value *Numbering::numberOf(Value &V, Role As) {
  auto [Entry, IsNew] = Known.try_emplace({&V, As.Base, As.Entry}, nullptr);
  if (!IsNew)
    return Entry->second;
  if (As.Entry)
    Pointers.insert(&V);
  if (auto *C = dyn_cast<Constant>(&V))
    return Entry->second = numberOfConstant(*C, As);
  auto *I = dyn_cast<Instruction>(&V);
  if (I && !As.Entry)
    Addresses.insert(I);
  return Entry->second = I ? compute(*I, As, Entry->second) : nullptr;
}

bool jumpsOnlyByTables(const Function &Original) {
  auto &F = const_cast<Function &>(Original);
  Numbering Numbers(F, nullptr);
  for (BasicBlock &Block : F)
    if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator());
        Jump && !Numbers.numberOf(*Jump->getAddress(), {}))
      return false;
  // The original's labels may go once it has, so the copy must not even read
  // them.
  auto LeadsToLabel = [&](Value *V) {
    auto *C = dyn_cast<Constant>(V);
    return Numbers.Pointers.contains(V) || (C && leadsToLabel(*C));
  };
  return all_of(instructions(F), [&](Instruction &I) {
    if (isa<IndirectBrInst>(I) || Numbers.Addresses.contains(&I))
      return true;
    return none_of(I.operand_values(), [&](Value *Operand) {
      return Numbers.Addresses.contains(dyn_cast<Instruction>(Operand)) ||
             (LeadsToLabel(Operand) && !Numbers.Pointers.contains(&I));
    });
  });
}

SmallVector<Instruction *> labelValuesOf(Function &F) {
  Numbering Numbers(F, nullptr);
  for (BasicBlock &Block : F)
    if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator()))
      Numbers.numberOf(*Jump->getAddress(), {});
  SmallVector<Instruction *> Found;
  for (Instruction &I : instructions(F))
    if (Numbers.Addresses.contains(&I) || Numbers.Pointers.contains(&I))
      Found.push_back(&I);
  return Found;
}

/// Each destination is reached through a block of its own, so that its phis
/// keep one entry however many cases lead there.
static void replaceBySwitch(IndirectBrInst &Jump, Value &Number,
                            const Numbering &Numbers) {
  BasicBlock &From = *Jump.getParent();
  LLVMContext &Context = From.getContext();
  BasicBlock *Nowhere = BasicBlock::Create(Context, "", From.getParent());
  IRBuilder<>(Nowhere).CreateUnreachable();
  SwitchInst *Switch = IRBuilder<>(&Jump).CreateSwitch(&Number, Nowhere);
  DenseMap<BasicBlock *, BasicBlock *> Ways;
  for (BasicBlock *To : Jump.successors()) {
    auto [Way, IsNew] = Ways.try_emplace(To);
    if (!IsNew) {
      To->removePredecessor(Way->second, /*KeepOneInputPHIs=*/true);
      continue;
    }
    Way->second = BasicBlock::Create(Context, "", From.getParent(), To);
    BranchInst::Create(To, Way->second);
    To->replacePhiUsesWith(&From, Way->second);
  }
  for (auto [Case, Label] : Numbers.Labels)
    if (BasicBlock *Way = Ways.lookup(Label))
      Switch->addCase(
          ConstantInt::get(cast<IntegerType>(Number.getType()), Case), Way);
  Jump.eraseFromParent();
}

void replaceIndirectBranches(Function &Copy, ValueToValueMapTy &Map) {
  Numbering Numbers(Copy, &Map);
  SmallVector<std::pair<IndirectBrInst *, Value *>> Jumps;
  for (BasicBlock &Block : Copy)
    if (auto *Jump = dyn_cast<IndirectBrInst>(Block.getTerminator()))
      Jumps.emplace_back(Jump, Numbers.numberOf(*Jump->getAddress(), {}));
  for (auto [Jump, Number] : Jumps)
    replaceBySwitch(*Jump, *Number, Numbers);
  SmallVector<WeakTrackingVH> Operands;
  for (Instruction *I : Numbers.Addresses) {
    append_range(Operands, I->operand_values());
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
  }
  for (Instruction *I : Numbers.Addresses)
    I->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
  for (BasicBlock &Block : Copy)
    if (BlockAddress *Label = BlockAddress::lookup(&Block)) {
      Label->removeDeadConstantUsers();
      Label->destroyConstant();
    }
}

} // namespace calltailor
