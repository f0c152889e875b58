#include "runtime/engine/ReadOnlyMemory.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace calltailor::jit {

/// As many as were sent together with that one. Empty if it is not read-only.
StringRef ReadOnlyMemory::bytesFrom(uint64_t Address) {
  for (bool MayAsk : {true, false}) {
    if (auto After = Seen.upper_bound(Address); After != Seen.begin())
      if (auto &[Begin, Bytes] = *std::prev(After);
          Address - Begin < Bytes.size())
        return StringRef(Bytes).substr(Address - Begin);
    if (!MayAsk || Declined.contains(Address / PageSize))
      break;
    if (auto Part = Running.constantsAround(Address); !Part.second.empty())
      Seen.insert_or_assign(Part.first, std::move(Part.second));
  }
  Declined.insert(Address / PageSize);
  return "";
}

Constant *ReadOnlyMemory::read(Constant &Address, Type &Ty) {
  using namespace PatternMatch;
  if (!Ty.isIntOrPtrTy() && !Ty.isFloatingPointTy())
    return nullptr;
  APInt Offset(64, 0);
  Value *Base = Address.stripAndAccumulateConstantOffsets(Layout, Offset, true);
  uint64_t Begin = 0;
  if (auto *Data = dyn_cast<GlobalVariable>(Base);
      Data && Data->isConstant() && Data->isDeclaration())
    Begin = Known.listed(Data->getName());
  else if (!match(Base, m_IntToPtr(m_ConstantInt(Begin))))
    return nullptr;
  uint64_t First = Begin + Offset.getZExtValue(),
           Size = Layout.getTypeStoreSize(&Ty);
  StringRef Bytes = Address.getType()->getPointerAddressSpace() == 0
                        ? bytesFrom(First).take_front(Size)
                        : "";
  if (Bytes.size() < Size)
    return nullptr;
  return ConstantFoldLoadFromConst(
      ConstantDataArray::getString(Ty.getContext(), Bytes, /*AddNull=*/false),
      &Ty, Layout);
}

} // namespace calltailor::jit
