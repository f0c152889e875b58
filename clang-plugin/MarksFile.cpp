#include "clang-plugin/MarksFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"

#include <unicode/normalizer2.h>

using namespace llvm;

namespace calltailor {

constexpr size_t PieceLength = 4;
constexpr size_t MaxAlternatives = 32;
constexpr size_t MaxMessages = 20;
constexpr unsigned BucketBits = 14;

// These run for each byte of a long file in every compile. StringRef's own
// split() and trim() would first build a table of characters, each time.
static bool opensGroup(char C) { return C == '[' || C == '{' || C == '\\'; }
static bool isWildcard(char C) { return C == '*' || C == '?' || opensGroup(C); }

static StringRef trimmed(StringRef Text) {
  while (!Text.empty() && isSpace(Text.back()))
    Text = Text.drop_back();
  return Text.drop_while(isSpace);
}

static std::pair<StringRef, StringRef> splitAt(StringRef Text, char Separator) {
  size_t At = std::min(Text.find(Separator), Text.size());
  return {Text.take_front(At), Text.substr(At + 1)};
}

static bool isCanonical(StringRef Name) {
  return all_of(Name, [](char C) { return isASCII(C) && !isSpace(C); });
}

std::string canonicalName(StringRef Name) {
  if (isCanonical(Name))
    return Name.str();
  std::string Composed;
  UErrorCode Status = U_ZERO_ERROR;
  icu::StringByteSink<std::string> Sink(&Composed);
  icu::Normalizer2::getNFCInstance(Status)->normalizeUTF8(
      0, {Name.data(), static_cast<int32_t>(Name.size())}, Sink, nullptr,
      Status);
  erase_if(Composed, isSpace);
  return Composed;
}

StringRef RuleSet::canonical(StringRef Name) {
  return isCanonical(Name) ? Name
                           : StringSaver(Memory).save(canonicalName(Name));
}

Error Glob::compile() const {
  Expected<GlobPattern> Parsed = GlobPattern::create(Text, MaxAlternatives);
  if (Parsed)
    Compiled = std::make_unique<GlobPattern>(std::move(*Parsed));
  return Parsed.takeError();
}

Error Glob::set(StringRef Pattern) {
  Text = Pattern;
  return any_of(Text, opensGroup) ? compile() : Error::success();
}

bool Glob::match(StringRef Name) const {
  if (!Compiled)
    cantFail(compile()); // Only a group can be wrong.
  return Compiled->match(Name);
}

bool Rule::namesOneFunction() const {
  return none_of(Function.text(), isWildcard);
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

static Error parseGlob(StringRef Text, StringRef What, Glob &Into) {
  if (Text.empty())
    return fail("the " + What + " name is missing");
  if (Error Failure = Into.set(Text))
    return fail(shown(Text) +
                " is not a valid glob: " + toString(std::move(Failure)));
  return Error::success();
}

/// Bytes above ASCII may be part of an identifier, but a blank from a word
/// processor would only make the rule match nothing.
static bool isNameOrGlob(StringRef Text, StringRef Also) {
  for (; !Text.empty(); Text = Text.drop_front()) {
    char C = Text.front();
    if (isASCII(C)) {
      if (!isAlnum(C) && C != '_' && C != '$' && !is_contained(Also, C))
        return false;
      continue;
    }
    for (StringRef Blank :
         {"\xC2\xA0", "\xE2\x80", "\xE3\x80\x80", "\xEF\xBB\xBF"})
      if (Text.starts_with(Blank))
        return false;
  }
  return true;
}

/// \p Text with the contents of its character literals blanked, to search for
/// syntax.
static StringRef withoutCharacters(StringRef Text, std::string &Storage) {
  if (!Text.contains('\''))
    return Text;
  Storage = Text.str();
  for (size_t At = 1; At + 2 < Text.size(); ++At) {
    // After a digit, the quote separates thousands.
    size_t End = Text[At] == '\'' && !isAlnum(Text[At - 1])
                     ? Text.find('\'', At + 2 + (Text[At + 1] == '\\'))
                     : StringRef::npos;
    constexpr size_t Longest = sizeof "'\\xff";
    if (End == StringRef::npos || End - At >= Longest)
      continue;
    std::fill_n(&Storage[At + 1], End - At - 1, '_');
    At = End;
  }
  return Storage;
}

static Error parseValues(StringRef Text, Rule &New) {
  if (!Text.consume_back(")"))
    return fail("expected ')' at the end of the value list");
  if (New.Does != Rule::Kind::AlwaysSpecialize)
    return fail("only [always_specialize] takes a value list");
  std::string Storage, Padded = (" " + Text).str();
  StringRef Plain = withoutCharacters(Padded, Storage).drop_front();
  for (StringRef Blanked : split(Plain, ',')) {
    Blanked = trimmed(Blanked);
    StringRef Value =
        Text.substr(Blanked.data() - Plain.data(), Blanked.size());
    if (Value.empty() || !isNameOrGlob(Blanked, "-+:&'"))
      return fail("expected an integer, a character or a name in the value "
                  "list, found " +
                  shown(Value));
    New.Values.push_back(Value);
  }
  return Error::success();
}

Error RuleSet::parseRule(StringRef Text, Rule &New) {
  auto [Prefix, Rest] = splitAt(Text, ':');
  bool IsVariable = New.Does == Rule::Kind::Constant;
  if (StringRef Expected = IsVariable ? "global" : "fun";
      trimmed(Prefix) != Expected || Prefix.size() == Text.size())
    return fail("expected '" + Expected + ":' or a [section], found " +
                shown(Text));
  Rest = trimmed(Rest);
  if (New.Does == Rule::Kind::ImplementedBy) {
    std::tie(Rest, New.Implementation) = Rest.rsplit('=');
    Rest = trimmed(Rest);
    New.Implementation = trimmed(New.Implementation).ltrim(':');
    if (New.Implementation.empty() || New.Implementation.ends_with(":") ||
        !isNameOrGlob(New.Implementation, ":"))
      return fail(
          "expected 'fun:FUNCTION=IMPLEMENTATION', with one name, found " +
          shown(Text));
  } else if (!New.marksWholeFunction() && !IsVariable) {
    std::string Storage;
    size_t Last =
        withoutCharacters(Rest, Storage).rfind('='); // As in "operator==".
    if (Last == StringRef::npos)
      return fail("expected 'fun:FUNCTION=PARAMETER', found " + shown(Text));
    StringRef Parameter = Rest.drop_front(Last + 1);
    Rest = trimmed(Rest.take_front(Last));
    if (Parameter.contains('('))
      if (Error Failure = parseValues(splitAt(Parameter, '(').second, New))
        return Failure;
    Parameter = trimmed(splitAt(Parameter, '(').first);
    if (!isNameOrGlob(Parameter, "*?[]{},-^!") ||
        (Parameter.contains(',') && !Parameter.contains('{')))
      return fail(shown(Parameter) +
                  " is not a parameter name; write one rule for each");
    if (Error Failure =
            parseGlob(canonical(Parameter), "parameter", New.Parameter))
      return Failure;
  }
  StringRef What = IsVariable ? "variable" : "function";
  size_t Keyword =
      IsVariable ? StringRef::npos : std::string_view(Rest).find("operator");
  if (!isNameOrGlob(Rest.substr(0, Keyword), ":*?[]{},-^!~\\"))
    return fail(shown(Rest) + " is not a " + What +
                " name; write it qualified, without types, template arguments "
                "or parameters");
  Rest = canonical(Rest);
  Rest.consume_front("::");
  // Empty brackets are no valid glob, so they can only be the operator's.
  if (Keyword != StringRef::npos && Rest.ends_with("[]"))
    Rest = StringSaver(Memory).save(Rest.drop_back(2) + "\\[\\]");
  return parseGlob(Rest, What, New.Function);
}

static uint32_t pieceAt(StringRef Text, size_t At) {
  return support::endian::read32le(Text.data() + At);
}

static size_t bucketOf(uint32_t Piece) {
  return Piece * 0x9E3779B1U >> (32 - BucketBits);
}

/// Files the rule under the least used piece of its literal text.
void RuleSet::index(unsigned Number) {
  Buckets.resize(size_t(1) << BucketBits);
  StringRef Text = Rules[Number].Function.text();
  Bucket *Best = nullptr;
  uint32_t BestPiece = 0;
  // Text after the first bracket or escape is not simply literal.
  for (size_t At = 0, Literal = 0; At < Text.size() && !opensGroup(Text[At]);
       ++At) {
    Literal = isWildcard(Text[At]) ? 0 : Literal + 1;
    if (Literal < PieceLength)
      continue;
    uint32_t Piece = pieceAt(Text, At + 1 - PieceLength);
    if (Bucket &One = Buckets[bucketOf(Piece)];
        !Best || One.Count <= Best->Count)
      std::tie(Best, BestPiece) = std::pair(&One, Piece);
  }
  if (!Best)
    return WithoutPiece.push_back(Number);
  Entries.push_back({BestPiece, Number, Best->Last});
  *Best = {Best->Count + 1, static_cast<unsigned>(Entries.size() - 1)};
}

std::vector<const Rule *> RuleSet::matching(StringRef Name,
                                            bool IsVariable) const {
  std::string Function = canonicalName(Name);
  std::vector<unsigned> Numbers = WithoutPiece;
  for (size_t At = 0; !Entries.empty() && At + PieceLength <= Function.size();
       ++At) {
    uint32_t Piece = pieceAt(Function, At);
    for (auto [Left, Next] = Buckets[bucketOf(Piece)]; Left > 0;
         --Left, Next = Entries[Next].Previous)
      if (Entries[Next].Piece == Piece)
        Numbers.push_back(Entries[Next].Number);
  }
  erase_if(Numbers, [&](unsigned N) {
    return (Rules[N].Does == Rule::Kind::Constant) != IsVariable ||
           !Rules[N].Function.match(Function);
  });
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
  auto Kind = StringSwitch<std::optional<Rule::Kind>>(trimmed(Name))
                  .Case("always_specialize", Rule::Kind::AlwaysSpecialize)
                  .Case("must_specialize", Rule::Kind::MustSpecialize)
                  .Case("jit_specialize", Rule::Kind::JitSpecialize)
                  .Case("internalize", Rule::Kind::Internalize)
                  .Case("implemented_by", Rule::Kind::ImplementedBy)
                  .Case("calls_original", Rule::Kind::CallsOriginal)
                  .Case("constant", Rule::Kind::Constant)
                  .Default(std::nullopt);
  if (Kind)
    return *Kind;
  return fail("unknown section " + shown(Text) +
              "; expected [always_specialize], [must_specialize], "
              "[jit_specialize], [implemented_by], [calls_original], "
              "[internalize] or [constant]");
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
    StringRef Text =
        Bytes.take_until([](char C) { return C == '\r' || C == '\n'; });
    Bytes = Bytes.drop_front(Text.size());
    Bytes.consume_front("\r");
    Bytes.consume_front("\n");
    Text.consume_front("\xEF\xBB\xBF"); // Joined files have one in each part.
    std::string Storage;
    Text = trimmed(Text.take_front(
        splitAt(withoutCharacters(Text, Storage), '#').first.size()));
    Rule New{{}, Name, Line, {}, {}, {}};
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
