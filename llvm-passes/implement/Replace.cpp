#include "llvm-passes/implement/Replace.h"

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
static bool returnsThroughPointers(const Instruction &I, const Function &Form) {
  auto *Results = dyn_cast<StructType>(I.getType());
  return Results && Results->getNumElements() == 2 && Form.arg_size() >= 2 &&
         Form.arg_size() == 2 + size_t(Form.getReturnType()->isVoidTy()) &&
         Form.getArg(0)->getType() == Results->getElementType(0) &&
         Form.getArg(1)->getType()->isPointerTy();
}

bool isServedBy(Instruction &I, const Service &Served) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && !isa<IntrinsicInst>(I)) {
    Function *Callee = directCallee(*Call);
    if (!Callee || Callee->getName() == Served.Name)
      return Callee != nullptr;
  }
  if (Served.Operation.empty() || operationOf(I) != Served.Operation)
    return false;
  if (isa<MemIntrinsic>(I))
    return true;
  Function &Form = Served.scalar();
  if (returnsThroughPointers(I, Form))
    return true;
  return I.getType()->getScalarType() ==
             Form.getReturnType()->getScalarType() &&
         (Form.getReturnType() == I.getType() ||
          !Form.getReturnType()->isVectorTy()) &&
         equal(
             map_range(operandsOf(I),
                       [](Value *V) { return V->getType()->getScalarType(); }),
             map_range(Form.args(), [](Argument &Arg) {
               return Arg.getType()->getScalarType();
             }));
}

static unsigned lanesOf(const Function &Form) {
  return cast<FixedVectorType>(Form.getReturnType())->getNumElements();
}

/// Whether \p Form takes and returns each vector in one register.
static bool fitsRegisters(Function &Form, const Stage &S) {
  const TargetTransformInfo &Target =
      S.functionAnalyses().getResult<TargetIRAnalysis>(Form);
  return all_of(Form.getFunctionType()->subtypes(),
                [&](Type *Ty) { return Target.getNumberOfParts(Ty) == 1; });
}

/// Without the right target features, a vector is passed in memory or in parts.
static bool isUsable(Function &Form, const Function &Scalar, Function &Caller,
                     const Stage &S) {
  auto *Result = dyn_cast<FixedVectorType>(Form.getReturnType());
  if (!Result || Result->getElementType() != Scalar.getReturnType() ||
      Form.arg_size() != Scalar.arg_size())
    return false;
  for (auto [Wide, Narrow] : zip_equal(Form.args(), Scalar.args()))
    if (!VectorType::isValidElementType(Narrow.getType()) ||
        Wide.getType() != VectorType::get(Narrow.getType(), Result))
      return false;
  FunctionAnalysisManager &Analyses = S.functionAnalyses();
  return Analyses.getResult<TargetIRAnalysis>(Caller).areInlineCompatible(
             &Caller, &Form) &&
         (fitsRegisters(Form, S) ||
          passVectorsAlike(Caller, Form, *Form.getFunctionType(), Analyses));
}

/// The vector forms that \p I can call, the widest first.
static SmallVector<Function *> usableForms(Instruction &I, Function &Scalar,
                                           ArrayRef<Function *> Vectors,
                                           const Stage &S) {
  SmallVector<Function *> Usable;
  for (Function *Form : Vectors) {
    if (!isUsable(*Form, Scalar, *I.getFunction(), S)) {
      ImplementReport.missed(I, *Form, "not used",
                             "with the target features of this function, its "
                             "vectors are not passed in vector registers");
      continue;
    }
    if (fitsRegisters(*Form, S))
      for (Type *Ty : Form->getFunctionType()->subtypes())
        AttributeFuncs::updateMinLegalVectorWidthAttr(
            *I.getFunction(), Ty->getPrimitiveSizeInBits());
    Usable.insert(upper_bound(Usable, Form,
                              [](Function *A, Function *B) {
                                return lanesOf(*A) > lanesOf(*B);
                              }),
                  Form);
  }
  return Usable;
}

static void offerVectorForms(CallBase &Call, ArrayRef<Function *> Forms,
                             bool IsMath) {
  auto *Plain = dyn_cast<CallInst>(&Call);
  if (Forms.empty() || !Plain || Call.isStrictFP() ||
      Call.getFunction()->hasOptNone())
    return;
  SmallVector<std::string> Names;
  for (Function *Form : Forms)
    Names.push_back(("_ZGV_LLVM_N" + Twine(lanesOf(*Form)) +
                     std::string(Form->arg_size(), 'v') + "_" +
                     Call.getCalledOperand()->getName() + "(" +
                     Form->getName() + ")")
                        .str());
  VFABI::setVectorVariantNames(Plain, Names);
  Call.removeFnAttr(Attribute::NoBuiltin);
  Call.addFnAttr(Attribute::NoInline); // The vectorizer must find the call.
  if (IsMath) { // Lanes that are computed together cannot each set errno.
    Call.setDoesNotAccessMemory();
    Call.setDoesNotThrow();
    Call.addFnAttr(Attribute::WillReturn);
  }
}

void withdrawVectorForms(CallBase &Call) {
  if (!Call.getAttributes().hasFnAttr(VectorVariants))
    return;
  Call.removeFnAttr(VectorVariants);
  Call.removeFnAttr(Attribute::NoInline);
  Call.removeFnAttr(Attribute::Memory);
}

static CallInst *emitCall(IRBuilder<> &Builder, Function &Form,
                          ArrayRef<Value *> Operands) {
  SmallVector<Value *> Args;
  for (auto [Operand, Formal] : zip(Operands, Form.args()))
    Args.push_back(Formal.getType()->isIntegerTy()
                       ? Builder.CreateZExtOrTrunc(Operand, Formal.getType())
                   : Formal.getType()->isPointerTy()
                       ? Builder.CreateAddrSpaceCast(Operand, Formal.getType())
                       : Operand);
  CallInst *Call = createCall(Builder, &Form, Args);
  Call->setDoesNotThrow();
  return Call;
}

static Value *emitThroughPointers(IRBuilder<> &Builder, Instruction &I,
                                  Function &Form) {
  BasicBlock &Entry = I.getFunction()->getEntryBlock();
  unsigned First = Form.getReturnType()->isVoidTy() ? 0 : 1;
  SmallVector<Value *> Operands{I.getOperand(0)};
  for (unsigned Field : seq(First, 2U))
    Operands.push_back(IRBuilder<>(&Entry, Entry.begin())
                           .CreateAlloca(I.getType()->getContainedType(Field)));
  Value *Returned = emitCall(Builder, Form, Operands);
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
    const auto *Fitting = find_if(Vectors, [&](Function *Form) {
      return Lane + lanesOf(*Form) <= Lanes;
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
                   ArrayRef<Function *> Vectors, const Stage &S) {
  SmallVector<Function *> Usable = usableForms(I, Scalar, Vectors, S);
  bool IsMath = isMathOperation(operationOf(I));
  if (DISubprogram *Scope = I.getFunction()->getSubprogram();
      Scope && !I.getDebugLoc()) // A call that can be inlined needs one.
    I.setDebugLoc(DILocation::get(I.getContext(), 0, 0, Scope));

  if (auto *Call = dyn_cast<CallBase>(&I); Call && !isa<IntrinsicInst>(I)) {
    Call->setCalledOperand(&Scalar);
    Call->setCallingConv(Scalar.getCallingConv());
    for (Attribute::AttrKind Stale : {Attribute::Builtin, Attribute::Memory})
      if (Stale == Attribute::Builtin || Usable.empty())
        Call->removeFnAttr(Stale);
    Call->removeFnAttr(VectorVariants);
    return offerVectorForms(*Call, Usable, IsMath);
  }

  if (!passVectorsAlike(*I.getFunction(), Scalar, *Scalar.getFunctionType(),
                        S.functionAnalyses()))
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
    offerVectorForms(*Call, Usable, IsMath || !I.mayHaveSideEffects());
    Result = Call;
  } else if (isa<FixedVectorType>(I.getType())) {
    Result = emitLanes(Builder, I, Scalar, Usable);
  } else {
    return Reporter::error(I, "'" + displayName(Scalar) +
                                  "' cannot serve a scalable vector");
  }
  if (!I.getType()->isVoidTy())
    I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

bool keepInPlace(Instruction &I, const Stage &S, bool Rewrite) {
  constexpr uint64_t MostInPlace = 128, MostForSize = 32;
  auto *Bulk = dyn_cast<MemIntrinsic>(&I);
  auto *Length = Bulk ? dyn_cast<ConstantInt>(Bulk->getLength()) : nullptr;
  Function &F = *I.getFunction();
  uint64_t Most =
      std::clamp(S.functionAnalyses()
                     .getResult<TargetIRAnalysis>(F)
                     .getMaxMemIntrinsicInlineSizeThreshold(),
                 MostForSize, F.hasOptSize() ? MostForSize : MostInPlace);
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
