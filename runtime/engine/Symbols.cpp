#include "runtime/engine/Symbols.h"

#include "common/Compat.h"
#include "common/IRMarks.h"

#include "llvm/IR/Constants.h"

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

/// Whether the name of \p Symbol leads to another library's definition, which
/// may do or hold something else.
static bool isOverridden(GlobalObject &Symbol, uint64_t Address, Block Own) {
  auto *F = dyn_cast<Function>(&Symbol);
  Attribute Origin =
      F ? F->getFnAttribute(marks::Origin)
        : cast<GlobalVariable>(Symbol).getAttribute(marks::Origin);
  return !Symbol.isDeclaration() &&
         Origin.getValueAsString() != marks::SameSource &&
         !Own.contains(Address);
}

/// Leaves all uses of \p Symbol to a name of which nothing is known.
static GlobalObject *forgetDefinition(GlobalObject &Symbol) {
  auto *F = dyn_cast<Function>(&Symbol);
  if (!F) {
    cast<GlobalVariable>(Symbol).setInitializer(nullptr);
    Symbol.setLinkage(GlobalValue::ExternalLinkage);
    return &Symbol;
  }
  Function *Unknown = Function::Create(
      F->getFunctionType(), GlobalValue::ExternalLinkage, "", F->getParent());
  Unknown->setCallingConv(F->getCallingConv());
  Unknown->takeName(F);
  F->setName(Unknown->getName() + LocalSuffix);
  F->replaceUsesWithIf(Unknown,
                       [](Use &U) { return !isa<BlockAddress>(U.getUser()); });
  return Unknown;
}

Symbols::Symbols(Module &M, Program &Running) : Helpers(Running.Helpers) {
  Block Own = Running.Asked.Library;
  MDNode &Names = *M.getNamedMetadata(SymbolsNode)->getOperand(0);
  auto Listed = Running.readArray<jit::Address>(Running.Asked.Addresses,
                                                Names.getNumOperands());
  for (auto [Index, Operand] : enumerate(Names.operands())) {
    StringRef Name = cast<MDString>(Operand)->getString();
    uint64_t Address = Listed[Index].Relative == 0
                           ? Listed[Index].Absolute
                           : Running.Asked.Addresses +
                                 Index * sizeof(jit::Address) +
                                 Listed[Index].Relative;
    auto *Symbol = cast_or_null<GlobalObject>(M.getNamedValue(Name));
    if (Index == 0)
      Marked = cast<Function>(Symbol);
    if (!Symbol || Address != 0 || Symbol->hasExternalWeakLinkage())
      ByName[GlobalValue::dropLLVMManglingEscape(Name)] = Address;
    if (!Symbol || Address == 0)
      continue;
    if (auto *F = dyn_cast<Function>(Symbol); F &&
                                              F->hasFnAttribute(BoundLocally) &&
                                              isOverridden(*F, Address, Own)) {
      ByName.erase(GlobalValue::dropLLVMManglingEscape(Name));
      Symbol->setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    if (isOverridden(*Symbol, Address, Own))
      Symbol = forgetDefinition(*Symbol);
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
                              (holdsFunction(*Data->getInitializer()) ||
                               Data->getName().starts_with(LabelsPrefix))))))
      Symbol = nullptr;
  }
}

bool Symbols::lists(const GlobalValue &Symbol) const {
  return ByName.contains(GlobalValue::dropLLVMManglingEscape(Symbol.getName()));
}

std::optional<uint64_t> Symbols::resolve(StringRef Name) const {
  if (auto Found = ByName.find(Name); Found != ByName.end())
    return Found->second;
  auto Helper = Helpers.find(Name);
  return Helper != Helpers.end() ? std::optional(Helper->second) : std::nullopt;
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
