#include "llvm-passes/embed/Site.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/JitSite.h"
#include "llvm-passes/embed/KeyWords.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/LTO/LTO.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral AddressesName = "calltailor.addresses";

namespace {

class SiteWriter {
public:
  explicit SiteWriter(Function &Test)
      : Test(Test), M(*Test.getParent()), Values(Test.getContext()) {}

  GlobalVariable *add(Constant *Contents, const Twine &Name, bool IsConstant) {
    auto *New = new GlobalVariable(M, Contents->getType(), IsConstant,
                                   GlobalValue::PrivateLinkage, Contents, Name);
    New->setComdat(Test.getComdat());
    New->setAlignment(Align(8));
    return New;
  }
  GlobalVariable *record(ArrayRef<Constant *> Fields, const Twine &Name,
                         bool IsConstant = true) {
    return add(ConstantStruct::getAnon(M.getContext(), Fields), Name,
               IsConstant);
  }
  Constant *text(StringRef Bytes) {
    return add(ConstantDataArray::getString(M.getContext(), Bytes),
               "calltailor.text", /*IsConstant=*/true);
  }
  Constant *word(uint64_t Number) { return Values.getInt64(Number); }
  Constant *null() { return ConstantPointerNull::get(Values.getPtrTy()); }

  SmallVector<Constant *> keyWords(const Function &Marked);
  GlobalVariable *addresses(const Extract &Carried);

private:
  Constant *addressOf(Constant &Symbol);
  Function *thunkTo(GlobalIFunc &Chosen);

  Function &Test;
  Module &M;
  IRBuilder<> Values;
};

} // namespace

SmallVector<Constant *> SiteWriter::keyWords(const Function &Marked) {
  SmallVector<Constant *> Words;
  DenseMap<const Argument *, Constant *> Names;
  for (auto [Of, Is, Bits] : describeKey(Marked)) {
    Constant *&Name = Names[Of];
    Name = Name ? Name : text(marks::parameterName(*Of));
    Words.push_back(ConstantStruct::getAnon(
        {Name, Values.getInt32(Is), Values.getInt32(Bits)}));
  }
  return Words;
}

Constant *SiteWriter::addressOf(Constant &Symbol) {
  if (!Symbol.isThreadDependent())
    return &Symbol;
  Function *Accessor = Function::createWithDefaultAttr(
      FunctionType::get(Symbol.getType(), false), GlobalValue::InternalLinkage,
      0, Symbol.getName() + ".address", &M);
  Accessor->setComdat(Test.getComdat());
  Accessor->setDoesNotThrow();
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", Accessor));
  Builder.CreateRet(Builder.CreateThreadLocalAddress(&Symbol));
  return Accessor;
}

/// The summary for LTO is corrupt if anything but a call names a global ifunc.
Function *SiteWriter::thunkTo(GlobalIFunc &Chosen) {
  auto *AnyType = FunctionType::get(Values.getVoidTy(), /*isVarArg=*/true);
  Function *Thunk =
      Function::createWithDefaultAttr(AnyType, GlobalValue::InternalLinkage, 0,
                                      Chosen.getName() + ".thunk", &M);
  Thunk->setComdat(Test.getComdat());
  Thunk->addFnAttr("thunk");
  IRBuilder<> Builder(BasicBlock::Create(M.getContext(), "", Thunk));
  Builder.CreateCall(AnyType, &Chosen)->setTailCallKind(CallInst::TCK_MustTail);
  Builder.CreateRetVoid();
  return Thunk;
}

/// Code also takes the PLT entry of a local ifunc for its address.
static bool goesByPLT(const Constant &Symbol, bool IsOnlyCalled) {
  if (const auto *Chosen = dyn_cast<GlobalIFunc>(&Symbol))
    return !IsOnlyCalled && Chosen->isDSOLocal();
  const auto *F = dyn_cast<Function>(&Symbol);
  return F && IsOnlyCalled && F->isDeclarationForLinker() &&
         !F->hasExternalWeakLinkage();
}

GlobalVariable *SiteWriter::addresses(const Extract &Carried) {
  StructType *Entry = StructType::get(Values.getPtrTy(), Values.getInt32Ty());
  ArrayType *Ty = ArrayType::get(Entry, Carried.Symbols.size());
  GlobalVariable *List =
      add(Constant::getNullValue(Ty), AddressesName, /*IsConstant=*/true);
  auto AsNumber = [&](Value *Pointer) {
    return Values.CreatePtrToInt(Pointer, Values.getInt64Ty());
  };
  SmallVector<Constant *> Entries;
  for (auto [Index, Symbol] : enumerate(Carried.Symbols)) {
    bool IsOnlyCalled = Carried.OnlyCalled.contains(Symbol);
    if (!goesByPLT(*Symbol, IsOnlyCalled)) {
      auto *Chosen = IsOnlyCalled ? dyn_cast<GlobalIFunc>(Symbol) : nullptr;
      Entries.push_back(ConstantStruct::get(
          Entry, Chosen ? thunkTo(*Chosen) : addressOf(*Symbol),
          Values.getInt32(0)));
      continue;
    }
    // For a function that it takes for local, LLVM 19 leaves out the PLT.
    if (auto *F = dyn_cast<Function>(Symbol); F && !F->isImplicitDSOLocal())
      F->setDSOLocal(false);
    Value *Distance = Values.CreateSub(
        AsNumber(DSOLocalEquivalent::get(cast<GlobalValue>(Symbol))),
        AsNumber(Values.CreateConstInBoundsGEP1_64(Entry, List, Index)));
    Entries.push_back(ConstantStruct::get(
        Entry, null(),
        cast<Constant>(Values.CreateTrunc(Distance, Values.getInt32Ty()))));
  }
  List->setInitializer(ConstantArray::get(Ty, Entries));
  return List;
}

GlobalVariable &createSite(Function &Test, const Function &Marked,
                           Function *General, Function *Miss,
                           const Extract &Carried, const MaybeRefusal &Why) {
  SiteWriter Out(Test);
  SmallVector<Constant *> Key = Out.keyWords(Marked);

  // A key that happens to equal this one only goes the slow way.
  SmallVector<Constant *> NoEntry{Out.null(), Miss ? Miss : Out.null()};
  NoEntry.append(Key.size(), Out.word(jit::KeyMixer));
  SmallVector<Constant *> Table(jit::FirstSlot + 1, Out.word(0));
  Table[jit::MissCost] = Out.word(jit::AlwaysAsk);
  Table[jit::FirstSlot] = ConstantExpr::getInBoundsGetElementPtr(
      Out.word(0)->getType(), Out.record(NoEntry, "calltailor.no-entry"),
      Out.word(-jit::EntryNext));
  return *Out.record(
      {Out.record(Table, "calltailor.table", /*IsConstant=*/false),
       Out.word(jit::SiteFormat), General ? General : Out.null(),
       Out.text(displayName(Test)), Out.word(Key.size()),
       Out.record(Key, "calltailor.key"),
       Why ? Out.text(Why->text()) : Out.null(), Out.word(LLVM_VERSION_MAJOR),
       Out.text(Carried.Bitcode), Out.word(Carried.Bitcode.size()),
       Out.addresses(Carried)},
      "calltailor.site", /*IsConstant=*/false);
}

static bool isAddresses(const User *Holder) {
  return isa<GlobalVariable>(Holder) &&
         Holder->getName().starts_with(AddressesName);
}

static bool isOnlyListed(const Constant &Part) {
  return all_of(Part.users(), [](const User *Holder) {
    return isAddresses(Holder) ||
           (isa<Constant>(Holder) && !isa<GlobalValue>(Holder) &&
            isOnlyListed(*cast<Constant>(Holder)));
  });
}

/// The symbol that an entry of the list stands for, if it still names one.
static GlobalObject *symbolIn(Constant &Entry) {
  Constant *Part = Entry.getAggregateElement(1U);
  while (isa<ConstantExpr, DSOLocalEquivalent>(Part))
    Part = cast<Constant>(Part->getOperand(0));
  return dyn_cast<GlobalObject>(
      isa<GlobalValue>(Part) ? Part : Entry.getAggregateElement(0U));
}

bool weakenUnneededSymbols(Module &M) {
  if (none_of(make_pointer_range(M.globals()), isAddresses))
    return false;
  TargetLibraryInfoImpl Library(compat::tripleOf(M));
  auto Helpers = lto::LTO::getRuntimeLibcallSymbols(compat::tripleOf(M));
  auto BackEndMayCall = [&](StringRef Name) {
    LibFunc Known = NotLibFunc;
    return TargetLibraryInfo(Library).getLibFunc(Name, Known) ||
           is_contained(Helpers, Name);
  };
  for (GlobalVariable &List : M.globals()) {
    auto *Old = isAddresses(&List) && List.hasInitializer()
                    ? dyn_cast<ConstantArray>(List.getInitializer())
                    : nullptr;
    if (!Old)
      continue;
    SmallVector<Constant *> Entries;
    for (Value *Operand : Old->operands()) {
      Constant *&Entry = Entries.emplace_back(cast<Constant>(Operand));
      GlobalObject *Symbol = symbolIn(*Entry);
      if (!Symbol || !Symbol->isDeclaration() || !isOnlyListed(*Symbol) ||
          BackEndMayCall(Symbol->getName()))
        continue;
      Symbol->setLinkage(GlobalValue::ExternalWeakLinkage);
      Entry = ConstantStruct::get(
          cast<StructType>(Entry->getType()), Symbol,
          ConstantInt::get(Type::getInt32Ty(M.getContext()), 0));
    }
    List.setInitializer(ConstantArray::get(Old->getType(), Entries));
  }
  return true;
}

} // namespace calltailor
