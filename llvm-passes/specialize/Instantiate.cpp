#include "llvm-passes/specialize/Instantiate.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Constants.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace calltailor {

MemoryEffects withBoundPointers(MemoryEffects Effects) {
  return Effects | MemoryEffects(Effects.getModRef(IRMemLocation::ArgMem));
}

/// A generic pointer to a constant global that holds \p Bytes.
/// Equal bytes get the same global, so that the copies below them are shared.
static Constant *constantObject(Module &M, Constant *Bytes,
                                Align Alignment = Align(1)) {
  std::string Name =
      "calltailor.object." +
      std::to_string(xxh3_64bits(fingerprint(*Bytes, M.getDataLayout()).Text));
  GlobalVariable *Object = M.getNamedGlobal(Name);
  if (!Object || !Object->hasDefinitiveInitializer() ||
      Object->getInitializer() != Bytes) {
    Object = new GlobalVariable(M, Bytes->getType(), /*isConstant=*/true,
                                GlobalValue::PrivateLinkage, Bytes, Name);
    Object->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  }
  Object->setAlignment(std::max(Object->getAlign().valueOrOne(), Alignment));
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      Object, PointerType::getUnqual(M.getContext()));
}

static Constant *replacementFor(Module &M, const Binding &Bound) {
  if (Bound.Is == Binding::Kind::Value)
    return Bound.C;
  IRBuilder<> Folder(M.getContext());
  return cast<Constant>(Folder.CreateConstInBoundsGEP1_64(
      Folder.getInt8Ty(), constantObject(M, Bound.C, Align(Bound.Alignment)),
      Bound.Offset));
}

/// The part of \p Contents that a constant object can hold.
static Image storablePart(Constant &Contents, const Module &M,
                          const ConstantFolder &Folder) {
  Image Bytes(Contents, M.getDataLayout());
  Bytes.forgetSymbolsIf(
      [&](Constant &C) { return !Folder.canInitialize(C, M); });
  return Bytes;
}

/// The callee owns an object passed by value and may write to it. So it gets a
/// local one, where the optimizer follows the known bytes from the entry on.
static void localize(Argument &Arg, const Binding &Bound,
                     const ConstantFolder &Folder) {
  Function &F = *Arg.getParent();
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  Image Bytes = storablePart(*Bound.C, *F.getParent(), Folder);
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

/// \p Packed with the bytes that \p Bytes knows put in as constants.
static Value *withFields(IRBuilder<> &Builder, Value *Packed,
                         const Image &Bytes, int64_t Offset) {
  const DataLayout &Layout = Builder.GetInsertBlock()->getDataLayout();
  Type *Ty = Packed->getType();
  if (Constant *Whole = Bytes.read(Offset, Ty))
    return Whole;
  if (Ty->isIntegerTy() && Layout.typeSizeEqualsStoreSize(Ty)) {
    unsigned Size = Ty->getIntegerBitWidth() / 8;
    APInt Unknown = APInt::getAllOnes(8 * Size), Known(8 * Size, 0);
    for (unsigned Index : seq(Size))
      if (auto *Byte = dyn_cast_or_null<ConstantInt>(
              Bytes.read(Offset + Index, Builder.getInt8Ty()))) {
        unsigned Bit = 8 * (Layout.isBigEndian() ? Size - 1 - Index : Index);
        Unknown.insertBits(APInt(8, 0), Bit);
        Known.insertBits(Byte->getValue(), Bit);
      }
    return Builder.CreateOr(Builder.CreateAnd(Packed, Unknown), Known);
  }
  for (unsigned Index : seq(elementCount(Ty, Layout))) {
    int64_t At = Offset + Index * storeSize(Ty->getContainedType(0), Layout);
    Value *Part = withFields(Builder,
                             Ty->isArrayTy()
                                 ? Builder.CreateExtractValue(Packed, Index)
                                 : Builder.CreateExtractElement(Packed, Index),
                             Bytes, At);
    Packed = Ty->isArrayTy() ? Builder.CreateInsertValue(Packed, Part, Index)
                             : Builder.CreateInsertElement(Packed, Part, Index);
  }
  return Packed;
}

static void bindFields(Argument &Arg, const Binding &Bound) {
  Function &F = *Arg.getParent();
  IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<Use *> Uses(make_pointer_range(Arg.uses()));
  Value *Filled =
      withFields(Builder, &Arg, Image(*Bound.C, F.getDataLayout()), 0);
  for (Use *U : Uses)
    if (!isa<AllocaInst>(U->getUser()))
      U->set(Filled);
}

static void ignoreArgument(Argument &Arg, Constant &Replacement) {
  Arg.replaceAllUsesWith(&Replacement);
  // These say that the memory is accessed through the argument.
  for (Attribute::AttrKind Kind :
       {Attribute::NoAlias, Attribute::Initializes, Attribute::Writable,
        Attribute::DeadOnUnwind})
    Arg.removeAttr(Kind);
}

Function *instantiate(Function &Pattern, const Bindings &Bound,
                      bool KeepSignature, const Twine &Name,
                      const ConstantFolder &Folder) {
  Module &M = *Pattern.getParent();
  ValueToValueMapTy Map;
  for (const Binding &B : Bound)
    if (B.replacesArgument() && !KeepSignature)
      Map[Pattern.getArg(B.ArgNo)] = replacementFor(M, B);
  Function *Copy = makeLocalCopy(Pattern, Name, Map);
  Copy->setMetadata(marks::ValueLists, nullptr);
  Copy->removeFnAttr(marks::Internalize);

  for (const Binding &B : Bound) {
    Argument *Formal = Pattern.getArg(B.ArgNo);
    if (B.replacesArgument() && Formal->getType()->isPtrOrPtrVectorTy())
      Copy->setMemoryEffects(withBoundPointers(Copy->getMemoryEffects()));
    auto *Arg = dyn_cast<Argument>(Map[Formal]);
    if (!Arg || B.Is == Binding::Kind::Unlisted)
      continue;
    for (StringRef Mark : {marks::Specialize, marks::Must})
      Copy->removeParamAttr(Arg->getArgNo(), Mark);
    if (B.replacesArgument())
      ignoreArgument(*Arg, *replacementFor(M, B));
    else if (B.Is == Binding::Kind::Fields)
      bindFields(*Arg, B);
    else if (B.Is == Binding::Kind::OwnContents)
      localize(*Arg, B, Folder);
  }
  return Copy;
}

void foldLoadsThrough(Argument &Arg, Constant &Contents,
                      const ConstantFolder &Folder) {
  Function &F = *Arg.getParent();
  const DataLayout &Layout = F.getDataLayout();
  Image Bytes(Contents, Layout);
  Image Stored = storablePart(Contents, *F.getParent(), Folder);
  Constant *Object = nullptr;
  // A read at any offset finds its bytes only if the whole object is known.
  bool Whole = Stored.knows(0, Stored.size());
  auto Redirect = [&](Use &Pointer, int64_t Size) {
    Pointee From = pointeeOf(*Pointer, Layout);
    bool Fixed =
        From.Base == &Arg && Size > 0 && Stored.knows(From.Offset, Size);
    if (Pointer->getType()->getPointerAddressSpace() != 0 ||
        !(Fixed || (Whole && pointsInto(*Pointer, Arg))))
      return false;
    IRBuilder<> Builder(cast<Instruction>(Pointer.getUser()));
    Value *Offset =
        Fixed ? Builder.getInt64(From.Offset)
              : Builder.CreatePtrDiff(Builder.getInt8Ty(), Pointer, &Arg);
    if (!Object)
      Object = constantObject(*F.getParent(), Stored.toConstant());
    Pointer.set(Builder.CreateInBoundsPtrAdd(Object, Offset));
    return true;
  };

  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Load = dyn_cast<LoadInst>(&I); Load && Load->isSimple()) {
      Pointee From = pointeeOf(*Load->getPointerOperand(), Layout);
      if (Constant *Known = From.Base == &Arg
                                ? Bytes.read(From.Offset, I.getType())
                                : nullptr) {
        I.replaceAllUsesWith(Known);
        I.eraseFromParent();
      } else if (Redirect(I.getOperandUse(0), 0)) {
        Load->setAlignment(Align(1));
      }
    } else if (auto *Copy = dyn_cast<MemTransferInst>(&I);
               Copy && !Copy->isVolatile()) {
      auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
      if (Redirect(Copy->getRawSourceUse(),
                   Length ? Length->getSExtValue() : 0)) {
        Copy->setSourceAlignment(Align(1));
        Copy->removeParamAttr(1, Attribute::Dereferenceable);
      }
    }
  }
}

void foldUnoptimized(Function &F, const ArgumentContents &Arguments,
                     const ConstantFolder &Folder) {
  for (bool Changed = true; Changed;) {
    KnownValues Known(F, Folder, Arguments);
    SmallVector<std::pair<Instruction *, Constant *>> Folded;
    for (Instruction &I : instructions(F)) {
      auto *Phi = dyn_cast<PHINode>(&I);
      Value *Same = Phi ? Phi->hasConstantValue() : &I;
      if (Constant *C = Same ? Known.constantOf(*Same) : nullptr)
        Folded.emplace_back(&I, C);
    }
    for (auto [I, C] : Folded) {
      I->replaceAllUsesWith(C);
      I->eraseFromParent();
    }
    Changed = !Folded.empty();
    for (BasicBlock &Block : F)
      Changed |= ConstantFoldTerminator(&Block);
    Changed |= EliminateUnreachableBlocks(F);
  }
}

} // namespace calltailor
