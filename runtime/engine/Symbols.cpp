#include "runtime/engine/Symbols.h"

#include "common/Compat.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/LTO/LTO.h"

#include <dlfcn.h>

using namespace llvm;

namespace calltailor::jit {

/// Such a constant overlaps no other, as strings may.
static bool holdsFunction(const Constant &C) {
  return isa<Function>(C) ||
         (isa<ConstantAggregate>(C) && any_of(C.operands(), [](Value *Part) {
            return holdsFunction(*cast<Constant>(Part));
          }));
}

/// LLVM takes two declarations for two objects, but one may be an alias.
static void useBareAddress(GlobalObject &Symbol, uint64_t Address) {
  if (isa<GlobalVariable>(Symbol) && !Symbol.isDeclaration())
    return;
  Symbol.replaceUsesWithIf(
      ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(Symbol.getContext()), Address),
          Symbol.getType()),
      [](Use &U) {
        auto *Call = dyn_cast<CallBase>(U.getUser());
        return !(Call && Call->isCallee(&U)) &&
               !isa<BlockAddress, Function>(U.getUser());
      });
}

Symbols::Symbols(Module &M, const Site &At) {
  for (auto [Index, Operand] :
       enumerate(M.getNamedMetadata(SymbolsNode)->getOperand(0)->operands())) {
    StringRef Name = cast<MDString>(Operand)->getString();
    uint64_t Address = At.Addresses[Index].value();
    auto *Symbol = cast_or_null<GlobalObject>(M.getNamedValue(Name));
    if (Index == 0)
      Marked = cast<Function>(Symbol);
    if (!Symbol || Address != 0 || Symbol->hasExternalWeakLinkage())
      ByName[GlobalValue::dropLLVMManglingEscape(Name)] = Address;
    if (!Symbol || Address == 0)
      continue;
    if (auto [Entry, IsNew] = ByAddress.emplace(Address, Symbol);
        !IsNew && Entry->second != Symbol) {
      useBareAddress(*Symbol, Address);
      if (GlobalObject *Other = std::exchange(Entry->second, nullptr))
        useBareAddress(*Other, Address);
    }
  }
  for (auto &[Address, Symbol] : ByAddress) {
    auto *Data = dyn_cast_or_null<GlobalVariable>(Symbol);
    if (Symbol && (Symbol->hasExternalWeakLinkage() ||
                   ByName.lookup(Symbol->getName()) != Address ||
                   (Data && !(Data->hasInitializer() &&
                              holdsFunction(*Data->getInitializer())))))
      Symbol = nullptr;
  }
}

bool Symbols::lists(const GlobalValue &Symbol) const {
  return ByName.contains(GlobalValue::dropLLVMManglingEscape(Symbol.getName()));
}

std::optional<uint64_t> Symbols::resolve(StringRef Name) const {
  if (auto Found = ByName.find(Name); Found != ByName.end())
    return Found->second;
  // Another name comes from assembly, and may mean one that the program hides.
  static const auto *const Library =
      new TargetLibraryInfoImpl(Triple(HostTriple));
  LibFunc Known = NotLibFunc;
  if (!Name.starts_with("__") && Name != "mcount" &&
      !is_contained(lto::LTO::getRuntimeLibcallSymbols(Triple(HostTriple)),
                    Name) &&
      !TargetLibraryInfo(*Library).getLibFunc(Name, Known))
    return std::nullopt;
  void *Address = dlsym(RTLD_DEFAULT, Name.str().c_str());
  return Address ? std::optional(reinterpret_cast<uintptr_t>(Address))
                 : std::nullopt;
}

Constant *Symbols::identify(uint64_t Address) const {
  if (ByAddress.empty() || Address < ByAddress.begin()->first)
    return nullptr;
  auto [Begin, Symbol] = *std::prev(ByAddress.upper_bound(Address));
  uint64_t Offset = Address - Begin;
  if (!isa_and_nonnull<GlobalVariable>(Symbol))
    return Offset == 0 ? Symbol : nullptr;
  // The start of one object may be the end of another.
  if (Offset == 0 || Offset >= Symbol->getDataLayout().getTypeAllocSize(
                                   Symbol->getValueType()))
    return nullptr;
  LLVMContext &Context = Symbol->getContext();
  return ConstantExpr::getInBoundsGetElementPtr(
      Type::getInt8Ty(Context), Symbol,
      ConstantInt::get(Type::getInt64Ty(Context), Offset));
}

} // namespace calltailor::jit
