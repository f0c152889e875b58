// KnownMemory.h: finds the constants that a function holds in memory, without
// changing the function and without any optimization having run on it.
#pragma once

#include "llvm-passes/analysis/ConstantFolder.h"
#include "llvm-passes/analysis/KnownBytes.h"
#include "llvm-passes/analysis/ReachingWrites.h"

#include "llvm/ADT/SetVector.h"

namespace calltailor {

/// An address is Remainder plus some multiple of Modulus.
struct KnownAlignment {
  llvm::Align Modulus;
  uint64_t Remainder = 0;

  KnownAlignment plus(int64_t Offset) const {
    return {Modulus, (Remainder + Offset) % Modulus.value()};
  }
};

/// For how long the bytes behind a pointer argument are what they were on
/// entry.
enum class Lasting : uint8_t {
  Throughout,
  /// No other pointer leads to the object.
  UntilWrittenHere,
  UntilAnyWrite,
};

struct PointeeFacts {
  llvm::Constant *Bytes = nullptr;
  KnownAlignment Alignment;
  Lasting Holds = Lasting::Throughout;
  /// If set, a list of !tbaa tags. The bytes are right only for loads that
  /// stores of these types cannot change.
  llvm::MDNode *IgnoredStores = nullptr;

  bool holdFor(llvm::MDNode *LoadType, llvm::Function &F, Host &Client) const;
};
using ArgumentContents = llvm::SmallDenseMap<llvm::Argument *, PointeeFacts>;

/// Valid until an instruction of the function is erased or its CFG changes.
class KnownMemory {
public:
  KnownMemory(llvm::Function &F, ConstantFolder Folder,
              ArgumentContents Arguments = ArgumentContents());

  /// The constant that \p V always is, or null.
  llvm::Constant *constantOf(llvm::Value &V);

  /// What is known of the bytes of \p V, which may pack several fields.
  KnownBytes bytesOf(llvm::Value &V);

  /// The size of an object whose contents may be known, or 0.
  int64_t sizeOf(llvm::Value &Base) const;
  KnownAlignment alignmentOf(Pointee From) const;
  /// The \p Size bytes at \p From just before \p At runs. With \p Type, they
  /// are right only for loads with that !tbaa.
  KnownBytes before(llvm::Instruction &At, Pointee From, int64_t Size,
                    llvm::MDNode *Type = nullptr) {
    return bytesAt({At, /*IsAfter=*/false}, From, Size, Type);
  }
  /// Those of them that also keep their value while \p Call runs.
  KnownBytes throughout(llvm::CallBase &Call, Pointee From, int64_t Size,
                        llvm::MDNode *Type = nullptr) {
    return bytesAt({Call, /*IsAfter=*/true}, From, Size, Type);
  }

  /// The value whose store has set a field for as long as \p Call runs, or
  /// null.
  llvm::Value *storedThroughout(llvm::CallBase &Call, Pointee Field,
                                llvm::Type *Ty);
  /// Whether every byte behind a pointer argument is known and never changes.
  bool isWholeObject(llvm::Value &Base) const;
  /// The !tbaa tags of the stores to \p Base whose place is not known.
  llvm::SmallSetVector<llvm::Metadata *, 4> doubtfulStores(llvm::Value &Base);
  bool neverChanges(llvm::Value &Base) const {
    return !llvm::isa<llvm::AllocaInst>(Base) &&
           Arguments.lookup(llvm::dyn_cast<llvm::Argument>(&Base)).Holds ==
               Lasting::Throughout;
  }

  PointerAccessCache Accesses;
  const ConstantFolder Folder;

private:
  llvm::Constant *compute(llvm::Instruction &I);
  KnownBytes bytesAt(ReachingWrites::Moment Then, Pointee From, int64_t Size,
                     llvm::MDNode *Type);
  llvm::SmallVector<ReachingWrites::Span>
  lastWrites(ReachingWrites::Moment Then, Pointee From, int64_t Size,
             llvm::MDNode *Type = nullptr);
  KnownBytes writtenBy(const Access &Write, int64_t Begin, int64_t Size);
  llvm::DominatorTree &dominators();

  llvm::Function &F;
  const llvm::DataLayout &Layout;
  ArgumentContents Arguments;
  bool ReturnsTwice;
  std::optional<llvm::DominatorTree> Dominators;
  llvm::DenseMap<llvm::Value *, llvm::SmallSetVector<llvm::Metadata *, 4>>
      Doubtful;
  std::map<std::pair<llvm::Value *, llvm::MDNode *>, ReachingWrites> Writes;
  llvm::DenseMap<llvm::Value *, llvm::Constant *> Computed;
  unsigned Depth = 0, NestedReplays = 0;
};

} // namespace calltailor
