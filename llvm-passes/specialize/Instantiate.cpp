#include "llvm-passes/specialize/Instantiate.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/ConstantObjects.h"
#include "llvm-passes/specialize/PackedFields.h"
#include "llvm-passes/support/LabelTables.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/VariableArguments.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace calltailor {

MemoryEffects withBoundPointers(MemoryEffects Effects) {
  return Effects | MemoryEffects(Effects.getModRef(IRMemLocation::ArgMem));
}

Constant *replacementFor(Module &M, const ArgumentFact &Fact) {
  if (Fact.Is == ArgumentFact::Kind::Value)
    return Fact.C;
  IRBuilder<> Folder(M.getContext());
  return cast<Constant>(Folder.CreateConstInBoundsGEP1_64(
      Folder.getInt8Ty(), constantObject(M, Fact.C, Fact.Alignment),
      Fact.Offset));
}

/// The callee owns an object passed by value and may write to it. So it gets a
/// local one, where the optimizer follows the known bytes from the entry on.
static void localize(Argument &Arg, const ArgumentFact &Fact,
                     const ConstantFolder &Folder) {
  Function &F = *Arg.getParent();
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  KnownBytes Bytes = storablePart(*Fact.C, *F.getParent(), Folder);
  AllocaInst *Local = Builder.CreateAlloca(Arg.getParamByValType());
  Local->setAlignment(
      std::max(Local->getAlign(), Arg.getParamAlign().valueOrOne()));
  Arg.replaceAllUsesWith(
      Builder.CreatePointerBitCastOrAddrSpaceCast(Local, Arg.getType()));
  Constant *Object = constantObject(*F.getParent(), Bytes.toConstant());
  for (int64_t Begin = 0, End = 0; Begin < Bytes.size(); Begin = End) {
    bool Known = Bytes.knows(Begin, 1);
    while (End < Bytes.size() && Bytes.knows(End, 1) == Known)
      ++End;
    auto Part = [&](Value *Whole) {
      return Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Whole,
                                                Begin);
    };
    Builder.CreateMemCpyInline(Part(Local), Align(1),
                               Part(Known ? cast<Value>(Object) : &Arg),
                               Align(1), Builder.getInt64(End - Begin));
  }
  F.removeParamAttr(Arg.getArgNo(), Attribute::ReadNone);
  F.removeParamAttr(Arg.getArgNo(), Attribute::WriteOnly);
  F.setMemoryEffects(F.getMemoryEffects() |
                     MemoryEffects::argMemOnly(ModRefInfo::Ref));
}

static void ignoreArgument(Argument &Arg, Constant &Replacement) {
  Arg.replaceAllUsesWith(&Replacement);
  // These say that the memory is accessed through the argument.
  for (Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::Initializes, Attribute::Writable,
        Attribute::DeadOnUnwind})
    Arg.removeAttr(Kind);
}

/// What the copy does not know of a struct still counts at run time.
static void keepKeyOfRest(Argument &Arg, marks::StructKey Struct,
                          const ArgumentFact &Fact) {
  KnownBytes Bytes(*Fact.C, Arg.getParent()->getDataLayout());
  Struct.keepBytes([&](uint64_t At) { return !Bytes.knows(At, 1); });
  if (!Struct.Fields.empty())
    marks::setStructKey(Arg, Struct);
}

Function &instantiate(Function &Source, const Key &Known, const Twine &Name,
                      const ConstantFolder &Folder) {
  Module &M = *Source.getParent();
  ValueToValueMapTy Map;
  for (const ArgumentFact &Fact : Known.facts())
    if (!Known.passes(Fact.ArgNo))
      Map[Source.getArg(Fact.ArgNo)] = replacementFor(M, Fact);
  Function *Copy = makeLocalCopy(Source, Name, Map);
  replaceIndirectBranches(*Copy, Map);
  Copy->setMetadata(marks::ValueLists, nullptr);
  Copy->removeFnAttr(marks::Internalize);
  if (Copy->getEntryCount())
    Copy->setEntryCount(0);

  for (const ArgumentFact &Fact : Known.facts()) {
    Argument *Formal = Source.getArg(Fact.ArgNo);
    if (Fact.replacesArgument() && Formal->getType()->isPtrOrPtrVectorTy())
      Copy->setMemoryEffects(withBoundPointers(Copy->getMemoryEffects()));
    auto *Arg = dyn_cast<Argument>(Map[Formal]);
    if (!Arg || !Fact.C)
      continue;
    std::optional<marks::StructKey> Struct = marks::structKeyOf(*Arg);
    dropDemand(*Arg);
    if (Struct && !Fact.replacesArgument())
      keepKeyOfRest(*Arg, *Struct, Fact);
    if (Fact.replacesArgument())
      ignoreArgument(*Arg, *replacementFor(M, Fact));
    else if (Fact.Is == ArgumentFact::Kind::Fields)
      fillInFields(*Arg, KnownBytes(*Fact.C, M.getDataLayout()));
    else if (Fact.Is == ArgumentFact::Kind::OwnContents)
      localize(*Arg, Fact, Folder);
  }
  return Known.VariableTypes
             ? fixVariableArguments(*Copy, Source, *Known.VariableTypes)
             : *Copy;
}

} // namespace calltailor
