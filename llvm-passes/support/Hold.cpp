#include "llvm-passes/support/Hold.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral KeeperPrefix = "calltailor.keep.";
constexpr StringLiteral PinPrefix = "calltailor-pin-";
/// The attributes that the function had of its own before the first pin.
constexpr StringLiteral BeforePin = "calltailor-before-pin";
constexpr Attribute::AttrKind Saved[] = {
    Attribute::AlwaysInline, Attribute::NoInline, Attribute::NoMerge};

// The values are not in llvm.compiler.used themselves: on release, ours could
// not be told from those that the user put there.
static GlobalVariable *keeperOf(Module &M, StringRef Owner) {
  return M.getNamedGlobal((KeeperPrefix + Owner).str());
}

void keepAlive(Module &M, ArrayRef<Constant *> Values, StringRef Owner) {
  if (Values.empty())
    return;
  SetVector<Constant *> All;
  if (GlobalVariable *Old = keeperOf(M, Owner))
    for (Value *Kept : Old->getInitializer()->operands())
      All.insert(cast<Constant>(Kept));
  All.insert(Values.begin(), Values.end());
  Constant *List = ConstantStruct::getAnon(All.getArrayRef());
  auto *Keeper = new GlobalVariable(M, List->getType(), /*isConstant=*/true,
                                    GlobalValue::InternalLinkage, List);
  stopKeeping(M, Owner);
  Keeper->setName(KeeperPrefix + Owner);
  Keeper->setSection("llvm.metadata");
  appendToCompilerUsed(M, Keeper);
}

void stopKeeping(Module &M, StringRef Owner) {
  GlobalVariable *Keeper = keeperOf(M, Owner);
  if (!Keeper)
    return;
  removeFromUsedLists(M, [&](Constant *Used) { return Used == Keeper; });
  Constant *List = Keeper->getInitializer();
  Keeper->removeDeadConstantUsers();
  Keeper->eraseFromParent();
  if (isa<ConstantStruct>(List) && List->use_empty())
    List->destroyConstant();
}

bool isKeeper(const User &U) {
  return isa<ConstantStruct>(U) && all_of(U.users(), [](const User *Holder) {
           return Holder->getName().starts_with(KeeperPrefix);
         });
}

bool isPinned(const Function &F, StringRef Owner) {
  return F.hasFnAttribute((PinPrefix + Owner).str());
}

void pin(Function &F, StringRef Owner) {
  F.addFnAttr((PinPrefix + Owner).str());
  if (F.hasFnAttribute(BeforePin))
    return;
  std::string Before;
  for (Attribute::AttrKind Kind : Saved)
    if (F.hasFnAttribute(Kind))
      Before += Attribute::getNameFromAttrKind(Kind).str() + " ";
  F.addFnAttr(BeforePin, Before);
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::NoMerge);
}

void unpin(Function &F, StringRef Owner) {
  if (!isPinned(F, Owner))
    return;
  F.removeFnAttr((PinPrefix + Owner).str());
  if (any_of(F.getAttributes().getFnAttrs(), [](Attribute A) {
        return A.isStringAttribute() &&
               A.getKindAsString().starts_with(PinPrefix);
      }))
    return;
  StringRef Before = F.getFnAttribute(BeforePin).getValueAsString();
  for (Attribute::AttrKind Kind : Saved) {
    if (Before.contains(Attribute::getNameFromAttrKind(Kind)))
      F.addFnAttr(Kind);
    else
      F.removeFnAttr(Kind);
  }
  F.removeFnAttr(BeforePin);
}

} // namespace calltailor
