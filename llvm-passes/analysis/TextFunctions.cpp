#include "llvm-passes/analysis/TextFunctions.h"

#include "common/Limits.h"
#include "llvm-passes/analysis/PointerAccesses.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {
namespace {

class TextCall {
public:
  TextCall(CallInst &Call, ArrayRef<Constant *> Operands)
      : Call(Call), Operands(Operands) {}

  Constant *search(LibFunc Which) const;
  Constant *compare(LibFunc Which) const;
  std::optional<TextResult> convert(LibFunc Which) const;

private:
  /// From the argument to the end of its object.
  std::optional<StringRef> bytes(unsigned ArgNo) const {
    auto *Global =
        Operands[ArgNo]
            ? dyn_cast<GlobalVariable>(getUnderlyingObject(Operands[ArgNo]))
            : nullptr;
    StringRef Rest;
    if (Global && constantContentsOf(*Global) &&
        getConstantStringInfo(Operands[ArgNo], Rest, /*TrimAtNul=*/false))
      return Rest;
    return std::nullopt;
  }
  /// Up to its NUL, or to \p Most bytes.
  std::optional<StringRef> text(unsigned ArgNo,
                                uint64_t Most = UINT64_MAX) const {
    std::optional<StringRef> Rest = bytes(ArgNo);
    size_t Length = Rest ? std::min<uint64_t>(Rest->find('\0'), Most) : 0;
    return Rest && Length <= Rest->size()
               ? std::optional(Rest->take_front(Length))
               : std::nullopt;
  }
  std::optional<uint64_t> number(unsigned ArgNo) const {
    auto *Integer = dyn_cast_or_null<ConstantInt>(Operands[ArgNo]);
    return Integer ? std::optional(Integer->getLimitedValue()) : std::nullopt;
  }
  Constant *at(size_t Index) const {
    if (Index == StringRef::npos)
      return Constant::getNullValue(Operands[0]->getType());
    return ConstantExpr::getInBoundsGetElementPtr(
        Type::getInt8Ty(Call.getContext()), Operands[0],
        ConstantInt::get(
            Call.getDataLayout().getIndexType(Operands[0]->getType()), Index));
  }
  Constant *integer(int64_t Value) const {
    return ConstantInt::getSigned(Call.getType(), Value);
  }

  CallInst &Call;
  ArrayRef<Constant *> Operands;
};

} // namespace

Constant *TextCall::search(LibFunc Which) const {
  if (Which == LibFunc_memchr) {
    std::optional<StringRef> All = bytes(0);
    if (!All || !number(1) || !number(2))
      return nullptr;
    size_t Found =
        All->take_front(*number(2)).find(static_cast<char>(*number(1)));
    return Found != StringRef::npos || *number(2) <= All->size() ? at(Found)
                                                                 : nullptr;
  }
  if (Which == LibFunc_strnlen) {
    std::optional<StringRef> Text =
        number(1) ? text(0, *number(1)) : std::nullopt;
    return Text ? integer(Text->size()) : nullptr;
  }
  std::optional<StringRef> Text = text(0);
  if (!Text || Which == LibFunc_strlen)
    return Text ? integer(Text->size()) : nullptr;
  if (Which == LibFunc_strchr || Which == LibFunc_strrchr) {
    if (!number(1))
      return nullptr;
    StringRef WithNul(Text->data(), Text->size() + 1);
    char Wanted = static_cast<char>(*number(1));
    return at(Which == LibFunc_strchr ? WithNul.find(Wanted)
                                      : WithNul.rfind(Wanted));
  }
  std::optional<StringRef> Other = text(1);
  if (!Other)
    return nullptr;
  if (Which == LibFunc_strstr || Which == LibFunc_strpbrk)
    return at(Which == LibFunc_strstr ? Text->find(*Other)
                                      : Text->find_first_of(*Other));
  return integer(std::min(Text->size(), Which == LibFunc_strspn
                                            ? Text->find_first_not_of(*Other)
                                            : Text->find_first_of(*Other)));
}

Constant *TextCall::compare(LibFunc Which) const {
  std::optional<uint64_t> Most =
      Which == LibFunc_strcmp ? UINT64_MAX : number(2);
  if (!Most)
    return nullptr;
  bool IsText = Which == LibFunc_strcmp || Which == LibFunc_strncmp;
  std::optional<StringRef> A = IsText ? text(0, *Most) : bytes(0),
                           B = IsText ? text(1, *Most) : bytes(1);
  if (!A || !B || (!IsText && std::min(A->size(), B->size()) < *Most))
    return nullptr;
  return integer(A->take_front(*Most).compare(B->take_front(*Most)));
}

std::optional<TextResult> TextCall::convert(LibFunc Which) const {
  bool HasEnd = Call.arg_size() == 3;
  bool IsSigned = Which != LibFunc_strtoul && Which != LibFunc_strtoull;
  std::optional<StringRef> Text = text(0);
  std::optional<uint64_t> Base = HasEnd ? number(2) : 10;
  if (!Text || !Base || *Base == 1 || *Base > 36)
    return std::nullopt;
  StringRef Rest = Text->drop_while(isSpace);
  bool IsNegative = Rest.consume_front("-");
  if (!IsNegative)
    Rest.consume_front("+");
  if (Rest.starts_with_insensitive("0b") &&
      *Base <= 2) // Only C23 has this prefix.
    return std::nullopt;
  if ((*Base == 0 || *Base == 16) && Rest.consume_front_insensitive("0x"))
    Base = 16;
  else if (*Base == 0)
    Base = Rest.starts_with("0") ? 8 : 10;
  uint64_t Value = 0;
  unsigned Width = Call.getType()->getIntegerBitWidth();
  if (Rest.consumeInteger(*Base, Value) || !isUIntN(Width - IsSigned, Value) ||
      (!Rest.empty() && !isASCII(Rest.front())))
    return std::nullopt;
  APInt Bits(Width, Value);
  TextResult Result{
      ConstantInt::get(Call.getContext(), IsNegative ? -Bits : Bits)};
  if (!HasEnd || (Operands[1] && Operands[1]->isNullValue()))
    return Result;
  Result.End = at(Text->size() - Rest.size());
  return isKnownNonZero(Call.getArgOperand(1), Call.getDataLayout())
             ? std::optional(Result)
             : std::nullopt;
}

std::optional<TextResult> foldTextFunction(CallInst &Call,
                                           ArrayRef<Constant *> Operands,
                                           const ConstantFolder &Folder) {
  TextCall Text(Call, Operands);
  Constant *Value = nullptr;
  switch (LibFunc Which = Folder.libraryFunctionOf(Call)) {
  case LibFunc_memchr:
  case LibFunc_strchr:
  case LibFunc_strcspn:
  case LibFunc_strlen:
  case LibFunc_strnlen:
  case LibFunc_strpbrk:
  case LibFunc_strrchr:
  case LibFunc_strspn:
  case LibFunc_strstr:
    Value = Text.search(Which);
    break;
  case LibFunc_bcmp:
  case LibFunc_memcmp:
  case LibFunc_strcmp:
  case LibFunc_strncmp:
    Value = Text.compare(Which);
    break;
  case LibFunc_atoi:
  case LibFunc_atol:
  case LibFunc_atoll:
  case LibFunc_strtol:
  case LibFunc_strtoll:
  case LibFunc_strtoul:
  case LibFunc_strtoull:
    return Text.convert(Which);
  default:
    break;
  }
  return Value ? std::optional(TextResult{Value}) : std::nullopt;
}

Constant *foldAlignmentTest(Constant *Address, Constant *Mask,
                            const DataLayout &Layout) {
  auto *Cast = dyn_cast_or_null<PtrToIntOperator>(Address);
  auto *Bits = dyn_cast_or_null<ConstantInt>(Mask);
  if (!Cast || !Bits || !Bits->getValue().ult(Value::MaximumAlignment))
    return nullptr;
  Pointee At = pointeeOf(*Cast->getPointerOperand(), Layout);
  auto *Data = dyn_cast<GlobalVariable>(At.Base);
  Align Needed(NextPowerOf2(Bits->getZExtValue()));
  if (!Data || Data->getType() != Cast->getPointerOperandType())
    return nullptr;

  return Data->getPointerAlignment(Layout) >= Needed
             ? ConstantInt::get(Bits->getType(),
                                At.Offset & Bits->getZExtValue())
             : nullptr;
}

} // namespace calltailor
