// Pins.h: the places in a machine's loop at which its cursor is recorded, and
// later guessed. Between two of them, the first and its value are the context.
//
//   pc = frame->saved;     =>     pc = frame->saved;
//                                 if (guard(pc)) return enter(3, pc, frame);
//                                 pin(Reload, pc, frame);
//
// A pin behind a guard is a station. There the loop can be left and entered.
#pragma once

#include "common/Limits.h"

#include "llvm/IR/IRBuilder.h"

namespace calltailor {

/// A view of a call that does nothing.
class Pin {
public:
  enum Kind : uint8_t {
    /// A phi or select.
    Merge,
    /// The others are stations.
    Jump,
    Reload,
    /// Before each fetch, where the cursor lives in memory or is an index.
    Step,
  };

  static std::optional<Pin> at(llvm::Instruction &I);
  /// An index comes first among the \p Companions.
  static Pin create(llvm::Instruction &Before, Kind Is, llvm::Value &Cursor,
                    llvm::ArrayRef<llvm::Value *> Companions = {});

  Kind kind() const;
  llvm::Value &cursor() const { return *Call->getArgOperand(2); }
  /// The number that a step's cursor is made from, or null.
  llvm::Value *index() const;
  /// The other pointers that are guessed here, if they are frozen.
  llvm::SmallVector<llvm::Value *> companions() const;

  llvm::CallInst *Call;
};

/// Whether a step has gone back, or further than to the next instruction.
constexpr bool isFarStep(uint64_t From, uint64_t To) {
  return To - From - 1 >= limits::NearStep;
}

/// In the order of \p F. A record names a pin by its place here, from 1.
llvm::SmallVector<Pin, 0> pinsOf(llvm::Function &F);
void removePins(llvm::Function &F);

/// What the slot for \p Cursor holds. See jit::Machine.
llvm::Value *readSlot(llvm::IRBuilderBase &Builder, llvm::Value &Slots,
                      llvm::Value &Cursor);

/// The same, or \p Miss if that is null.
llvm::Value *readSlotOr(llvm::IRBuilderBase &Builder, llvm::Value &Slots,
                        llvm::Value &Cursor, llvm::Value &Miss);

/// Ends the builder's block with a jump to \p Code, which has the type and the
/// convention of that block's function.
void jumpTo(llvm::IRBuilderBase &Builder, llvm::Value &Code,
            llvm::ArrayRef<llvm::Value *> Arguments);

} // namespace calltailor
