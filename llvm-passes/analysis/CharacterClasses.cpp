#include "llvm-passes/analysis/CharacterClasses.h"

#include "common/Compat.h"
#include "llvm-passes/analysis/OffsetRange.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace calltailor {
namespace {

/// As glibc numbers them on little-endian machines.
enum Class : uint16_t {
  Blank = 0x1,
  Control = 0x2,
  Punctuation = 0x4,
  Alphanumeric = 0x8,
  Upper = 0x100,
  Lower = 0x200,
  Letter = 0x400,
  Digit = 0x800,
  HexDigit = 0x1000,
  Space = 0x2000,
  Printable = 0x4000,
  Graphic = 0x8000,
};

using Lookup = function_ref<Constant *(Value &)>;

} // namespace

/// Which of the classes \p Wanted a character is in, if no locale changes that.
static std::optional<uint64_t> classesOf(std::optional<int64_t> Code,
                                         uint64_t Wanted) {
  if (!Code || *Code < 0 || *Code > INT8_MAX)
    return std::nullopt;
  char C = static_cast<char>(*Code);
  uint64_t Known = Digit | HexDigit, Has = isHexDigit(C) ? HexDigit : 0;
  if (isAlnum(C)) {
    Known = UINT64_MAX;
    Has |= Alphanumeric | Printable | Graphic |
           (isDigit(C)   ? Digit
            : isUpper(C) ? Letter | Upper
                         : Letter | Lower);
  } else if (isSpace(C)) {
    Known |= Space | Alphanumeric | Letter | Upper | Lower | Punctuation;
    Has |= Space;
  }
  return (Wanted & ~Known) == 0 ? std::optional(Has & Wanted) : std::nullopt;
}

static StringRef libraryNameOf(Value &V) {
  auto *Call = dyn_cast<CallInst>(&V);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && Call->onlyReadsMemory() &&
                 !Call->isNoBuiltin()
             ? Callee->getName()
             : "";
}

bool isCharacterTable(Value &Pointer) {
  Value *Source = nullptr;
  return match(&Pointer, m_Load(m_Value(Source))) &&
         libraryNameOf(*Source).starts_with("__ctype_");
}

/// The character for which \p V is loaded from the table that glibc's function
/// \p Table gives.
static std::optional<int64_t> indexInto(StringRef Table, Value &V,
                                        Lookup ConstantOf) {
  auto *Load = dyn_cast<LoadInst>(&V);
  auto *Element =
      Load ? dyn_cast<GetElementPtrInst>(Load->getPointerOperand()) : nullptr;
  Value *Source = nullptr;
  if (!Element ||
      !match(Element->getPointerOperand(), m_Load(m_Value(Source))) ||
      libraryNameOf(*Source) != Table || !Load->isSimple())
    return std::nullopt;
  const DataLayout &Layout = Load->getDataLayout();
  int64_t Size = Table == "__ctype_b_loc" ? 2 : 4;
  OffsetRange At =
      OffsetRange{0, 0}.plus(*cast<GEPOperator>(Element), Layout, ConstantOf);
  if (At.Low != At.High || At.Low % Size != 0 ||
      !V.getType()->isIntegerTy(8 * Size) || !Layout.isLittleEndian() ||
      !compat::tripleOf(*Load->getModule()).isOSGlibc())
    return std::nullopt;
  return At.Low / Size;
}

static std::optional<int64_t> argumentOf(Value &V, Lookup ConstantOf) {
  auto &Call = cast<CallInst>(V);
  auto *Code =
      Call.arg_size() == 1
          ? dyn_cast_or_null<ConstantInt>(ConstantOf(*Call.getArgOperand(0)))
          : nullptr;
  return Code ? Code->getValue().trySExtValue() : std::nullopt;
}

/// A character that is not in the other case stays as it is.
static Constant *foldConversion(Instruction &I, Lookup ConstantOf) {
  for (auto [Name, Table, Changed] :
       {std::tuple("tolower", "__ctype_tolower_loc", Upper),
        std::tuple("toupper", "__ctype_toupper_loc", Lower)}) {
    std::optional<int64_t> Code = libraryNameOf(I) == Name
                                      ? argumentOf(I, ConstantOf)
                                      : indexInto(Table, I, ConstantOf);
    if (classesOf(Code, Changed) == 0U)
      return ConstantInt::get(I.getType(), *Code);
  }
  return nullptr;
}

Constant *foldCharacterClass(Instruction &I, Lookup ConstantOf) {
  if (!I.getType()->isIntegerTy())
    return nullptr;
  if (isa<LoadInst, CallInst>(I))
    return foldConversion(I, ConstantOf);
  Value *Tested = nullptr;
  uint64_t Mask = 0;
  if (match(&I, m_And(m_ZExtOrSelf(m_Value(Tested)), m_ConstantInt(Mask)))) {
    std::optional<uint64_t> Found =
        classesOf(indexInto("__ctype_b_loc", *Tested, ConstantOf), Mask);
    return Found ? ConstantInt::get(I.getType(), *Found) : nullptr;
  }
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (!Compare || !Compare->isEquality() || !match(I.getOperand(1), m_Zero()))
    return nullptr;
  Tested = I.getOperand(0);
  Mask = StringSwitch<uint64_t>(libraryNameOf(*Tested))
             .Case("isalnum", Alphanumeric)
             .Case("isalpha", Letter)
             .Case("isdigit", Digit)
             .Case("islower", Lower)
             .Case("ispunct", Punctuation)
             .Case("isspace", Space)
             .Case("isupper", Upper)
             .Case("isxdigit", HexDigit)
             .Default(0);
  std::optional<uint64_t> Found =
      Mask ? classesOf(argumentOf(*Tested, ConstantOf), Mask) : std::nullopt;
  if (!Found)
    return nullptr;
  return ConstantInt::getBool(I.getContext(),
                              (*Found == 0) == Compare->isTrueWhenEqual());
}

} // namespace calltailor
