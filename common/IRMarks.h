// IRMarks.h: the marks that a front end leaves in IR and the passes read.
// These names are public: IR written against them keeps working.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"

#include <optional>
#include <string>

namespace calltailor::marks {

/// Parameter attribute: calls that pass a constant here get a copy.
constexpr llvm::StringLiteral Specialize = "alwaysspecialize";
/// Parameter or function attribute: a call left alone is an error.
constexpr llvm::StringLiteral Must = "calltailor-must";
/// Parameter attribute, beside Specialize: each value gets a copy at run time.
/// A pointer counts if it is frozen, or always if the attribute has ByAddress.
/// With IfFrozen, any other is left out of the key. For a struct it has what
/// setStructKey writes.
constexpr llvm::StringLiteral Jit = "calltailor-jit", ByAddress = "address",
                              IfFrozen = "if-frozen";
/// Attributes in bitcode for a link: the function only looks for a run-time
/// copy, and this one of its calls goes to the general body.
constexpr llvm::StringLiteral EntryTest = "calltailor-entry-test",
                              GeneralBody = "calltailor-general-body";
/// Parameter attribute, beside Jit: this may be a writable state. It has a
/// value if the function is a large machine.
constexpr llvm::StringLiteral State = "calltailor-state";
/// Parameter attribute: the source name, for messages.
constexpr llvm::StringLiteral SourceName = "calltailor-name";
/// Parameter attribute: the argument packs fields of a struct, each of which
/// may be constant without the others.
constexpr llvm::StringLiteral Fields = "calltailor-fields";
/// Function attribute on a declaration: a parameter is marked, but only the
/// definition can tell which IR arguments carry it.
constexpr llvm::StringLiteral Unplaced = "calltailor-marked";
/// Function attribute: direct calls should use a local body.
constexpr llvm::StringLiteral Internalize = "calltailor-internalize";
/// Function attribute: it runs on behalf of implementations, so its calls reach
/// the originals.
constexpr llvm::StringLiteral CallsOriginals = "calltailor-calls-original";
/// Function attribute: it was a coroutine, which no longer shows once it is
/// split.
constexpr llvm::StringLiteral Coroutine = "calltailor-coroutine";
/// Function metadata: !{ptr @scalar, ptr @vector, ...}. With vector forms
/// alone, the scalar one is the function itself.
constexpr llvm::StringLiteral ImplementedBy = "implementedby";
/// Not public: a function attribute beside it, with the front end's !srcloc.
constexpr llvm::StringLiteral AttributePlace = "calltailor-srcloc";
/// In bitcode for a link: metadata on a variable that holds an implementation,
/// as !{!"function", !"operation", !"id"}. The functions whose made-up calls it
/// serves have that id in the attribute whose name is ServedBy and the
/// function's.
constexpr llvm::StringLiteral ForLink = "calltailor.serves",
                              ServedBy = "calltailor-served-";
/// Function metadata: !{!{i32 argument, value, ...}, ...}.
constexpr llvm::StringLiteral ValueLists = "calltailor.values";
/// Function metadata on a kernel with marks, and on the host on its stub: the
/// constants at each launch, as !{!{i32 argument, value, i32 argument, ...},
/// ...}. A last i32 in a row is the threads of its block.
constexpr llvm::StringLiteral Launches = "calltailor.launches";
/// Function attribute on such a kernel: only this file launches it, whatever
/// its linkage says.
constexpr llvm::StringLiteral InternalKernel = "calltailor-internal-kernel";
/// Parameter attribute of a kernel or a stub: the place among the launch's
/// arguments.
constexpr llvm::StringLiteral Position = "calltailor-position";
/// Function metadata on the stub: !{ptr @handle}, by which the host names the
/// kernel.
constexpr llvm::StringLiteral Handle = "calltailor.handle";
/// Function attribute in bitcode for a link: what the compile has spent on the
/// copies of this function's original. See Budget.cpp.
constexpr llvm::StringLiteral Spent = "calltailor-spent";
/// Call attribute in bitcode for a link: the constants that it passes come from
/// a mark, and follow into the callee once the link has its body.
constexpr llvm::StringLiteral Follows = "calltailor-follows";
/// Named metadata: the build has marks, although this module may have none.
constexpr llvm::StringLiteral MarkedBuild = "calltailor.marked-build";
/// Variable attribute: nothing writes to it. The value names the rule that says
/// so.
constexpr llvm::StringLiteral ReadOnly = "calltailor-constant";
/// Not public: the start of a function attribute. Calls in the function reach
/// the original of the implemented function whose name follows.
constexpr llvm::StringLiteral CallsOriginal = "calltailor-within-";
/// Attribute in the bitcode for run time, where no linkage is left to tell: the
/// program's function or constant comes from this very definition unless
/// another library overrides it, or from any build of the same source.
constexpr llvm::StringLiteral Origin = "calltailor-origin", Exact = "exact",
                              SameSource = "same-source";
/// Not public: named metadata that lists the implementations between the steps
/// of one pipeline.
constexpr llvm::StringLiteral Replacements = "calltailor.replacements";

bool has(const llvm::Argument &Arg, llvm::StringRef Attribute);
bool hasMarkedParameter(const llvm::Function &F);
/// Whether \p Arg is part of the key of run-time copies.
bool isKey(const llvm::Argument &Arg);
/// Whether it is, and counts only if it points into frozen memory.
bool countsByFrozenData(const llvm::Argument &Arg);
bool countsIfFrozen(const llvm::Argument &Arg);
/// Up to 8 bytes of a struct that count for a key.
struct KeyField {
  enum Kind : uint8_t { Number, Data, Code };

  uint64_t Offset;
  /// The bits that count, with the first byte lowest. For a pointer, all.
  uint64_t Mask;
  Kind Is;

  /// In bytes, up to the last that counts.
  unsigned size() const { return (llvm::bit_width(Mask) + 7) / 8; }
};
/// For an argument that is a struct, or some bytes of one.
struct StructKey {
  uint64_t Size;
  /// The argument points to those bytes.
  bool IsInMemory;
  llvm::SmallVector<KeyField, 2> Fields{};

  /// Leaves the bytes at the offsets that count. A pointer stays if any of its
  /// bytes does.
  void keepBytes(llvm::function_ref<bool(uint64_t)> Counts);
};
void setStructKey(llvm::Argument &Arg, const StructKey &Key);
std::optional<StructKey> structKeyOf(const llvm::Argument &Arg);

/// Whether calls of \p F run this body, and not another build of its source.
bool isExact(const llvm::Function &F);
bool isKernel(const llvm::Function &F);
/// Whether \p F is the host's function that launches a kernel with marks.
bool isStub(const llvm::Function &F);

/// "parameter 'radius'", or "parameter 2" when the source name is unknown.
std::string describeParameter(const llvm::Argument &Arg);
/// "radius", or "#2" when the source name is unknown.
std::string parameterName(const llvm::Argument &Arg);

void addValueList(llvm::Argument &Arg, llvm::ArrayRef<llvm::Constant *> Values);
/// The listed values. Entries that are malformed or repeated are skipped.
llvm::SmallVector<llvm::Constant *> valueList(const llvm::Argument &Arg);

/// Constants by the number of their argument, in ascending order.
struct Launch {
  /// By argument. The constant of a struct is a packed one, with poison for
  /// unknown bytes, and stands at the first argument that has its position.
  llvm::SmallVector<std::pair<unsigned, llvm::Constant *>, 2> Constants;
  /// Those of a block, or 0.
  unsigned Threads = 0;

  bool operator==(const Launch &Other) const {
    return Constants == Other.Constants && Threads == Other.Threads;
  }
};
void setLaunches(llvm::Function &F, llvm::ArrayRef<Launch> All);
/// Entries that are malformed are skipped.
llvm::SmallVector<Launch> launches(const llvm::Function &F);
std::optional<unsigned> positionOf(const llvm::Argument &Arg);
void setHandle(llvm::Function &Stub, llvm::Constant &Address);
/// Null once nothing refers to it.
llvm::GlobalValue *handleOf(const llvm::Function &Stub);

} // namespace calltailor::marks
