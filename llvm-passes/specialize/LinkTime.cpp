#include "llvm-passes/specialize/LinkTime.h"

#include "common/IRMarks.h"
#include "llvm-passes/support/Calls.h"
#include "llvm-passes/support/Hold.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral FreezeOwner = "link";
/// These cannot stand beside optnone.
constexpr Attribute::AttrKind SizeAttributes[] = {
    Attribute::OptimizeForSize, Attribute::MinSize,
    Attribute::OptimizeForDebugging};

static std::string parkedName(Attribute::AttrKind Kind) {
  return "calltailor-" + Attribute::getNameFromAttrKind(Kind).str();
}

static void park(Function &F, Attribute::AttrKind Kind) {
  if (F.hasFnAttribute(Kind)) {
    F.removeFnAttr(Kind);
    F.addFnAttr(parkedName(Kind));
  }
}

static void unpark(Function &F, Attribute::AttrKind Kind) {
  if (F.hasFnAttribute(parkedName(Kind))) {
    F.removeFnAttr(parkedName(Kind));
    F.addFnAttr(Kind);
  }
}

bool freezeGeneralBodies(const Stage &S) {
  if (marks::nextLink(S.M) != marks::NextLink::Full)
    return false;
  for (Function &F : S.M) {
    if (F.isDeclaration() || F.hasOptNone() || !marks::hasMarkedParameter(F))
      continue;
    pin(F, FreezeOwner);
    for (Attribute::AttrKind Kind : SizeAttributes)
      park(F, Kind);
    F.addFnAttr(Attribute::OptimizeNone);
  }
  return true;
}

bool thawGeneralBodies(const Stage &S) {
  if (marks::nextLink(S.M) != marks::NextLink::Full)
    return false;
  for (Function &F : S.M) {
    if (!isPinned(F, FreezeOwner))
      continue;
    F.removeFnAttr(Attribute::OptimizeNone);
    for (Attribute::AttrKind Kind : SizeAttributes)
      unpark(F, Kind);
    unpin(F, FreezeOwner);
  }
  return true;
}

/// The thin link imports what a caller's profile names as if the call were
/// critically hot, but never a noinline function.
static void requestImports(Module &M) {
  MapVector<Function *, DenseSet<GlobalValue::GUID>> Imports;
  for (Function &F : M) {
    if (!marks::hasMarkedParameter(F))
      continue;
    bool NoInline = F.hasFnAttribute(Attribute::NoInline) && !F.hasOptNone();
    for (CallBase *Call : directCallsOf(F)) {
      Imports[Call->getFunction()].insert(F.getGUID());
      if (NoInline && !Call->hasFnAttr(Attribute::AlwaysInline))
        Call->addFnAttr(Attribute::NoInline);
    }
    if (NoInline)
      park(F, Attribute::NoInline);
  }
  for (auto &[Caller, Wanted] : Imports) {
    constexpr uint64_t UnknownCount = -1;
    DenseSet<GlobalValue::GUID> Earlier = Caller->getImportGUIDs();
    Wanted.insert(Earlier.begin(), Earlier.end());
    std::optional<Function::ProfileCount> Count = Caller->getEntryCount();
    Caller->setEntryCount(Count ? Count->getCount() : UnknownCount,
                          Function::PCT_Real, &Wanted);
  }
}

bool finishForLink(const Stage &S) {
  marks::NextLink Link = marks::nextLink(S.M);
  if (Link == marks::NextLink::None)
    return false;
  if (Link == marks::NextLink::Thin)
    requestImports(S.M);
  marks::setNextLink(S.M, marks::NextLink::None);
  return true;
}

void restoreNoInline(Function &F) { unpark(F, Attribute::NoInline); }

} // namespace calltailor
