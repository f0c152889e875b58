// Survey.h: finds in one module how often each function runs, and which calls
// pass constants that steer something.
#pragma once

#include "suggest/Facts.h"

namespace llvm {
class Module;
} // namespace llvm

namespace calltailor {

/// By symbol.
using Candidates = std::map<std::string, Candidate, std::less<>>;

struct SurveyOptions {
  llvm::OptimizationLevel Level;
  bool Optimizes, HasProfile;
};

/// \p M comes straight from Clang, and is optimized on the way.
Unit survey(llvm::Module &M, Candidates Found, SurveyOptions Options);

/// The same for a module that has been through that.
Unit surveyBaseline(llvm::Module &M, Candidates Found, SurveyOptions Options);

} // namespace calltailor
