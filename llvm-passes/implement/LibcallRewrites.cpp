#include "llvm-passes/implement/LibcallRewrites.h"

#include "llvm-passes/implement/Library.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral SourceOperationsNode = "calltailor.source-operations";

static Type *widthOf(Instruction &I) {
  return I.getNumOperands() ? I.getOperand(0)->getType()->getScalarType()
                            : I.getType();
}

static std::string keyOf(StringRef Operation, Type *Width) {
  return (Operation + "." + Twine(Width->getTypeID())).str();
}

void recordSourceOperations(Module &M) {
  StringSet<> Seen;
  NamedMDNode *Named = M.getOrInsertNamedMetadata(SourceOperationsNode);
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      StringRef Operation = operationOf(I);
      if (Operation.empty())
        continue;
      std::string Key = keyOf(Operation, widthOf(I));
      if (Seen.insert(Key).second)
        Named->addOperand(
            MDNode::get(M.getContext(), MDString::get(M.getContext(), Key)));
    }
}

void dropSourceOperations(Module &M) {
  if (NamedMDNode *Named = M.getNamedMetadata(SourceOperationsNode))
    M.eraseNamedMetadata(Named);
}

namespace {

class RewriteUndoer {
public:
  RewriteUndoer(const PassContext &Ctx, ArrayRef<Replacement> Replacements)
      : Ctx(Ctx), Replacements(Replacements), Builder(Ctx.M.getContext()) {
    if (NamedMDNode *Named = Ctx.M.getNamedMetadata(SourceOperationsNode))
      for (MDNode *Node : Named->operands())
        InSource.insert(cast<MDString>(Node->getOperand(0))->getString());
  }

  void visit(Instruction &I) {
    StringRef Operation = operationOf(I);
    if (Operation.empty() || isa<InvokeInst, ConstrainedFPIntrinsic>(I) ||
        find(Operation, widthOf(I)))
      return;
    if (InSource.contains(keyOf(Operation, widthOf(I))))
      return;
    Builder.SetInsertPoint(&I);
    Value *Result = rewrite(I, Operation);
    if (!Result)
      return;
    I.replaceAllUsesWith(Result);
    I.eraseFromParent();
  }

private:
  const Replacement *find(StringRef Operation, Type *Width) const {
    const auto *Found = find_if(Replacements, [&](const Replacement &R) {
      return R.Operation == Operation && !R.HasOnlyVectors &&
             !R.scalar().arg_empty() &&
             R.scalar().getArg(0)->getType() == Width;
    });
    return Found == Replacements.end() ? nullptr : Found;
  }

  /// The optimizer narrows double to float, and both to half precision.
  const Replacement *findAtLeast(StringRef Operation, Type *Width) {
    if (const Replacement *R = find(Operation, Width))
      return R;
    if (Width->is16bitFPTy())
      return findAtLeast(Operation, Builder.getFloatTy());
    return Width->isFloatTy() ? find(Operation, Builder.getDoubleTy())
                              : nullptr;
  }

  bool isImplemented(StringRef Operation, Type *Ty) {
    return findAtLeast(Operation, Ty->getScalarType()) != nullptr;
  }

  /// A call of the implemented function itself, which the next step replaces.
  Value *emit(StringRef Operation, SmallVector<Value *, 3> Operands) {
    Type *Ty = Operands.front()->getType();
    if (auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
      Value *Result = PoisonValue::get(Ty);
      for (unsigned Lane : seq(Vector->getNumElements())) {
        SmallVector<Value *, 3> Scalars;
        for (Value *Operand : Operands)
          Scalars.push_back(Builder.CreateExtractElement(Operand, Lane));
        Result =
            Builder.CreateInsertElement(Result, emit(Operation, Scalars), Lane);
      }
      return Result;
    }
    const Replacement *R = findAtLeast(Operation, Ty);
    for (Value *&Operand : Operands)
      if (Operand->getType() == Ty && Ty->isFloatingPointTy())
        Operand =
            Builder.CreateFPExt(Operand, R->scalar().getArg(0)->getType());
    Value *Result = createCall(
        Builder,
        Ctx.M.getOrInsertFunction(R->Name, R->scalar().getFunctionType()),
        Operands);
    return Result->getType()->isFloatingPointTy()
               ? Builder.CreateFPCast(Result, Ty)
               : Result;
  }

  Value *emitOrIntrinsic(StringRef Operation, Intrinsic::ID ID, Value *X) {
    return isImplemented(Operation, X->getType())
               ? emit(Operation, {X})
               : Builder.CreateUnaryIntrinsic(ID, X);
  }

  Value *toReal(Value *Integer, Type *Ty) {
    if (auto *Vector = dyn_cast<VectorType>(Ty);
        Vector && !Integer->getType()->isVectorTy())
      Integer = Builder.CreateVectorSplat(Vector->getElementCount(), Integer);
    return Builder.CreateSIToFP(Integer, Ty);
  }

  /// Whether the back end does this without a library.
  bool needsNoLibrary(Instruction &I, StringRef Operation) const {
    if (!isa<IntrinsicInst>(I))
      return false;
    Function &F = *I.getFunction();
    if (Operation == "powi")
      return isa<Constant>(I.getOperand(1)) && !F.hasOptSize();
    return Operation == "sqrt" &&
           Ctx.functionAnalyses().getResult<TargetIRAnalysis>(F).haveFastSqrt(
               I.getType());
  }

  Value *rewritePower(Instruction &I, StringRef Operation, Value *X) {
    Type *Ty = X->getType();
    auto Number = [&](double Value) { return ConstantFP::get(Ty, Value); };
    if (Operation == "ldexp" && isImplemented("exp2", Ty))
      return Builder.CreateFMul(X, emit("exp2", {toReal(I.getOperand(1), Ty)}));
    if (!isImplemented("pow", Ty) || needsNoLibrary(I, Operation))
      return nullptr;
    if (Operation == "exp2" || Operation == "exp10")
      return emit("pow", {Number(Operation == "exp2" ? 2 : 10), X});
    if (Operation == "ldexp")
      return Builder.CreateFMul(
          X, emit("pow", {Number(2), toReal(I.getOperand(1), Ty)}));
    if (Operation == "powi")
      return emit("pow", {X, toReal(I.getOperand(1), Ty)});
    return Operation == "sqrt" ? emit("pow", {X, Number(0.5)}) : nullptr;
  }

  Value *rewriteCircular(Instruction &I, StringRef Operation, Value *X) {
    Type *Ty = X->getType();
    if (Operation == "sin" && isImplemented("tan", Ty))
      return Builder.CreateFMul(emit("tan", {X}),
                                emitOrIntrinsic("cos", Intrinsic::cos, X));
    bool IsPair = Operation == "sincos" && I.getType()->isStructTy();
    if ((Operation != "tan" && !IsPair) ||
        !(isImplemented("sin", Ty) || isImplemented("cos", Ty)))
      return nullptr;
    Value *Sin = emitOrIntrinsic("sin", Intrinsic::sin, X);
    Value *Cos = emitOrIntrinsic("cos", Intrinsic::cos, X);
    if (!IsPair)
      return Builder.CreateFDiv(Sin, Cos);
    return Builder.CreateInsertValue(
        Builder.CreateInsertValue(PoisonValue::get(I.getType()), Sin, 0), Cos,
        1);
  }

  Value *rewrite(Instruction &I, StringRef Operation) {
    SmallVector<Value *, 3> Operands = operandsOf(I);
    if (Operation == "bcmp" && find("memcmp", widthOf(I)))
      return emit("memcmp", Operands);
    if (auto *Copy = dyn_cast<MemCpyInst>(&I);
        Copy && Operation == "memcpy" && find("memmove", widthOf(I)))
      return Builder.CreateMemMove(Copy->getRawDest(), Copy->getDestAlign(),
                                   Copy->getRawSource(), Copy->getSourceAlign(),
                                   Copy->getLength(), Copy->isVolatile());
    if (!widthOf(I)->isFloatingPointTy() ||
        isa<ScalableVectorType>(Operands.front()->getType()))
      return nullptr;
    Value *X = Operands.front();
    if (isImplemented(Operation, X->getType()) && I.getType() == X->getType())
      return emit(Operation, Operands); // It was narrowed.
    if (Value *Power = rewritePower(I, Operation, X))
      return Power;
    return rewriteCircular(I, Operation, X);
  }

  const PassContext &Ctx;
  ArrayRef<Replacement> Replacements;
  IRBuilder<> Builder;
  StringSet<> InSource;
};

} // namespace

void undoLibcallRewrites(const PassContext &Ctx,
                         ArrayRef<Replacement> Replacements) {
  RewriteUndoer Undoer(Ctx, Replacements);
  for (Function &F : Ctx.M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      Undoer.visit(I);
}

} // namespace calltailor
