// SpareFrames.h: the bodies of frames that are not in use. Hundreds of copies
// may enter one prepared body, and inlining it is a quarter of their work.
// Invariant: a spare body does what the one that inlining would give does.
#pragma once

#include "llvm/IR/Instructions.h"

#include <map>
#include <optional>

namespace calltailor {

/// The scratch function of a frame.
struct FrameBody {
  llvm::Function *Scratch;
  /// Its values, each with the one of the callee that it was made from.
  llvm::SmallVector<std::pair<const llvm::Value *, const llvm::Value *>, 0>
      Origins{};
};

class SpareFrames {
public:
  /// All that goes into a body.
  using Recipe = llvm::SmallVector<uintptr_t, 12>;
  /// For \p Call, in a frame of \p Root, if it goes to a \p Prepared body,
  /// which does not change. Nothing if no other call could have the same.
  static std::optional<Recipe> recipeOf(llvm::CallBase &Call,
                                        llvm::Function &Root,
                                        llvm::Function &Prepared,
                                        llvm::Constant *Personality);

  std::optional<FrameBody> take(const Recipe &Wanted);
  void add(const Recipe &MadeBy, FrameBody Body) {
    All.emplace(MadeBy, std::move(Body));
  }
  /// Erases them, before their callees go.
  void clear();

private:
  std::multimap<Recipe, FrameBody> All;
};

} // namespace calltailor
