#include "llvm-passes/specialize/ConstantObjects.h"

#include "llvm-passes/support/Constants.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Prefix = "calltailor.object.";

Constant *constantObject(Module &M, Constant *Bytes, Align Alignment) {
  std::string Name =
      Prefix.str() +
      std::to_string(xxh3_64bits(fingerprint(*Bytes, M.getDataLayout()).Text));
  GlobalVariable *Object = M.getNamedGlobal(Name);
  if (!Object || !Object->hasDefinitiveInitializer() ||
      Object->getInitializer() != Bytes) {
    Object = new GlobalVariable(M, Bytes->getType(), /*isConstant=*/true,
                                GlobalValue::PrivateLinkage, Bytes, Name);
    Object->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  }
  Object->setAlignment(std::max(Object->getAlign().valueOrOne(), Alignment));
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      Object, PointerType::getUnqual(M.getContext()));
}

Constant *contentsOfConstantObject(Value &Global) {
  auto *Object = dyn_cast<GlobalVariable>(&Global);
  return Object && Object->getName().starts_with(Prefix) &&
                 Object->hasInitializer()
             ? Object->getInitializer()
             : nullptr;
}

KnownBytes storablePart(Constant &Contents, const Module &M,
                        const ConstantFolder &Folder) {
  KnownBytes Bytes(Contents, M.getDataLayout());
  Bytes.forgetSymbolsIf(
      [&](Constant &C) { return !Folder.canInitialize(C, M); });
  return Bytes;
}

} // namespace calltailor
