#include "llvm-passes/machine/Signature.h"

#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace calltailor {

/// The convention has two more, but a jump needs one for its target.
constexpr unsigned IntegerRegisters = 10;
constexpr unsigned CursorPosition = 1;

SmallVector<Value *> liveValuesAt(const Remainder::Entrance &One) {
  return SmallVector<Value *>(make_filter_range(
      One.Arguments, [](Value *V) { return !isa<Constant>(V); }));
}

/// The type of the parameters that may carry a \p Ty, or null.
static Type *carrierOf(Type *Ty) {
  if (Ty->isIntegerTy())
    return Ty->getIntegerBitWidth() <= 64 ? Type::getInt64Ty(Ty->getContext())
                                          : nullptr;
  if (Ty->isPointerTy())
    return Ty->getPointerAddressSpace() == 0 ? Ty : nullptr;
  return Ty->isFloatTy() || Ty->isDoubleTy() ||
                 (Ty->isVectorTy() && Ty->getPrimitiveSizeInBits() == 128 &&
                  Ty->getScalarSizeInBits() >= 8)
             ? Ty
             : nullptr;
}

static Value *convert(IRBuilderBase &Builder, Value *V, Type *To) {
  Type *Word = Builder.getInt64Ty();
  if (V->getType() == To)
    return V;
  V = V->getType()->isIntegerTy() ? Builder.CreateZExt(V, Word)
                                  : Builder.CreateBitOrPointerCast(V, Word);
  return To->isIntegerTy() ? Builder.CreateTrunc(V, To)
                           : Builder.CreateBitOrPointerCast(V, To);
}

/// A larger result would take a register for its address.
static bool comesBackInRegisters(Type *Ty) {
  return Ty->isVoidTy() || carrierOf(Ty) ||
         (Ty->isStructTy() && Ty->getStructNumElements() <= 2 &&
          all_of(Ty->subtypes(), carrierOf));
}

std::optional<Signature> Signature::of(const Remainder &Rest,
                                       ArrayRef<Value *> Cursors) {
  struct Parameter {
    size_t Number;
    llvm::Type *Ty;
    BitVector Taken;
    SmallVector<Value *> Values;
  };
  MapVector<Value *, BitVector> LiveAt;
  for (auto [Number, One] : enumerate(Rest.Entrances))
    for (Value *V : liveValuesAt(One))
      LiveAt.insert({V, BitVector(Cursors.size())}).first->second.set(Number);

  Signature Made;
  SmallVector<Parameter, 0> All;
  for (auto &Entry : LiveAt) {
    Value *V = Entry.first;
    const BitVector &Live = Entry.second;
    llvm::Type *Ty = carrierOf(V->getType());
    if (!Ty)
      return std::nullopt;
    if (all_of(Live.set_bits(),
               [&](unsigned At) { return Cursors[At] == V; })) {
      Made.Positions[V] = CursorPosition;
      continue;
    }
    auto *Free = find_if(All, [&](const Parameter &One) {
      return One.Ty == Ty && !One.Taken.anyCommon(Live);
    });
    if (Free == All.end())
      Free = &All.emplace_back(Parameter{All.size(), Ty, {}, {}});
    Free->Taken |= Live;
    Free->Values.push_back(V);
  }
  sort(All, [](const Parameter &A, const Parameter &B) {
    return std::pair(B.Taken.count(), A.Number) <
           std::pair(A.Taken.count(), B.Number);
  });

  LLVMContext &Context = Rest.Body->getContext();
  SmallVector<llvm::Type *> Types{llvm::Type::getInt32Ty(Context),
                                  PointerType::getUnqual(Context)};
  unsigned Registers = Types.size();
  StringRef Features =
      Rest.Body->getFnAttribute("target-features").getValueAsString();
  bool HasDoubles =
      is_contained(split(Features, ','), "+sse2") &&
      !Rest.Body->getFnAttribute("use-soft-float").getValueAsBool();
  for (const Parameter &One : All) {
    for (Value *V : One.Values)
      Made.Positions[V] = Types.size();
    Types.push_back(One.Ty->isIntOrPtrTy() && ++Registers > IntegerRegisters
                        ? llvm::Type::getDoubleTy(Context)
                        : One.Ty);
  }
  // The convention would take the last two registers, too.
  if (!HasDoubles && Registers > IntegerRegisters)
    return std::nullopt;
  Made.Type = FunctionType::get(Rest.Body->getReturnType(), Types, false);
  return comesBackInRegisters(Rest.Body->getReturnType()) ? std::optional(Made)
                                                          : std::nullopt;
}

SmallVector<Value *>
Signature::pack(IRBuilderBase &Builder, const Remainder::Entrance &One,
                Value *Cursor, function_ref<Value *(Value *)> Twin) const {
  // The pointers may become a key, so none is left open.
  SmallVector<Value *> Arguments(map_range(Type->params(), [](llvm::Type *Ty) {
    return Ty->isPointerTy() ? Constant::getNullValue(Ty)
                             : PoisonValue::get(Ty);
  }));
  Arguments.front() = One.Arguments.front();
  if (Cursor)
    Arguments[CursorPosition] = Twin(Cursor);
  for (Value *V : liveValuesAt(One)) {
    unsigned Position = Positions.at(V);
    Arguments[Position] =
        convert(Builder, Twin(V), Type->getParamType(Position));
  }
  return Arguments;
}

Function &Signature::adopt(Remainder &Rest) const {
  Function &Wide = *Rest.Body;
  Function &Packed = takeBodyAs(Wide, Type, Wide.getName().str());
  Packed.setCallingConv(Convention);
  IRBuilder<> Builder(&*Packed.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Wide.getArg(0)->replaceAllUsesWith(Packed.getArg(0));
  for (const Remainder::Entrance &One : Rest.Entrances)
    for (auto [Formal, Actual] : zip_equal(Wide.args(), One.Arguments))
      if (!isa<Constant>(Actual) && !Formal.use_empty())
        Formal.replaceAllUsesWith(convert(
            Builder, Packed.getArg(Positions.at(Actual)), Formal.getType()));
  Wide.eraseFromParent();
  return *(Rest.Body = &Packed);
}

} // namespace calltailor
