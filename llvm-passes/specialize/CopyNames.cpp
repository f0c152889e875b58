#include "llvm-passes/specialize/CopyNames.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/support/LibraryGuards.h"
#include "llvm-passes/support/LocalCopy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace calltailor {

/// Which functions have implementations is not yet to be seen in the bodies.
static uint64_t hashImplementations(Module &M, BodyHashes &Hashes) {
  std::string Text;
  NamedMDNode *Named = M.getNamedMetadata(marks::Replacements);
  for (unsigned Index : seq(Named ? Named->getNumOperands() : 0))
    for (const MDOperand &Operand : Named->getOperand(Index)->operands()) {
      // A number is the place of the attribute, which differs from file to
      // file.
      if (auto *Name = dyn_cast_or_null<MDString>(Operand);
          Name && !all_of(Name->getString(), isDigit))
        Text += Name->getString();
      else if (auto *Implementation =
                   mdconst::dyn_extract_or_null<Constant>(Operand))
        Text += std::to_string(Hashes.of(*Implementation));
    }
  return xxh3_64bits(Text);
}

void CopyNames::allowSharing(Module &M) {
  uint64_t Implemented = hashImplementations(M, Hashes);
  for (Function &F : M)
    if ((F.hasLinkOnceODRLinkage() || F.hasWeakODRLinkage()) && hasDemand(F) &&
        libraryGuardsOf(F).empty())
      Shareable[&F] = Hashes.of(F) ^ Implemented;
}

CopyNames::Name CopyNames::nameOf(Function &Original, const Key &Known) {
  Fingerprint Identity = Known.fingerprint(Original.getDataLayout());
  bool IsShared = Identity.Portable && Shareable.contains(&Original);
  if (IsShared) {
    Identity.Text += std::to_string(Shareable.lookup(&Original));
    for (const ArgumentFact &Fact : Known.facts())
      if (Fact.C)
        Identity.Text += ':' + std::to_string(Hashes.of(*Fact.C));
  }
  return {(Original.getName() + CopySuffix + "." +
           Twine(xxh3_64bits(Identity.Text)))
              .str(),
          IsShared};
}

void share(Function &Copy) {
  Module &M = *Copy.getParent();
  Copy.setLinkage(GlobalValue::LinkOnceODRLinkage);
  Copy.setVisibility(GlobalValue::HiddenVisibility);
  if (compat::tripleOf(M).supportsCOMDAT())
    Copy.setComdat(M.getOrInsertComdat(Copy.getName()));
}

} // namespace calltailor
