// AbstractValue.h: what the evaluator knows of one value.
#pragma once

#include "common/Limits.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace calltailor {

constexpr int64_t Unbounded = limits::AccessExtent;

/// A constant, an address in an object whose contents are followed, or unknown.
struct AbstractValue {

  static AbstractValue unknown(llvm::Instruction *Cause) {
    AbstractValue Result;
    Result.Cause = Cause;
    return Result;
  }
  static AbstractValue constant(llvm::Constant *C, bool FromData = false) {
    AbstractValue Result;
    Result.C = C;
    Result.FromData = FromData;
    return Result;
  }
  static AbstractValue address(llvm::Value &Object) {
    AbstractValue Result;
    Result.Object = &Object;
    return Result;
  }

  bool isExactAddress() const { return Object && Low == High; }
  bool isKnown() const { return C || isExactAddress(); }
  bool saysAnything() const { return C || Object || Fields; }
  /// The size of a local object, or -1.
  int64_t objectSize() const {
    auto *Slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(Object);
    return Slot ? static_cast<int64_t>(
                      *Slot->getAllocationSize(Slot->getDataLayout()))
                : -1;
  }
  /// The end of the object counts.
  bool isInsideObject() const { return Low >= 0 && High <= objectSize(); }
  bool saysSameAs(const AbstractValue &Other) const {
    return C == Other.C && Object == Other.Object && Low == Other.Low &&
           High == Other.High && Fields == Other.Fields;
  }

  llvm::Constant *C = nullptr;
  /// For a struct of which only a part is known. The other fields are poison.
  llvm::Constant *Fields = nullptr;
  /// An alloca, an argument or the last allocation by a call, and the least and
  /// greatest offset into it.
  llvm::Value *Object = nullptr;
  int64_t Low = 0, High = 0;
  /// What made it unknown, for a remark.
  llvm::Instruction *Cause = nullptr;
  /// Whether it points to constant data or was computed from such data. This
  /// guides decisions, and nothing that must be right depends on it.
  bool FromData = false;
  /// The cursor fields that it was computed from, each as a bit that others may
  /// share. The same holds of this.
  uint32_t FromFields = 0;
};

} // namespace calltailor
