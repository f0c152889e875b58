#include "llvm-passes/implement/LibraryKnowledge.h"

#include "common/Compat.h"
#include "llvm-passes/implement/OwnCode.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Utils/BuildLibCalls.h"

using namespace llvm;

namespace calltailor {

/// Lists the "no-builtin" attributes that a function has only for now.
constexpr StringLiteral Forbidden = "calltailor-no-trades";

/// What LLVM may call in place of a function, once it knows more of the
/// arguments.
constexpr std::pair<StringLiteral, StringLiteral> Trades[] = {
    {"malloc", "calloc"},
    {"realloc", "malloc"},
    {"sprintf", "strcpy stpcpy strlen siprintf __small_sprintf"},
    {"stpcpy", "strcpy strlen"},
    {"strcat", "strlen"},
    {"strchr", "memchr strlen"},
    {"strcmp", "memcmp bcmp"},
    {"strcspn", "strlen"},
    {"strlcpy", "strlen"},
    {"strncat", "strlen"},
    {"strncmp", "memcmp bcmp"},
    {"strndup", "strdup"},
    {"strpbrk", "strchr"},
    {"strrchr", "strchr memrchr"},
    {"strstr", "strchr strlen strncmp"}};

// Only the name counts here, and that is the same for every target.
bool isLibraryFunction(StringRef Name) {
  static const TargetLibraryInfoImpl Library{Triple()};
  LibFunc Known = NotLibFunc;
  return Library.getLibFunc(Name, Known);
}

/// All that LLVM does with these is to call another of them, or to drop a
/// check.
static bool isOnlyTraded(StringRef Name) {
  return Name.ends_with("_chk") || Name.starts_with("put") ||
         Name.starts_with("fput") || Name.starts_with("fwrite") ||
         is_contained({"printf", "fprintf"}, Name);
}

/// Whether LLVM replaces a call even if it knows no argument, as it does for
/// abs.
static bool isAlwaysExpanded(Function &F, const PassContext &Ctx) {
  Function *Trial =
      Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                       F.getAddressSpace(), "", &Ctx.M);
  forwardTo(F, *clearBody(*Trial));
  Ctx.run(InstCombinePass(), *Trial);
  bool IsGone = none_of(realCallsIn(*Trial), [&](CallBase *Call) {
    return directCallee(*Call) == &F;
  });
  Ctx.functionAnalyses().clear(*Trial, "");
  Trial->eraseFromParent();
  return IsGone;
}

static bool writesVariable(const Replacement &R) {
  return any_of(reachedBy(R), [](GlobalObject *Object) {
    return isa<Function>(Object) &&
           any_of(instructions(cast<Function>(Object)), [](Instruction &I) {
             return isa<StoreInst>(I) && !I.isVolatile() &&
                    isa<GlobalVariable>(getUnderlyingObject(I.getOperand(1)));
           });
  });
}

/// As an allocator does for its header, which is outside the block that LLVM
/// knows.
static bool looksBeforePointer(Module &M) {
  return any_of(M, [](Function &F) {
    return any_of(instructions(F), [](Instruction &I) {
      auto *Step = dyn_cast<GetElementPtrInst>(&I);
      auto *Index = Step && Step->hasIndices()
                        ? dyn_cast<ConstantInt>(Step->getOperand(1))
                        : nullptr;
      return Index && Index->isNegative();
    });
  });
}

bool mayReplaceLate(Function &F, const Replacement &R, const PassContext &Ctx) {
  TargetLibraryInfoImpl Known(compat::tripleOf(Ctx.M));
  TargetLibraryInfo Library(Known);
  LibFunc Which = NotLibFunc;
  if (!Ctx.inlines() || !F.isDeclaration() || !Library.getLibFunc(F, Which) ||
      isOnlyTraded(R.Name) || isAlwaysExpanded(F, Ctx))
    return false;
  inferNonMandatoryLibFuncAttrs(F, Library);
  bool IsNew = StringRef(R.Name).starts_with("_Zn"),
       IsDelete = StringRef(R.Name).starts_with("_Zd");
  if ((IsNew || IsDelete || F.hasFnAttribute(Attribute::AllocKind)) &&
      !R.scalar().isDeclaration() && looksBeforePointer(Ctx.M))
    return false;
  // Whatever its attributes, LLVM takes operator new to write no variable.
  return !(F.onlyReadsMemory() || IsNew) || !writesVariable(R);
}

void forbidTrades(Module &M, ArrayRef<Replacement> All) {
  auto IsImplemented = [&](StringRef Name) {
    return any_of(All, [&](const Replacement &R) { return R.Name == Name; });
  };
  SmallVector<StringRef> Names;
  for (auto [From, To] : Trades)
    if (IsImplemented(From))
      SplitString(To, Names);
  erase_if(Names, IsImplemented);
  // The fill of a new block would become part of calloc.
  bool HidesCalloc = IsImplemented("memset") && !M.getFunction("calloc");
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (HidesCalloc)
      F.addFnAttr("no-builtin-calloc");
    SmallVector<std::string> Added;
    for (StringRef Name : Names)
      if (std::string Guard = ("no-builtin-" + Name).str();
          !F.hasFnAttribute(Guard)) {
        F.addFnAttr(Guard);
        Added.push_back(Guard);
      }
    if (!Added.empty())
      F.addFnAttr(Forbidden, join(Added, " "));
  }
}

void allowTrades(Module &M) {
  for (Function &F : M) {
    SmallVector<StringRef> Guards;
    SplitString(F.getFnAttribute(Forbidden).getValueAsString(), Guards);
    Guards.push_back(Forbidden);
    for (StringRef Guard : Guards)
      F.removeFnAttr(Guard);
  }
}

void allowState(Module &M) {
  for (const Replacement &R : storedReplacements(M)) {
    Function *F = M.getFunction(R.Name);
    if (!F || !R.Operation.empty() || F->onlyReadsMemory())
      continue;
    for (Attribute::AttrKind Kind :
         {Attribute::Memory, Attribute::NoCallback, Attribute::NoSync}) {
      F->removeFnAttr(Kind);
      for (CallBase *Call : directCallsOf(*F))
        Call->removeFnAttr(Kind);
    }
  }
}

void restoreAbsoluteValues(Function &F) {
  if (!is_contained({"abs", "labs", "llabs"}, F.getName()) || F.arg_size() != 1)
    return;
  for (Function &Intrinsic : *F.getParent())
    if (Intrinsic.getIntrinsicID() == Intrinsic::abs &&
        Intrinsic.getReturnType() == F.getReturnType())
      for (CallBase *Call : directCallsOf(Intrinsic)) {
        IRBuilder<> Builder(Call);
        Call->replaceAllUsesWith(
            createCall(Builder, &F, Call->getArgOperand(0)));
        Call->eraseFromParent();
      }
}

} // namespace calltailor
