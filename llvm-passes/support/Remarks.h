// Remarks.h: the one way in which a pass speaks to the user.
// A remark reads "'subject' outcome: detail", with both ends as named values.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/ADT/Twine.h"
#include "llvm/IR/DiagnosticInfo.h"

#include <string>

namespace calltailor {

/// The source name of a symbol: demangled, without what a copy adds to it.
std::string displayName(const llvm::GlobalValue &Symbol);
/// The same in quotes.
std::string quotedName(const llvm::GlobalValue &Symbol);

/// What a message points at: an instruction or a whole function.
struct Place {
  Place(const llvm::Instruction &At);
  Place(const llvm::Function &At);
  Place(const llvm::Function &Within, const llvm::DebugLoc &At);

  const llvm::Function *Within;
  const llvm::Instruction *Inst = nullptr;
  llvm::DiagnosticLocation Location;
};

struct Remark {
  enum class Kind : uint8_t { Done, Missed, Analysis };

  Place At;
  const llvm::GlobalValue &Subject;
  llvm::StringRef Outcome;
  std::string Detail;
  Kind Is;
};

class Reporter {
public:
  explicit constexpr Reporter(const char *PassName) : PassName(PassName) {}

  /// Whether anyone listens to remarks, for text that is costly to build.
  bool wantsRemarks(const llvm::Function &F) const;

  void emit(const Remark &Message) const;
  void done(const Place &At, const llvm::GlobalValue &Subject,
            llvm::StringRef Outcome, const llvm::Twine &Detail) const {
    emit({At, Subject, Outcome, Detail.str(), Remark::Kind::Done});
  }
  void missed(const Place &At, const llvm::GlobalValue &Subject,
              llvm::StringRef Outcome, const Refusal &Why) const {
    emit({At, Subject, Outcome, Why.text(), Remark::Kind::Missed});
  }
  void warning(const Place &At, const llvm::Twine &Message) const;
  /// \p InCompiler says that the front end that made the IR is still there to
  /// turn the !srcloc of a call into a position.
  static void error(const Place &At, const llvm::Twine &Message,
                    bool InCompiler = false);

private:
  const char *PassName;
};

constexpr Reporter SpecializeReport("calltailor-specialize");

} // namespace calltailor
