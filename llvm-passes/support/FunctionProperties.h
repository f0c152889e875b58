// FunctionProperties.h: the one record of what is unusual about a function.
// Invariant: a function without a property is an ordinary one, whose body shows
// all that a call does, and whose CFG shows all ways through that body.
#pragma once

#include "llvm-passes/support/Refusal.h"

#include "llvm/IR/Function.h"

#include <array>

namespace calltailor {

/// Of several that stand in the way of a transformation, the first is named.
enum class Property : uint8_t {
  /// A coroutine whose body still shows none of its frame.
  Suspends,
  /// What is left of one once it is split.
  StartsCoroutine,
  Kernel,
  /// The host's function that launches a kernel with marks.
  Stub,
  ArgumentsInPlace,
  /// The linker may take a definition that does something else.
  Interposable,
  Patchable,
  InterruptHandler,
  NoBody,
  Naked,
  /// It holds something that may be emitted only once.
  NoDuplicate,
  /// It takes the address of a label, other than in the next way.
  KeepsLabels,
  JumpsByTables,
  FrameEscapes,
  /// An intrinsic, attribute or bundle that may affect control in a way that is
  /// not known here.
  UnknownConstruct,
  Variadic,
  InspectsFrame,
  /// longjmp adds paths that the CFG does not show.
  ReturnsTwice,
  MustTailCalls,
  SwiftError,
  Unoptimized,
  /// The linker may take another build of the same source, which makes accesses
  /// that were optimized out of this one.
  Inexact,
  ByValueArguments,
  /// A sanitizer is yet to check that each of its accesses is valid.
  ChecksAccesses,
  /// That, or any other sanitizer.
  Instrumented,
};
constexpr unsigned PropertyCount =
    static_cast<unsigned>(Property::Instrumented) + 1;

/// Valid until the function changes.
class FunctionProperties {
public:
  explicit FunctionProperties(const llvm::Function &F);

  bool has(Property Which) const { return Found[index(Which)].has_value(); }
  /// What to tell the user, if \p Which is there and stands in the way.
  const MaybeRefusal &reasonFor(Property Which) const {
    return Found[index(Which)];
  }

private:
  static unsigned index(Property Which) { return static_cast<unsigned>(Which); }
  void add(Property Which, Refusal Why);
  void readHeading(const llvm::Function &F);
  void readCall(const llvm::CallBase &Call);
  void readIntrinsic(const llvm::CallBase &Call, const llvm::Function &Callee);

  std::array<MaybeRefusal, PropertyCount> Found;
};

/// Whether the body of \p F has a loop.
bool hasCycle(const llvm::Function &F);

/// Property::ChecksAccesses, which needs no look at the body.
bool checksAccesses(const llvm::Function &F);

/// Whether \p I is what gives its function Property::ReturnsTwice.
bool returnsTwice(const llvm::Instruction &I);

/// Whether only the processor can enter \p F, and no call can.
bool hasInterruptConvention(const llvm::Function &F);

} // namespace calltailor
