// Context.h: what tells the states of one point apart. It lists the cursors
// that are live and known there, so it changes only where a cursor does, and is
// that of the enclosing loop again once a loop's cursor is dead.
#pragma once

#include "llvm-passes/evaluate/AbstractValue.h"

#include <tuple>

namespace calltailor {

/// A value with 0, or an object with the offset of a field. With null, it is
/// the position of a slot among the analysis' fields, or that number's
/// complement for a slot that has only been tested.
using Variable = std::pair<llvm::Value *, int64_t>;

struct CursorValue {
  Variable Name;
  /// A constant, or an object and an offset.
  llvm::Value *Base;
  int64_t Offset = 0;
  /// It only counts the turns of a loop, or it only waits on a stack.
  bool IsCounter = false, IsPushed = false;

  auto asTuple() const { return std::tie(Name, Base, Offset); }
  bool operator<(const CursorValue &Other) const {
    return asTuple() < Other.asTuple();
  }
  bool operator==(const CursorValue &Other) const {
    return asTuple() == Other.asTuple();
  }
};

/// The solver keeps one object for each, so they compare by address.
struct Context {
  llvm::SmallVector<CursorValue, 2> Cursors;
  /// A guess has failed, or a budget has ended. All such paths share their
  /// states, and leave for the fallback as soon as they can.
  bool IsLost = false;

  bool operator<(const Context &Other) const {
    return std::tie(IsLost, Cursors) < std::tie(Other.IsLost, Other.Cursors);
  }
};

} // namespace calltailor
