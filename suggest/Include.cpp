#include "suggest/Include.h"

#include "clang/Lex/Lexer.h"
#include "clang/Tooling/Inclusions/HeaderIncludes.h"

using namespace llvm;

namespace calltailor {

constexpr StringLiteral Header = "calltailor/attributes.h";

/// The tokens of \p Text, and two empty ones at its end.
static std::vector<StringRef> tokensOf(StringRef Text) {
  clang::LangOptions Language;
  Language.LineComment = Language.CPlusPlus14 = true;
  clang::Lexer Lexer({}, Language, Text.begin(), Text.begin(), Text.end());
  std::vector<StringRef> Tokens;
  for (clang::Token One;;) {
    Lexer.LexFromRawLexer(One);
    if (One.is(clang::tok::eof))
      break;
    Tokens.emplace_back(Lexer.getBufferLocation() - One.getLength(),
                        One.getLength());
  }
  Tokens.insert(Tokens.end(), 2, Text.take_back(0));
  return Tokens;
}

/// Whether \p Place is compiled before all of \p Code, whatever is defined.
static bool dominates(const char *Place, StringRef Code,
                      ArrayRef<StringRef> Tokens) {
  int Depth = 0;
  for (auto [Hash, Word] : zip(Tokens, Tokens.drop_front())) {
    if (Hash != "#" || Hash.begin() < Place || Hash.begin() > Code.end())
      continue;
    Depth += Word.starts_with("if") - (Word == "endif");
    if (Depth < 0 || (Depth == 0 && Word.starts_with("el")))
      return false;
  }
  return Place <= Code.begin();
}

void addInclude(StringRef Path, std::string &Text, size_t First, size_t Last) {
  StringRef All = Text, Code = All.slice(First, Last);
  std::vector<StringRef> Tokens = tokensOf(All);
  for (auto [Word, Next] : zip(Tokens, drop_begin(Tokens)))
    if (Word == "include" &&
        All.substr(Next.begin() - All.begin() + 1).starts_with(Header) &&
        dominates(Word.begin(), Code, Tokens))
      return;

  std::string End = All.contains("\r\n") ? "\r\n" : "\n";
  std::string Line = "#include <" + Header.str() + ">";
  size_t Start = Tokens[0].begin() - All.begin();
  // In a module unit, only the global fragment may include.
  if (Tokens[0] == "module" && Tokens[1] == ";") {
    Text.insert(Tokens[1].end() - All.begin(), End + Line);
    return;
  }
  if (Tokens[Tokens[0] == "export"] == "module") {
    Text.insert(Start, "module;" + End + Line + End);
    return;
  }
  std::optional<clang::tooling::Replacement> Usual =
      clang::tooling::HeaderIncludes(Path, All.substr(Start), {})
          .insert(Header, /*IsAngled=*/true,
                  clang::tooling::IncludeDirective::Include);
  if (Usual && dominates(Tokens[0].begin() + Usual->getOffset(), Code, Tokens))
    Start += Usual->getOffset();
  Text.insert(Start, Line + End);
}

} // namespace calltailor
