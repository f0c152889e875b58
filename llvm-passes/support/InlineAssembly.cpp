#include "llvm-passes/support/InlineAssembly.h"

#include "common/Compat.h"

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

MaybeRefusal whyNotRepeat(StringRef Text) {
  SmallVector<StringRef> Statements, Macros;
  SplitString(Text, Statements, "\n\r;");
  int Conditions = 0; // What is under .ifndef is taken to guard itself.
  for (StringRef Rest : Statements) {
    std::string Word;
    for (;;) {
      StringRef Name = takeName(Rest);
      Word = Name.lower();
      if (Name.empty() || Rest.starts_with("::") || !Rest.consume_front(":"))
        break;
      if (isFixedName(Name) && Conditions <= 0)
        return Reason::AssemblyLabel;
    }
    Conditions += StringRef(Word).starts_with(".if") - (Word == ".endif");
    if (Conditions > 0)
      continue;
    bool IsEquivalence = Rest.starts_with("==");
    StringRef Operand = takeName(Rest);
    if (Word == ".macro" && isFixedName(Operand))
      Macros.push_back(Operand);
    else if (Word == ".purgem" && is_contained(Macros, Operand))
      erase(Macros, Operand);
    else if (Word == ".purgem" && isFixedName(Operand))
      return Reason::AssemblyPurge;
    else if (IsEquivalence
                 ? isFixedName(Word)
                 : isFixedName(Operand) &&
                       is_contained({".equiv", ".eqv", ".lcomm", ".weakref",
                                     ".tbss", ".zerofill", ".amdgpu_lds"},
                                    Word))
      return Reason::AssemblySymbol;
  }
  if (!Macros.empty())
    return Reason::AssemblyMacro;
  return std::nullopt;
}

MaybeRefusal whyNotRepeat(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  StringRef Text = Asm ? StringRef(Asm->getAsmString()) : "";
  // PTX scopes its names with braces.
  if (Text.empty() || (Text.ltrim().starts_with("{") &&
                       compat::tripleOf(*Call.getModule()).isNVPTX()))
    return std::nullopt;
  return whyNotRepeat(Text);
}

void keepAssemblySingle(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && whyNotRepeat(*Call)) {
        Call->setCannotDuplicate();
        // Its direct calls are inlined by now. Copies make others direct.
        F.removeFnAttr(Attribute::AlwaysInline);
      }
}

} // namespace calltailor
