#include "llvm-passes/launch/HostCode.h"

#include "common/Compat.h"
#include "llvm-passes/launch/HostHelpers.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace calltailor {

/// The count of a variant that is not registered. No kernel's count reaches it.
constexpr int64_t Unregistered = -1;
/// The argument of __hipRegisterFunction after the module's. Two names follow.
constexpr unsigned HandleArgument = 1;
/// Files of different releases find one another's directories by these.
constexpr StringLiteral PickerSuffix = ".tailored.picker",
                        TableSuffix = ".tailored.variants";

StringRef deviceNameOf(const HandleUses &Uses) {
  StringRef Name;
  if (Uses.Registration)
    getConstantStringInfo(Uses.Registration->getArgOperand(HandleArgument + 1),
                          Name);
  else if (Uses.Entry)
    Name = Uses.Entry->getName().split(".entry.").second;
  return Name;
}

// CUDA has no handle beside the stub.
bool isCUDA(const GlobalValue &Handle) { return isa<Function>(Handle); }

/// Returns the end of its body.
static Instruction *addConstructor(GlobalValue &Handle, StringRef Job,
                                   int Priority) {
  Function &F =
      addHelper(Handle, Job,
                FunctionType::get(Type::getVoidTy(Handle.getContext()), false));
  appendToGlobalCtors(*Handle.getParent(), &F, Priority);
  return IRBuilder<>(&F.getEntryBlock()).CreateRetVoid();
}

/// Until then, a launch from a user's constructor runs the general kernel.
static void noteRegistered(IRBuilderBase &Builder, GlobalVariable &Count) {
  Builder.CreateAtomicRMW(AtomicRMWInst::Max, &Count, Builder.getInt64(0),
                          Align(8), AtomicOrdering::AcquireRelease);
}

void disableVariants(GlobalValue &Handle) {
  if (Handle.hasLocalLinkage())
    return;
  constexpr int BeforeUsers = 100;
  IRBuilder<> Builder(addConstructor(Handle, "disable", BeforeUsers));
  addToCount(Builder, settingsOf(Handle), Builder.getInt64(1));
}

namespace {

class HostWriter {
public:
  HostWriter(Function &Stub, ArrayRef<NamedVariant> Variants,
             DeviceImages &Images)
      : Stub(Stub), M(*Stub.getParent()), Handle(*marks::handleOf(Stub)),
        Variants(Variants), Images(Images) {
    for (const NamedVariant &One : Variants)
      Counts.push_back(
          &countOf(Handle, ".tailored." + Twine(One.Number), Unregistered));
  }

  void registerAfter(CallBase &Registration);
  void addEntries(GlobalVariable &Entry);
  Function &addPicker();
  GlobalVariable &addTable();

private:
  Value *load(IRBuilderBase &Builder, Value &Array, unsigned ArgNo,
              int64_t Offset, unsigned Bits);

  Function &Stub;
  Module &M;
  GlobalValue &Handle;
  ArrayRef<NamedVariant> Variants;
  DeviceImages &Images;
  SmallVector<GlobalVariable *> Counts;
};

} // namespace

void HostWriter::registerAfter(CallBase &Registration) {
  Instruction *After = &*Registration.getInsertionPointAfterDef().value_or(
      Registration.getIterator());
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    IRBuilder<> Builder(After);
    Constant *Name = Builder.CreateGlobalString(One.Name);
    if (Images.comesLater())
      Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          Images.createSearch(Builder, *Name, One.Name.size()),
          After->getIterator(), /*Unreachable=*/false));
    SmallVector<Value *> Args(Registration.args());
    Args[HandleArgument] = Count;
    Args[HandleArgument + 1] = Args[HandleArgument + 2] = Name;
    createCall(
        Builder,
        {Registration.getFunctionType(), Registration.getCalledOperand()},
        Args);
    noteRegistered(Builder, *Count);
  }
}

void HostWriter::addEntries(GlobalVariable &Entry) {
  // The driver's own constructor registers the entries, at priority 101.
  IRBuilder<> Builder(addConstructor(Handle, "register", 102));
  auto *Model = cast<ConstantStruct>(Entry.getInitializer());
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    SmallVector<Constant *> Fields;
    for (Value *Field : Model->operand_values()) {
      auto *OldName = dyn_cast<GlobalVariable>(Field);
      if (Field == &Handle || !OldName) {
        Fields.push_back(Field == &Handle ? Count : cast<Constant>(Field));
        continue;
      }
      GlobalVariable *Name =
          Builder.CreateGlobalString(One.Name, OldName->getName());
      Name->setSection(OldName->getSection());
      Fields.push_back(Name);
    }
    auto *New = new GlobalVariable(
        M, Model->getType(), /*isConstant=*/true, Entry.getLinkage(),
        ConstantStruct::get(Model->getType(), Fields),
        ".offloading.entry." + One.Name);
    New->copyAttributesFrom(&Entry);
    noteRegistered(Builder, *Count);
  }
}

/// Reads the bytes of a launch's argument that a variant has a constant for.
Value *HostWriter::load(IRBuilderBase &Builder, Value &Array, unsigned ArgNo,
                        int64_t Offset, unsigned Bits) {
  Type *Pointer = Builder.getPtrTy();
  Value *Argument = Builder.CreateLoad(
      Pointer,
      Builder.CreateConstGEP1_32(
          Pointer, &Array, marks::positionOf(*Stub.getArg(ArgNo)).value_or(0)));
  // The kernel may ignore an undefined argument; a branch on it may not.
  return Builder.CreateFreeze(Builder.CreateAlignedLoad(
      Builder.getIntNTy(Bits),
      Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Argument, Offset),
      Align(1)));
}

Function &HostWriter::addPicker() {
  Function &Picker =
      addHelper(Handle, "pick", Directory::pickerType(M.getContext()));
  Picker.setDoesNotThrow();
  IRBuilder<> Builder(&Picker.getEntryBlock());
  Value *Wanted = readCount(Builder, settingsOf(Handle));
  for (auto [One, Count] : zip_equal(Variants, Counts)) {
    BasicBlock *Next = addBlock(Picker);
    for (auto [ArgNo, Whole] : One.Known.Constants)
      for (auto [Offset, Part] : partsOf(*Whole, M.getDataLayout())) {
        APInt Bits = bitsOf(*Part, M.getDataLayout());
        require(Builder,
                Builder.CreateICmpEQ(load(Builder, *Picker.getArg(0), ArgNo,
                                          Offset, Bits.getBitWidth()),
                                     Builder.getInt(Bits)),
                Next);
      }
    if (One.Known.Threads != 0)
      require(Builder,
              Builder.CreateICmpULE(Picker.getArg(1),
                                    Builder.getInt64(One.Known.Threads)),
              Next);
    require(Builder, Builder.CreateICmpEQ(readCount(Builder, *Count), Wanted),
            Next);
    Builder.CreateRet(Count);
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateRet(Constant::getNullValue(Builder.getPtrTy()));
  return Picker;
}

/// The larger bounds come first, since a query may lower the block as it goes.
GlobalVariable &HostWriter::addTable() {
  StructType *Row = Directory::rowType(M.getContext());
  std::multimap<unsigned, Constant *, std::greater<>> ByBound;
  for (auto [One, Count] : zip_equal(Variants, Counts))
    ByBound.emplace(
        mostThreadsOf(One.Known),
        ConstantStruct::get(Row, Count,
                            ConstantInt::get(Row->getElementType(1),
                                             mostThreadsOf(One.Known))));
  SmallVector<Constant *> Rows(make_second_range(ByBound));
  Rows.push_back(Constant::getNullValue(Row));
  ArrayType *Whole = ArrayType::get(Row, Rows.size());
  return *new GlobalVariable(
      M, Whole, /*isConstant=*/true, GlobalValue::InternalLinkage,
      ConstantArray::get(Whole, Rows), Handle.getName() + ".tailored.table");
}

static void exportAs(StringRef Suffix, GlobalValue &Own, GlobalValue &Handle) {
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, Handle.getName() + Suffix,
                      &Own)
      ->setVisibility(Handle.getVisibility());
}

Directory addVariantsToHost(Function &Stub, const HandleUses &Uses,
                            ArrayRef<NamedVariant> Variants,
                            DeviceImages &Images) {
  HostWriter Writer(Stub, Variants, Images);
  if (Uses.Registration)
    Writer.registerAfter(*Uses.Registration);
  else
    Writer.addEntries(*Uses.Entry);
  Function &Picker = Writer.addPicker();
  GlobalVariable &Table = Writer.addTable();
  if (GlobalValue &Handle = *marks::handleOf(Stub);
      !Handle.isDiscardableIfUnused() && hasWeakReferences(*Stub.getParent())) {
    exportAs(PickerSuffix, Picker, Handle);
    exportAs(TableSuffix, Table, Handle);
  }
  return {&Picker, &Table};
}

Directory foreignDirectoryOf(GlobalValue &Handle) {
  Module &M = *Handle.getParent();
  if (!Handle.isDeclarationForLinker() || !hasWeakReferences(M))
    return Directory::none(M.getContext());
  return {Function::Create(Directory::pickerType(M.getContext()),
                           GlobalValue::ExternalWeakLinkage,
                           Handle.getName() + PickerSuffix, M),
          new GlobalVariable(
              M, ArrayType::get(Directory::rowType(M.getContext()), 0),
              /*isConstant=*/true, GlobalValue::ExternalWeakLinkage, nullptr,
              Handle.getName() + TableSuffix)};
}

} // namespace calltailor
