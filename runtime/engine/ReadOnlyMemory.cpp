#include "runtime/engine/ReadOnlyMemory.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/PatternMatch.h"

#include <link.h>

using namespace llvm;

namespace calltailor::jit {

ReadOnlyMemory::ReadOnlyMemory(const Symbols &Program, const DataLayout &Layout)
    : Program(Program), Layout(Layout) {
  dl_iterate_phdr(
      [](dl_phdr_info *File, size_t, void *Self) {
        for (const auto &Header : ArrayRef(File->dlpi_phdr, File->dlpi_phnum))
          if (Header.p_type == PT_GNU_RELRO ||
              (Header.p_type == PT_LOAD &&
               (Header.p_flags & (PF_R | PF_W)) == PF_R))
            static_cast<ReadOnlyMemory *>(Self)->Segments.emplace_back(
                File->dlpi_addr + Header.p_vaddr,
                File->dlpi_addr + Header.p_vaddr + Header.p_memsz);
        return 0;
      },
      this);
}

Constant *ReadOnlyMemory::read(Constant &Address, Type &Ty) const {
  using namespace PatternMatch;
  if (!Ty.isIntOrPtrTy() && !Ty.isFloatingPointTy())
    return nullptr;
  APInt Offset(64, 0);
  Value *Base = Address.stripAndAccumulateConstantOffsets(Layout, Offset, true);
  uint64_t Begin = 0;
  if (auto *Data = dyn_cast<GlobalVariable>(Base);
      Data && Data->isConstant() && Data->isDeclaration())
    Begin = Program.listed(Data->getName());
  else if (!match(Base, m_IntToPtr(m_ConstantInt(Begin))))
    return nullptr;
  uint64_t First = Begin + Offset.getZExtValue(),
           Size = Layout.getTypeStoreSize(&Ty);
  if (Address.getType()->getPointerAddressSpace() != 0 ||
      none_of(Segments, [&](std::pair<uint64_t, uint64_t> One) {
        return One.first <= First && First < One.second &&
               Size <= One.second - First;
      }))
    return nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  StringRef Bytes(reinterpret_cast<const char *>(First), Size);
  return ConstantFoldLoadFromConst(
      ConstantDataArray::getString(Ty.getContext(), Bytes, /*AddNull=*/false),
      &Ty, Layout);
}

} // namespace calltailor::jit
