#include "llvm-passes/specialize/CopyTable.h"

#include "common/Compat.h"
#include "common/IRMarks.h"
#include "llvm-passes/specialize/Decide.h"
#include "llvm-passes/specialize/HoldMarked.h"
#include "llvm-passes/specialize/Instantiate.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Constants.h"
#include "llvm-passes/support/LibraryGuards.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace calltailor {

/// Instructions that each unit of max-clones buys. Recursion gets fewer: it can
/// ask for copies without end, while other calls were all written by someone.
constexpr uint64_t SizePerClone = 1000, RecursiveSizePerClone = 40;

SmallVector<unsigned> Variant::originalPositions() const {
  SmallVector<unsigned> Positions;
  for (unsigned ArgNo : seq<unsigned>(Of->ParameterCount)) {
    const Binding *B = bindingOf(Bound, ArgNo);
    if (KeepsSignature || !B || !B->replacesArgument())
      Positions.push_back(ArgNo);
  }
  return Positions;
}

ArgumentContents Variant::argumentContents() const {
  ArgumentContents Contents;
  SmallVector<unsigned> Positions = originalPositions();
  for (Argument &Arg : function().args()) {
    const Binding *B = bindingOf(Bound, Positions[Arg.getArgNo()]);
    if (B && B->Is == Binding::Kind::Contents)
      Contents[&Arg] = {B->C,
                        KnownAlignment{Align(B->Alignment)}.plus(B->Offset)};
  }
  return Contents;
}

/// Which functions have implementations is not yet to be seen in the bodies.
static uint64_t hashImplementations(Module &M, BodyHashes &Hashes) {
  std::string Text;
  NamedMDNode *Named = M.getNamedMetadata(marks::Services);
  for (unsigned Index : seq(Named ? Named->getNumOperands() : 0))
    for (const MDOperand &Operand : Named->getOperand(Index)->operands()) {
      if (auto *Name = dyn_cast_or_null<MDString>(Operand))
        Text += Name->getString();
      else if (auto *Form = mdconst::dyn_extract_or_null<Constant>(Operand))
        Text += std::to_string(Hashes.of(*Form));
    }
  return xxh3_64bits(Text);
}

CopyTable::CopyTable(const Stage &S, unsigned MaxClones)
    : S(S), MaxClones(MaxClones) {
  // The linker has already chosen among comdats when it runs the passes.
  if (S.AtLink || compat::isGPU(S.M))
    return;
  uint64_t Implemented = hashImplementations(S.M, Hashes);
  for (Function &F : S.M)
    if ((F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage()) &&
        marks::hasMarkedParameter(F) && !isBorrowed(F) &&
        libraryGuardsOf(F).empty())
      Shareable[&F] = Hashes.of(F) ^ Implemented;
}

Variant *CopyTable::variantOf(Function &F) {
  // A function may reuse the address of a copy that the inliner has erased.
  if (Variant *Found = ByFunction.lookup(&F); Found && Found->Body == &F)
    return Found;
  if (!marks::hasMarkedParameter(F))
    return nullptr;
  Families.push_back(
      {&F, &F, whyNotSpecialize(F), hasMustTailCall(F), F.arg_size()});
  Variants.push_back({&Families.back(), &F, {}, /*KeepsSignature=*/true});
  return ByFunction[&F] = &Variants.back();
}

static bool isRecursive(const Family &Of, const Variant *Requester) {
  for (; Requester; Requester = Requester->Requester)
    if (Requester->Of == &Of)
      return true;
  return false;
}

bool CopyTable::withinBudget(Family &Of, const Variant *Requester) const {
  if (Of.Copies.size() >= MaxClones)
    Of.Exhausted = "it has reached " + std::to_string(MaxClones) + " copies";
  else if (Of.Size > SizePerClone * MaxClones ||
           (Of.DerivedSize > RecursiveSizePerClone * MaxClones &&
            isRecursive(Of, Requester)))
    Of.Exhausted = "its " + std::to_string(Of.Copies.size()) +
                   " copies have reached " + std::to_string(Of.Size) +
                   " instructions";
  else
    return true;
  return false;
}

void CopyTable::charge(const Variant &Copy) {
  // Copying costs time even where most of the body then folds away.
  constexpr unsigned CopiedPerCharged = 32;
  uint64_t Size = Copy.function().getInstructionCount() +
                  Copy.Of->Pattern->getInstructionCount() / CopiedPerCharged;
  Copy.Of->Size += Size;
  if (isRecursive(*Copy.Of, Copy.Requester))
    Copy.Of->DerivedSize += Size;
}

/// Everything that decides the copy's interface.
static Fingerprint identityOf(const Function &Original, const Bindings &Bound,
                              bool KeepSignature) {
  Fingerprint Identity;
  raw_string_ostream Text(Identity.Text);
  Text << KeepSignature;
  for (const Binding &B : Bound) {
    Text << ';' << B.ArgNo << ':' << static_cast<int>(B.Is) << ':' << B.Offset
         << ':' << B.Alignment;
    Identity.Portable &=
        B.Is == Binding::Kind::Value || B.Is == Binding::Kind::Unlisted;
    if (!B.C)
      continue;
    Fingerprint Part = fingerprint(*B.C, Original.getDataLayout());
    Text << '=' << Part.Text;
    Identity.Portable &= Part.Portable;
  }
  return Identity;
}

Function *CopyTable::create(Family &Of, const Bindings &Bound,
                            bool KeepSignature, bool &IsNew) {
  Function &Original = *Of.Original;
  Triple Target = compat::tripleOf(S.M);
  Fingerprint Identity = identityOf(Original, Bound, KeepSignature);
  bool Shared = Identity.Portable && Shareable.contains(&Original);
  if (Shared) {
    Identity.Text += std::to_string(Shareable.lookup(&Original));
    for (const Binding &B : Bound)
      if (B.C)
        Identity.Text += ':' + std::to_string(Hashes.of(*B.C));
  }
  std::string Name = (Original.getName() + CopySuffix + "." +
                      Twine(xxh3_64bits(Identity.Text)))
                         .str();
  // Only a shared copy from an earlier run is sure to suit callers not yet
  // seen.
  Function *Earlier = S.M.getFunction(Name);
  IsNew = !(Shared && Earlier && Earlier->hasLinkOnceODRLinkage());
  if (!IsNew)
    return Earlier;

  Function *Copy = instantiate(*Of.Pattern, Bound, KeepSignature, Name,
                               S.folderFor(*Of.Pattern));
  if (Shared && !Earlier) {
    Copy->setLinkage(GlobalValue::LinkOnceODRLinkage);
    Copy->setVisibility(GlobalValue::HiddenVisibility);
    if (Target.supportsCOMDAT())
      Copy->setComdat(S.M.getOrInsertComdat(Copy->getName()));
  }
  // Unmarked helpers were inlined before the copy existed, and with them went
  // the bonus that AMDGPU gives for their private arguments, as a template
  // keeps it.
  if (Target.isAMDGPU())
    Copy->addFnAttr(Attribute::InlineHint);
  if (Copy->getEntryCount())
    Copy->setEntryCount(0);
  if (!marks::hasMarkedParameter(*Copy))
    releaseFunction(*Copy);
  // Its calls may yet move to another copy, which may read what this one has
  // folded. So their callers must keep storing it.
  else if (any_of(Bound, [](const Binding &B) {
             return B.Is == Binding::Kind::Contents;
           }))
    hideBodyFromCallers(*Copy);
  return Copy;
}

CopyTable::Lookup CopyTable::copyFor(Family &Of, const Bindings &Bound,
                                     bool KeepSignature,
                                     const Variant *Requester) {
  // musttail needs matching prototypes. Clang has placed variable arguments
  // for the registers that the fixed ones leave, and va_arg expects them there.
  KeepSignature |= Of.HasMustTail || Of.Original->isVarArg();
  auto Found = Of.Copies.find({Bound, KeepSignature});
  if (Found != Of.Copies.end() && Found->second->Body)
    return {Found->second, false};
  // A dispatcher has given up its body, so the copy it falls back to is free.
  bool IsFallback = Requester && Requester->Of == &Of &&
                    Bound.size() == Requester->Bound.size() + 1 &&
                    any_of(Bound, [&](const Binding &B) {
                      return B.Is == Binding::Kind::Unlisted &&
                             !bindingOf(Requester->Bound, B.ArgNo);
                    });
  if (!IsFallback && !withinBudget(Of, Requester))
    return {nullptr, false};
  bool IsNew = false;
  Function *Copy = create(Of, Bound, KeepSignature, IsNew);
  Variants.push_back({&Of, Copy, Bound, KeepSignature, Requester});
  ByFunction[Copy] = Of.Copies[{Bound, KeepSignature}] = &Variants.back();
  return {&Variants.back(), IsNew};
}

} // namespace calltailor
