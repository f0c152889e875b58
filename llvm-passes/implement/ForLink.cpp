#include "llvm-passes/implement/ForLink.h"

#include "llvm-passes/implement/BackEndCalls.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/implement/Replace.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/DeadFunctions.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral HolderName = "calltailor.for_link";

static std::string servedBy(const Replacement &R) {
  return (marks::ServedBy + R.Name).str();
}

void leaveForLink(Module &M, const Replacement &R) {
  Function &Implementation = R.scalar();
  // A static function from a header is one implementation in all files.
  std::string Id = Implementation.getName().str();
  if (Implementation.hasLocalLinkage())
    Id += '.' +
          std::to_string(StructuralHash(Implementation, /*DetailedHash=*/true));
  LLVMContext &Context = M.getContext();
  auto *Holder = new GlobalVariable(
      M, Implementation.getType(), /*isConstant=*/true,
      GlobalValue::InternalLinkage, &Implementation, HolderName);
  Holder->setSection("llvm.metadata");
  Holder->setMetadata(marks::ForLink,
                      MDNode::get(Context, {MDString::get(Context, R.Name),
                                            MDString::get(Context, R.Operation),
                                            MDString::get(Context, Id)}));
  appendToCompilerUsed(M, Holder);
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(R.exemption()))
      F.addFnAttr(servedBy(R), Id);
  // Inlined, its own copy or fill could not be told from one that the link made
  // up.
  if (isBulkOperation(R.Operation))
    for (CallBase *Call : directCallsOf(Implementation))
      if (!Implementation.hasFnAttribute(Attribute::AlwaysInline))
        Call->addFnAttr(Attribute::NoInline);
}

bool serveAtLink(const PassContext &Ctx) {
  SmallSetVector<GlobalVariable *, 4> Holders;
  for (GlobalVariable &Global : Ctx.M.globals())
    if (Global.getName().starts_with(HolderName) && Global.hasInitializer() &&
        Global.hasMetadata(marks::ForLink))
      Holders.insert(&Global);
  if (Holders.empty())
    return false;
  removeFromUsedLists(Ctx.M, [&](Constant *Used) {
    return Holders.contains(dyn_cast<GlobalVariable>(Used));
  });
  SmallVector<Replacement, 0> All;
  SmallVector<StringRef> Ids;
  SmallVector<Function *> Held;
  DenseSet<MDNode *> Seen;
  for (GlobalVariable *Holder : Holders) {
    MDNode *Row = Holder->getMetadata(marks::ForLink);
    auto Text = [&](unsigned Index) {
      return cast<MDString>(Row->getOperand(Index))->getString();
    };
    auto *Implementation = dyn_cast<Function>(
        Holder->getInitializer()->stripPointerCastsAndAliases());
    Holder->removeDeadConstantUsers();
    Holder->eraseFromParent();
    if (!Implementation)
      continue;
    Held.push_back(Implementation);
    if (Seen.insert(Row).second) {
      All.push_back({Text(0).str(), Text(1).str(), {Implementation}});
      Ids.push_back(Text(2));
    }
  }

  auto Sees = [&](const Function &F, const Replacement &R) {
    return F.getFnAttribute(servedBy(R)).getValueAsString() ==
           Ids[&R - All.data()];
  };
  for (const Replacement &R : All) {
    SetVector<GlobalObject *> Own = reachedBy(R);
    for (Function &F : Ctx.M)
      if (isBulkOperation(R.Operation) && Sees(F, R) && !Own.contains(&F))
        for (Instruction &I : make_early_inc_range(instructions(F)))
          if (isa<MemIntrinsic>(I) && isReplacedBy(I, R) &&
              !keepInPlace(I, Ctx, /*Rewrite=*/true))
            replaceByCall(I, R.scalar(), {}, Ctx);
  }
  serveBackEndCalls(Ctx, All, Sees);
  Ctx.invalidate();
  eraseUnused(Held);
  return true;
}

} // namespace calltailor
