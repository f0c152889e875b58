#include "llvm-passes/implement/Replace.h"

#include "common/Limits.h"
#include "llvm-passes/implement/Conventions.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral VectorVariants = "vector-function-abi-variant";

/// sincos, modf and frexp return through pointers what their intrinsics return
/// in a struct.
static bool returnsThroughPointers(const Instruction &I,
                                   const Function &Variant) {
  auto *Results = dyn_cast<StructType>(I.getType());
  return Results && Results->getNumElements() == 2 && Variant.arg_size() >= 2 &&
         Variant.arg_size() ==
             2 + size_t(Variant.getReturnType()->isVoidTy()) &&
         Variant.getArg(0)->getType() == Results->getElementType(0) &&
         Variant.getArg(1)->getType()->isPointerTy();
}

bool isReplacedBy(Instruction &I, const Replacement &R) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && !isa<IntrinsicInst>(I)) {
    Function *Callee = directCallee(*Call);
    if (!Callee || Callee->getName() == R.Name)
      return Callee != nullptr;
  }
  if (R.Operation.empty() || operationOf(I) != R.Operation)
    return false;
  if (isa<MemIntrinsic>(I))
    return true;
  Function &Variant = R.scalar();
  if (returnsThroughPointers(I, Variant))
    return true;
  return I.getType()->getScalarType() ==
             Variant.getReturnType()->getScalarType() &&
         (Variant.getReturnType() == I.getType() ||
          !Variant.getReturnType()->isVectorTy()) &&
         equal(
             map_range(operandsOf(I),
                       [](Value *V) { return V->getType()->getScalarType(); }),
             map_range(Variant.args(), [](Argument &Arg) {
               return Arg.getType()->getScalarType();
             }));
}

static unsigned lanesOf(const Function &Variant) {
  return cast<VectorType>(Variant.getReturnType())
      ->getElementCount()
      .getKnownMinValue();
}

static bool isScalable(const Function &Variant) {
  return isa<ScalableVectorType>(Variant.getReturnType());
}

static bool isMasked(const Function &Variant) {
  return isScalable(Variant) && !Variant.arg_empty() &&
         Variant.getFunctionType()
             ->params()
             .back()
             ->getScalarType()
             ->isIntegerTy(1);
}

/// Whether \p Variant takes and returns each vector in one register.
static bool fitsRegisters(Function &Variant, const PassContext &Ctx) {
  const TargetTransformInfo &Target =
      Ctx.functionAnalyses().getResult<TargetIRAnalysis>(Variant);
  return all_of(Variant.getFunctionType()->subtypes(),
                [&](Type *Ty) { return Target.getNumberOfParts(Ty) == 1; });
}

/// Without the right target features, a vector is passed in memory or in parts.
static bool isUsable(Function &Variant, const Function &Scalar,
                     Function &Caller, const PassContext &Ctx) {
  auto *Result = dyn_cast<VectorType>(Variant.getReturnType());
  if (!Result || Result->getElementType() != Scalar.getReturnType() ||
      Variant.arg_size() != Scalar.arg_size() + isMasked(Variant))
    return false;
  for (auto [Wide, Narrow] : zip(Variant.args(), Scalar.args()))
    if (!VectorType::isValidElementType(Narrow.getType()) ||
        Wide.getType() != VectorType::get(Narrow.getType(), Result))
      return false;
  FunctionAnalysisManager &Analyses = Ctx.functionAnalyses();
  return Analyses.getResult<TargetIRAnalysis>(Caller).areInlineCompatible(
             &Caller, &Variant) &&
         (isScalable(Variant) || fitsRegisters(Variant, Ctx) ||
          passVectorsAlike(Caller, Variant, *Variant.getFunctionType(),
                           Analyses));
}

/// The vector variants that \p I can call, the widest first.
static SmallVector<Function *> usableVariants(Instruction &I, Function &Scalar,
                                              ArrayRef<Function *> Vectors,
                                              const PassContext &Ctx) {
  SmallVector<Function *> Usable;
  for (Function *Variant : Vectors) {
    if (!isUsable(*Variant, Scalar, *I.getFunction(), Ctx)) {
      ImplementReport.missed(I, *Variant, "not used", Reason::VectorRegisters);
      continue;
    }
    if (!isScalable(*Variant) && fitsRegisters(*Variant, Ctx))
      for (Type *Ty : Variant->getFunctionType()->subtypes())
        AttributeFuncs::updateMinLegalVectorWidthAttr(
            *I.getFunction(), Ty->getPrimitiveSizeInBits());
    Usable.insert(upper_bound(Usable, Variant,
                              [](Function *A, Function *B) {
                                return lanesOf(*A) > lanesOf(*B);
                              }),
                  Variant);
  }
  return Usable;
}

static void offerVectorVariants(CallBase &Call, ArrayRef<Function *> Functions,
                                bool IsMath) {
  auto *Plain = dyn_cast<CallInst>(&Call);
  if (Functions.empty() || !Plain || Call.isStrictFP() ||
      Call.getFunction()->hasOptNone())
    return;
  SmallVector<std::string> Names;
  for (Function *Variant : Functions) {
    std::string Shape = !isScalable(*Variant)
                            ? "_LLVM_N" + std::to_string(lanesOf(*Variant))
                        : isMasked(*Variant) ? "sMx"
                                             : "sNx";
    Names.push_back(("_ZGV" + Shape + std::string(Call.arg_size(), 'v') + "_" +
                     Call.getCalledOperand()->getName() + "(" +
                     Variant->getName() + ")")
                        .str());
  }
  VFABI::setVectorVariantNames(Plain, Names);
  Call.removeFnAttr(Attribute::NoBuiltin);
  Call.addFnAttr(Attribute::NoInline); // The vectorizer must find the call.
  if (IsMath) { // Lanes that are computed together cannot each set errno.
    Call.setDoesNotAccessMemory();
    Call.setDoesNotThrow();
    Call.addFnAttr(Attribute::WillReturn);
  }
}

void withdrawVectorVariants(CallBase &Call) {
  if (!Call.getAttributes().hasFnAttr(VectorVariants))
    return;
  Call.removeFnAttr(VectorVariants);
  Call.removeFnAttr(Attribute::NoInline);
  Call.removeFnAttr(Attribute::Memory);
}

static CallInst *emitCall(IRBuilder<> &Builder, Function &Variant,
                          ArrayRef<Value *> Operands) {
  SmallVector<Value *> Args;
  for (auto [Operand, Formal] : zip(Operands, Variant.args()))
    Args.push_back(Formal.getType()->isIntegerTy()
                       ? Builder.CreateZExtOrTrunc(Operand, Formal.getType())
                   : Formal.getType()->isPointerTy()
                       ? Builder.CreateAddrSpaceCast(Operand, Formal.getType())
                       : Operand);
  CallInst *Call = createCall(Builder, &Variant, Args);
  Call->setDoesNotThrow();
  return Call;
}

static Value *emitThroughPointers(IRBuilder<> &Builder, Instruction &I,
                                  Function &Variant) {
  BasicBlock &Entry = I.getFunction()->getEntryBlock();
  unsigned First = Variant.getReturnType()->isVoidTy() ? 0 : 1;
  SmallVector<Value *> Operands{I.getOperand(0)};
  for (unsigned Field : seq(First, 2U))
    Operands.push_back(IRBuilder<>(&Entry, Entry.begin())
                           .CreateAlloca(I.getType()->getContainedType(Field)));
  Value *Returned = emitCall(Builder, Variant, Operands);
  Value *Both = PoisonValue::get(I.getType());
  for (unsigned Field : seq(2U))
    Both = Builder.CreateInsertValue(
        Both,
        Field < First ? Returned
                      : Builder.CreateLoad(I.getType()->getContainedType(Field),
                                           Operands[1 + Field - First]),
        Field);
  return Both;
}

static Value *emitLanes(IRBuilder<> &Builder, Instruction &I, Function &Scalar,
                        ArrayRef<Function *> Vectors) {
  unsigned Lanes = cast<FixedVectorType>(I.getType())->getNumElements();
  Value *Result = PoisonValue::get(I.getType());
  for (unsigned Lane = 0; Lane < Lanes;) {
    const auto *Fitting = find_if(Vectors, [&](Function *Variant) {
      return !isScalable(*Variant) && Lane + lanesOf(*Variant) <= Lanes;
    });
    bool IsWide = Fitting != Vectors.end();
    unsigned Width = IsWide ? lanesOf(**Fitting) : 1;
    SmallVector<Value *, 3> Operands = operandsOf(I);
    for (Value *&Operand : Operands)
      if (!Operand->getType()->isVectorTy())
        Operand = IsWide ? Builder.CreateVectorSplat(Width, Operand) : Operand;
      else
        Operand = IsWide ? Builder.CreateShuffleVector(
                               Operand, createSequentialMask(Lane, Width, 0))
                         : Builder.CreateExtractElement(Operand, Lane);
    Value *Part = emitCall(Builder, IsWide ? **Fitting : Scalar, Operands);
    if (Width == Lanes && IsWide)
      return Part;
    for (unsigned Index = 0; Index < Width; ++Index)
      Result = Builder.CreateInsertElement(
          Result, IsWide ? Builder.CreateExtractElement(Part, Index) : Part,
          Lane++);
  }
  return Result;
}

void replaceByCall(Instruction &I, Function &Scalar,
                   ArrayRef<Function *> Vectors, const PassContext &Ctx) {
  SmallVector<Function *> Usable = usableVariants(I, Scalar, Vectors, Ctx);
  bool IsMath = isMathOperation(operationOf(I));
  if (DISubprogram *Scope = I.getFunction()->getSubprogram();
      Scope && !I.getDebugLoc()) // A call that can be inlined needs one.
    I.setDebugLoc(DILocation::get(I.getContext(), 0, 0, Scope));

  if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I)) {
    retarget(*Call, Scalar);
    Call->setCallingConv(Scalar.getCallingConv());
    if (Usable.empty())
      Call->removeFnAttr(Attribute::Memory);
    Call->removeFnAttr(VectorVariants);
    return offerVectorVariants(*Call, Usable, IsMath);
  }

  if (!passVectorsAlike(*I.getFunction(), Scalar, *Scalar.getFunctionType(),
                        Ctx.functionAnalyses()))
    return Reporter::error(I, "'" + displayName(Scalar) +
                                  "' has target features that put its vectors "
                                  "in other registers than its caller does");
  IRBuilder<> Builder(&I);
  Value *Result = nullptr;
  if (returnsThroughPointers(I, Scalar)) {
    Result = emitThroughPointers(Builder, I, Scalar);
  } else if (!I.getType()->isVectorTy() ||
             I.getType() == Scalar.getReturnType()) {
    CallInst *Call = emitCall(Builder, Scalar, operandsOf(I));
    offerVectorVariants(*Call, Usable, IsMath || !I.mayHaveSideEffects());
    Result = Call;
  } else if (isa<FixedVectorType>(I.getType())) {
    Result = emitLanes(Builder, I, Scalar, Usable);
  } else if (const auto *Fitting = find_if(Usable,
                                           [&](Function *Variant) {
                                             return Variant->getReturnType() ==
                                                    I.getType();
                                           });
             Fitting != Usable.end()) {
    SmallVector<Value *, 3> Operands = operandsOf(I);
    if (isMasked(**Fitting))
      Operands.push_back(Constant::getAllOnesValue(
          (*Fitting)->getFunctionType()->params().back()));
    Result = emitCall(Builder, **Fitting, Operands);
  } else {
    return Reporter::error(I, "'" + displayName(Scalar) +
                                  "' cannot serve a scalable vector");
  }
  if (!I.getType()->isVoidTy())
    I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

bool keepInPlace(Instruction &I, const PassContext &Ctx, bool Rewrite) {
  auto *Bulk = dyn_cast<MemIntrinsic>(&I);
  auto *Length = Bulk ? dyn_cast<ConstantInt>(Bulk->getLength()) : nullptr;
  Function &F = *I.getFunction();
  uint64_t Most = std::clamp(Ctx.functionAnalyses()
                                 .getResult<TargetIRAnalysis>(F)
                                 .getMaxMemIntrinsicInlineSizeThreshold(),
                             limits::InPlaceBytesForSize,
                             F.hasOptSize() ? limits::InPlaceBytesForSize
                                            : limits::InPlaceBytes);
  if (!Length || Length->getValue().ugt(Most))
    return false;
  if (!Rewrite)
    return true;

  // Where the back end draws the line depends on alignment and on the CPU, so
  // these become forms for which it has no choice.
  IRBuilder<> Builder(&I);
  MaybeAlign ToAlign = Bulk->getDestAlign();
  Value *To = Bulk->getRawDest();
  bool Volatile = Bulk->isVolatile();
  if (auto *Fill = dyn_cast<MemSetInst>(Bulk)) {
    Builder.CreateMemSetInline(To, ToAlign, Fill->getValue(), Length, Volatile);
  } else if (auto *Copy = dyn_cast<MemCpyInst>(Bulk)) {
    Builder.CreateMemCpyInline(To, ToAlign, Copy->getRawSource(),
                               Copy->getSourceAlign(), Length, Volatile);
  } else if (auto *Move = cast<MemMoveInst>(Bulk); !Length->isZero()) {
    Value *Bytes = Builder.CreateAlignedLoad(
        FixedVectorType::get(Builder.getInt8Ty(), Length->getZExtValue()),
        Move->getRawSource(), Move->getSourceAlign().valueOrOne(), Volatile);
    Builder.CreateAlignedStore(Bytes, To, ToAlign.valueOrOne(), Volatile);
  }
  I.eraseFromParent();
  return true;
}

} // namespace calltailor
