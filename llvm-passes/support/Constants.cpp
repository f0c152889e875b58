#include "llvm-passes/support/Constants.h"

#include "common/Compat.h"
#include "common/Limits.h"
#include "llvm-passes/support/Remarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GlobalVariable.h"

using namespace llvm;

namespace calltailor {

namespace {
struct Address {
  const GlobalValue *Base;
  APInt Offset;
};
} // namespace

static std::optional<Address> addressIn(const Constant &C,
                                        const DataLayout &Layout) {
  if (!C.getType()->isPointerTy())
    return std::nullopt;
  APInt Offset(Layout.getIndexTypeSizeInBits(C.getType()), 0);
  const auto *Base = dyn_cast<GlobalValue>(C.stripAndAccumulateConstantOffsets(
      Layout, Offset, /*AllowNonInbounds=*/true));
  if (!Base)
    return std::nullopt;
  return Address{Base, Offset};
}

Constant *canonical(Constant *C, const DataLayout &Layout) {
  if (!isa<ConstantExpr>(C))
    return C;
  std::optional<Address> At = addressIn(*C, Layout);
  const auto *Variable = At ? dyn_cast<GlobalVariable>(At->Base) : nullptr;
  if (!Variable || Variable->hasExternalWeakLinkage() ||
      !Variable->getValueType()->isSized() ||
      At->Offset.ugt(Layout.getTypeAllocSize(Variable->getValueType())))
    return C;
  Constant *Base = ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      const_cast<GlobalVariable *>(Variable), C->getType());
  return ConstantExpr::getInBoundsGetElementPtr(
      Type::getInt8Ty(C->getContext()), Base,
      ConstantInt::get(C->getContext(), At->Offset));
}

/// A label belongs to one file's body of its function, which the linker may
/// discard. A copy would also find one by reading a constant table.
bool leadsToLabel(const Constant &C) {
  SmallPtrSet<const Constant *, 8> Seen;
  SmallVector<std::pair<const Constant *, unsigned>> Path{{&C, 0}};
  while (!Path.empty() && Seen.size() < limits::LabelSearch) {
    auto &[Part, Next] = Path.back();
    const auto *Variable = dyn_cast<GlobalVariable>(Part);
    if (isa<BlockAddress>(Part))
      return true;
    if (Next == Part->getNumOperands() || isa<Function>(Part) ||
        (Variable && !Variable->isConstant()))
      Path.pop_back();
    else if (const auto *Inner = cast<Constant>(Part->getOperand(Next++));
             !isa<ConstantData>(Inner) && Seen.insert(Inner).second)
      Path.emplace_back(Inner, 0);
  }
  return false;
}

static bool isSameEverywhere(const Constant &C, unsigned Depth) {
  if (const auto *Symbol = dyn_cast<GlobalValue>(&C))
    return !Symbol->isThreadLocal() &&
           !(Symbol->hasLocalLinkage() && Symbol->hasComdat());
  return !isa<BlockAddress>(C) && Depth < limits::ConstantExpressionDepth &&
         all_of(
             C.operands(),
             [&](const Value *Operand) {
               return isSameEverywhere(*cast<Constant>(Operand),
                                       Depth + isa<ConstantExpr>(C));
             });
}

bool canMoveToCopy(const Constant &C) {
  return isa<ConstantData>(C) || (isSameEverywhere(C, 0) && !leadsToLabel(C));
}

static std::string quoted(StringRef Text) {
  constexpr size_t Shown = 40;
  std::string Result = "\"";
  raw_string_ostream(Result).write_escaped(Text.take_front(Shown));
  return Result + (Text.size() > Shown ? "\"..." : "\"");
}

std::string describe(const Constant &C, const DataLayout &Layout) {
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    if (Integer->getBitWidth() == 1)
      return Integer->isOne() ? "true" : "false";
    return toString(Integer->getValue(), 10, /*Signed=*/true);
  }
  if (const auto *Real = dyn_cast<ConstantFP>(&C)) {
    SmallString<32> Text;
    Real->getValueAPF().toString(Text);
    return Text.str().str();
  }
  if (isa<ConstantPointerNull>(C))
    return "null";
  if (std::optional<Address> At = addressIn(C, Layout)) {
    if (At->Base->hasPrivateLinkage()) {
      StringRef Text;
      return getConstantStringInfo(&C, Text) && !Text.empty() ? quoted(Text)
                                                              : "{...}";
    }
    std::string Name = "&" + displayName(*At->Base);
    return At->Offset.isZero()
               ? Name
               : Name + " + " + toString(At->Offset, 10, /*Signed=*/true);
  }
  if (const auto *Cast = dyn_cast<ConstantExpr>(&C); Cast && Cast->isCast())
    return describe(*Cast->getOperand(0), Layout);
  return "{...}";
}

/// The name of a literal is its number in the file, which any edit may change.
static const Constant *contentsOfLiteral(const GlobalValue &Symbol) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  return Variable && Variable->hasInitializer() &&
                 Variable->hasLocalLinkage() &&
                 (Variable->hasPrivateLinkage() ||
                  Variable->getName().starts_with("."))
             ? Variable->getInitializer()
             : nullptr;
}

/// \p Literals get a number, and are written down afterwards.
static void addTo(Fingerprint &Print, const Constant &C,
                  const DataLayout &Layout,
                  SmallSetVector<const GlobalValue *, 4> &Literals) {
  std::string &Text = Print.Text;
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    Text += toString(Integer->getValue(), 16, /*Signed=*/false);
  } else if (const auto *Real = dyn_cast<ConstantFP>(&C)) {
    Text += toString(Real->getValueAPF().bitcastToAPInt(), 16, false);
  } else if (C.isNullValue()) {
    Text += "0";
  } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&C)) {
    Text += "x" + toHex(Data->getRawDataValues());
  } else if (std::optional<Address> At = addressIn(C, Layout)) {
    if (contentsOfLiteral(*At->Base))
      Literals.insert(At->Base);
    Text += "@" +
            (Literals.contains(At->Base)
                 ? utostr(find(Literals, At->Base) - Literals.begin())
                 : At->Base->getName().str()) +
            "+" + toString(At->Offset, 16, /*Signed=*/true);
    // A hidden symbol is one per library, and so is a shared copy.
    Print.Portable &= !At->Base->hasLocalLinkage();
  } else {
    const auto *Expression = dyn_cast<ConstantExpr>(&C);
    Print.Portable &=
        isa<ConstantAggregate>(C) || (Expression && Expression->isCast());
    Text += Expression ? Expression->getOpcodeName() : "";
    Text += "(";
    for (const Value *Operand : C.operands())
      if (const auto *Part = dyn_cast<Constant>(Operand))
        addTo(Print, *Part, Layout, Literals);
    Text += ")";
  }
  Text += ",";
}

Fingerprint fingerprint(const Constant &C, const DataLayout &Layout) {
  Fingerprint Print;
  SmallSetVector<const GlobalValue *, 4> Literals;
  addTo(Print, C, Layout, Literals);
  for (size_t Next = 0; Next < Literals.size(); ++Next)
    addTo(Print, *contentsOfLiteral(*Literals[Next]), Layout, Literals);
  return Print;
}

} // namespace calltailor
