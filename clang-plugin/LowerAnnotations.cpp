#include "clang-plugin/LowerAnnotations.h"

#include "clang-plugin/Annotations.h"
#include "clang-plugin/LowerImplementations.h"
#include "common/IRMarks.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace calltailor {
namespace {

/// Calls of llvm.var.annotation and entries of llvm.global.annotations have the
/// same five operands.
struct Entry : Annotation {
  Value *Subject;
  /// What the subject holds, if it is an anchor.
  SmallVector<Constant *> Addresses;
};

/// Follows the arguments through a prologue, to the slots of the parameters.
/// The calling convention may have split, coerced or passed them indirectly.
class ArgumentFlow {
public:
  using Arguments = SmallSetVector<Argument *, 2>;

  Arguments in(Value *V) const {
    if (V->getType()->isPointerTy())
      V = getUnderlyingObject(V);
    Arguments Found = Carried.lookup(V);
    if (auto *Arg = dyn_cast<Argument>(V))
      Found.insert(Arg);
    return Found;
  }

  void step(Instruction &I) {
    if (auto *Store = dyn_cast<StoreInst>(&I))
      flow(Store->getValueOperand(), Store->getPointerOperand());
    else if (auto *Copy = dyn_cast<MemTransferInst>(&I))
      flow(Copy->getRawSource(), Copy->getRawDest());
    else if (!isa<AllocaInst>(I))
      for (Value *Operand : I.operands())
        add(&I, in(Operand));
  }

private:
  void add(Value *To, const Arguments &New) {
    if (!New.empty())
      Carried[To].insert(New.begin(), New.end());
  }
  void flow(Value *From, Value *Into) {
    add(getUnderlyingObject(Into), in(From));
  }

  DenseMap<Value *, Arguments> Carried;
};

class Lowering {
public:
  explicit Lowering(Module &M) : M(M) {}

  bool run() {
    lowerGlobals();
    lowerParameters();
    lowerKernels();
    if (Leftovers.empty())
      return false;
    for (Function &F : M)
      if (F.getFnAttribute("dontcall-warn").getValueAsString() == MustWarning)
        F.removeFnAttr("dontcall-warn");
    removeFromUsedLists(M, [&](Constant *Used) {
      return Anchors.contains(Used->stripPointerCasts());
    });
    for (GlobalVariable *Leftover : Leftovers) {
      Leftover->removeDeadConstantUsers();
      if (Leftover->use_empty())
        Leftover->eraseFromParent();
    }
    return true;
  }

private:
  std::optional<Entry> read(User &Row);
  void lowerParameters();
  void markParameter(Argument &Arg, const Entry &A);
  void lowerGlobals();
  void lowerGlobal(const Entry &A);
  void markKernel(Function &F, const Entry &A);
  void lowerKernels();

  Module &M;
  SetVector<GlobalVariable *> Leftovers;
  SmallPtrSet<Value *, 4> Anchors;
  SmallVector<WeakVH> Implemented;
  /// The functions of each value list, by its identity.
  std::map<uint64_t, SmallVector<Constant *>> ListedFunctions;
  /// Kernels or their stubs, with their identities, and the anchors for them.
  MapVector<Function *, uint64_t> Kernels;
  std::multimap<uint64_t, Entry> OfKernels;
};

} // namespace

std::optional<Entry> Lowering::read(User &Row) {
  constexpr unsigned TextOperand = 1, FileOperand = 2, ArgsOperand = 4;
  StringRef Text;
  if (Row.getNumOperands() <= ArgsOperand ||
      !getConstantStringInfo(Row.getOperand(TextOperand), Text))
    return std::nullopt;
  std::optional<Annotation> Ours = Annotation::decode(Text);
  if (!Ours)
    return std::nullopt;
  Entry Result{*Ours, Row.getOperand(0)->stripPointerCasts(), {}};
  for (unsigned Operand : {TextOperand, FileOperand, ArgsOperand})
    if (auto *Data = dyn_cast<GlobalVariable>(
            Row.getOperand(Operand)->stripPointerCasts()))
      Leftovers.insert(Data);
  if (auto *Anchor = dyn_cast<GlobalVariable>(Result.Subject);
      Anchor && Anchor->getName().contains(AnchorName)) {
    Anchors.insert(Anchor);
    Leftovers.insert(Anchor);
    for (Value *Address : Anchor->getInitializer()->operands())
      Result.Addresses.push_back(cast<Constant>(Address));
  }
  return Result;
}

static void addAttribute(Argument &Arg, StringRef Name, StringRef Value = "") {
  Arg.addAttr(Attribute::get(Arg.getContext(), Name, Value));
}

/// For a pointer, the only \p Bits are those of null.
static Constant *constantFor(Argument &Arg, int64_t Bits) {
  Type *Ty = Arg.getType();
  if (!Ty->isIntegerTy() && !Ty->isFloatingPointTy())
    return Constant::getNullValue(Ty);
  return ConstantExpr::getBitCast(
      ConstantInt::get(Arg.getContext(),
                       APInt(64, Bits, /*isSigned=*/true)
                           .sextOrTrunc(Ty->getPrimitiveSizeInBits())),
      Ty);
}

static void addValueList(Argument &Arg, SmallVector<Constant *> Values,
                         ArrayRef<int64_t> Integers) {
  for (int64_t Value : Integers)
    Values.push_back(constantFor(Arg, Value));
  if (!Values.empty())
    marks::addValueList(Arg, Values);
}

/// For the annotations that stand for a whole mark.
static void markWhole(Argument &Arg, const Annotation &A) {
  addAttribute(Arg, marks::Specialize);
  if (A.IsMust)
    addAttribute(Arg, marks::Must);
  if (A.Position >= 0)
    addAttribute(Arg, marks::Position, std::to_string(A.Position));
}

/// Gives \p Arg the fields of its struct that it carries.
static void markStructKey(Argument &Arg, const Entry &A) {
  const DataLayout &Layout = Arg.getParent()->getDataLayout();
  marks::StructKey Key{static_cast<uint64_t>(A.Integers.front()),
                       Arg.hasByValAttr() ||
                           getUnderlyingObject(A.Subject) == &Arg};
  APInt Start(64, 0);
  if (!Key.IsInMemory) {
    auto *Store =
        Arg.hasOneUse() ? dyn_cast<StoreInst>(Arg.user_back()) : nullptr;
    Key.Size = Store && Arg.getType()->isSingleValueType() &&
                       !Arg.getType()->isScalableTy()
                   ? Layout.getTypeStoreSize(Arg.getType()).getFixedValue()
                   : 0;
    if (Store) {
      Start = APInt(
          Layout.getIndexTypeSizeInBits(Store->getPointerOperandType()), 0);
      Store->getPointerOperand()->stripAndAccumulateConstantOffsets(
          Layout, Start, true);
    }
  }
  for (ArrayRef<int64_t> Rest = ArrayRef(A.Integers).drop_front();
       !Rest.empty(); Rest = Rest.drop_front(3)) {
    marks::KeyField One{static_cast<uint64_t>(Rest[0]),
                        static_cast<uint64_t>(Rest[1]),
                        static_cast<marks::KeyField::Kind>(Rest[2])};
    // An argument may start or end within a word of numbers.
    uint64_t Begin = Start.getZExtValue(),
             Before = Begin - std::min(Begin, One.Offset);
    if (Before >= 8 || (One.Offset += Before - Begin) >= Key.Size)
      continue;
    One.Mask = One.Mask >> 8 * Before &
               maskTrailingOnes<uint64_t>(
                   8 * std::min<uint64_t>(8, Key.Size - One.Offset));
    if (One.Is == marks::KeyField::Number ? One.Mask != 0
                                          : One.Mask == UINT64_MAX)
      Key.Fields.push_back(One);
  }
  marks::setStructKey(Arg, Key);
}

void Lowering::markParameter(Argument &Arg, const Entry &A) {
  if (A.Is == Annotation::Launched)
    markWhole(Arg, A);
  if (A.Is == Annotation::Named)
    addAttribute(Arg, marks::SourceName, A.Name);
  if (A.Is == Annotation::Values)
    addValueList(Arg, ListedFunctions[A.Identity], A.Integers);
  if (Kernels.contains(Arg.getParent())) {
    if (A.Is == Annotation::Fields && getUnderlyingObject(A.Subject) != &Arg &&
        !Arg.hasPassPointeeByValueCopyAttr())
      addAttribute(Arg, marks::Fields);
    return;
  }
  if (A.Is == Annotation::Must)
    addAttribute(Arg, marks::Must);
  if (is_contained({Annotation::Always, Annotation::Must, Annotation::Jit},
                   A.Is))
    addAttribute(Arg, marks::Specialize);
  if (A.Is == Annotation::Jit && !marks::isKey(Arg))
    addAttribute(Arg, marks::Jit);
  if (A.Is == Annotation::Code)
    addAttribute(Arg, marks::Jit, marks::ByAddress);
  if (A.Is == Annotation::KeyFields)
    markStructKey(Arg, A);
  if (A.Is == Annotation::Fields && !Arg.getType()->isPointerTy())
    addAttribute(Arg, marks::Fields);
}

void Lowering::lowerParameters() {
  MapVector<Function *, DenseMap<Instruction *, Entry>> ByFunction;
  for (Function &Intrinsic : M)
    if (Intrinsic.getIntrinsicID() == Intrinsic::var_annotation)
      for (User *Call : Intrinsic.users())
        if (std::optional<Entry> A = read(*Call))
          ByFunction[cast<Instruction>(Call)->getFunction()].try_emplace(
              cast<Instruction>(Call), *A);

  for (auto &[F, Annotations] : ByFunction) {
    ArgumentFlow Flow;
    for (Instruction &I : make_early_inc_range(instructions(*F))) {
      auto Found = Annotations.find(&I);
      if (Found == Annotations.end()) {
        Flow.step(I);
        continue;
      }
      if (!marks::isKernel(*F) || Kernels.contains(F))
        for (Argument *Arg : Flow.in(Found->second.Subject))
          markParameter(*Arg, Found->second);
      I.eraseFromParent();
      Annotations.erase(Found);
      if (Annotations.empty())
        break;
    }
  }
}

static void markDeclaration(Function &F, const Annotation &A) {
  size_t Index = A.CountedFrom == Annotation::Side::Front
                     ? A.Distance + F.hasStructRetAttr()
                     : F.arg_size() - 1 - A.Distance;
  if (A.CountedFrom == Annotation::Side::Neither || Index >= F.arg_size()) {
    F.addFnAttr(marks::Unplaced);
    if (A.IsMust)
      F.addFnAttr(marks::Must);
    return;
  }
  Argument &Arg = *F.getArg(Index);
  markWhole(Arg, A);
  if (marks::valueList(Arg).empty())
    addValueList(Arg, {}, A.Integers);
  if (!A.Name.empty())
    addAttribute(Arg, marks::SourceName, A.Name);
}

static void markObject(Function &F, Annotation::Kind Is) {
  Argument &This = *F.getArg(F.getArg(0)->hasStructRetAttr());
  addAttribute(This, marks::Specialize);
  addAttribute(This, marks::SourceName, "this");
  if (Is == Annotation::Must)
    addAttribute(This, marks::Must);
  if (Is == Annotation::Jit && !F.isDeclaration())
    addAttribute(This, marks::Jit);
}

void Lowering::markKernel(Function &F, const Entry &A) {
  Kernels[&F] = A.Identity;
  if (A.IsInternal && F.hasComdat())
    F.addFnAttr(marks::InternalKernel);
}

void Lowering::lowerGlobal(const Entry &A) {
  if (A.Is == Annotation::ReadOnly) {
    if (auto *Variable = dyn_cast<GlobalVariable>(
            A.Addresses.empty() ? A.Subject
                                : A.Addresses.front()->stripPointerCasts()))
      Variable->addAttribute(marks::ReadOnly,
                             A.Name + ":" + std::to_string(A.Distance));
    return;
  }
  if (Anchors.contains(A.Subject)) {
    if (A.Is == Annotation::Listed) {
      ListedFunctions[A.Identity] = A.Addresses;
      return;
    }
    if (A.Is == Annotation::Handle || A.Is == Annotation::Launches) {
      OfKernels.emplace(A.Identity, A);
      // Clang leaves such a handle if an inline kernel turns out to have no
      // body.
      for (Constant *Address : A.Addresses)
        if (auto *Handle = dyn_cast<GlobalVariable>(Address);
            Handle && Handle->isDeclaration()) {
          Handle->setComdat(nullptr);
          Handle->setLinkage(GlobalValue::ExternalLinkage);
        }
      return;
    }
    if (A.Is == Annotation::Anchor)
      Implemented.push_back(lowerImplementation(A, A.Addresses));
    return;
  }
  auto *F = dyn_cast<Function>(A.Subject);
  if (F && A.Is == Annotation::Internalize)
    F->addFnAttr(marks::Internalize);
  else if (F && A.Is == Annotation::CallsOriginal)
    F->addFnAttr(marks::CallsOriginals);
  else if (F && A.Is <= Annotation::Jit && !F->arg_empty())
    markObject(*F, A.Is);
  else if (F && A.Is == Annotation::Kernel)
    markKernel(*F, A);
  else if (F && A.Is == Annotation::Declared &&
           (F->isDeclaration() || F->hasFnAttribute(Attribute::Naked)))
    markDeclaration(*F, A);
}

/// Takes the constants of one argument from the front of \p Row.
static Constant *takeConstant(Argument &Arg, ArrayRef<int64_t> &Row) {
  LLVMContext &Context = Arg.getContext();
  SmallVector<Constant *> Parts;
  for (int64_t Position = Row[0], End = 0;
       !Row.empty() && Row[0] == Position;) {
    auto [Offset, Size, Bits] = std::tuple(Row[1], Row[2], Row[3]);
    Row = Row.drop_front(4);
    if (Size == 0)
      return constantFor(Arg, Bits);
    if (Offset < End)
      continue;
    Parts.append({PoisonValue::get(
                      ArrayType::get(Type::getInt8Ty(Context), Offset - End)),
                  ConstantInt::get(Context, APInt(64, Bits).trunc(8 * Size))});
    End = Offset + Size;
  }
  // The struct may go on.
  Parts.push_back(PoisonValue::get(Type::getInt8Ty(Context)));
  return ConstantStruct::getAnon(Parts, /*Packed=*/true);
}

static SmallVector<marks::Launch> launchesOf(Function &Kernel,
                                             ArrayRef<int64_t> Rows) {
  SmallVector<marks::Launch> Launches;
  for (; !Rows.empty(); Rows = Rows.drop_front(2 + Rows[1])) {
    marks::Launch &One = Launches.emplace_back();
    One.Threads = Rows[0];
    for (ArrayRef<int64_t> Row = Rows.slice(2, Rows[1]); !Row.empty();)
      if (auto *Arg = find_if(Kernel.args(),
                              [&](Argument &Formal) {
                                return marks::positionOf(Formal) == Row[0];
                              });
          Arg != Kernel.arg_end())
        One.Constants.push_back({Arg->getArgNo(), takeConstant(*Arg, Row)});
      else
        Row = Row.drop_front(4);
  }
  return Launches;
}

void Lowering::lowerKernels() {
  for (auto [Kernel, Identity] : Kernels) {
    if (!marks::hasMarkedParameter(*Kernel))
      continue;
    SmallVector<marks::Launch> Launches;
    for (const Entry &A :
         make_second_range(make_range(OfKernels.equal_range(Identity))))
      if (A.Is == Annotation::Handle)
        marks::setHandle(*Kernel, *A.Addresses.front()->stripPointerCasts());
      else
        Launches = launchesOf(*Kernel, A.Integers);
    marks::setLaunches(*Kernel, Launches);
  }
}

void Lowering::lowerGlobals() {
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  SmallVector<Constant *> Others;
  for (Value *Row : List->getInitializer()->operands()) {
    if (std::optional<Entry> A = read(*cast<Constant>(Row)))
      lowerGlobal(*A);
    else
      Others.push_back(cast<Constant>(Row));
  }
  if (Others.size() == List->getInitializer()->getNumOperands())
    return;
  if (!Others.empty()) {
    Constant *Rest = ConstantArray::get(
        ArrayType::get(Others.front()->getType(), Others.size()), Others);
    auto *Shorter =
        new GlobalVariable(M, Rest->getType(), false, List->getLinkage(), Rest);
    Shorter->setSection(List->getSection());
    Shorter->takeName(List);
  }
  List->eraseFromParent();
  for (Value *F : Implemented)
    if (F)
      completeImplementationType(*cast<Function>(F));
}

bool lowerAnnotations(Module &M) { return Lowering(M).run(); }

} // namespace calltailor
