#include "clang-plugin/MarksFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace calltailor {

constexpr size_t PieceLength = 4;
constexpr size_t MaxAlternatives = 32;
constexpr size_t MaxMessages = 20;
constexpr StringLiteral Wildcards = "*?[{\\";

bool Rule::namesOneFunction() const {
  return FunctionText.find_first_of(Wildcards) == StringRef::npos;
}

std::string Rule::place() const {
  return (File + ":" + Twine(Line) + ": ").str();
}

static Error fail(const Twine &Message) { return createStringError(Message); }

static std::string shown(StringRef Text) {
  constexpr size_t Longest = 60;
  std::string Result = "'";
  raw_string_ostream Out(Result);
  printEscapedString(Text.take_front(Longest), Out);
  return Result + (Text.size() > Longest ? "...'" : "'");
}

static Error parseGlob(StringRef Text, StringRef What, GlobPattern &Glob) {
  if (Text.empty())
    return fail("the " + What + " name is missing");
  Expected<GlobPattern> Parsed = GlobPattern::create(Text, MaxAlternatives);
  if (!Parsed)
    return fail(shown(Text) +
                " is not a valid glob: " + toString(Parsed.takeError()));
  Glob = std::move(*Parsed);
  return Error::success();
}

/// Bytes above ASCII may be part of an identifier, but a blank from a word
/// processor would only make the rule match nothing.
static bool isNameOrGlob(StringRef Text, StringRef Also) {
  for (StringRef Blank :
       {"\xC2\xA0", "\xE2\x80", "\xE3\x80\x80", "\xEF\xBB\xBF"})
    if (Text.contains(Blank))
      return false;
  return all_of(Text, [&](char C) {
    return isAlnum(C) || !isASCII(C) || C == '_' || C == '$' ||
           Also.contains(C);
  });
}

static Error parseValues(StringRef Text, Rule &New) {
  if (!Text.consume_back(")"))
    return fail("expected ')' at the end of the value list");
  if (New.Does != Rule::Kind::AlwaysSpecialize)
    return fail("only [always_specialize] takes a value list");
  for (StringRef Value : split(Text, ',')) {
    Value = Value.trim();
    if (Value.empty() || !isNameOrGlob(Value, "-+:&"))
      return fail("expected an integer or a name in the value list, found " +
                  shown(Value));
    New.Values.push_back(Value);
  }
  return Error::success();
}

Error RuleSet::parseRule(StringRef Text, Rule &New) {
  auto [Prefix, Rest] = Text.split(':');
  if (Prefix.trim() != "fun" || !Text.contains(':'))
    return fail("expected 'fun:' or a [section], found " + shown(Text));
  Rest = Rest.trim();
  if (New.Does != Rule::Kind::Internalize) {
    if (!Rest.contains('='))
      return fail("expected 'fun:FUNCTION=PARAMETER', found " + shown(Text));
    auto [Function, Parameter] = Rest.rsplit('='); // As in "operator==".
    Rest = Function.trim();
    if (Parameter.contains('('))
      if (Error Failure = parseValues(Parameter.split('(').second, New))
        return Failure;
    New.ParameterText = Parameter.split('(').first.trim();
    if (!isNameOrGlob(New.ParameterText, "*?[]{},-^!") ||
        (New.ParameterText.contains(',') && !New.ParameterText.contains('{')))
      return fail(shown(New.ParameterText) +
                  " is not a parameter name; write one rule for each");
    if (Error Failure =
            parseGlob(New.ParameterText, "parameter", New.Parameter))
      return Failure;
  }
  auto [Scope, Operator] = Rest.split("operator");
  if (!isNameOrGlob(Scope, "*?[]{},-^!:~\\"))
    return fail(shown(Rest) +
                " is not a function name; write it qualified, "
                "without types, template arguments or parameters");
  Rest.consume_front("::");
  // Empty brackets are no valid glob, so they can only be the operator's.
  if (Operator.ends_with("[]"))
    Rest = StringSaver(Memory).save(Rest.drop_back(2) + "\\[\\]");
  New.FunctionText = Rest;
  return parseGlob(Rest, "function", New.Function);
}

/// Files the rule under the least used piece of its literal text.
void RuleSet::index(unsigned Number) {
  std::vector<unsigned> *Best = nullptr;
  StringRef Text = Rules[Number].FunctionText;
  // Text after the first bracket or escape is not simply literal.
  Text = Text.take_front(Text.find_first_of("[{\\"));
  for (; Text.size() >= PieceLength; Text = Text.drop_front()) {
    StringRef Piece = Text.take_front(PieceLength);
    if (Piece.find_first_of(Wildcards) != StringRef::npos)
      continue;
    std::vector<unsigned> &Filed = ByPiece[Piece];
    if (!Best || Filed.size() <= Best->size())
      Best = &Filed;
  }
  (Best ? *Best : WithoutPiece).push_back(Number);
}

std::vector<const Rule *> RuleSet::matching(StringRef Function) const {
  std::vector<unsigned> Numbers;
  auto Try = [&](ArrayRef<unsigned> Candidates) {
    copy_if(Candidates, std::back_inserter(Numbers),
            [&](unsigned N) { return Rules[N].Function.match(Function); });
  };
  Try(WithoutPiece);
  for (size_t At = 0; At + PieceLength <= Function.size(); ++At)
    if (auto Filed = ByPiece.find(Function.substr(At, PieceLength));
        Filed != ByPiece.end())
      Try(Filed->second);
  sort(Numbers);
  Numbers.erase(llvm::unique(Numbers), Numbers.end());
  std::vector<const Rule *> Found;
  Found.reserve(Numbers.size());
  for (unsigned Number : Numbers)
    Found.push_back(&Rules[Number]);
  return Found;
}

static Expected<Rule::Kind> parseSection(StringRef Text) {
  StringRef Name = Text.ends_with("]") ? Text.drop_front().drop_back() : "";
  auto Kind = StringSwitch<std::optional<Rule::Kind>>(Name.trim())
                  .Case("always_specialize", Rule::Kind::AlwaysSpecialize)
                  .Case("must_specialize", Rule::Kind::MustSpecialize)
                  .Case("internalize", Rule::Kind::Internalize)
                  .Default(std::nullopt);
  if (Kind)
    return *Kind;
  return fail("unknown section " + shown(Text) +
              "; expected [always_specialize], [must_specialize] or "
              "[internalize]");
}

std::vector<std::string> RuleSet::parse(StringRef Name, StringRef Bytes) {
  if (Bytes.size() > MaxMarksFileBytes)
    return {(Name + ": a marks file may have at most 8 MiB").str()};
  std::string Converted;
  if (ArrayRef<char> Raw(Bytes.data(), Bytes.size());
      hasUTF16ByteOrderMark(Raw)) {
    std::vector<char> Aligned = Raw.vec();
    if (!convertUTF16ToUTF8String(Aligned, Converted))
      return {(Name + ": the file is not valid UTF-16").str()};
    Bytes = Converted;
  }
  if (Bytes.contains('\0'))
    return {(Name + ": the file has NUL bytes, as UTF-32 or UTF-16 without a "
                    "byte-order mark has; save it as UTF-8")
                .str()};
  StringSaver Saver(Memory);
  Name = Saver.save(Name);
  Bytes = Saver.save(Bytes);

  std::vector<std::string> Messages;
  std::optional<Rule::Kind> Section;
  bool SectionIsBad = false;
  auto ParseLine = [&](StringRef Text, Rule &New) -> Error {
    if (Text.size() > MaxMarksLineBytes)
      return fail("a line may have at most " + Twine(MaxMarksLineBytes) +
                  " bytes");
    if (Text.starts_with("[")) {
      Expected<Rule::Kind> Kind = parseSection(Text);
      SectionIsBad = !Kind;
      if (!Kind)
        return Kind.takeError();
      Section = *Kind;
      return Error::success();
    }
    if (SectionIsBad)
      return Error::success();
    if (!Section)
      return fail("expected a section such as [always_specialize] before " +
                  shown(Text));
    New.Does = *Section;
    if (Error Failure = parseRule(Text, New))
      return Failure;
    Rules.push_back(std::move(New));
    index(Rules.size() - 1);
    return Error::success();
  };
  for (unsigned Line = 1; !Bytes.empty() && Messages.size() < MaxMessages;
       ++Line) {
    StringRef Text = Bytes.take_front(Bytes.find_first_of("\r\n"));
    Bytes = Bytes.drop_front(Text.size());
    Bytes.consume_front("\r");
    Bytes.consume_front("\n");
    Text.consume_front("\xEF\xBB\xBF"); // Joined files have one in each part.
    Text = Text.split('#').first.trim();
    Rule New{{}, Name, Line, {}, {}, {}, {}, {}};
    if (!Text.empty())
      if (Error Failure = ParseLine(Text, New))
        Messages.push_back(New.place() + toString(std::move(Failure)));
  }
  return Messages;
}

/// Stops just past the limit, so that an endless file is refused at once.
static Error readBounded(sys::fs::file_t File, std::string &Bytes) {
  std::vector<char> Chunk(sys::fs::DefaultReadChunkSize);
  while (Bytes.size() <= MaxMarksFileBytes) {
    Expected<size_t> Count = sys::fs::readNativeFile(File, Chunk);
    if (!Count || *Count == 0)
      return Count.takeError();
    Bytes.append(Chunk.data(), *Count);
  }
  return Error::success();
}

std::vector<std::string> RuleSet::load(StringRef Path) {
  std::string Bytes;
  Expected<sys::fs::file_t> File = sys::fs::openNativeFileForRead(Path);
  bool Opened = static_cast<bool>(File);
  Error Failure = Opened ? readBounded(*File, Bytes) : File.takeError();
  if (Opened)
    std::ignore = sys::fs::closeFile(*File);
  if (Failure)
    return {("cannot read the marks file '" + Path +
             "': " + toString(std::move(Failure)))
                .str()};
  return parse(Path, Bytes);
}

} // namespace calltailor
