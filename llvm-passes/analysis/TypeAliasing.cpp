#include "llvm-passes/analysis/TypeAliasing.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace calltailor {

bool typesMayAlias(MDNode *Loaded, MDNode *Stored, Function &F, Host &Client) {
  if (!Loaded || !Stored)
    return true;
  AAResults Types(Client.analyses().getResult<TargetLibraryAnalysis>(F));
  Types.addAAResult(Client.analyses().getResult<TypeBasedAA>(F));
  MemoryLocation Load = MemoryLocation::getBeforeOrAfter(
                     PoisonValue::get(PointerType::getUnqual(F.getContext()))),
                 Store = Load;
  Load.AATags.TBAA = Loaded;
  Store.AATags.TBAA = Stored;
  return !Types.isNoAlias(Load, Store);
}

} // namespace calltailor
