#include "runtime/engine/Symbols.h"

#include "common/Compat.h"
#include "common/IRMarks.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/LTO/LTO.h"

#include <dlfcn.h>
#include <link.h>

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

using Range = std::pair<uint64_t, uint64_t>;

/// The addresses of the program or library that holds \p At.
static Range libraryAround(const Site &At) {
  Range Found{reinterpret_cast<uintptr_t>(&At), 0};
  dl_iterate_phdr(
      [](dl_phdr_info *Library, size_t, void *Result) {
        Range All{UINT64_MAX, 0}, &Wanted = *static_cast<Range *>(Result);
        for (const auto &Part :
             ArrayRef(Library->dlpi_phdr, Library->dlpi_phnum))
          if (uint64_t Begin = Library->dlpi_addr + Part.p_vaddr;
              Part.p_type == PT_LOAD)
            All = {std::min(All.first, Begin),
                   std::max(All.second, Begin + Part.p_memsz)};
        if (Wanted.first < All.first || Wanted.first >= All.second)
          return 0;
        Wanted = All;
        return 1;
      },
      &Found);
  return Found;
}

/// Whether the name of \p Symbol leads to another library's definition, which
/// may do or hold something else.
static bool isOverridden(GlobalObject &Symbol, uint64_t Address, Range Own) {
  auto *F = dyn_cast<Function>(&Symbol);
  Attribute Origin =
      F ? F->getFnAttribute(marks::Origin)
        : cast<GlobalVariable>(Symbol).getAttribute(marks::Origin);
  return !Symbol.isDeclaration() &&
         Origin.getValueAsString() != marks::SameSource &&
         (Address < Own.first || Address >= Own.second);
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

Symbols::Symbols(Module &M, const Site &At) {
  Range Own = libraryAround(At);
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
  if (!Name.starts_with("__") && Name != "mcount" && Name != "abort" &&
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
