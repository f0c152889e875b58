#include "llvm-passes/specialize/Redirect.h"

#include "llvm-passes/analysis/Demand.h"
#include "llvm-passes/specialize/Instantiate.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/VerifyCalls.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace calltailor {

CallBase &redirect(CallBase &Call, Function &Copy, ArrayRef<unsigned> Kept) {
  assert(!isa<CallBrInst>(Call) && "only assembly is called by callbr");
  if (differenceFromCallee(Call, *directCallee(Call)))
    excuseDifference(Call);
  dropLibraryKnowledge(Call);
  AttributeList Attributes = Call.getAttributes();
  SmallVector<Value *> Arguments;
  SmallVector<AttributeSet> ArgumentAttributes;
  auto Keep = [&](unsigned ArgNo) {
    Arguments.push_back(Call.getArgOperand(ArgNo));
    ArgumentAttributes.push_back(Attributes.getParamAttrs(ArgNo));
  };
  for_each(Kept, Keep);
  for_each(
      seq<unsigned>(Call.getFunctionType()->getNumParams(), Call.arg_size()),
      Keep);
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);

  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    New = InvokeInst::Create(&Copy, Invoke->getNormalDest(),
                             Invoke->getUnwindDest(), Arguments, Bundles, "",
                             Call.getIterator());
  } else {
    CallInst *Plain =
        CallInst::Create(&Copy, Arguments, Bundles, "", Call.getIterator());
    Plain->setTailCallKind(cast<CallInst>(Call).getTailCallKind());
    New = Plain;
  }
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(
      AttributeList::get(Call.getContext(), Attributes.getFnAttrs(),
                         Attributes.getRetAttrs(), ArgumentAttributes));
  // These describe the original's signature or name.
  New->removeFnAttr(Attribute::AllocSize);

  New->removeFnAttr("modular-format");
  New->removeFnAttr("vector-function-abi-variant");
  if (Attributes.hasFnAttr(Attribute::Memory))
    New->setMemoryEffects(withBoundPointers(Attributes.getMemoryEffects()));
  // ArgumentPromotion takes this from a local function that it has seen.
  for (Argument &Formal : Copy.args())
    if (!Formal.hasStructRetAttr())
      New->removeParamAttr(Formal.getArgNo(), Attribute::StructRet);
  // A variable argument has become a parameter, of which nothing is promised.
  for (unsigned ArgNo : seq<unsigned>(Kept.size(), Copy.arg_size()))
    if (!Copy.hasParamAttribute(ArgNo, Attribute::NoUndef))
      New->removeParamAttr(ArgNo, Attribute::NoUndef);
  // A link must not take a demand that is met from the call again.
  New->removeFnAttr(marks::Unplaced);
  for (Argument &Formal : Copy.args())
    if (!isDemanded(Formal))
      New->removeParamAttr(Formal.getArgNo(), marks::Specialize);
  New->copyMetadata(Call);
  New->copyIRFlags(&Call);
  New->takeName(&Call);
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
  verifyCall(*New);
  return *New;
}

void moveEntryCount(Function &From, Function &To, uint64_t Count) {
  std::optional<Function::ProfileCount> Left = From.getEntryCount();
  std::optional<Function::ProfileCount> Moved = To.getEntryCount();
  if (!Left || !Moved)
    return;
  From.setEntryCount(Left->getCount() - std::min(Count, Left->getCount()));
  To.setEntryCount(Moved->getCount() + Count);
}

} // namespace calltailor
