#include "llvm-passes/pipeline/Split.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/Protection.h"
#include "llvm-passes/specialize/CopyNames.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/References.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// Parameter attribute, which travels in bitcode: the function only calls this
/// argument.
constexpr StringLiteral RarePartParameter = "calltailor-rare-part";
/// Metadata on an entry, which travels too: the name of its private twin, the
/// entry, the body whose part that leaves out, and the functions on the way
/// there.
constexpr StringLiteral Offer = "calltailor.without";

/// Gives \p Model, which calls \p Rare, parameters for that address and for its
/// variable arguments.
static Function &makeBody(Function &Model, Function &Rare) {
  SmallVector<Type *> Types(Model.getFunctionType()->params());
  if (Model.isVarArg())
    Types.push_back(Model.getDataLayout().getAllocaPtrType(Model.getContext()));
  Types.push_back(Rare.getType());
  Function &Body =
      takeBodyAs(Model, FunctionType::get(Model.getReturnType(), Types, false),
                 Model.getName().str());
  for (auto [Old, New] : zip(Model.args(), Body.args()))
    Old.replaceAllUsesWith(&New);
  Rare.replaceAllUsesWith(Body.getArg(Types.size() - 1));
  for (Instruction &I : make_early_inc_range(instructions(Body)))
    if (auto *Start = dyn_cast<VAStartInst>(&I)) {
      Value *List = Start->getArgList();
      IRBuilder<>(Start).CreateIntrinsic(Intrinsic::vacopy, {List->getType()},
                                         {List, Body.getArg(Model.arg_size())});
      Start->eraseFromParent();
    }
  // What it did to its own copies of arguments, it now does to its caller's.
  Body.removeFnAttr(Attribute::Memory);
  Model.eraseFromParent();
  return Body;
}

static void enterBody(Function &F, Function &Body, Function &Rare) {
  BasicBlock &Block = *clearBody(F);
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  if (F.isVarArg()) {
    IRBuilder<> Builder(&Block);
    // No target has a larger va_list.
    Value *List = Builder.CreateAlloca(ArrayType::get(Builder.getInt64Ty(), 4));
    Builder.CreateIntrinsic(Intrinsic::vastart, {List->getType()}, {List});
    Arguments.push_back(List);
  }
  Arguments.push_back(&Rare);
  returnCallOf(Body, Arguments, Block);
}

Argument &split(const RarePart &Part) {
  Function &Body = makeBody(*Part.Model, *Part.Rare);
  enterBody(*Part.Original, Body, *Part.Rare);
  // The order of its calls decides which members the link takes from archives.
  auto &All = Body.getParent()->getFunctionList();
  for (Function *Piece : {Part.Rare, &Body})
    All.splice(std::next(Part.Original->getIterator()), All, Piece);
  Argument &Formal = *Body.getArg(Body.arg_size() - 1);
  Formal.addAttr(Attribute::get(Body.getContext(), RarePartParameter));
  return Formal;
}

bool takesRarePart(const Argument &Formal) {
  return Formal.getParent()->getAttributes().hasParamAttr(Formal.getArgNo(),
                                                          RarePartParameter);
}

SmallSetVector<Function *, 8> wayTo(ArrayRef<Function *> Last,
                                    const OwnUse &Use) {
  SmallSetVector<Function *, 8> Way(Last.begin(), Last.end());
  for (size_t Next = 0; Next < Way.size(); ++Next)
    for (CallBase *Call : directCallsOf(*Way[Next]))
      if (is_contained(Use.Entered, Call->getFunction()))
        Way.insert(Call->getFunction());
  return Way;
}

SmallVector<Function *> stepsFrom(Function &Entry, ArrayRef<Function *> Way) {
  SetVector<Constant *> Named;
  Named.insert(&Entry);
  addReferenced(Named, [](Constant &) { return true; });
  return SmallVector<Function *>(
      make_filter_range(Way, [&](Function *F) { return Named.contains(F); }));
}

static SmallVector<CallBase *> callsWithPart(Argument &Formal) {
  SmallVector<CallBase *> Calls = directCallsOf(*Formal.getParent());
  erase_if(Calls, [&](CallBase *Call) {
    return !isa<Function>(Call->getArgOperand(Formal.getArgNo()));
  });
  return Calls;
}

SmallSetVector<Function *, 8> wayWithout(ArrayRef<Argument *> Unused,
                                         const OwnUse &Use) {
  SmallVector<Function *> Holders;
  for (Argument *Formal : Unused)
    for (CallBase *Call : callsWithPart(*Formal))
      if (is_contained(Use.Entered, Call->getFunction()))
        Holders.push_back(Call->getFunction());
  return wayTo(Holders, Use);
}

/// Files that have made the same copy of an imported function need only one.
/// Another file may see more of what the function calls, and pass no part
/// there.
static void shareIfAlike(Function &Copy) {
  Copy.setName(Copy.getName() + "." + Twine(BodyHashes().of(Copy)));
  share(Copy);
}

using Twins = MapVector<Function *, Function *>;

/// The private copies of \p Way, which call each other and those in \p Private.
static void copyWithout(ArrayRef<Function *> Way, ArrayRef<Argument *> Unused,
                        StringRef Kind, Twins &Private) {
  SmallPtrSet<Function *, 8> Copies;
  for (Function *F : Way) {
    Function &Copy = *makeLocalCopy(*F, F->getName() + CopySuffix + Kind);
    for_each(Copy.args(), dropDemand);
    Copies.insert(Private[F] = &Copy);
  }
  for (Argument *Formal : Unused)
    for (CallBase *Call : callsWithPart(*Formal))
      if (Copies.contains(Call->getFunction())) {
        Call->removeParamAttr(Formal->getArgNo(), Attribute::NonNull);
        Call->setArgOperand(Formal->getArgNo(),
                            Constant::getNullValue(Formal->getType()));
      }
  for (Function *F : Way)
    for (CallBase *Call : realCallsIn(*Private[F]))
      if (Function *Copy = Private.lookup(directCallee(*Call)))
        Call->setCalledOperand(Copy);
}

void offerWithout(Argument &Formal) {
  OwnUse Use = useByOtherFiles(*Formal.getParent()->getParent());
  SmallSetVector<Function *, 8> Way = wayWithout(&Formal, Use);
  Twins Private;
  copyWithout(Way.getArrayRef(), &Formal, ".lean", Private);
  for (Function *Entry : Use.Callees) {
    Function *Twin = Private.lookup(Entry);
    // What follows an @ is the symbol's version.
    if (!Twin || Twin->getName().contains('@'))
      continue;
    Twin->setLinkage(GlobalValue::ExternalLinkage);
    Twin->setVisibility(GlobalValue::HiddenVisibility);
    // ThinLTO exports it if it imports the entry, but does not import it.
    Twin->removeFnAttr(Attribute::AlwaysInline);
    Twin->addFnAttr(Attribute::NoInline);
    requestImports(*Entry, DenseSet<GlobalValue::GUID>{Twin->getGUID()});

    SmallVector<Function *> Steps = stepsFrom(*Entry, Way.getArrayRef());
    SmallVector<Metadata *> Named{
        MDString::get(Entry->getContext(), Twin->getName()),
        ConstantAsMetadata::get(Entry),
        ConstantAsMetadata::get(Formal.getParent())};
    append_range(Named, map_range(Steps, ConstantAsMetadata::get));
    Entry->setMetadata(Offer, MDNode::get(Entry->getContext(), Named));
  }
}

/// The name of the twin that the file of \p F has made, if the trial speaks for
/// it. Else empty.
static StringRef offerFor(Function &F, ArrayRef<Argument *> Unused) {
  MDNode *Node = F.getMetadata(Offer);
  if (!Node || !F.isDeclarationForLinker())
    return {};
  SmallVector<Function *> Named(
      map_range(drop_begin(Node->operands()), [](const MDOperand &One) {
        return mdconst::dyn_extract_or_null<Function>(One);
      }));
  auto IsItsPart = [&](Argument *Formal) {
    return Formal->getParent() == Named[1];
  };
  // The twin passes no part behind such a function either.
  auto IsUnseen = [](Function *Step) {
    return Step && Step->isDeclaration() && !Step->use_empty();
  };
  return Named[0] == &F && any_of(Unused, IsItsPart) && none_of(Named, IsUnseen)
             ? cast<MDString>(Node->getOperand(0))->getString()
             : "";
}

static Function &declareTwin(Function &F, StringRef Name) {
  auto &Twin = *cast<Function>(
      F.getParent()
          ->getOrInsertFunction(
              Name, F.getFunctionType(),
              F.getAttributes().removeFnAttributes(F.getContext()))
          .getCallee());
  Twin.setCallingConv(F.getCallingConv());
  Twin.setVisibility(GlobalValue::HiddenVisibility);
  for_each(Twin.args(), dropDemand);
  return Twin;
}

SmallVector<Function *> callWithout(ArrayRef<Argument *> Unused,
                                    const OwnUse &Use) {
  align(Use.Aligned);

  Twins Private;
  SmallVector<Function *> Way;
  for (Function *F : wayWithout(Unused, Use))
    if (StringRef Name = offerFor(*F, Unused); !Name.empty())
      Private[F] = &declareTwin(*F, Name);
    else
      Way.push_back(F);
  copyWithout(Way, Unused, ".private", Private);

  SmallVector<Function *> Changed;
  for (Function *F : Way) {
    Changed.push_back(Private[F]);
    if (F->isDeclarationForLinker() && is_contained(Use.Callees, F))
      shareIfAlike(*Private[F]);
  }
  for (CallBase *Call : Use.Calls)
    if (Function *Copy = Private.lookup(directCallee(*Call))) {
      Call->setCalledOperand(Copy);
      Changed.push_back(Call->getFunction());
    }
  return Changed;
}

} // namespace calltailor
