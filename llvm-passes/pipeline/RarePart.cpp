#include "llvm-passes/pipeline/RarePart.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Outline.h"
#include "llvm-passes/support/References.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <map>

using namespace llvm;

namespace calltailor {

using Blocks = SmallSetVector<BasicBlock *, 32>;
using Functions = SmallSetVector<Function *, 8>;

static Blocks blocksOf(ArrayRef<Function *> All) {
  Blocks Found;
  for (Function *F : All)
    for (BasicBlock &Block : *F)
      Found.insert(&Block);
  return Found;
}

static TargetTransformInfo &targetOf(const PassContext &Ctx,
                                     BasicBlock &Block) {
  return Ctx.functionAnalyses().getResult<TargetIRAnalysis>(*Block.getParent());
}

/// Those that a target without floating point would link.
static size_t softFloatRoutinesIn(const PassContext &Ctx, const Blocks &All) {
  SmallSet<unsigned, 8> Routines;
  for (BasicBlock *Block : All)
    for (Instruction &I : *Block)
      if (isa<BinaryOperator, FCmpInst, CastInst>(I) && !isa<BitCastInst>(I))
        for (Type *Ty : {I.getType(), I.getOperand(0)->getType()})
          if (Ty->isFloatingPointTy() &&
              targetOf(Ctx, *Block).getFPOpCost(Ty) >=
                  TargetTransformInfo::TCC_Expensive)
            Routines.insert(I.getOpcode());
  return Routines.size();
}

static uint64_t sizeOf(const PassContext &Ctx, const Blocks &All) {
  uint64_t Size = softFloatRoutinesIn(Ctx, All) * limits::SoftFloatRoutine;
  for (BasicBlock *Block : All) {
    CostModel Costs(targetOf(Ctx, *Block));
    for (Instruction &I : *Block)
      Size += Costs.of(I).Size;
  }
  return Size;
}

/// Of the code and tables that a program with the calls has at least.
static uint64_t programSizeOf(const PassContext &Ctx, const OwnUse &Use) {
  SetVector<Constant *> Named;
  for (CallBase *Call : Use.Calls)
    Named.insert(Call->getFunction());
  addReferenced(Named, [](Constant &) { return true; });
  SmallVector<Function *> Code;
  uint64_t Bytes = 0;
  for (Constant *One : Named)
    if (auto *F = dyn_cast<Function>(One))
      Code.push_back(F);
    else if (auto *Table = dyn_cast<GlobalVariable>(One);
             Table && Table->isConstant() && Table->hasInitializer())
      Bytes += Ctx.M.getDataLayout().getTypeAllocSize(Table->getValueType());
  constexpr uint64_t InstructionBytes = 4;
  return sizeOf(Ctx, blocksOf(Code)) + Bytes / InstructionBytes;
}

/// \p Part, and the functions that only unreached code calls.
static Blocks withCallees(Blocks Part, const OwnUse &Use) {
  for (size_t Next = 0; Next < Part.size(); ++Next)
    for (Instruction &I : *Part[Next])
      if (Function *Callee =
              isRealCall(I) ? directCallee(cast<CallBase>(I)) : nullptr;
          Callee && !Callee->isDeclaration() &&
          Use.Unreached.contains(&Callee->front()) &&
          !Part.contains(&Callee->front()))
        Part.set_union(blocksOf(Callee));
  return Part;
}

/// Each connected piece of unreached code that outweighs a way in and out.
static Blocks rarePartOf(Function &F, const PassContext &Ctx,
                         const OwnUse &Use) {
  Blocks Rare, Seen;
  for (BasicBlock &Start : F) {
    if (!Use.Unreached.contains(&Start) || Seen.contains(&Start))
      continue;
    Blocks Piece;
    Piece.insert(&Start);
    auto Add = [&](BasicBlock *Block) {
      if (Use.Unreached.contains(Block))
        Piece.insert(Block);
    };
    for (size_t Next = 0; Next < Piece.size(); ++Next) {
      for_each(successors(Piece[Next]), Add);
      for_each(predecessors(Piece[Next]), Add);
    }
    Seen.set_union(Piece);
    if (sizeOf(Ctx, withCallees(Piece, Use)) >= limits::RarePiece)
      Rare.set_union(Piece);
  }
  return Rare;
}

/// Whether a call through a pointer would have to know something about \p F.
static bool hasSpecialEntry(Function &F) {
  return F.doesNoCfCheck() ||
         any_of(F.getAttributes().getFnAttrs(), [](Attribute One) {
           return One.isStringAttribute() &&
                  One.getKindAsString().starts_with("aarch64_");
         });
}

/// Another file's body may replace a weak one, and both would then be linked.
static bool maySplit(Function &F) {
  return F.hasOptSize() && !hasSpecialEntry(F) &&
         F.isStrongDefinitionForLinker() && !F.hasComdat() &&
         !whyNot(Transformation::Share, F);
}

/// The functions by which the calls get to \p Last, which is not among them.
static Functions wayTo(Function &Last, const OwnUse &Use) {
  Functions Way;
  Way.insert(&Last);
  for (size_t Next = 0; Next < Way.size(); ++Next)
    for (CallBase *Call : directCallsOf(*Way[Next]))
      if (is_contained(Use.Entered, Call->getFunction()))
        Way.insert(Call->getFunction());
  Way.remove(&Last);
  return Way;
}

/// Whether the private copies of \p Way and \p Last would name neither.
static bool isOnlyWay(const Functions &Way, Function &Last, const OwnUse &Use) {
  auto IsCopied = [&](Value *F) { return F == &Last || is_contained(Way, F); };
  Blocks All = blocksOf(Way.getArrayRef());
  All.set_union(blocksOf(&Last));
  SetVector<Constant *> Named;
  for (BasicBlock *Block : All)
    for (Instruction &I : *Block)
      for (llvm::Use &U : I.operands())
        if (isa<Constant>(U) &&
            !(isa<CallBase>(I) && cast<CallBase>(I).isCallee(&U) &&
              IsCopied(U) && I.getFunction() != &Last))
          Named.insert(cast<Constant>(U));
  addReferenced(Named, [](Constant &) { return true; });
  return none_of(Named, IsCopied) && any_of(Use.Calls, [&](CallBase *Call) {
           return IsCopied(directCallee(*Call));
         });
}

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

static void enterBody(Function &F, Function &Body, Constant &Rare) {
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

static Function &makePrivate(Function &F) {
  Function &Copy = *makeLocalCopy(F, F.getName() + CopySuffix + ".private");
  for_each(Copy.args(), dropDemand);
  return Copy;
}

static SmallVector<Function *> split(Function &F, const Blocks &Part,
                                     const PassContext &Ctx,
                                     const OwnUse &Use) {
  Functions Way = wayTo(F, Use);
  ValueToValueMapTy Map;
  Function &Model = *makeLocalCopy(F, F.getName() + CopySuffix + ".body", Map);
  Function *Rare = outlineBlocks(
      to_vector(map_range(
          Part, [&](BasicBlock *Old) { return cast<BasicBlock>(Map[Old]); })),
      F.getName() + CopySuffix + ".rare");
  if (!Rare) {
    Model.eraseFromParent();
    return {};
  }
  uint64_t Whole = programSizeOf(Ctx, Use);
  uint64_t Share = softFloatRoutinesIn(Ctx, withCallees(Part, Use)) > 0
                       ? limits::SoftFloatSplitShare
                       : limits::SplitShare;
  uint64_t Before = sizeOf(Ctx, blocksOf(&F));
  uint64_t After = sizeOf(Ctx, blocksOf({&Model, Rare})) +
                   sizeOf(Ctx, blocksOf(Way.getArrayRef())) + 2 * F.arg_size();
  Ctx.functionAnalyses().clear();
  if (After > Before + Whole / Share) {
    Model.eraseFromParent();
    Rare->eraseFromParent();
    return {};
  }

  align(Use.Aligned);
  Function &Body = makeBody(Model, *Rare);
  SmallMapVector<Function *, Function *, 8> Private;
  for (Function *One : Way)
    Private[One] = &makePrivate(*One);
  enterBody(*(Private[&F] = &makePrivate(F)), Body,
            *Constant::getNullValue(Rare->getType()));
  enterBody(F, Body, *Rare);
  SmallVector<Function *> Changed{&F, &Body, Rare};
  SmallVector<CallBase *> Calls(Use.Calls);
  for (auto [Old, New] : Private)
    append_range(Calls, realCallsIn(*New));
  for (CallBase *Call : Calls)
    if (Function *New = Private.lookup(directCallee(*Call))) {
      Call->setCalledOperand(New);
      Changed.push_back(Call->getFunction());
    }
  Changed.push_back(Private[&F]);
  return Changed;
}

SmallVector<Function *> splitRarePart(const PassContext &Ctx,
                                      const OwnUse &Use) {
  std::multimap<uint64_t, std::pair<Function *, Blocks>, std::greater<>> BySize;
  for (Function *F : Use.Entered)
    if (Blocks Part = maySplit(*F) ? rarePartOf(*F, Ctx, Use) : Blocks();
        !Part.empty() && isOnlyWay(wayTo(*F, Use), *F, Use))
      BySize.insert({sizeOf(Ctx, withCallees(Part, Use)), {F, Part}});
  for (const auto &[F, Part] : make_second_range(BySize))
    if (SmallVector<Function *> Changed = split(*F, Part, Ctx, Use);
        !Changed.empty())
      return Changed;
  return {};
}

} // namespace calltailor
