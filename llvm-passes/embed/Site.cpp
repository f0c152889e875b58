#include "llvm-passes/embed/Site.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "common/JitSite.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral AddressesName = "calltailor.addresses";

static uint64_t bitsOf(const Argument &Arg) {
  return Arg.getParent()->getDataLayout().getTypeSizeInBits(Arg.getType());
}

unsigned wordsFor(const Argument &Arg) {
  Type *Ty = Arg.getType();
  bool IsValue = Ty->isPointerTy()
                     ? Ty->getPointerAddressSpace() == 0 &&
                           !Arg.hasPointeeInMemoryValueAttr()
                     : Ty->isIntOrIntVectorTy() || Ty->isFPOrFPVectorTy();
  return IsValue ? divideCeil(bitsOf(Arg), 64) : 0;
}

static jit::KeyWord::Kind kindOf(const Argument &Arg) {
  Type *Ty = Arg.getType();
  if (Ty->isPointerTy())
    return marks::countsByFrozenData(Arg) ? jit::KeyWord::DataPointer
                                          : jit::KeyWord::FunctionPointer;
  if (Ty->isFloatTy() || Ty->isDoubleTy())
    return jit::KeyWord::Real;
  return Ty->isIntegerTy() && wordsFor(Arg) == 1 ? jit::KeyWord::Integer
                                                 : jit::KeyWord::Bytes;
}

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

  SmallVector<Constant *> keyWords();
  Constant *addressOf(Constant &Symbol);

private:
  Function &Test;
  Module &M;
  IRBuilder<> Values;
};

} // namespace

SmallVector<Constant *> SiteWriter::keyWords() {
  SmallVector<Constant *> Words;
  for (Argument &Arg : make_filter_range(Test.args(), marks::isKey))
    Words.append(wordsFor(Arg),
                 ConstantStruct::getAnon({text(marks::parameterName(Arg)),
                                          Values.getInt32(kindOf(Arg)),
                                          Values.getInt32(bitsOf(Arg))}));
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

GlobalVariable &createSite(Function &Test, Function &General, Function &Miss,
                           const Extract &Carried, const MaybeRefusal &Why) {
  SiteWriter Out(Test);
  SmallVector<Constant *> Key = Out.keyWords(), Addresses;
  for (Constant *Symbol : Carried.Symbols)
    Addresses.push_back(Out.addressOf(*Symbol));

  // A key that happens to equal this one only goes the slow way.
  SmallVector<Constant *> NoEntry(jit::EntryHash + Key.size(),
                                  Out.word(jit::KeyMixer));
  NoEntry[jit::EntryCode] = &Miss;
  SmallVector<Constant *> Table(jit::FirstSlot + 1, Out.word(0));
  Table[jit::FrozenSize] = Out.word(UINT64_MAX);
  Table[jit::FirstSlot] = Out.record(NoEntry, "calltailor.no-entry");
  return *Out.record(
      {Out.record(Table, "calltailor.table", /*IsConstant=*/false),
       Out.word(jit::SiteFormat), &General, Out.text(displayName(Test)),
       Out.word(Key.size()), Out.record(Key, "calltailor.key"),
       Why ? Out.text(Why->text()) : Out.null(), Out.word(LLVM_VERSION_MAJOR),
       Out.text(Carried.Bitcode), Out.word(Carried.Bitcode.size()),
       Out.record(Addresses, AddressesName)},
      "calltailor.site", /*IsConstant=*/false);
}

static bool isAddresses(const User *Holder) {
  return isa<GlobalVariable>(Holder) &&
         Holder->getName().starts_with(AddressesName);
}

bool weakenUnneededSymbols(Module &M) {
  bool Changed = false;
  for (GlobalVariable &Addresses : M.globals()) {
    if (!isAddresses(&Addresses) || Addresses.isDeclaration())
      continue;
    TargetLibraryInfoImpl Library(compat::tripleOf(M));
    for (Value *Address : Addresses.getInitializer()->operands()) {
      auto *Symbol = dyn_cast<GlobalObject>(Address);
      LibFunc Known = NotLibFunc;
      // The back end may still make calls of these.
      if (!Symbol || !Symbol->isDeclaration() ||
          TargetLibraryInfo(Library).getLibFunc(Symbol->getName(), Known) ||
          Symbol->getName().starts_with("_Unwind_") ||
          Symbol->getName().starts_with("__"))
        continue;
      Symbol->removeDeadConstantUsers();
      if (all_of(Symbol->users(), [](User *List) {
            return isa<ConstantStruct>(List) &&
                   all_of(List->users(), isAddresses);
          })) {
        Symbol->setLinkage(GlobalValue::ExternalWeakLinkage);
        Changed = true;
      }
    }
  }
  return Changed;
}

} // namespace calltailor
