#include "common/IRMarks.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace calltailor::marks {

static Attribute attributeOf(const Argument &Arg, StringRef Name) {
  return Arg.getParent()->getAttributes().getParamAttr(Arg.getArgNo(), Name);
}

bool has(const Argument &Arg, StringRef Attribute) {
  return attributeOf(Arg, Attribute).isValid();
}

bool hasMarkedParameter(const Function &F) {
  return any_of(F.getAttributes(), [](AttributeSet Set) {
    return Set.hasAttribute(Specialize) || Set.hasAttribute(Unplaced);
  });
}

bool isKey(const Argument &Arg) { return has(Arg, Jit); }

bool countsByFrozenData(const Argument &Arg) {
  return isKey(Arg) && Arg.getType()->isPointerTy() &&
         attributeOf(Arg, Jit).getValueAsString() != ByAddress;
}

bool isKernel(const Function &F) {
  CallingConv::ID Convention = F.getCallingConv();
  return Convention == CallingConv::AMDGPU_KERNEL ||
         Convention == CallingConv::PTX_Kernel ||
         Convention == CallingConv::SPIR_KERNEL;
}

static StringRef sourceName(const Argument &Arg) {
  StringRef Name = attributeOf(Arg, SourceName).getValueAsString();
  return Name.empty() ? Arg.getName() : Name;
}

std::string describeParameter(const Argument &Arg) {
  StringRef Name = sourceName(Arg);
  return Name.empty() ? "parameter " + std::to_string(Arg.getArgNo() + 1)
                      : "parameter '" + Name.str() + "'";
}

std::string parameterName(const Argument &Arg) {
  StringRef Name = sourceName(Arg);
  return Name.empty() ? "#" + std::to_string(Arg.getArgNo() + 1) : Name.str();
}

void addValueList(Argument &Arg, ArrayRef<Constant *> Values) {
  Function &F = *Arg.getParent();
  LLVMContext &Context = F.getContext();
  SmallVector<Metadata *> List{ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Context), Arg.getArgNo()))};
  for (Constant *Value : Values)
    List.push_back(ConstantAsMetadata::get(Value));
  SmallVector<Metadata *> Lists;
  if (const MDNode *Old = F.getMetadata(ValueLists))
    Lists.append(Old->op_begin(), Old->op_end());
  Lists.push_back(MDNode::get(Context, List));
  F.setMetadata(ValueLists, MDNode::get(Context, Lists));
}

SmallVector<Constant *> valueList(const Argument &Arg) {
  SmallVector<Constant *> Values;
  const MDNode *Lists = Arg.getParent()->getMetadata(ValueLists);
  if (!Lists || !Arg.getType()->isIntOrPtrTy())
    return Values;
  for (const MDOperand &Operand : Lists->operands()) {
    const auto *List = dyn_cast_or_null<MDNode>(Operand);
    if (!List || List->getNumOperands() == 0)
      continue;
    auto *Index =
        mdconst::dyn_extract_or_null<ConstantInt>(List->getOperand(0));
    if (!Index || !Index->equalsInt(Arg.getArgNo()))
      continue;
    for (const MDOperand &Entry : drop_begin(List->operands())) {
      auto *Value = mdconst::dyn_extract_or_null<Constant>(Entry);
      if (Value && Value->getType() == Arg.getType() &&
          !isa<UndefValue>(Value) && !is_contained(Values, Value))
        Values.push_back(Value);
    }
  }
  return Values;
}

} // namespace calltailor::marks
