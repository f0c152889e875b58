// LowerAnnotations.cpp: turns the plugin's annotations into the public IR
// marks. Invariant: afterwards no annotation or anchor of ours is left, those
// of others are untouched, and a module that had none of ours is as it was.
#include "clang-plugin/LowerAnnotations.h"

#include "clang-plugin/Annotations.h"
#include "common/Compat.h"
#include "common/Options.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace calltailor {
namespace {

/// Calls of llvm.var.annotation and entries of llvm.global.annotations have the
/// same five operands.
struct Annotation {
  Value *Subject;
  StringRef Text;
  SmallVector<Constant *> Args;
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
    if (Leftovers.empty())
      return false;
    for (Function &F : M)
      if (F.getFnAttribute("dontcall-warn").getValueAsString() ==
          annotation::MustWarning)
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
  std::optional<Annotation> read(User &Entry);
  void lowerParameters();
  void markParameter(Argument &Arg, Annotation A);
  void lowerGlobals();
  void lowerGlobal(const Annotation &A);

  Module &M;
  SetVector<GlobalVariable *> Leftovers;
  SmallPtrSet<Value *, 4> Anchors;
  /// The functions of each value list, by its number.
  StringMap<SmallVector<Constant *>> ListedFunctions;
};

} // namespace

std::optional<Annotation> Lowering::read(User &Entry) {
  constexpr unsigned TextOperand = 1, FileOperand = 2, ArgsOperand = 4;
  Annotation Result{Entry.getOperand(0)->stripPointerCasts(), {}, {}};
  if (Entry.getNumOperands() <= ArgsOperand ||
      !getConstantStringInfo(Entry.getOperand(TextOperand), Result.Text) ||
      !Result.Text.starts_with(annotation::Prefix))
    return std::nullopt;
  for (unsigned Operand : {TextOperand, FileOperand, ArgsOperand}) {
    auto *Data = dyn_cast<GlobalVariable>(
        Entry.getOperand(Operand)->stripPointerCasts());
    if (!Data)
      continue;
    Leftovers.insert(Data);
    if (Operand == ArgsOperand)
      for (Value *Arg : Data->getInitializer()->operands())
        Result.Args.push_back(cast<Constant>(Arg));
  }
  return Result;
}

static void addAttribute(Argument &Arg, StringRef Name, StringRef Value = "") {
  Arg.addAttr(Attribute::get(Arg.getContext(), Name, Value));
}

void Lowering::markParameter(Argument &Arg, Annotation A) {
  if (A.Text == annotation::Must)
    addAttribute(Arg, marks::Must);
  if (A.Text == annotation::Must || A.Text == annotation::Always)
    addAttribute(Arg, marks::Specialize);
  if (A.Text == annotation::Fields && !Arg.getType()->isPointerTy())
    addAttribute(Arg, marks::Fields);
  if (A.Text.consume_front(annotation::Name))
    addAttribute(Arg, marks::SourceName, A.Text);
  else if (A.Text.consume_front(annotation::Values)) {
    auto [Number, Integers] = A.Text.split(':');
    A.Args = ListedFunctions.lookup(Number);
    for (StringRef Digits : split(Integers, ','))
      if (int64_t Value = 0; !Digits.getAsInteger(10, Value))
        A.Args.push_back(
            Arg.getType()->isIntegerTy()
                ? ConstantInt::get(
                      Arg.getContext(),
                      APInt(64, Value, /*isSigned=*/true)
                          .sextOrTrunc(Arg.getType()->getIntegerBitWidth()))
                : Constant::getNullValue(Arg.getType()));
    marks::addValueList(Arg, A.Args);
  }
}

void Lowering::lowerParameters() {
  MapVector<Function *, DenseMap<Instruction *, Annotation>> ByFunction;
  for (Function &Intrinsic : M)
    if (Intrinsic.getIntrinsicID() == Intrinsic::var_annotation)
      for (User *Call : Intrinsic.users())
        if (std::optional<Annotation> A = read(*Call))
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
      if (!marks::isKernel(*F))
        for (Argument *Arg : Flow.in(Found->second.Subject))
          markParameter(*Arg, Found->second);
      I.eraseFromParent();
      Annotations.erase(Found);
      if (Annotations.empty())
        break;
    }
  }
}

static void markDeclaration(Function &F, StringRef Text) {
  auto [Kind, Rest] = Text.split(':');
  auto [Place, Name] = Rest.split(':');
  unsigned Count = 0;
  bool Counted = !Place.drop_front().getAsInteger(10, Count);
  size_t Index = Place.starts_with("<") ? Count + F.hasStructRetAttr()
                                        : F.arg_size() - 1 - Count;
  if (!Counted || Index >= F.arg_size()) {
    F.addFnAttr(marks::Unplaced);
    if (Kind == "must")
      F.addFnAttr(marks::Must);
    return;
  }
  Argument &Arg = *F.getArg(Index);
  addAttribute(Arg, marks::Specialize);
  if (Kind == "must")
    addAttribute(Arg, marks::Must);
  if (!Name.empty())
    addAttribute(Arg, marks::SourceName, Name);
}

void Lowering::lowerGlobal(const Annotation &A) {
  StringRef Text = A.Text;
  if (auto *Anchor = dyn_cast<GlobalVariable>(A.Subject)) {
    Anchors.insert(Anchor);
    Leftovers.insert(Anchor);
    if (Text.consume_front(annotation::Listed)) {
      ListedFunctions[Text] = A.Args;
      return;
    }
    SmallVector<Metadata *> Forms;
    for (Constant *Form : drop_begin(A.Args))
      Forms.push_back(ConstantAsMetadata::get(Form->stripPointerCasts()));
    auto *Served =
        dyn_cast<Function>(A.Args.front()->stripPointerCastsAndAliases());
    if (!Served)
      return;
    Served->setMetadata(marks::ImplementedBy,
                        MDNode::get(M.getContext(), Forms));
    if (Function *Builtin = M.getFunction(
            (annotation::BuiltinPrefix + Served->getName()).str());
        Builtin && Builtin->isDeclaration()) {
      Builtin->replaceAllUsesWith(Served);
      Builtin->eraseFromParent();
    }
    return;
  }
  auto *F = dyn_cast<Function>(A.Subject);
  if (F && Text == annotation::Internalize)
    F->addFnAttr(marks::Internalize);
  else if (F && Text.consume_front(annotation::Declared) &&
           (F->isDeclaration() || F->hasFnAttribute(Attribute::Naked)))
    markDeclaration(*F, Text);
}

void Lowering::lowerGlobals() {
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  SmallVector<Constant *> Others;
  for (Value *Entry : List->getInitializer()->operands()) {
    if (std::optional<Annotation> A = read(*cast<Constant>(Entry)))
      lowerGlobal(*A);
    else
      Others.push_back(cast<Constant>(Entry));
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
}

PreservedAnalyses LowerAnnotationsPass::run(Module &M,
                                            ModuleAnalysisManager &) {
  bool HadMarks = Lowering(M).run();
  if (HadMarks || compat::tripleOf(M).isAMDGPU())
    marks::setNextLink(M, Link);
  // Options that ask nothing of this module must leave no trace in it.
  Options Given;
  for (const std::string &Setting : Settings)
    cantFail(Given.set(Setting));
  if (HadMarks || compat::isGPU(M) || Given.Internalize == Mode::Always ||
      Given.EliminateCalls == Mode::Always)
    for (const std::string &Setting : Settings)
      Options::store(M, Setting);
  return HadMarks ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace calltailor
