#include "llvm-passes/support/LocalCopy.h"

#include "common/IRMarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {

Function *directCallee(const CallBase &Call) {
  Value *Callee = Call.getCalledOperand();
  while (auto *Alias = dyn_cast<GlobalAlias>(Callee)) {
    if (Alias->isInterposable())
      return nullptr;
    Callee = Alias->getAliasee();
  }
  return dyn_cast<Function>(Callee);
}

SmallVector<CallBase *> directCallsOf(Function &F) {
  SmallVector<CallBase *> Calls;
  SmallVector<GlobalValue *> Names{&F};
  while (!Names.empty())
    for (Use &U : Names.pop_back_val()->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      if (Call && Call->isCallee(&U) && directCallee(*Call) == &F)
        Calls.push_back(Call);
      else if (auto *Alias = dyn_cast<GlobalAlias>(U.getUser()))
        Names.push_back(Alias);
    }
  return Calls;
}

bool callMatches(const CallBase &Call, const Function &Callee) {
  return Call.getFunctionType() == Callee.getFunctionType() &&
         Call.getCallingConv() == Callee.getCallingConv();
}

bool hasMustTailCall(const Function &F) {
  return any_of(F, [](const BasicBlock &Block) {
    return Block.getTerminatingMustTailCall() != nullptr;
  });
}

bool isConvergent(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  // __builtin_constant_p has the attribute only to keep its block together.
  return Call && Call->isConvergent() &&
         Call->getIntrinsicID() != Intrinsic::is_constant;
}

/// A second copy of such assembly would define its symbol twice. Numeric labels
/// and those made unique with %= do not match.
static bool definesSymbol(const CallBase &Call) {
  static const Regex Label(
      "(^|[\n;])[ \t]*([A-Za-z_.][A-Za-z0-9_.]*:([^:%]|$)|\\.equiv[ \t])");
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm)
    return false;
  StringRef Text = Asm->getAsmString();
  // PTX scopes its labels with braces.
  return !Text.ltrim().starts_with("{") && Label.match(Text);
}

std::optional<StringRef> whyNotCopy(const Function &F) {
  if (F.isDeclaration())
    return "its body is not in this module; define it in a header or use LTO";
  if (F.hasFnAttribute(Attribute::Naked))
    return "it is naked, so its assembly expects the original arguments";
  if (F.isPresplitCoroutine())
    return "it is a coroutine";
  if (F.hasFnAttribute(Attribute::NoDuplicate))
    return "it is noduplicate";
  for (const BasicBlock &Block : F) {
    if (Block.hasAddressTaken()) // The copy would jump into its original.
      return "it takes the address of a label";
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      if (Call->cannotDuplicate())
        return "it calls a noduplicate function";
      if (Call->getIntrinsicID() == Intrinsic::localescape)
        return "an exception handler refers to its frame";
      if (definesSymbol(*Call))
        return "its inline assembly defines a named label";
    }
  }
  return std::nullopt;
}

std::optional<StringRef> whyNotCallCopy(const Function &F) {
  if (F.isInterposable()) // A copy would ignore the linker's choice.
    return "the linker may replace its definition";
  if (F.hasFnAttribute("patchable-function") ||
      F.hasFnAttribute("hybrid_patchable"))
    return "it may be patched at run time";
  return whyNotCopy(F);
}

static void separateDebugInfo(Function &Copy, bool SignatureChanged) {
  DISubprogram *Subprogram = Copy.getSubprogram();
  if (!Subprogram)
    return;
  // A C function has no linkage name, and debuggers would show one as its name.
  if (!Subprogram->getLinkageName().empty()) {
    MDString *Name = MDString::get(Copy.getContext(), Copy.getName());
    Subprogram->replaceLinkageName(Name);
    if (DISubprogram *Declaration = Subprogram->getDeclaration()) {
      TempDISubprogram Renamed = Declaration->clone();
      Renamed->replaceLinkageName(Name);
      Subprogram->replaceDeclaration(
          MDNode::replaceWithUniqued(std::move(Renamed)));
    }
  }
  if (SignatureChanged && Subprogram->getType())
    Subprogram->replaceType(MDNode::replaceWithPermanent(
        Subprogram->getType()->cloneWithCC(dwarf::DW_CC_nocall)));
  DenseMap<DIAssignID *, DIAssignID *> Fresh;
  for (Instruction &I : instructions(Copy))
    at::remapAssignID(Fresh, I);
}

Function *makeLocalCopy(Function &F, const Twine &Name,
                        ValueToValueMapTy &Map) {
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(Name);
  Copy->setDLLStorageClass(GlobalValue::DefaultStorageClass);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copy->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  // These describe the original's address, which the copy never stands for.
  for (unsigned Kind : {LLVMContext::MD_type, LLVMContext::MD_kcfi_type,
                        LLVMContext::MD_func_sanitize})
    Copy->eraseMetadata(Kind);
  bool SignatureChanged = Copy->arg_size() != F.arg_size();
  if (SignatureChanged) { // These count arguments by position.
    Copy->removeFnAttr(Attribute::AllocSize);
    Copy->removeFnAttr("modular-format");
    Copy->eraseMetadata(LLVMContext::MD_callback);
  }
  separateDebugInfo(*Copy, SignatureChanged);
  return Copy;
}

Function *makeLocalCopy(Function &F, const Twine &Name) {
  ValueToValueMapTy Map;
  return makeLocalCopy(F, Name, Map);
}

BasicBlock *clearBody(Function &F) {
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  while (!F.empty())
    F.begin()->eraseFromParent();
  return BasicBlock::Create(F.getContext(), "", &F);
}

std::optional<StringRef> whyNotForward(const Function &F) {
  if (F.isVarArg())
    return "variable arguments cannot be handed on";
  if (marks::isKernel(F))
    return "it is a kernel";
  for (const Argument &Arg : F.args())
    if (Arg.hasInAllocaAttr() || Arg.hasPreallocatedAttr())
      return "its arguments are built in place on the stack";
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress,
                        Intrinsic::addressofreturnaddress},
                       Call->getIntrinsicID()))
        return "it inspects its own frame";
  return std::nullopt;
}

CallInst *forwardTo(Function &Target, BasicBlock &Block) {
  Function &F = *Block.getParent();
  IRBuilder<> Builder(&Block);
  if (DISubprogram *Scope = F.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  CallInst *Call = Builder.CreateCall(&Target, Arguments);
  Call->setCallingConv(Target.getCallingConv());
  Call->setAttributes(
      Target.getAttributes().removeFnAttributes(F.getContext()));
  if (F.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  // A chain of guaranteed tail calls must not grow the stack here either.
  if (hasMustTailCall(Target) && callMatches(*Call, F))
    Call->setTailCallKind(CallInst::TCK_MustTail);
  if (Call->getType()->isVoidTy())
    Builder.CreateRetVoid();
  else
    Builder.CreateRet(Call);
  return Call;
}

static SmallVector<Function *> referencedBy(Function &F) {
  SmallVector<Function *> Found;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Other = dyn_cast<Function>(Operand))
        Found.push_back(Other);
  return Found;
}

void eraseUnused(ArrayRef<Function *> Seeds) {
  SetVector<Function *> Candidates;
  auto Consider = [&](Function *F) {
    if (!F->isDeclaration() && F->isDiscardableIfUnused())
      Candidates.insert(F);
  };
  for_each(Seeds, Consider);
  for (size_t Next = 0; Next < Candidates.size(); ++Next)
    for_each(referencedBy(*Candidates[Next]), Consider);

  SmallVector<Function *> Live;
  SmallPtrSet<Function *, 16> Dead(Candidates.begin(), Candidates.end());
  auto Revive = [&](Function *F) {
    if (Dead.erase(F))
      Live.push_back(F);
  };
  auto IsCandidate = [&](User *U) {
    auto *I = dyn_cast<Instruction>(U);
    return I && Candidates.contains(I->getFunction());
  };
  for (Function *F : Candidates) {
    F->removeDeadConstantUsers();
    // The linker takes a comdat whole, so its members stay together.
    bool InGroup = F->hasComdat() && F->getComdat()->getUsers().size() > 1;
    if (InGroup || !all_of(F->users(), IsCandidate))
      Revive(F);
  }
  while (!Live.empty())
    for_each(referencedBy(*Live.pop_back_val()), Revive);

  for (Function *F : Candidates)
    if (Dead.contains(F))
      F->dropAllReferences();
  for (Function *F : Candidates)
    if (Dead.contains(F))
      F->eraseFromParent();
}

} // namespace calltailor
