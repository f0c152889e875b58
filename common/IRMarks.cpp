#include "common/IRMarks.h"

#include "llvm/ADT/Sequence.h"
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
         attributeOf(Arg, Jit).getValueAsString().empty();
}

bool countsIfFrozen(const Argument &Arg) {
  return attributeOf(Arg, Jit).getValueAsString() == IfFrozen;
}

void StructKey::keepBytes(function_ref<bool(uint64_t)> Counts) {
  for (KeyField &One : Fields) {
    uint64_t Kept = 0;
    for (uint64_t Byte : seq(One.size()))
      if (Counts(One.Offset + Byte))
        Kept |= One.Is == KeyField::Number ? uint64_t(0xFF) << 8 * Byte
                                           : UINT64_MAX;
    One.Mask &= Kept;
  }
  erase_if(Fields, [](const KeyField &One) { return One.Mask == 0; });
}

// The text is "struct SIZE IS-IN-MEMORY", and "OFFSET MASK KIND" for each
// field.
void setStructKey(Argument &Arg, const StructKey &Key) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << "struct " << Key.Size << ' ' << Key.IsInMemory;
  for (const KeyField &One : Key.Fields)
    Out << ' ' << One.Offset << ' ' << One.Mask << ' ' << unsigned(One.Is);
  Arg.addAttr(Attribute::get(Arg.getContext(), Jit, Text));
}

std::optional<StructKey> structKeyOf(const Argument &Arg) {
  StringRef Text = attributeOf(Arg, Jit).getValueAsString();
  if (!Text.consume_front("struct"))
    return std::nullopt;
  auto Next = [&] {
    uint64_t Number = 0;
    if (!Text.consume_front(" ") || Text.consumeInteger(10, Number))
      Text = "";
    return Number;
  };
  StructKey Key{Next(), Next() != 0 && Arg.getType()->isPointerTy()};
  while (!Text.empty())
    if (KeyField One{Next(), Next(), static_cast<KeyField::Kind>(Next())};
        One.Mask != 0 && One.Offset + One.size() <= Key.Size)
      Key.Fields.push_back(One);
  return Key;
}

bool isExact(const Function &F) {
  return F.hasExactDefinition() ||
         F.getFnAttribute(Origin).getValueAsString() == Exact;
}

bool isKernel(const Function &F) {
  // For CUDA, LLVM 19 has this list in place of a calling convention.
  if (const NamedMDNode *Rows =
          F.getParent()->getNamedMetadata("nvvm.annotations"))
    for (const MDNode *Row : Rows->operands())
      if (Row->getNumOperands() > 1 && Row->getOperand(1).equalsStr("kernel") &&
          mdconst::dyn_extract_or_null<Function>(Row->getOperand(0)) == &F)
        return true;
  CallingConv::ID Convention = F.getCallingConv();
  return Convention == CallingConv::AMDGPU_KERNEL ||
         Convention == CallingConv::PTX_Kernel ||
         Convention == CallingConv::SPIR_KERNEL;
}

// Asking for metadata by name registers its kind, which would show in unmarked
// bitcode.
bool isStub(const Function &F) {
  return hasMarkedParameter(F) && F.hasMetadata(Handle);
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

void setLaunches(Function &F, ArrayRef<Launch> All) {
  LLVMContext &Context = F.getContext();
  SmallVector<Metadata *> Rows;
  for (const Launch &One : All) {
    SmallVector<Metadata *> Row;
    for (auto [ArgNo, Value] : One.Constants)
      Row.append({ConstantAsMetadata::get(
                      ConstantInt::get(Type::getInt32Ty(Context), ArgNo)),
                  ConstantAsMetadata::get(Value)});
    if (One.Threads != 0)
      Row.push_back(ConstantAsMetadata::get(
          ConstantInt::get(Type::getInt32Ty(Context), One.Threads)));
    Rows.push_back(MDNode::get(Context, Row));
  }
  F.setMetadata(Launches, MDNode::get(Context, Rows));
}

SmallVector<Launch> launches(const Function &F) {
  SmallVector<Launch> All;
  const MDNode *Rows = F.getMetadata(Launches);
  for (const MDOperand &Operand :
       Rows ? Rows->operands() : ArrayRef<MDOperand>()) {
    const auto *Row = dyn_cast_or_null<MDNode>(Operand);
    Launch &One = All.emplace_back();
    for (unsigned At = 0; Row && At + 1 < Row->getNumOperands(); At += 2) {
      auto *Index =
          mdconst::dyn_extract_or_null<ConstantInt>(Row->getOperand(At));
      auto *Value =
          mdconst::dyn_extract_or_null<Constant>(Row->getOperand(At + 1));
      unsigned ArgNo =
          Index ? Index->getLimitedValue(F.arg_size()) : F.arg_size();
      if (ArgNo < F.arg_size() && Value &&
          (Value->getType() == F.getArg(ArgNo)->getType() ||
           isa<ConstantStruct>(Value)) &&
          (One.Constants.empty() || One.Constants.back().first < ArgNo))
        One.Constants.push_back({ArgNo, Value});
    }
    if (Row && Row->getNumOperands() % 2 == 1)
      if (auto *Threads =
              mdconst::dyn_extract_or_null<ConstantInt>(Row->operands().back()))
        One.Threads = Threads->getLimitedValue(UINT_MAX);
  }
  return All;
}

std::optional<unsigned> positionOf(const Argument &Arg) {
  unsigned Number = 0;
  if (attributeOf(Arg, Position).getValueAsString().getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

void setHandle(Function &Stub, Constant &Address) {
  Stub.setMetadata(Handle, MDNode::get(Stub.getContext(),
                                       ConstantAsMetadata::get(&Address)));
}

GlobalValue *handleOf(const Function &Stub) {
  const MDNode *Node = Stub.getMetadata(Handle);
  return Node && Node->getNumOperands() == 1
             ? mdconst::dyn_extract_or_null<GlobalValue>(Node->getOperand(0))
             : nullptr;
}

} // namespace calltailor::marks
