// MarksFile.h: reads marks files and finds the rules for a function name.
// It knows nothing of Clang, so that tests and the fuzzer can use it alone.
#pragma once

#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/StringSaver.h"

#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace calltailor {

constexpr size_t MaxMarksFileBytes = size_t(8) << 20;
constexpr size_t MaxMarksLineBytes = 4096;

/// One spelling for all that look alike: Unicode's composed form, and an
/// operator without blanks.
std::string canonicalName(llvm::StringRef Name);

/// Compiled when it is first tried, which most rules of a long file never are.
class Glob {
public:
  llvm::Error set(llvm::StringRef Pattern);
  bool match(llvm::StringRef Name) const;
  llvm::StringRef text() const { return Text; }

private:
  llvm::Error compile() const;

  llvm::StringRef Text;
  mutable std::unique_ptr<llvm::GlobPattern> Compiled;
};

struct Rule {
  enum class Kind : uint8_t {
    AlwaysSpecialize,
    MustSpecialize,
    JitSpecialize,
    Internalize,
    CallsOriginal,
    ImplementedBy,
    Constant
  };

  Kind Does;
  llvm::StringRef File;
  unsigned Line;
  /// For a constant, the first is the variable.
  Glob Function, Parameter;
  /// Literals and names, as written.
  std::vector<llvm::StringRef> Values;
  llvm::StringRef Implementation{};

  bool marksWholeFunction() const {
    return Does == Kind::Internalize || Does == Kind::CallsOriginal;
  }
  bool namesOneFunction() const;
  /// "file:line: ", to start a message.
  std::string place() const;
};

class RuleSet {
public:
  /// Both return one message for each problem, with its file and line.
  std::vector<std::string> load(llvm::StringRef Path);
  std::vector<std::string> parse(llvm::StringRef Name, llvm::StringRef Bytes);

  /// In the order in which they were read.
  std::vector<const Rule *> matching(llvm::StringRef Name,
                                     bool IsVariable = false) const;
  const std::deque<Rule> &rules() const { return Rules; }

private:
  llvm::Error parseRule(llvm::StringRef Text, Rule &New);
  llvm::StringRef canonical(llvm::StringRef Name);
  void index(unsigned Number);

  llvm::BumpPtrAllocator Memory;
  std::deque<Rule> Rules;
  /// A hash table of rules, by four bytes that every name they match contains.
  struct Bucket {
    unsigned Count = 0, Last = 0;
  };
  struct Entry {
    uint32_t Piece;
    unsigned Number, Previous;
  };
  std::vector<Bucket> Buckets;
  std::vector<Entry> Entries;
  std::vector<unsigned> WithoutPiece;
};

} // namespace calltailor
