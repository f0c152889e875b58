#include "llvm-passes/evaluate/Frames.h"

#include "common/IRMarks.h"
#include "common/Limits.h"
#include "llvm-passes/evaluate/Fallback.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/CheckedAccesses.h"
#include "llvm-passes/support/Gate.h"
#include "llvm-passes/support/Inlining.h"
#include "llvm-passes/support/StackFrame.h"
#include "llvm-passes/support/VariableArguments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

static bool hasAll(const Function &F, const Function &Of,
                   ArrayRef<StringRef> Starts) {
  return all_of(Of.getAttributes().getFnAttrs(), [&](Attribute One) {
    return !One.isStringAttribute() ||
           F.getFnAttribute(One.getKindAsString()) == One ||
           none_of(Starts, [&](StringRef Start) {
             return One.getKindAsString().starts_with(Start);
           });
  });
}

Frames::Frames(Function &F, const CursorAnalysis &Cursors, Host &Client,
               BodyLookup BodyOf, SpareFrames &Spares)
    : Cursors(Cursors), F(F), Client(Client), BodyOf(BodyOf), Spares(Spares),
      Personality(F.hasPersonalityFn() ? F.getPersonalityFn() : nullptr) {
  All.push_back({&F});
}

Frames::~Frames() {
  for (auto &[Recipe, Body] : Bodies)
    if (Recipe)
      Spares.add(*Recipe, std::move(Body));
    else
      Body.Scratch->eraseFromParent();
}

unsigned Frames::sizeOf(Function &Callee) const {
  unsigned &Size = Sizes[&Callee];
  return Size > 0 ? Size : Size = Callee.getInstructionCount();
}

/// Whether the code of \p Callee means the same within the function, and fits.
bool Frames::isSuitable(Function &Callee) {
  FunctionProperties Has(BodyOf(Callee));
  if (&Callee == &F || isFallback(Callee) || Callee.isInterposable() ||
      whyNot(Transformation::Enter, Has) ||
      (&BodyOf(Callee) != &Callee &&
       whyNot(Transformation::Specialize, Callee)) ||
      Callee.getSection() != F.getSection() || Callee.hasGC() ||
      Callee.nullPointerIsDefined() != F.nullPointerIsDefined())
    return false;
  return frameSize(Callee) <=
             F.getFnAttributeAsParsedInteger(
                 InlineConstants::MaxInlineStackSizeAttributeName,
                 limits::EnteredFrame) &&
         AttributeFuncs::areInlineCompatible(F, Callee) &&
         Client.analyses()
             .getResult<TargetIRAnalysis>(Callee)
             .areInlineCompatible(&F, &Callee) &&
         hasAll(F, Callee,
                {"no-builtin", marks::CallsOriginal, marks::ServedBy}) &&
         hasAll(Callee, F, {marks::ServedBy});
}

/// Makes a function that only does \p Call, and hands on whatever comes of it.
static CallBase &isolate(CallBase &Call, Function &Root) {
  LLVMContext &Context = Root.getContext();
  Function *Body =
      Function::Create(Call.getFunctionType(), GlobalValue::InternalLinkage,
                       Root.getAddressSpace(), "", Root.getParent());
  Body->setAttributes(
      AttributeList::get(Context, Root.getAttributes().getFnAttrs(), {}, {}));
  Body->setCallingConv(Root.getCallingConv());
  auto &Twin = *cast<CallBase>(Call.clone());
  // What a null pointer turns off is not even copied.
  for (Argument &Arg : Body->args())
    if (!isa<ConstantPointerNull>(Call.getArgOperand(Arg.getArgNo())))
      Twin.setArgOperand(Arg.getArgNo(), &Arg);
  BasicBlock *Last = BasicBlock::Create(Context, "", Body);
  Twin.insertInto(Last, Last->end());
  if (auto *Invoke = dyn_cast<InvokeInst>(&Twin)) {
    BasicBlock *Unwind = BasicBlock::Create(Context, "", Body);
    Instruction *Pad = cast<InvokeInst>(Call).getLandingPadInst()->clone();
    Pad->insertInto(Unwind, Unwind->end());
    ResumeInst::Create(Pad, Unwind);
    Last = BasicBlock::Create(Context, "", Body);
    Invoke->setNormalDest(Last);
    Invoke->setUnwindDest(Unwind);
  }
  ReturnInst::Create(Context, Twin.getType()->isVoidTy() ? nullptr : &Twin,
                     Last);
  return Twin;
}

constexpr StringLiteral OriginNumber = "calltailor.origin";

/// The inliner does not tell what each instruction has become, so those that
/// matter take a number along. A call that becomes an invoke keeps only its
/// attributes.
static void setNumber(Instruction &I, size_t Number) {
  LLVMContext &Context = I.getContext();
  if (auto *Call = dyn_cast<CallBase>(&I))
    Call->addFnAttr(Attribute::get(Context, OriginNumber, utostr(Number)));
  else
    I.setMetadata(OriginNumber,
                  MDNode::get(Context, MDString::get(Context, utostr(Number))));
}

static std::optional<size_t> takeNumber(Instruction &I) {
  StringRef Text;
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Text = Call->getAttributes().getFnAttr(OriginNumber).getValueAsString();
    Call->removeFnAttr(OriginNumber);
  } else if (MDNode *Node = I.getMetadata(OriginNumber)) {
    Text = cast<MDString>(Node->getOperand(0))->getString();
    I.setMetadata(OriginNumber, nullptr);
  }
  size_t Number = 0;
  return Text.getAsInteger(10, Number) ? std::nullopt : std::optional(Number);
}

/// If it \p IsReused, another analysis may give other instructions a role.
std::optional<FrameBody> Frames::makeBody(CallBase &Model, Function &Body,
                                          Constant *Handler, bool IsReused) {
  CallBase &Call = isolate(Model, F);
  Function &Scratch = *Call.getFunction();
  Scratch.setPersonalityFn(Handler);

  SmallVector<Instruction *> Numbered;
  for (Instruction &I : instructions(Body))
    if (IsReused || Cursors.rolesOf(I) != 0 ||
        !Cursors.fieldsReadBy(I).empty() || isa<AllocaInst>(I)) {
      setNumber(I, Numbered.size());
      Numbered.push_back(&I);
    }
  Call.setCalledOperand(&Body);
  InlineFunctionInfo Info;
  Info.UpdateProfile = false;
  bool Inlined = inlineCall(Call, Info);
  for (Instruction *I : Numbered)
    takeNumber(*I);
  if (!Inlined) {
    Scratch.eraseFromParent();
    return std::nullopt;
  }
  removeUnreachableBlocks(Scratch);
  lowerVaListOperations(Scratch);
  FrameBody Made{&Scratch};
  for (Instruction &I : instructions(Scratch))
    if (std::optional<size_t> Number = takeNumber(I))
      Made.Origins.emplace_back(&I, Numbered[*Number]);
  for (auto [Own, Formal] : zip_equal(Scratch.args(), Body.args())) {
    auto *Copy = Formal.hasByValAttr() && Own.hasOneUse()
                     ? dyn_cast<MemCpyInst>(Own.user_back())
                     : nullptr;
    bool IsCopied = Copy && isa<AllocaInst>(Copy->getRawDest());
    Made.Origins.emplace_back(IsCopied ? Copy->getRawDest() : &Own, &Formal);
  }
  hideCheckedAddresses(Scratch, /*ArgumentsAreFixed=*/false);
  return Made;
}

Frame *Frames::enter(Frame &Caller, CallBase &Call, Function &Callee) {
  auto [Fits, IsNew] = Suitable.try_emplace(&Callee);
  if (IsNew)
    Fits->second = isSuitable(Callee);
  if (!Fits->second)
    return nullptr;
  auto [Entry, IsFirst] = ByCall.try_emplace({&Call, &Callee});
  if (!IsFirst)
    return Entry->second;
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  Function &Body = BodyOf(Callee);
  Constant *Own =
      Body.hasPersonalityFn() ? Body.getPersonalityFn() : Personality;
  if (!callMatches(Call, Callee) || Call.isMustTailCall() ||
      isa<CallBrInst>(Call) || Call.hasOperandBundles() ||
      (Invoke && !Invoke->getLandingPadInst()) ||
      (Personality && Own != Personality) ||
      Caller.Depth >= limits::FrameDepth ||
      Added + sizeOf(Body) >= limits::EnteredSize)
    return nullptr;
  std::optional<SpareFrames::Recipe> Recipe =
      &Body != &Callee ? SpareFrames::recipeOf(Call, F, Body, Own)
                       : std::nullopt;
  std::optional<FrameBody> Made = Recipe ? Spares.take(*Recipe) : std::nullopt;
  if (!Made && !(Made = makeBody(Call, Body, Own, Recipe.has_value())))
    return nullptr;
  for (auto [Twin, Origin] : Made->Origins)
    Origins[Twin] = Origin;
  Function &Scratch =
      *Bodies.emplace_back(std::move(Recipe), std::move(*Made)).second.Scratch;
  Personality = Own;
  Added += sizeOf(Body);
  RecursiveFrames += isInRecursion(Callee);
  Entry->second = &All.emplace_back(
      Frame{&Scratch, &Caller, &Call, &Callee, Caller.Depth + 1});
  return Entry->second;
}

} // namespace calltailor
