#include "llvm-passes/launch/DeviceKernels.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/launch/Variants.h"
#include "llvm-passes/specialize/Explain.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace calltailor {

/// A variable of which the image of each file that has \p Kernel has its own.
/// The runtime takes the general kernel from one image, and a variant that only
/// another file asks for would not see what it wrote.
static GlobalVariable *variableOfEachImage(Function &Kernel) {
  constexpr unsigned SharedMemory = 3;
  SetVector<Constant *> Reached;
  Reached.insert(&Kernel);
  auto ReachFrom = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<GlobalValue, ConstantExpr, ConstantAggregate>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto *Variable = dyn_cast<GlobalVariable>(Reached[Next]);
    if (Variable && Variable->hasComdat() &&
        Variable->getAddressSpace() != SharedMemory &&
        (!Variable->isConstant() || Variable->isExternallyInitialized()))
      return Variable;
    ReachFrom(*Reached[Next]);
    if (auto *F = dyn_cast<Function>(Reached[Next]))
      for_each(instructions(*F), ReachFrom);
  }
  return nullptr;
}

/// Gives \p Copy what the engine takes from every copy: a symbol like \p
/// Kernel's.
static void makeKernel(Function &Copy, Function &Kernel, const Twine &Name) {
  Module &M = *Kernel.getParent();
  Copy.setName(Name);
  Copy.setLinkage(Kernel.getLinkage());
  Copy.setVisibility(Kernel.getVisibility());
  Copy.setUnnamedAddr(Kernel.getUnnamedAddr());
  Copy.setDSOLocal(Kernel.isDSOLocal());
  if (Kernel.hasComdat())
    Copy.setComdat(M.getOrInsertComdat(Copy.getName()));
  if (DISubprogram *Subprogram = Copy.getSubprogram();
      Subprogram && !Subprogram->getLinkageName().empty())
    Subprogram->replaceLinkageName(
        MDString::get(M.getContext(), Copy.getName()));
  NamedMDNode *Annotations = M.getNamedMetadata("nvvm.annotations");
  for (unsigned Index : seq(Annotations ? Annotations->getNumOperands() : 0)) {
    SmallVector<Metadata *> Row(Annotations->getOperand(Index)->operands());
    if (Row.empty() || Row.front() != ValueAsMetadata::get(&Kernel))
      continue;
    Row.front() = ValueAsMetadata::get(&Copy);
    Annotations->addOperand(MDNode::get(M.getContext(), Row));
  }
}

static void boundBlock(Function &Kernel, unsigned Threads) {
  if (Threads == 0)
    return;
  if (compat::tripleOf(*Kernel.getParent()).isNVPTX())
    compat::setMostThreads(Kernel, Threads);
  else
    Kernel.addFnAttr("amdgpu-flat-work-group-size",
                     "1," + std::to_string(Threads));
}

static ArgumentFact factFor(Argument &Arg, Constant &Value) {
  unsigned ArgNo = Arg.getArgNo();
  if (!Value.getType()->isStructTy())
    return ArgumentFact::value(ArgNo, Value);
  const DataLayout &Layout = Arg.getParent()->getDataLayout();
  Type *InMemory = Arg.getPointeeInMemoryValueType();
  KnownBytes Bytes(storeSize(InMemory ? InMemory : Arg.getType(), Layout),
                   Layout, Arg.getContext());
  Bytes.write(0, Value);
  if (!InMemory)
    return ArgumentFact::fields(ArgNo, *Bytes.toConstant());
  if (Arg.hasByValAttr() && !Arg.onlyReadsMemory())
    return ArgumentFact::ownContents(ArgNo, *Bytes.toConstant());
  return ArgumentFact::pointee(
      ArgNo, {Bytes.toConstant(), {Arg.getParamAlign().valueOrOne()}});
}

static void addVariants(Function &Kernel, Engine &Copies, bool IsLinkedLater,
                        SmallVectorImpl<Function *> &Added) {
  CopySet &Set = *Copies.identify(Kernel).Set;
  VariantPlan Plan = planVariants(Kernel, Copies.Allowance.MaxClones);
  if (GlobalVariable *Variable =
          Kernel.hasComdat() && !IsLinkedLater &&
                  !Kernel.hasFnAttribute(marks::InternalKernel)
              ? variableOfEachImage(Kernel)
              : nullptr) {
    marks::setLaunches(Kernel, {});
    VariantPlan Wanted =
        std::exchange(Plan, planVariants(Kernel, Copies.Allowance.MaxClones));
    if (any_of(Wanted.Variants, [&](const Variant &One) {
          return !is_contained(Plan.Variants, Variant{One.Constants});
        }))
      Copies.Client.reportMissed(
          Kernel, Kernel, "not specialized",
          {Reason::VariableOfEachImage, quotedName(*Variable)});
  }
  if (Plan.IsCut)
    reportExhausted(Set, {Reason::TooManyCopies,
                          std::to_string(Copies.Allowance.MaxClones)});
  Kernel.setMetadata(marks::Launches, nullptr);
  Kernel.setMetadata(marks::ValueLists, nullptr);

  bool IsCUDA = compat::tripleOf(*Kernel.getParent()).isNVPTX();
  for (const Variant &One : Plan.Variants) {
    Key Known;
    Known.KeepsSignature = true;
    Known.Threads = One.Threads;
    for (auto [ArgNo, Value] : One.Constants)
      Known.add(factFor(*Kernel.getArg(ArgNo), *Value));
    Engine::Result Got =
        Copies.specialize(Kernel, Known, nullptr, Purpose::Listed);
    if (!Got.Copy && Copies.Allowance.exhausted(Set))
      return reportExhausted(Set, *Got.Why);
    if (!Got.Copy)
      return Copies.Client.reportMissed(Kernel, Kernel, "not specialized",
                                        *Got.Why);
    Function &Copy = Got.Copy->function();
    makeKernel(Copy, Kernel,
               variantName(Kernel.getName(),
                           variantNumber(Kernel, Kernel.getName(), One),
                           IsCUDA));
    boundBlock(Copy, One.Threads);
    for_each(Copy.args(), dropDemand);
    Copies.Said.note(Kernel, nullptr, *Got.Copy, Copies.Client);
    Added.push_back(&Copy);
  }
}

SmallVector<Function *> addKernelVariants(Module &M, Engine &Copies,
                                          bool IsLinkedLater) {
  SmallVector<Function *> Kernels, Added;
  for (Function &F : M)
    if (F.hasMetadata(marks::Launches) && !marks::isStub(F) &&
        !F.isDeclarationForLinker())
      Kernels.push_back(&F);
  for (Function *Kernel : Kernels)
    addVariants(*Kernel, Copies, IsLinkedLater, Added);
  return Added;
}

} // namespace calltailor
