#include "llvm-passes/implement/ForLink.h"

#include "llvm-passes/implement/BackEndCalls.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/MadeUpCalls.h"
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

constexpr StringLiteral HolderName = "calltailor.for_link",
                        DemandName = "calltailor.needs_passes";

static std::string servedBy(const Replacement &R) {
  return (marks::ServedBy + R.Name).str();
}

/// Refers to a symbol that nothing defines, and whose name is the message.
/// Unlike a diagnostic, that also stays in an object which a ThinLTO cache has
/// kept.
static void demandPasses(Module &M, const Replacement &R) {
  std::string Passes =
      "calltailor-passes-" + std::to_string(LLVM_VERSION_MAJOR) + ".so";
  auto *Missing = new GlobalVariable(
      M, Type::getInt8Ty(M.getContext()), /*isConstant=*/true,
      GlobalValue::ExternalLinkage, nullptr,
      "calltailor must run in this link, to send " + R.Name + " to " +
          displayName(R.scalar()) +
          "; add -fuse-ld=lld -Wl,--load-pass-plugin=DIR/" + Passes +
          " -Wl,-mllvm=-load=DIR/" + Passes);
  Missing->setVisibility(GlobalValue::HiddenVisibility);
  auto *Demand =
      new GlobalVariable(M, Missing->getType(), /*isConstant=*/true,
                         GlobalValue::InternalLinkage, Missing, DemandName);
  Demand->setNoSanitizeMetadata();
  appendToUsed(M, Demand);
}

static void dropDemandsForPasses(Module &M) {
  auto IsDemand = [](const Constant *C) {
    return C->getName().starts_with(DemandName);
  };
  removeFromUsedLists(M, IsDemand);
  for (GlobalVariable *Demand : to_vector(
           make_filter_range(make_pointer_range(M.globals()), IsDemand))) {
    auto *Missing = cast<GlobalVariable>(Demand->getInitializer());
    Demand->removeDeadConstantUsers();
    Demand->eraseFromParent();
    if (Missing->use_empty())
      Missing->eraseFromParent();
  }
}

void leaveForLink(Module &M, const Replacement &R, bool HasCalls) {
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
  if (HasCalls)
    demandPasses(M, R);
  // Inlined, its own copy or fill could not be told from one that the link made
  // up.
  if (isBulkOperation(R.Operation))
    for (CallBase *Call : directCallsOf(Implementation))
      if (!Implementation.hasFnAttribute(Attribute::AlwaysInline))
        Call->addFnAttr(Attribute::NoInline);
}

/// The functions that inlining could bring into one that is served otherwise.
static SetVector<Function *> reachedFromOtherFiles(Module &M,
                                                   StringRef Attribute) {
  SetVector<Function *> Reached;
  for (Function &F : M)
    if (!F.isDeclaration() &&
        (F.hasAddressTaken(nullptr, true, true, /*IngoreLLVMUsed=*/true) ||
         any_of(directCallsOf(F), [&](CallBase *Call) {
           return Call->getFunction()->getFnAttribute(Attribute) !=
                  F.getFnAttribute(Attribute);
         })))
      Reached.insert(&F);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (CallBase *Call : realCallsIn(*Reached[Next]))
      if (Function *Callee = directCallee(*Call))
        Reached.insert(Callee);
  return Reached;
}

bool keepFilesApart(Module &M) {
  SmallVector<Attribute> Served;
  for (Function &F : M)
    for (Attribute One : F.getAttributes().getFnAttrs())
      if (One.isStringAttribute() &&
          One.getKindAsString().starts_with(marks::ServedBy) &&
          !is_contained(Served, One))
        Served.push_back(One);
  bool Changed = false;
  for (Attribute One : Served) {
    StringRef Kind = One.getKindAsString(),
              Name = Kind.drop_front(marks::ServedBy.size());
    if (all_of(M, [&](Function &F) {
          return F.isDeclaration() || F.getFnAttribute(Kind) == One;
        }))
      continue;
    for (Function *F : reachedFromOtherFiles(M, Kind))
      if (mayLeadToCallOf(Name, *F)) {
        // Within their own files these demands have been met.
        F->removeFnAttr(Attribute::AlwaysInline);
        for (CallBase *Call : directCallsOf(*F))
          Call->removeFnAttr(Attribute::AlwaysInline);
        F->addFnAttr(Attribute::NoInline);
        Changed = true;
      }
  }
  return Changed;
}

bool serveAtLink(const PassContext &Ctx) {
  SmallSetVector<GlobalVariable *, 4> Holders;
  for (GlobalVariable &Global : Ctx.M.globals())
    if (Global.getName().starts_with(HolderName) && Global.hasInitializer() &&
        Global.hasMetadata(marks::ForLink))
      Holders.insert(&Global);
  if (Holders.empty())
    return false;
  dropDemandsForPasses(Ctx.M);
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
