#include "llvm-passes/support/VariableArguments.h"

#include "common/Compat.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace calltailor {
namespace {

struct Convention {
  enum : uint8_t { Unknown, SystemV, AArch64, Pointer } List = Unknown;
  /// The bytes of a stack slot, and the most that an argument is aligned to.
  unsigned Slot = 8, Alignment = 8;
  /// The registers for arguments, which the prologue saves side by side.
  unsigned Integers = 0, Floats = 0;

  static constexpr unsigned FloatSlot = 16;
  unsigned savedSize() const { return Integers * Slot + Floats * FloatSlot; }
  unsigned listSize() const {
    return List == SystemV ? 24 : List == AArch64 ? 32 : Slot;
  }
};

/// Hands out the places of arguments, as offsets into the saved registers and
/// the stack that follows them.
struct Placer {
  Placer(const Function &Original, Convention Rules)
      : Rules(Rules), Stack(Rules.savedSize()) {
    for (const Argument &Arg : Original.args())
      if (!Arg.hasByValAttr() &&
          !(Arg.hasStructRetAttr() && Rules.List == Convention::AArch64))
        place(Arg.getType(), Original.getDataLayout());
    Stack = Rules.savedSize();
  }

  unsigned place(Type *Ty, const DataLayout &Layout) {
    if (Ty->isFloatingPointTy() && Floats < Rules.Floats)
      return Rules.Integers * Rules.Slot + Convention::FloatSlot * Floats++;
    if (Ty->isIntOrPtrTy() && Integers < Rules.Integers)
      return Rules.Slot * Integers++;
    unsigned Size = alignTo(Layout.getTypeStoreSize(Ty), Rules.Slot);
    Stack = alignTo(Stack, std::min(Size, Rules.Alignment)) + Size;
    return Stack - Size;
  }

  Convention Rules;
  unsigned Integers = 0, Floats = 0, Stack;
};

} // namespace

static Convention conventionOf(const Function &F) {
  Triple Machine = compat::tripleOf(*F.getParent());
  const DataLayout &Layout = F.getDataLayout();
  bool Is64 = Layout.getPointerSize() == 8;
  if (Layout.isBigEndian() ||
      !is_contained({CallingConv::C, CallingConv::Fast}, F.getCallingConv()) ||
      Machine.isWindowsArm64EC())
    return {};
  if (Machine.getArch() == Triple::x86_64 && Is64)
    return Machine.isOSWindows() || Machine.isUEFI()
               ? Convention{Convention::Pointer}
               : Convention{Convention::SystemV, 8, 8, 6, 8};
  if (Machine.isAArch64() && Is64)
    return Machine.isOSWindows() || Machine.isOSDarwin()
               ? Convention{Convention::Pointer}
               : Convention{Convention::AArch64, 8, 8, 8, 8};
  if (Machine.getArch() == Triple::x86 && !Machine.isOSIAMCU())
    return {Convention::Pointer, 4, 4};
  // These rule out the older and the embedded ABIs, which align to four bytes.
  StringRef Described = Layout.getStringRepresentation();
  if ((Machine.isRISCV() && Described.contains("S128")) ||
      ((Machine.isARM() || Machine.isThumb()) && Described.contains("S64")))
    return {Convention::Pointer, Is64 ? 8U : 4U, 8};
  return {};
}

static bool isPlainScalar(Type *Ty) {
  return Ty->isDoubleTy() ||
         (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0) ||
         (Ty->isIntegerTy() &&
          is_contained({8U, 16U, 32U, 64U}, Ty->getIntegerBitWidth()));
}

/// MemorySanitizer checks at the call each argument that is noundef.
static bool checksArguments(const Function &F) {
  return F.hasFnAttribute(Attribute::SanitizeMemory);
}

StructType *variableTypesOf(const CallBase &Call, const Function &Original) {
  StringRef Features =
      Original.getFnAttribute("target-features").getValueAsString();
  bool HasFloats = !Features.contains("-sse,") &&
                   !Features.contains("-fp-armv8") &&
                   !Original.hasFnAttribute(Attribute::NoImplicitFloat) &&
                   !Original.getFnAttribute("use-soft-float").getValueAsBool();
  auto Fits = [&](Type *Ty) {
    return isPlainScalar(Ty) && (HasFloats || !Ty->isDoubleTy() ||
                                 conventionOf(Original).Floats == 0);
  };
  if (conventionOf(Original).List == Convention::Unknown ||
      !all_of(Original.args(), [&](const Argument &Arg) {
        return (Fits(Arg.getType()) || Arg.getType()->isIntegerTy(1)) &&
               !Arg.hasNestAttr() && !Arg.hasInRegAttr();
      }))
    return nullptr;
  SmallVector<Type *> Types;
  for (unsigned ArgNo :
       seq<unsigned>(Call.getFunctionType()->getNumParams(), Call.arg_size())) {
    Types.push_back(Call.getArgOperand(ArgNo)->getType());
    if (!Fits(Types.back()) || Call.isPassPointeeByValueArgument(ArgNo) ||
        Call.paramHasAttr(ArgNo, Attribute::InReg) ||
        Call.getParamStackAlign(ArgNo) ||
        (checksArguments(Original) &&
         !Call.paramHasAttr(ArgNo, Attribute::NoUndef)))
      return nullptr;
  }
  return StructType::get(Call.getContext(), Types);
}

/// What va_start leaves in \p List, for arguments that were stored in \p Area.
static void startList(IRBuilder<> &Builder, Value *List, Value *Area,
                      const Placer &Fixed) {
  const Convention &Rules = Fixed.Rules;
  auto At = [&](Value *Base, unsigned Offset) {
    return Builder.CreateConstInBoundsGEP1_32(Builder.getInt8Ty(), Base,
                                              Offset);
  };
  auto Set = [&](unsigned Offset, Value *Field) {
    Builder.CreateAlignedStore(Field, At(List, Offset), Align(4));
  };
  unsigned IntegersEnd = Rules.Integers * Rules.Slot;
  Value *Stack = At(Area, Rules.savedSize());
  if (Rules.List == Convention::SystemV) {
    Set(0, Builder.getInt32(Fixed.Integers * Rules.Slot));
    Set(4,
        Builder.getInt32(IntegersEnd + Fixed.Floats * Convention::FloatSlot));
    Set(8, Stack);
    return Set(16, Area);
  }
  Set(0, Stack);
  if (Rules.List == Convention::AArch64) {
    Set(8, At(Area, IntegersEnd));
    Set(16, Stack);
    Set(24, Builder.getInt32((Fixed.Integers - Rules.Integers) * Rules.Slot));
    Set(28, Builder.getInt32((Fixed.Floats - Rules.Floats) *
                             Convention::FloatSlot));
  }
}

Function &fixVariableArguments(Function &Copy, const Function &Original,
                               StructType &Types) {
  SmallVector<Type *> Parameters(Copy.getFunctionType()->params());
  append_range(Parameters, Types.elements());
  Function &New = *Function::Create(
      FunctionType::get(Copy.getReturnType(), Parameters, false),
      Copy.getLinkage(), Copy.getAddressSpace(), "", Copy.getParent());
  New.copyAttributesFrom(&Copy);
  New.copyMetadata(&Copy, 0);
  New.splice(New.begin(), &Copy);
  New.takeName(&Copy);
  for (auto [Old, Arg] : zip_first(Copy.args(), New.args())) {
    Old.replaceAllUsesWith(&Arg);
    Arg.takeName(&Old);
  }
  for (Argument &Arg : drop_begin(New.args(), Copy.arg_size()))
    if (checksArguments(Original))
      Arg.addAttr(Attribute::NoUndef);
  Copy.eraseFromParent();

  const DataLayout &Layout = New.getDataLayout();
  const Placer Fixed(Original, conventionOf(Original));
  Placer Places = Fixed;
  SmallVector<unsigned> Offsets;
  for (Type *Ty : Types.elements())
    Offsets.push_back(Places.place(Ty, Layout));
  IRBuilder<> Builder(&New.getEntryBlock(), New.getEntryBlock().begin());
  AllocaInst *Area = Builder.CreateAlloca(ArrayType::get(
      Builder.getInt8Ty(), Places.Stack + Convention::FloatSlot));
  Area->setAlignment(Align(Convention::FloatSlot));
  Builder.SetInsertPointPastAllocas(&New);
  for (auto [Arg, Offset] : zip_equal(
           drop_begin(New.args(), Parameters.size() - Offsets.size()), Offsets))
    Builder.CreateAlignedStore(
        Arg.getType()->isIntegerTy() &&
                Arg.getType()->getIntegerBitWidth() < 8 * Places.Rules.Slot
            ? Builder.CreateZExt(&Arg, Builder.getIntNTy(8 * Places.Rules.Slot))
            : &Arg,
        Builder.CreateConstInBoundsGEP1_32(Builder.getInt8Ty(), Area, Offset),
        commonAlignment(Area->getAlign(), Offset));
  for (Instruction &I : make_early_inc_range(instructions(New)))
    if (auto *Start = dyn_cast<VAStartInst>(&I)) {
      Builder.SetInsertPoint(Start);
      startList(Builder, Start->getArgList(), Area, Fixed);
      Start->eraseFromParent();
    } else if (auto *Call = dyn_cast<CallInst>(&I);
               Call && Call->isTailCall()) {
      Call->setTailCall(false); // It may now reach a slot of this frame.
    }
  lowerVaListOperations(New);
  return New;
}

void lowerVaListOperations(Function &F) {
  Convention Rules = conventionOf(F);
  if (Rules.List == Convention::Unknown)
    return;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Copy = dyn_cast<VACopyInst>(&I))
      IRBuilder<>(Copy).CreateMemMove(Copy->getDest(), Align(4), Copy->getSrc(),
                                      Align(4), Rules.listSize());
    // Clang leaves this one to the back end on Apple's arm64.
    bool IsRead = isa<VAArgInst>(I) && Rules.List == Convention::Pointer &&
                  Rules.Slot == 8 && isPlainScalar(I.getType());
    if (IsRead) {
      IRBuilder<> Builder(&I);
      Value *Place = Builder.CreateLoad(Builder.getPtrTy(), I.getOperand(0));
      Builder.CreateStore(Builder.CreateConstInBoundsGEP1_32(
                              Builder.getInt8Ty(), Place, Rules.Slot),
                          I.getOperand(0));
      I.replaceAllUsesWith(Builder.CreateLoad(I.getType(), Place));
    }
    if (IsRead || isa<VACopyInst, VAEndInst>(I))
      I.eraseFromParent();
  }
}

} // namespace calltailor
