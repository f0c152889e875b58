// Facts.h: what the tool knows of a project. It holds no AST and no module, so
// that files can be read side by side and their facts merged.
#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/Passes/OptimizationLevel.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace calltailor {

struct Parameter {
  bool IsMarked = false, PointsToConstant = false, IsSigned = false;
  /// Its IR argument, if it is an integer that may have a value list.
  std::optional<unsigned> ListedAs;
  unsigned Bits = 0;
  /// Where a macro can be written. No file if the source cannot be edited.
  std::string File;
  unsigned Offset = 0;
  /// Whether a macro names the function, so that one text may make several.
  bool MayBeShared = false;
};

/// A function that a rule can name.
struct Candidate {
  std::string RuleName;
  std::map<std::string, Parameter> Parameters;
};

/// What a rule would meet in all functions of one name.
struct Namesakes {
  /// The parameters that are found in every file that defines such a function.
  std::set<std::string> Everywhere;
  /// The types of each parameter. A list must fit them all.
  std::map<std::string, std::set<std::string>> Types;
};
using NameIndex = std::map<std::string, Namesakes>;

struct Passed {
  /// Equal for constants that would share a copy.
  std::string Identity;
  std::string Shown;
  bool IsData = false;
};

/// A call that passes constants which steer something.
struct Call {
  /// Empty for a call from another file.
  std::string Caller;
  /// Among the caller's calls.
  unsigned Position = 0;
  double Count = 0;
  std::map<std::string, Passed> Constants;
  /// By IR argument, for a call from another file.
  std::map<unsigned, llvm::APInt> Integers;
  std::set<unsigned> Data;
};

struct Unit;

struct FunctionFacts {
  /// In a linked unit: the function in its own file.
  struct Place {
    const Unit *File = nullptr;
    const FunctionFacts *Facts = nullptr;
  } Origin;
  const FunctionFacts &inOwnFile() const {
    return Origin.Facts ? *Origin.Facts : *this;
  }

  std::optional<Candidate> Source;
  /// Whether only this file sees it, and whether others repeat its Count.
  bool IsLocal = false, IsShared = false;
  /// How often it is called, and what one call costs without and with callees.
  double Count = 0, OwnWork = 0, Work = 0;
  /// The part of Count that comes from its own recursion.
  double RecursiveCount = 0;
  double Bytes = 0;
  /// All references to it, apart from its own recursion.
  unsigned Uses = 0;
  std::vector<Call> Calls;
  /// The parameters whose data a loop dispatches on, with their IR arguments.
  std::map<std::string, unsigned> Programs;
};

/// One file, as a plain optimized build leaves it after inlining.
struct Unit {
  std::string Bitcode;
  llvm::OptimizationLevel Level;
  /// Both by the symbol of the function that is called.
  std::map<std::string, FunctionFacts> Functions;
  std::multimap<std::string, Call> CallsOut;
};

/// What trials take: steps of the evaluator, and instructions that are copied.
struct Effort {
  uint64_t Steps = 0, Copied = 0;
};

struct Project {
  std::vector<Unit> Units;
  NameIndex Names;
  bool HasProfile = false;
};

} // namespace calltailor
