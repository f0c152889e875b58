// Frames.h: lets the solver go into a callee without changing the caller. The
// body of a frame is a scratch function that holds one call, inlined by LLVM:
//
//   r = call f(p)       =>       frame(p) { the body of f }
//
// Invariant: copied in place of its call, with the call's arguments for its own
// and a jump for each return and resume, that body does what the callee would.
#pragma once

#include "llvm-passes/evaluate/CursorAnalysis.h"
#include "llvm-passes/evaluate/SpareFrames.h"

#include <deque>

namespace calltailor {

struct Frame {
  llvm::Function *Body;
  /// These are null for the function that is being evaluated.
  Frame *Caller = nullptr;
  llvm::CallBase *Call = nullptr;
  llvm::Function *Callee = nullptr;
  unsigned Depth = 0;

  bool isWithin(const llvm::Function &F) const {
    return Callee == &F || (Caller && Caller->isWithin(F));
  }
};

class Frames {
public:
  Frames(llvm::Function &F, const CursorAnalysis &Cursors, Host &Client,
         BodyLookup BodyOf, SpareFrames &Spares);
  Frames(const Frames &) = delete;
  Frames &operator=(const Frames &) = delete;
  ~Frames();

  Frame &root() { return All.front(); }
  /// Null if the body of \p Callee cannot stand for \p Call, or there is no
  /// room.
  Frame *enter(Frame &Caller, llvm::CallBase &Call, llvm::Function &Callee);
  bool hasEntered(llvm::CallBase &Call, llvm::Function &Callee) const {
    return ByCall.lookup({&Call, &Callee}) != nullptr;
  }
  /// In instructions. No callee changes while there are frames.
  unsigned sizeOf(llvm::Function &Callee) const;
  /// No frame of \p Callee is entered from now on.
  void close(llvm::Function &Callee) { Suitable[&Callee] = false; }
  /// How many frames are those of a recursion.
  unsigned recursiveFrames() const { return RecursiveFrames; }

  /// What CursorAnalysis has seen in place of \p V.
  const llvm::Value &originOf(const llvm::Value &V) const {
    const llvm::Value *Origin = Origins.lookup(&V);
    return *(Origin ? Origin : &V);
  }
  Roles rolesOf(const llvm::Value &V) const {
    return Cursors.rolesOf(originOf(V));
  }

  const CursorAnalysis &Cursors;

private:
  bool isSuitable(llvm::Function &Callee);
  std::optional<FrameBody> makeBody(llvm::CallBase &Model, llvm::Function &Body,
                                    llvm::Constant *Handler, bool IsReused);

  llvm::Function &F;
  Host &Client;
  BodyLookup BodyOf;
  SpareFrames &Spares;
  std::deque<Frame> All;
  /// Those with a recipe become spares in the end.
  llvm::SmallVector<std::pair<std::optional<SpareFrames::Recipe>, FrameBody>, 0>
      Bodies;
  llvm::DenseMap<std::pair<llvm::CallBase *, llvm::Function *>, Frame *> ByCall;
  llvm::DenseMap<llvm::Function *, bool> Suitable;
  mutable llvm::DenseMap<llvm::Function *, unsigned> Sizes;
  llvm::DenseMap<const llvm::Value *, const llvm::Value *> Origins;
  llvm::Constant *Personality = nullptr;
  uint64_t Added = 0;
  unsigned RecursiveFrames = 0;
};

} // namespace calltailor
