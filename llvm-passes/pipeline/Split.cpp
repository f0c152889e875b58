#include "llvm-passes/pipeline/Split.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/CopyNames.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

/// Parameter attribute, which travels in bitcode: the function only calls this
/// argument.
constexpr StringLiteral RarePartParameter = "calltailor-rare-part";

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

SmallVector<Function *>
ownBodiesBeside(const SmallSetVector<Function *, 8> &Way, const OwnUse &Use) {
  SmallVector<Function *> Others = Use.Assumed.OwnBodies;
  erase_if(Others, [&](Function *F) { return Way.contains(F); });
  return Others;
}

/// Files that have made the same copy of an imported function need only one.
/// Another file may see more of what the function calls, and pass no part
/// there. Nor can the function's own file make one for all: the trial speaks
/// only for what the optimizer has left of the function in this one.
static void shareIfAlike(Function &Copy) {
  Copy.setName(Copy.getName() + "." + Twine(BodyHashes().of(Copy)));
  share(Copy);
}

SmallVector<Function *> callWithout(ArrayRef<Argument *> Unused,
                                    const OwnUse &Use) {
  SmallSetVector<Function *, 8> Way = wayWithout(Unused, Use);
  Assumptions Assumed{Use.Assumed.Aligned, ownBodiesBeside(Way, Use)};
  establish(Assumed);

  DenseMap<Function *, Function *> Private;
  SmallVector<Function *> Changed;
  SmallVector<CallBase *> Calls(Use.Calls);
  for (Function *F : Way) {
    Function &Copy = *makeLocalCopy(*F, F->getName() + CopySuffix + ".private");
    for_each(Copy.args(), dropDemand);

    append_range(Calls, realCallsIn(Copy));
    Changed.push_back(Private[F] = &Copy);
  }
  for (Argument *Formal : Unused)
    for (CallBase *Call : callsWithPart(*Formal))
      if (is_contained(Changed, Call->getFunction())) {
        Call->removeParamAttr(Formal->getArgNo(), Attribute::NonNull);
        Call->setArgOperand(Formal->getArgNo(),
                            Constant::getNullValue(Formal->getType()));
      }
  for (CallBase *Call : Calls)
    if (Function *Copy = Private.lookup(directCallee(*Call))) {
      Call->setCalledOperand(Copy);
      Changed.push_back(Call->getFunction());
    }
  for (Function *F : Use.Callees)
    if (F->isDeclarationForLinker() && Private.contains(F) &&
        Assumed.OwnBodies.empty())
      shareIfAlike(*Private[F]);
  return Changed;
}

} // namespace calltailor
