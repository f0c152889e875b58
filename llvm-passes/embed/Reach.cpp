#include "llvm-passes/embed/Reach.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

/// The symbols that a body or an initializer names. The function of a label
/// counts as named.
static SmallVector<GlobalValue *> namedBy(GlobalObject &Owner) {
  SetVector<Constant *> Parts;
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Parts.insert(cast<Constant>(Operand));
  };
  AddOperands(Owner);
  if (auto *F = dyn_cast<Function>(&Owner))
    for_each(instructions(*F), AddOperands);
  SmallVector<GlobalValue *> Symbols;
  for (size_t Next = 0; Next < Parts.size(); ++Next)
    if (auto *Symbol = dyn_cast<GlobalValue>(Parts[Next]))
      Symbols.push_back(Symbol);
    else if (auto *Label = dyn_cast<BlockAddress>(Parts[Next]))
      Parts.insert(Label->getFunction());
    else
      AddOperands(*Parts[Next]);
  return Symbols;
}

/// The linker may discard another group, with its local symbols.
static bool canBeListed(const GlobalValue &Symbol, const Function &Root) {
  const Comdat *Group = Symbol.getComdat();
  return Symbol.getAddressSpace() == 0 &&
         (!Symbol.hasLocalLinkage() || !Group || Group == Root.getComdat() ||
          Group->getSelectionKind() == Comdat::NoDeduplicate);
}

static bool canListAll(GlobalObject &Owner, const Function &Root) {
  return all_of(namedBy(Owner), [&](GlobalValue *Symbol) {
    return canBeListed(*Symbol, Root);
  });
}

MaybeRefusal whyNotEmbed(Function &F, const Function &Root) {
  if (MaybeRefusal Why = whyNot(Transformation::Embed, F))
    return Why;
  if (F.hasFnAttribute("split-stack"))
    return Reason::NeedsLinker;
  for (GlobalValue *Symbol : namedBy(F)) {
    StringRef Name = Symbol->getName();
    if (Name.starts_with("__ubsan_handle_"))
      return Reason::Sanitized;
    if (is_contained({"dlopen", "dlmopen", "dlsym", "dlvsym"}, Name))
      return Refusal(Reason::LooksAtCaller, Name.str());
    if (!canBeListed(*Symbol, Root) || Name.starts_with("llvm.type.") ||
        Name.starts_with("llvm.public.type.") ||
        Name.starts_with("llvm.instrprof."))
      return Reason::NeedsLinker;
  }
  // Whoever reads such a section would not find the part that a copy adds.
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->isInlineAsm())
      if (StringRef Text =
              cast<InlineAsm>(Call->getCalledOperand())->getAsmString();
          Text.contains(".section") || Text.contains(".pushsection"))
        return Refusal(Reason::NeedsLinker, I);
  return std::nullopt;
}

namespace {

class Walk {
public:
  Walk(Function &Root, FunctionFilter MayEmbed, const Preparer &Bodies)
      : Root(Root), MayEmbed(MayEmbed), Bodies(Bodies) {}

  Reach run() {
    Found.Symbols.insert(&Root);
    define(Root);
    for (size_t Next = 1, Types = 0;; ++Types) {
      for (; Next < Found.Symbols.size(); ++Next)
        if (auto *Object = dyn_cast<GlobalObject>(Found.Symbols[Next]);
            Object && !Found.Defined.contains(Object) &&
            isWorthDefining(*Object))
          define(*Object);
      if (Types == CalledTypes.size())
        return std::move(Found);
      addPossibleTargets(CalledTypes[Types]);
    }
  }

private:
  bool isWorthDefining(GlobalObject &Object);
  void define(GlobalObject &Object);
  void addPossibleTargets(FunctionType *Type);

  Function &Root;
  FunctionFilter MayEmbed;
  const Preparer &Bodies;
  Reach Found;
  SetVector<FunctionType *> CalledTypes;
  uint64_t Size = 0;
};

} // namespace

static bool holdsLabelOutside(const Constant &C, const Reach &Found) {
  if (const auto *Label = dyn_cast<BlockAddress>(&C))
    return !Found.Defined.contains(Label->getFunction()) ||
           Found.Prepared.contains(Label->getFunction());
  return !isa<GlobalValue>(C) && any_of(C.operands(), [&](const Value *Part) {
    return holdsLabelOutside(*cast<Constant>(Part), Found);
  });
}

bool Walk::isWorthDefining(GlobalObject &Object) {
  if (auto *F = dyn_cast<Function>(&Object))
    return !F->isDeclaration() && !isFallback(*F) && MayEmbed(*F) &&
           (hasDemand(*F) ||
            !(F->hasOptNone() || F->hasFnAttribute(Attribute::Cold))) &&
           Size + F->getInstructionCount() <= limits::EmbeddedSize &&
           !whyNotEmbed(*F, Root) && canListAll(Bodies.bodyOf(*F), Root);
  auto *Data = dyn_cast<GlobalVariable>(&Object);
  return Data && Data->isConstant() && Data->hasDefinitiveInitializer() &&
         !Data->isThreadLocal() &&
         Root.getDataLayout().getTypeAllocSize(Data->getValueType()) <=
             limits::EmbeddedConstant &&
         !holdsLabelOutside(*Data->getInitializer(), Found) &&
         canListAll(*Data, Root);
}

void Walk::define(GlobalObject &Object) {
  Found.Defined.insert(&Object);
  auto *F = dyn_cast<Function>(&Object);
  if (F && &Bodies.bodyOf(*F) != F)
    Found.Prepared[F] = &Bodies.bodyOf(*F);
  for (GlobalValue *Symbol : namedBy(F ? Bodies.bodyOf(*F) : Object))
    if (!Symbol->getName().starts_with("llvm.") && !isGuardFunction(*Symbol))
      Found.Symbols.insert(Symbol);
  if (!F)
    return;
  Size += F == &Root ? 0 : F->getInstructionCount();
  for (CallBase *Call : realCallsIn(*F))
    if (Call->isIndirectCall())
      CalledTypes.insert(Call->getFunctionType());
}

/// A key or frozen data may point to one of the file's functions, or to a
/// vtable that holds one.
void Walk::addPossibleTargets(FunctionType *Type) {
  auto Add = [&](GlobalObject &Object) {
    if (!Object.isDeclarationForLinker() && canBeListed(Object, Root) &&
        Object.getSection() != "llvm.metadata" &&
        !Found.Symbols.contains(&Object) && isWorthDefining(Object)) {
      Found.Symbols.insert(&Object);
      define(Object);
    }
  };
  for (Function &F : *Root.getParent()) {
    if (F.getFunctionType() != Type ||
        !F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/true,
                           /*IgnoreAssumeLikeCalls=*/true,
                           /*IngoreLLVMUsed=*/true))
      continue;
    Add(F);
    for (SmallVector<User *> Holders(F.users()); !Holders.empty();)
      if (User *Holder = Holders.pop_back_val(); isa<GlobalVariable>(Holder))
        Add(*cast<GlobalVariable>(Holder));
      else if (isa<ConstantAggregate>(Holder))
        append_range(Holders, Holder->users());
  }
}

Reach reachOf(Function &Root, FunctionFilter MayEmbed, const Preparer &Bodies) {
  return Walk(Root, MayEmbed, Bodies).run();
}

} // namespace calltailor
