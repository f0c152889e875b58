#include "llvm-passes/pipeline/RarePart.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/CostModel.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/pipeline/TriedBodies.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/LocalCopy.h"
#include "llvm-passes/support/Outline.h"
#include "llvm-passes/support/References.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/InstIterator.h"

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

static bool isSoftFloat(const PassContext &Ctx, BasicBlock &Block, Type &Ty) {
  return Ty.isFloatingPointTy() &&
         Ctx.functionAnalyses()
                 .getResult<TargetIRAnalysis>(*Block.getParent())
                 .getFPOpCost(&Ty) >= TargetTransformInfo::TCC_Expensive;
}

static bool isSoftFloatOperation(const PassContext &Ctx, Instruction &I) {
  return isa<BinaryOperator, FCmpInst, CastInst>(I) && !isa<BitCastInst>(I) &&
         (isSoftFloat(Ctx, *I.getParent(), *I.getType()) ||
          isSoftFloat(Ctx, *I.getParent(), *I.getOperand(0)->getType()));
}

/// Those that a target without floating point would link.
static size_t softFloatRoutinesIn(const PassContext &Ctx, const Blocks &All) {
  SmallSet<unsigned, 8> Routines;
  for (BasicBlock *Block : All)
    for (Instruction &I : *Block)
      if (isSoftFloatOperation(Ctx, I))
        Routines.insert(I.getOpcode());
  return Routines.size();
}

static uint64_t sizeOf(const PassContext &Ctx, const Blocks &All) {
  uint64_t Size = softFloatRoutinesIn(Ctx, All) * limits::SoftFloatRoutine;
  for (BasicBlock *Block : All)
    Size += codeSizeOf(*Block, Ctx.functionAnalyses());
  return Size;
}

static SetVector<Constant *> namedFrom(ArrayRef<Function *> Roots) {
  SetVector<Constant *> Named(Roots.begin(), Roots.end());
  addReferenced(Named, [](Constant &) { return true; });
  return Named;
}

/// Of the code and tables that a program with \p Roots has at least.
static uint64_t programSizeOf(const PassContext &Ctx,
                              ArrayRef<Function *> Roots) {
  SmallVector<Function *> Code;
  uint64_t Bytes = 0;
  for (Constant *One : namedFrom(Roots))
    if (auto *F = dyn_cast<Function>(One))
      Code.push_back(F);
    else if (auto *Table = dyn_cast<GlobalVariable>(One);
             Table && Table->isConstant() && Table->hasInitializer())
      Bytes += Ctx.M.getDataLayout().getTypeAllocSize(Table->getValueType());
  constexpr uint64_t InstructionBytes = 4;
  Blocks All = blocksOf(Code);
  uint64_t Routines = softFloatRoutinesIn(Ctx, All) * limits::SoftFloatRoutine;
  uint64_t Own = sizeOf(Ctx, All) - Routines + Bytes / InstructionBytes;
  // Many files may each count the same routines.
  return Own + std::min(Routines, Own / 3);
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

/// Each connected piece of unreached code that outweighs a way in and out, or
/// has a block that \p MustGo.
static Blocks rarePartOf(Function &F, const PassContext &Ctx, const OwnUse &Use,
                         function_ref<bool(BasicBlock *)> MustGo = nullptr) {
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
    if (sizeOf(Ctx, withCallees(Piece, Use)) >= limits::RarePiece ||
        (MustGo && any_of(Piece, MustGo)))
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

/// Code that such an answer will remove may not compile or link, and would stay
/// if the answer passed between the parts.
static bool mayRemoveCode(Instruction &I) {
  return asksOptimizer(I) && !all_of(I.users(), [](User *One) {
           return isRealCall(*cast<Instruction>(One));
         });
}

/// Another file's body may replace a weak one, and both would then be linked.
static bool maySplit(Function &F) {
  return F.hasOptSize() && !hasSpecialEntry(F) &&
         none_of(F.args(), takesRarePart) && F.isStrongDefinitionForLinker() &&
         !F.hasComdat() && !whyNot(Transformation::Share, F) &&
         !needsConstants(F) && none_of(instructions(F), mayRemoveCode);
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
  return none_of(Named, IsCopied) && any_of(Use.Callees, IsCopied);
}

/// How much a program may grow in which the part is linked after all.
static uint64_t allowanceOf(const PassContext &Ctx, ArrayRef<Function *> Roots,
                            bool HasSoftFloat) {
  return programSizeOf(Ctx, Roots) /
         (HasSoftFloat ? limits::SoftFloatSplitShare : limits::SplitShare);
}

/// Of the private copies of \p Way. Where the calls are in other files, the
/// link keeps only the entries that they use, and each further one brings its
/// callers.
static uint64_t sizeOfCopies(const PassContext &Ctx, const Functions &Way,
                             const OwnUse &Use) {
  if (!Use.Calls.empty())
    return sizeOf(Ctx, blocksOf(Way.getArrayRef()));
  uint64_t Largest = 0;
  for (Function *Entry : Use.Callees) {
    SetVector<Constant *> Named = namedFrom(Entry);
    Functions Own = Way;
    Own.remove_if([&](Function *F) { return !Named.contains(F); });
    Largest = std::max(Largest, sizeOf(Ctx, blocksOf(Own.getArrayRef())));
  }
  return Largest;
}

/// Nothing if \p Part cannot move, or if that would cost too much.
static std::optional<RarePart> draft(Function &F, const Blocks &Part,
                                     const PassContext &Ctx,
                                     const OwnUse &Use) {
  Functions Way = wayTo(&F, Use);
  uint64_t Helpers =
      costOfOwnBodies(ownBodiesBeside(Way, Use), Ctx.functionAnalyses());
  Way.remove(&F);
  if (!isOnlyWay(Way, F, Use))
    return std::nullopt;
  uint64_t Limit =
      sizeOf(Ctx, blocksOf(&F)) +
      allowanceOf(Ctx, Use.Callers,
                  softFloatRoutinesIn(Ctx, withCallees(Part, Use)) > 0);
  ValueToValueMapTy Map;
  Function &Model = *makeLocalCopy(F, F.getName() + CopySuffix + ".body", Map);
  Function *Rare = outlineBlocks(
      to_vector(map_range(
          Part, [&](BasicBlock *Old) { return cast<BasicBlock>(Map[Old]); })),
      F.getName() + CopySuffix + ".rare");
  bool Pays = Rare && sizeOf(Ctx, blocksOf({&Model, Rare})) +
                              sizeOfCopies(Ctx, Way, Use) + Helpers +
                              2 * F.arg_size() <=
                          Limit;
  Ctx.functionAnalyses().clear();
  if (Pays)
    return RarePart{&F, &Model, Rare};
  Model.eraseFromParent();
  if (Rare)
    Rare->eraseFromParent();
  return std::nullopt;
}

std::optional<RarePart> findRarePart(const PassContext &Ctx,
                                     const OwnUse &Use) {
  std::multimap<uint64_t, std::pair<Function *, Blocks>, std::greater<>> BySize;
  for (Function *F : Use.Entered)
    if (Blocks Part = maySplit(*F) ? rarePartOf(*F, Ctx, Use) : Blocks();
        !Part.empty())
      BySize.insert({sizeOf(Ctx, withCallees(Part, Use)), {F, Part}});
  for (const auto &[F, Part] : make_second_range(BySize))
    if (std::optional<RarePart> Found = draft(*F, Part, Ctx, Use))
      return Found;
  return std::nullopt;
}

/// A call counts if it passes such a number, or if its callee is in \p Known.
static bool needsSoftFloat(const PassContext &Ctx, BasicBlock &Block,
                           const Functions &Known) {
  return any_of(Block, [&](Instruction &I) {
    if (!isRealCall(I))
      return isSoftFloatOperation(Ctx, I);
    auto &Call = cast<CallBase>(I);
    return Known.contains(directCallee(Call)) ||
           any_of(Call.args(), [&](Value *Arg) {
             return isSoftFloat(Ctx, Block, *Arg->getType());
           });
  });
}

/// Other files try their own copy of what stays, so that must be sealed.
static bool breaksSeal(BasicBlock *Block) {
  return any_of(*Block, dependsOnOptimizer);
}

/// Other files can look into these only if this file gives them local bodies.
static SmallVector<Function *> inlineHelpersOf(const Blocks &Kept) {
  SmallVector<Function *> Callees;
  for (BasicBlock *Block : Kept)
    for (Instruction &I : make_filter_range(*Block, isRealCall))
      if (Function *Callee = directCallee(cast<CallBase>(I)))
        Callees.push_back(Callee);
  SmallVector<Function *> Helpers;
  for (Constant *One : namedFrom(Callees))
    if (auto *F = dyn_cast<Function>(One);
        F && !F->isDeclaration() && !F->hasExactDefinition() &&
        !hasDemand(*F) && judgeForTrial(*F) == TriedBody::RunsIfBypassed)
      Helpers.push_back(F);
  return Helpers;
}

/// What is left of \p F without the blocks before and behind floating point.
static Blocks withoutSoftFloat(const PassContext &Ctx, Function &F,
                               const Functions &Known) {
  Blocks Left;
  auto Add = [&](BasicBlock *Block) {
    if (!Left.contains(Block) && !needsSoftFloat(Ctx, *Block, Known) &&
        !breaksSeal(Block))
      Left.insert(Block);
  };
  Add(&F.front());
  for (size_t Next = 0; Next < Left.size(); ++Next)
    for_each(successors(Left[Next]), Add);
  for (BasicBlock *Block : post_order(&F))
    if (!succ_empty(Block) && none_of(successors(Block), [&](BasicBlock *Next) {
          return Left.contains(Next);
        }))
      Left.remove(Block);
  return Left;
}

std::optional<RarePart> findSoftFloatPart(const PassContext &Ctx) {
  if (none_of(Ctx.M, std::mem_fn(&Function::hasOptSize)))
    return std::nullopt;
  OwnUse Use = useByOtherFiles(Ctx.M);
  Functions Users;
  for (size_t Before = -1; std::exchange(Before, Users.size()) != Users.size();)
    for (Function *F : Use.Entered)
      if (any_of(*F, [&](BasicBlock &Block) {
            return needsSoftFloat(Ctx, Block, Users);
          }))
        Users.insert(F);

  // The others call the formatter, or convert one number for it.
  Function *Formatter = nullptr;
  Blocks Kept;
  for (Function *F : Users)
    if (Blocks Left =
            maySplit(*F) ? withoutSoftFloat(Ctx, *F, Users) : Blocks();
        sizeOf(Ctx, Left) > sizeOf(Ctx, Kept)) {
      Formatter = F;
      Kept = std::move(Left);
    }
  if (!Formatter)
    return std::nullopt;
  Users.set_subtract(wayTo(Formatter, Use));
  Users.insert(Formatter);
  for (BasicBlock *Block : blocksOf(Users.getArrayRef()))
    if (!Kept.contains(Block))
      Use.Unreached.insert(Block);
  Blocks Part = rarePartOf(*Formatter, Ctx, Use, breaksSeal);
  if (Part.empty())
    return std::nullopt;
  Use.Assumed.OwnBodies = inlineHelpersOf(Kept);
  if (std::optional<RarePart> Found = draft(*Formatter, Part, Ctx, Use)) {
    Found->Helpers = Use.Assumed.OwnBodies;
    return Found;
  }
  return std::exchange(Use.Assumed.OwnBodies, {}).empty()
             ? std::nullopt
             : draft(*Formatter, Part, Ctx, Use);
}

SmallVector<Argument *> findUnusedParts(const PassContext &Ctx,
                                        const OwnUse &Use) {
  SmallVector<Argument *> Unused;
  for (Function *F : Use.Entered)
    for (Argument &Formal : make_filter_range(F->args(), takesRarePart))
      if (all_of(Formal.users(), [&](User *One) {
            return Use.Unreached.contains(cast<Instruction>(One)->getParent());
          }))
        Unused.push_back(&Formal);
  if (Functions Way = wayWithout(Unused, Use);
      !Unused.empty() &&
      sizeOf(Ctx, blocksOf(Way.getArrayRef())) +
              costOfOwnBodies(ownBodiesBeside(Way, Use),
                              Ctx.functionAnalyses()) >
          allowanceOf(Ctx, Use.Callers, /*HasSoftFloat=*/true))
    Unused.clear();
  return Unused;
}

} // namespace calltailor
