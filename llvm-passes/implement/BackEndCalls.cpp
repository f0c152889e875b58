#include "llvm-passes/implement/BackEndCalls.h"

#include "common/Compat.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/implement/LibraryKnowledge.h"
#include "llvm-passes/implement/MadeUpCalls.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/implement/Replace.h"
#include "llvm-passes/implement/TrialCode.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Mangler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace calltailor {

/// A marks file does not tell the type of a function that the source never
/// declares.
static bool hasNoType(const Replacement &R) {
  return R.scalar().isDeclaration() && R.scalar().arg_empty() &&
         R.scalar().getReturnType()->isVoidTy();
}

static bool isMath(const Replacement &R) {
  return (hasNoType(R) ||
          (!R.scalar().arg_empty() &&
           R.scalar().getArg(0)->getType()->isFloatingPointTy())) &&
         (!R.Operation.empty() || StringRef(R.Name).ends_with("f128") ||
          StringRef(R.Name).starts_with("sincos") || isLibraryFunction(R.Name));
}

bool mayBeCalledByBackEnd(const Replacement &R) {
  return !R.Name.empty() && !R.HasOnlyVectors && !R.OwnBody &&
         !StringRef(R.Name).starts_with("llvm.") &&
         !compat::isGPU(*R.scalar().getParent()) &&
         (isHelper(R.Name) || isMemory(R.Name) || isMath(R));
}

namespace {

/// What a function has that could become a call, so that most need no trial.
struct Contents {
  explicit Contents(Function &F) {
    CopiesMemory = any_of(F.args(), std::mem_fn(&Argument::hasByValAttr));
    for (Instruction &I : instructions(F)) {
      HasMath |= I.getOpcode() == Instruction::FRem;
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      Intrinsic::ID ID = Call->getIntrinsicID();
      CopiesMemory |= Call->hasByValArgument() ||
                      is_contained({Intrinsic::memcpy, Intrinsic::memmove,
                                    Intrinsic::memset, Intrinsic::vacopy},
                                   ID);
      HasMath |=
          Call->arg_size() > 0 &&
          Call->getArgOperand(0)->getType()->isFPOrFPVectorTy() &&
          (isRealCall(I) ? !operationOf(I).empty()
                         : !is_contained({Intrinsic::fabs, Intrinsic::copysign,
                                          Intrinsic::fmuladd},
                                         ID));
    }
  }

  bool mayCall(const Replacement &R) const {
    return isHelper(R.Name) || (isMemory(R.Name) ? CopiesMemory : HasMath);
  }

  bool CopiesMemory = false, HasMath = false;
};

class Server {
public:
  explicit Server(const PassContext &Ctx) : Ctx(Ctx) {
    for (Function &F : Ctx.M)
      if (!F.isDeclarationForLinker())
        Defined.emplace_back(&F, Contents(F));
  }

  /// Returns whether calls are left for the link to serve.
  bool serve(const Replacement &R,
             function_ref<bool(const Function &)> IsServed);

private:
  bool needs(const std::vector<Function *> &Functions, const Replacement &R);
  bool isOnlyCall(Instruction &I, const Replacement &R);
  void outline(Function &F, const Replacement &R);
  void forward(const Replacement &R);

  const PassContext &Ctx;
  SmallVector<std::pair<Function *, Contents>, 0> Defined;
  std::map<std::vector<Function *>, StringSet<>> Trials;
  /// By the text of a trial function.
  StringMap<std::string> Objects;
};

} // namespace

static bool usesThreadLocal(Function *F) {
  return any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address;
  });
}

bool Server::needs(const std::vector<Function *> &Functions,
                   const Replacement &R) {
  auto [Entry, IsNew] = Trials.try_emplace(Functions);
  if (IsNew)
    Entry->second = symbolsNeededBy(Functions, Ctx.Level);
  // The IR does not say whether -femulated-tls is given.
  return Entry->second.contains(R.Name) || (R.Name == "__emutls_get_address" &&
                                            any_of(Functions, usesThreadLocal));
}

/// Arm's helpers take floating-point numbers in integer registers on every
/// processor.
static CallingConv::ID conventionOf(const Replacement &R) {
  return StringRef(R.Name).starts_with("__aeabi_") ? CallingConv::ARM_AAPCS
                                                   : CallingConv::C;
}

/// A function that the back end could call in place of the original.
static Function &addForwarder(const Replacement &R, const Twine &Name) {
  Function &Own = R.scalar();
  Function *F =
      Function::Create(Own.getFunctionType(), GlobalValue::InternalLinkage,
                       Own.getAddressSpace(), Name, Own.getParent());
  AttrBuilder Target(Own.getContext());
  for (Attribute One : Own.getAttributes().getFnAttrs())
    if (One.isStringAttribute() &&
        !One.getKindAsString().starts_with("wasm-") &&
        !One.getKindAsString().starts_with("calltailor"))
      Target.addAttribute(One);
  F->setAttributes(Own.getAttributes()
                       .removeFnAttributes(Own.getContext())
                       .addFnAttributes(Own.getContext(), Target));
  if (!StringRef(R.Name).starts_with("_Unwind") &&
      !StringRef(R.Name).starts_with("__cxa"))
    F->setDoesNotThrow();
  F->setUWTableKind(Own.getParent()->getUwtable());
  F->setCallingConv(conventionOf(R));
  forwardTo(Own, *clearBody(*F))
      ->setTailCall(!any_of(F->args(), std::mem_fn(&Argument::hasByValAttr)));
  return *F;
}

void Server::forward(const Replacement &R) {
  if (Function *Unused = Ctx.M.getFunction(R.Name))
    Unused->setName(R.Name + ".unused");
  if (!hasNoType(R))
    return appendToCompilerUsed(Ctx.M, &addForwarder(R, R.Name));
  // If the back end declared it, the table of significant addresses would name
  // it.
  Function *Alias =
      Function::Create(R.scalar().getFunctionType(),
                       GlobalValue::ExternalLinkage, R.Name, Ctx.M);
  Alias->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  appendToCompilerUsed(Ctx.M, Alias);
  SmallString<64> Line(".set ");
  Mangler::getNameWithPrefix(Line, R.Name, Ctx.M.getDataLayout());
  Line += ", ";
  Mangler::getNameWithPrefix(Line, R.scalar().getName(), Ctx.M.getDataLayout());
  Ctx.M.appendModuleInlineAsm(Line);
}

static FunctionType *typeAsCall(Instruction &I) {
  SmallVector<Type *> Types(
      map_range(operandsOf(I), std::mem_fn(&Value::getType)));
  return FunctionType::get(I.getType(), Types, false);
}

/// Proves it by compiling the instruction and such a call, and comparing the
/// bytes.
bool Server::isOnlyCall(Instruction &I, const Replacement &R) {
  auto Compile = [&](bool AsCall) -> const std::string & {
    Module Trial("trial", I.getContext());
    Trial.setTargetTriple(Ctx.M.getTargetTriple());
    Trial.setDataLayout(Ctx.M.getDataLayout());
    if (Metadata *ABI = Ctx.M.getModuleFlag("target-abi"))
      Trial.addModuleFlag(Module::Error, "target-abi", ABI);
    Function *F = Function::Create(typeAsCall(I), GlobalValue::ExternalLinkage,
                                   "trial", Trial);
    for (StringRef Kind : {"target-cpu", "target-features", "use-soft-float"})
      if (I.getFunction()->hasFnAttribute(Kind))
        F->addFnAttr(I.getFunction()->getFnAttribute(Kind));
    F->addFnAttr("disable-tail-calls", "true");
    F->setDoesNotThrow();
    SmallVector<Value *, 3> Operands = operandsOf(I);
    for (auto [Operand, Arg] : zip_equal(Operands, F->args()))
      Operand = isa<ConstantInt, ConstantFP>(Operand) ? Operand : &Arg;
    IRBuilder<> Builder(BasicBlock::Create(I.getContext(), "", F));
    Instruction *Result = nullptr;
    if (AsCall) {
      auto *Helper = cast<Function>(
          Trial.getOrInsertFunction(R.Name, typeAsCall(I)).getCallee());
      Helper->setCallingConv(conventionOf(R));
      Helper->setDSOLocal(!compat::tripleOf(Trial).isX86());
      Result = createCall(Builder, Helper, Operands);
    } else {
      Result = Builder.Insert(I.clone());
      Result->dropUnknownNonDebugMetadata();
      Result->setDebugLoc({});
      copy(Operands, Result->op_begin());
    }
    Builder.CreateRet(Result);
    std::string Text;
    raw_string_ostream(Text) << Trial;
    auto [Entry, IsNew] = Objects.try_emplace(Text);
    if (IsNew)
      Entry->second = compileOnTrial(Trial, OptimizationLevel::O2);
    return Entry->second;
  };
  const std::string &Code = Compile(false);
  return StringRef(Code).contains(R.Name) && Code == Compile(true);
}

/// Does what the back end would with a sine and a cosine of one angle.
static void pairSines(Function &F, Function &Both) {
  for (BasicBlock &Block : F) {
    MapVector<Value *, SmallVector<CallInst *, 2>> ByAngle;
    for (Instruction &I : Block)
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && is_contained({"sin", "cos"}, operationOf(I)) &&
          Call->doesNotAccessMemory() && !Call->isMustTailCall() &&
          I.getType() == Both.getArg(0)->getType())
        ByAngle[Call->getArgOperand(0)].push_back(Call);
    for (ArrayRef<CallInst *> Calls : make_second_range(ByAngle)) {
      if (all_of(Calls, [&](CallInst *One) {
            return operationOf(*One) == operationOf(*Calls[0]);
          }))
        continue;
      IRBuilder<> Entry(&F.getEntryBlock(), F.getEntryBlock().begin()),
          Builder(Calls[0]);
      Type *Ty = Calls[0]->getType();
      Value *Sine = Entry.CreateAlloca(Ty), *Cosine = Entry.CreateAlloca(Ty);
      createCall(Builder, &Both, {Calls[0]->getArgOperand(0), Sine, Cosine})
          ->setIsNoInline();
      Sine = Builder.CreateLoad(Ty, Sine);
      Cosine = Builder.CreateLoad(Ty, Cosine);
      for (CallInst *Call : Calls) {
        Call->replaceAllUsesWith(operationOf(*Call) == "sin" ? Sine : Cosine);
        Call->eraseFromParent();
      }
    }
  }
}

void Server::outline(Function &F, const Replacement &R) {
  if (R.Operation == "sincos" && R.scalar().arg_size() == 3)
    return pairSines(F, R.scalar());
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<BinaryOperator, CastInst>(I) || I.getType()->isVectorTy() ||
        !isOnlyCall(I, R))
      continue;
    // The call has the instruction's type, as the back end's would have.
    Function *Target = &R.scalar();
    if (conventionOf(R) != CallingConv::C && !hasNoType(R) &&
        !(Target = Ctx.M.getFunction(R.Name + ".forward")))
      Target = &addForwarder(R, R.Name + ".forward");
    IRBuilder<> Builder(&I);
    CallInst *Call =
        createCall(Builder, {typeAsCall(I), Target}, operandsOf(I));
    Call->setAttributes(
        AttributeList().addFnAttribute(I.getContext(), Attribute::NoInline));
    Call->setCallingConv(hasNoType(R) ? conventionOf(R)
                                      : Target->getCallingConv());
    I.replaceAllUsesWith(Call);
    I.eraseFromParent();
  }
}

bool Server::serve(const Replacement &R,
                   function_ref<bool(const Function &)> IsServed) {
  std::vector<Function *> Served, Others;
  Function *Original = Ctx.M.getFunction(R.Name);
  bool NeedsOriginal =
      Ctx.M.getNamedValue(R.Name) &&
      (!Original || !Original->isDeclaration() || Original->isConstantUsed());
  for (auto &[F, Has] : Defined) {
    if (!Has.mayCall(R))
      continue;
    // At a link, an implementation may have been inlined with its call of the
    // original.
    bool CallsOriginal = Ctx.isLink() && !R.Operation.empty() &&
                         any_of(instructions(*F), [&](Instruction &I) {
                           return isReplacedBy(I, R);
                         });
    (IsServed(*F) && !CallsOriginal ? Served : Others).push_back(F);
  }
  if (Original && Original->isDeclaration())
    for (CallBase *Call : directCallsOf(*Original))
      erase(Served, Call->getFunction());
  if (!needs(Served, R))
    return false;
  NeedsOriginal = NeedsOriginal || needs(Others, R);
  Triple Target = compat::tripleOf(Ctx.M);
  // The helpers of these two keep registers that a function need not, and a
  // linker rewrites the calls of __tls_get_addr.
  bool CanForward =
      !(isHelper(R.Name) &&
        is_contained({Triple::avr, Triple::msp430}, Target.getArch())) &&
      !StringRef(R.Name).ends_with("__tls_get_addr") &&
      !(hasNoType(R) && Target.isWasm());
  if (CanForward && !NeedsOriginal && !Ctx.isPreLink()) {
    ImplementReport.done(*Served.front(), R.scalar(),
                         "serves the back end's calls",
                         "it implements '" + demangle(R.Name) + "'");
    forward(R);
    return false;
  }
  for (Function *F : CanForward ? ArrayRef(Served) : ArrayRef<Function *>())
    outline(*F, R);
  Trials.erase(Served);
  if (!needs(Served, R))
    return false;
  if (Ctx.isPreLink() && CanForward)
    return true;
  warnUnserved(R,
               **find_if(Served,
                         [&](Function *F) {
                           return F == Served.back() || needs({F}, R);
                         }),
               CanForward ? Reason::OriginalNeeded : Reason::HelperConvention);
  return false;
}

StringSet<> serveBackEndCalls(
    const PassContext &Ctx, ArrayRef<Replacement> All,
    function_ref<bool(const Function &, const Replacement &)> Sees) {
  std::optional<Server> Serving;
  StringSet<> Left;
  for (const Replacement &R : make_filter_range(All, mayBeCalledByBackEnd)) {
    if (!Serving)
      Serving.emplace(Ctx);
    SetVector<GlobalObject *> Own = reachedBy(R);
    if (Serving->serve(R, [&](const Function &F) {
          return Sees(F, R) && !Own.contains(const_cast<Function *>(&F));
        }))
      Left.insert(R.Name);
  }
  return Left;
}

} // namespace calltailor
