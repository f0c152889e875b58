#include "llvm-passes/implement/Service.h"

#include "common/IRMarks.h"
#include "llvm-passes/implement/Conventions.h"
#include "llvm-passes/implement/Library.h"
#include "llvm-passes/support/Copyable.h"
#include "llvm-passes/support/Hold.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace calltailor {

/// Each operand is !{name, operation, own body or null, forms...}.
constexpr StringLiteral ServicesNode = marks::Services;

static Function *functionIn(const Metadata *Operand) {
  auto *C = mdconst::dyn_extract_or_null<Constant>(Operand);
  return C ? dyn_cast<Function>(C->stripPointerCastsAndAliases()) : nullptr;
}

static bool canServe(const Function &Form, const Function &F) {
  if (Form.isIntrinsic() || marks::isKernel(Form) ||
      hasInterruptConvention(Form))
    return false;
  FunctionType *Own = Form.getFunctionType(), *Wanted = F.getFunctionType();
  if (Own == Wanted)
    return true;
  if (!F.isIntrinsic())
    return false;
  // An intrinsic may also be served by a function of the C library's type.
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

SmallVector<Service, 0> takeMarkedServices(Module &M,
                                           FunctionAnalysisManager &Analyses) {
  MapVector<Function *, Service> Marked;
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
    Service New{F.getName().str(), operationOf(F).str(), {}};
    for (const MDOperand &Operand : Node->operands())
      New.Forms.push_back(functionIn(Operand));
    if (New.Forms.empty() || is_contained(New.Forms, nullptr) || !F.hasName())
      Fail(F, "must be a list of functions, on a function with a name");
    else if (!canServe(New.scalar(), F))
      Fail(F, "names '" + displayName(New.scalar()) +
                  "', which is no ordinary function of the same type");
    else if (std::optional<StringRef> Reason =
                 whyNotCalledAlike(F, New.scalar(), Analyses))
      Fail(F, "names '" + displayName(New.scalar()) + "', which " + *Reason);
    else
      Marked.insert({&F, std::move(New)});
  }

  SmallVector<Service, 0> Services;
  for (auto &[F, Served] : Marked) {
    // An implementation that is served itself hands its calls on.
    Service Resolved = Served;
    size_t Steps = 0;
    for (; Marked.contains(Resolved.Forms.front()) && Steps <= Marked.size();
         ++Steps)
      Resolved.Forms.front() =
          &Marked.find(Resolved.Forms.front())->second.scalar();
    if (Steps > Marked.size())
      Fail(*F, "is part of a cycle");
    else
      Services.push_back(std::move(Resolved));
  }
  return Services;
}

void storeService(Module &M, const Service &Served) {
  LLVMContext &Context = M.getContext();
  SmallVector<Constant *> Kept(Served.Forms.begin(), Served.Forms.end());
  SmallVector<Metadata *> Fields{
      MDString::get(Context, Served.Name),
      MDString::get(Context, Served.Operation),
      Served.OwnBody ? ConstantAsMetadata::get(Served.OwnBody) : nullptr};
  append_range(Fields, map_range(Kept, ConstantAsMetadata::get));
  M.getOrInsertNamedMetadata(ServicesNode)
      ->addOperand(MDNode::get(Context, Fields));
  if (Served.OwnBody)
    Kept.push_back(Served.OwnBody);
  keepAlive(M, Kept, ImplementOwner);
}

SmallVector<Service, 0> storedServices(Module &M) {
  SmallVector<Service, 0> Services;
  if (NamedMDNode *Named = M.getNamedMetadata(ServicesNode))
    for (MDNode *Node : Named->operands()) {
      auto Text = [&](unsigned Index) {
        return cast<MDString>(Node->getOperand(Index))->getString().str();
      };
      Service Stored{Text(0), Text(1), {}, functionIn(Node->getOperand(2))};
      for (const MDOperand &Operand : drop_begin(Node->operands(), 3))
        Stored.Forms.push_back(functionIn(Operand));
      if (!is_contained(Stored.Forms, nullptr))
        Services.push_back(std::move(Stored));
    }
  return Services;
}

bool hasStoredServices(const Module &M) {
  return M.getNamedMetadata(ServicesNode) != nullptr;
}

void dropStoredServices(Module &M) {
  M.eraseNamedMetadata(M.getNamedMetadata(ServicesNode));
  stopKeeping(M, ImplementOwner);
}

} // namespace calltailor
