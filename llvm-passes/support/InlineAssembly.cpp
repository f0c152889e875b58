#include "llvm-passes/support/InlineAssembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace calltailor {

/// What %= becomes: a number that differs in each instance.
constexpr StringLiteral UniqueNumber = "${:uid}";

/// Removes the name at the start of \p Text, with the operands inside it.
static StringRef takeName(StringRef &Text) {
  Text = Text.ltrim();
  while (Text.consume_front("/*"))
    Text = Text.split("*/").second.ltrim();
  size_t End = 0;
  auto Past = [&](char Closing) {
    return std::min(Text.find(Closing, End + 1), Text.size() - 1) + 1;
  };
  while (End < Text.size()) {
    if (Text[End] == '"')
      End = Past('"');
    else if (Text.substr(End).starts_with("${"))
      End = Past('}');
    else if (isAlnum(Text[End]) || StringRef("_.$\\").contains(Text[End]))
      ++End;
    else
      break;
  }
  StringRef Name = Text.take_front(End);
  Text = Text.drop_front(End).ltrim();
  return Name;
}

static bool isFixedName(StringRef Name) {
  return !Name.empty() && !all_of(Name, isDigit) &&
         !Name.contains(UniqueNumber);
}

std::optional<StringRef> whyNotRepeat(StringRef Text) {
  if (Text.ltrim().starts_with("{")) // PTX scopes its names with braces.
    return std::nullopt;
  SmallVector<StringRef> Statements, Macros;
  SplitString(Text, Statements, "\n\r;");
  for (StringRef Rest : Statements) {
    std::string Word;
    for (;;) {
      StringRef Name = takeName(Rest);
      Word = Name.lower();
      if (Name.empty() || Rest.starts_with("::") || !Rest.consume_front(":"))
        break;
      if (isFixedName(Name))
        return "its inline assembly defines a named label";
    }
    bool IsEquivalence = Rest.starts_with("==");
    StringRef Operand = takeName(Rest);
    if (Word == ".macro" && isFixedName(Operand))
      Macros.push_back(Operand);
    else if (Word == ".purgem" && is_contained(Macros, Operand))
      erase(Macros, Operand);
    else if (Word == ".purgem" && isFixedName(Operand))
      return "its inline assembly removes a macro";
    else if (IsEquivalence ? isFixedName(Word)
                           : isFixedName(Operand) &&
                                 is_contained({".equiv", ".eqv", ".comm",
                                               ".lcomm", ".weakref", ".tbss",
                                               ".zerofill", ".amdgpu_lds"},
                                              Word))
      return "its inline assembly defines a symbol";
  }
  if (!Macros.empty())
    return "its inline assembly defines a macro";
  return std::nullopt;
}

std::optional<StringRef> whyNotRepeat(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Asm ? whyNotRepeat(Asm->getAsmString()) : std::nullopt;
}

void keepAssemblySingle(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && whyNotRepeat(*Call))
        Call->setCannotDuplicate();
}

} // namespace calltailor
