#include "llvm-passes/implement/Replacement.h"

#include "common/IRMarks.h"
#include "llvm-passes/implement/Conventions.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/support/Gate.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace calltailor {

/// Each operand is !{name, operation, own body or null, only vectors, location,
/// forms...}.
constexpr StringLiteral ReplacementsNode = marks::Replacements;

SmallVector<Function *> Replacement::exemptFunctions() const {
  SmallVector<Function *> Found;
  std::string Attribute = exemption();
  for (Function &F : *scalar().getParent())
    if (!F.empty() && F.hasFnAttribute(Attribute))
      Found.push_back(&F);
  return Found;
}

void warnUnserved(const Replacement &R, const Function &Caller,
                  const Refusal &Why) {
  std::string Message = "a call of '" + demangle(R.Name) + "' in " +
                        quotedName(Caller) + " does not reach " +
                        quotedName(R.scalar()) + ": " + Why.text();
  if (R.Location == 0)
    return ImplementReport.warning(Caller, Message);
  Caller.getContext().diagnose(
      DiagnosticInfoInlineAsm(R.Location, Message, DS_Warning));
}

static Function *functionIn(const Metadata *Operand) {
  auto *C = mdconst::dyn_extract_or_null<Constant>(Operand);
  return C ? dyn_cast<Function>(C->stripPointerCastsAndAliases()) : nullptr;
}

static bool canReplace(const Function &Variant, const Function &F) {
  if (Variant.isIntrinsic() || marks::isKernel(Variant) ||
      hasInterruptConvention(Variant))
    return false;
  FunctionType *Own = Variant.getFunctionType(), *Wanted = F.getFunctionType();
  if (Own == Wanted)
    return true;
  if (!F.isIntrinsic())
    return false;
  // An intrinsic may also be replaced by a function of the C library's type.
  if (isBulkOperation(operationOf(F)))
    return Own->getNumParams() == 3 && Own->getParamType(0)->isPointerTy() &&
           Own->getParamType(1)->isPointerTy() ==
               Wanted->getParamType(1)->isPointerTy() &&
           Own->getParamType(1)->isIntOrPtrTy() &&
           Own->getParamType(2)->isIntegerTy();
  return Own->getReturnType() == Wanted->getReturnType() &&
         Own->params() == Wanted->params().take_while([](Type *Param) {
           return !Param->isMetadataTy();
         });
}

SmallVector<Replacement, 0>
takeMarkedReplacements(Module &M, FunctionAnalysisManager &Analyses) {
  MapVector<Function *, Replacement> Marked;
  SmallVector<Replacement, 0> OnlyVectors;
  auto Fail = [](const Function &F, const Twine &Reason) {
    Reporter::error(F,
                    "the !implementedby of '" + displayName(F) + "' " + Reason);
  };
  // Asking for a kind by its name would register it, which shows in bitcode.
  SmallVector<StringRef, 64> Kinds;
  M.getMDKindNames(Kinds);
  unsigned Kind = find(Kinds, marks::ImplementedBy) - Kinds.begin();
  for (Function &F : M) {
    MDNode *Node = F.getMetadata(Kind);
    if (!Node)
      continue;
    F.setMetadata(Kind, nullptr);
    Replacement New{F.getName().str(), operationOf(F).str(), {}};
    std::ignore = F.getFnAttribute(marks::AttributePlace)
                      .getValueAsString()
                      .getAsInteger(10, New.Location);
    F.removeFnAttr(marks::AttributePlace);
    for (const MDOperand &Operand : Node->operands())
      New.Functions.push_back(functionIn(Operand));
    if (New.Functions.empty() || is_contained(New.Functions, nullptr) ||
        !F.hasName())
      Fail(F, "must be a list of functions, on a function with a name");
    else if (New.HasOnlyVectors = &New.scalar() == &F &&
                                  !New.vectors().empty() && !F.isIntrinsic() &&
                                  !F.isVarArg();
             New.HasOnlyVectors)
      OnlyVectors.push_back(std::move(New));
    else if (!canReplace(New.scalar(), F))
      Fail(F, "names '" + displayName(New.scalar()) +
                  "', which is no ordinary function of the same type");
    else if (std::optional<StringRef> Reason =
                 whyNotCalledAlike(F, New.scalar(), Analyses))
      Fail(F, "names '" + displayName(New.scalar()) + "', which " + *Reason);
    else
      Marked.insert({&F, std::move(New)});
  }

  SmallVector<Replacement, 0> Replacements;
  for (auto &[F, R] : Marked) {
    // An implementation that is replaced itself hands its calls on.
    Replacement Resolved = R;
    size_t Steps = 0;
    for (;
         Marked.contains(Resolved.Functions.front()) && Steps <= Marked.size();
         ++Steps)
      Resolved.Functions.front() =
          &Marked.find(Resolved.Functions.front())->second.scalar();
    if (Steps > Marked.size())
      Fail(*F, "is part of a cycle");
    else
      Replacements.push_back(std::move(Resolved));
  }
  append_range(Replacements, OnlyVectors);
  return Replacements;
}

void storeReplacement(Module &M, const Replacement &R) {
  LLVMContext &Context = M.getContext();
  SmallVector<Metadata *> Fields{
      MDString::get(Context, R.Name), MDString::get(Context, R.Operation),
      R.OwnBody ? ConstantAsMetadata::get(R.OwnBody) : nullptr,
      MDString::get(Context, R.HasOnlyVectors ? "vectors" : ""),
      MDString::get(Context, std::to_string(R.Location))};
  append_range(Fields, map_range(R.Functions, ConstantAsMetadata::get));
  M.getOrInsertNamedMetadata(ReplacementsNode)
      ->addOperand(MDNode::get(Context, Fields));
}

SmallVector<Replacement, 0> storedReplacements(Module &M) {
  SmallVector<Replacement, 0> Replacements;
  if (NamedMDNode *Named = M.getNamedMetadata(ReplacementsNode))
    for (MDNode *Node : Named->operands()) {
      auto Text = [&](unsigned Index) {
        return cast<MDString>(Node->getOperand(Index))->getString().str();
      };
      Replacement Stored{Text(0),
                         Text(1),
                         {},
                         functionIn(Node->getOperand(2)),
                         !Text(3).empty()};
      std::ignore = StringRef(Text(4)).getAsInteger(10, Stored.Location);
      for (const MDOperand &Operand : drop_begin(Node->operands(), 5))
        Stored.Functions.push_back(functionIn(Operand));
      if (!is_contained(Stored.Functions, nullptr))
        Replacements.push_back(std::move(Stored));
    }
  return Replacements;
}

bool hasStoredReplacements(const Module &M) {
  return M.getNamedMetadata(ReplacementsNode) != nullptr;
}

void dropStoredReplacements(Module &M) {
  M.eraseNamedMetadata(M.getNamedMetadata(ReplacementsNode));
}

} // namespace calltailor
