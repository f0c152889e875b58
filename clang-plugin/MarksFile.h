// MarksFile.h: reads marks files and finds the rules for a function name.
// It knows nothing of Clang, so that tests and the fuzzer can use it alone.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/StringSaver.h"

#include <deque>
#include <string>
#include <vector>

namespace calltailor {

constexpr size_t MaxMarksFileBytes = size_t(8) << 20;
constexpr size_t MaxMarksLineBytes = 4096;

struct Rule {
  enum class Kind : uint8_t { AlwaysSpecialize, MustSpecialize, Internalize };

  Kind Does;
  llvm::StringRef File;
  unsigned Line;
  llvm::StringRef FunctionText, ParameterText;
  llvm::GlobPattern Function, Parameter;
  /// Integer literals and names, as written.
  std::vector<llvm::StringRef> Values;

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
  std::vector<const Rule *> matching(llvm::StringRef Function) const;
  const std::deque<Rule> &rules() const { return Rules; }

private:
  llvm::Error parseRule(llvm::StringRef Text, Rule &New);
  void index(unsigned Number);

  llvm::BumpPtrAllocator Memory;
  std::deque<Rule> Rules;
  /// Rules by a short piece of text that every name they match contains.
  llvm::StringMap<std::vector<unsigned>> ByPiece;
  std::vector<unsigned> WithoutPiece;
};

} // namespace calltailor
