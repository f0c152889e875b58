// Limits.h: the passes' bounds on time, memory and size, each with its reason.
// Past a limit the product knows less or leaves a call; it is never wrong.
#pragma once

#include <cstdint>

namespace calltailor::limits {

// The budget. Each unit of max-clones buys this much.

/// Instructions in the copies of one function.
constexpr uint64_t SizePerClone = 1000;
/// Fewer of them where a recursion asks: it can do so without end, while other
/// calls were all written by someone.
constexpr uint64_t RecursiveSizePerClone = 40;
/// Copying costs time even where most of the body then folds away, so one in
/// this many of the original's instructions is charged too.
constexpr unsigned CopiedPerCharged = 32;
/// Copies in the module that other copies ask for. They can multiply along a
/// chain of functions, each of which stays within its own budget.
constexpr uint64_t DerivedPerClone = 3;
/// Instructions in the copies of functions that have no mark.
constexpr uint64_t FollowedSizePerClone = 100;
/// So many copies of each function are outside the module's budget, and so many
/// of a recursion are kept once it has run out.
constexpr uint64_t FirstFewCopies = 8;

// Repetition. Each round can uncover more, but less than the one before.

/// Rounds of specializing and inlining, before the rest is reported.
constexpr unsigned SpecializeRounds = 8;
/// Rounds of finding the targets of indirect calls and inlining them.
constexpr unsigned FlattenRounds = 8;
/// Rounds of LLVM's folding passes on one copy.
constexpr unsigned FoldRounds = 4;
/// Instructions in each piece of a long block that is cut.
constexpr unsigned BlockLength = 400;

// Known memory.

/// Larger objects are not searched for constants.
constexpr int64_t ObjectSize = 1 << 20;
/// A longer stretch of unset or equal bytes is not stored for a copy.
constexpr int64_t BlankBytes = 1024;
/// Offsets and sizes beyond this count as unknown, so that sums cannot wrap.
constexpr int64_t AccessExtent = int64_t(1) << 40;
/// Accesses that are taken over from one callee. They multiply along a chain.
constexpr unsigned AccessesPerCallee = 4096;
/// The depth of calls through which a pointer is followed.
constexpr unsigned AccessCallDepth = 16;
/// The stack slots of unoptimized code through which a pointer is followed.
constexpr unsigned PointerSlots = 8;
/// The depth of instructions and copies behind one constant, for our own stack.
constexpr unsigned ValueDepth = 32;
/// Copies between objects would otherwise be replayed exponentially often.
constexpr unsigned NestedReplays = 256;
/// Arithmetic on addresses does not fold, so it would double with each copy.
constexpr unsigned ConstantExpressionDepth = 6;
/// Constants that are searched for a label. A table's first entry tells.
constexpr unsigned LabelSearch = 1024;
/// Constants that are searched, at each call, for data in another file.
constexpr unsigned ForeignDataSearch = 1024;
/// Values that are searched for the parameter that an argument comes from.
constexpr unsigned SourceSearch = 32;

// The stack, in bytes.

/// What may be added to each level of a recursion.
constexpr uint64_t FrameInRecursion = 128;
/// What arrays may keep for longer than the source says, elsewhere.
constexpr uint64_t RevealedArrays = 1024;
/// A copy's own object doubles the stack that an argument by value takes.
constexpr int64_t OwnObjectSize = 256;

// Evaluation.

/// The two budgets of one function: the instructions that the solver runs, with
/// more for each address of marked data that it reads, and the size that it
/// emits. Past them, what is not solved goes to the fallback.
constexpr uint64_t SolvedSteps = 1000000, StepsPerRead = 1000,
                   EvaluatedSize = 250000;
/// The steps that a file may spend on states that are not emitted. After that,
/// a function gets only a few, and those that take it through its general code.
constexpr uint64_t WastedSteps = 1000000, FewSteps = 20000,
                   StepsToFinish = 200000;
/// Beside those few, what each instruction of a function without marked data
/// may take while its own tables are tried as data.
constexpr uint64_t StepsPerInstruction = 30;
/// To enter an instruction of a callee takes as long as the first, and a state
/// that is emitted makes up for the second.
constexpr uint64_t StepsPerEntered = 10, StepsPerState = 200;
/// The size that a file may emit. After that, only modest growth is accepted.
constexpr uint64_t EmittedPerFile = 2000000;
/// The cells of local objects that the states of one function may hold.
constexpr uint64_t SolvedCells = 4000000;
/// So much growth is accepted whenever a dispatch goes. For more, the loop must
/// save one instruction for every few that it still runs.
constexpr uint64_t ModestGrowth = 4000, RemainingPerSaved = 8;
/// The values that a stack depth or the like may take while the same data is
/// read.
constexpr uint64_t ValuesAtOneCursor = 4;
/// The tests of a byte that one function may have tabulated, each of which
/// takes 256 folds and bytes, and how deep such a test may be.
constexpr unsigned ByteTests = 64, ByteTestDepth = 10;
/// The callees that one function takes in: their depth, their instructions in
/// all, the stack of each, and those of a recursion for each address read.
constexpr uint64_t FrameDepth = 64, EnteredSize = 50000, EnteredFrame = 32768,
                   FramesPerRead = 8;
/// Code of up to so many instructions costs less in a copy than a way around
/// it.
constexpr uint64_t SmallHelper = 100;
/// Resume points: all that are saved, the structs and the fields of each that
/// one state knows, and the bytes that a library may have scanned.
constexpr uint64_t SavedCursors = 512, OpenRecords = 4, RecordEntries = 16,
                   ScannedBytes = 16;
/// The resume points that may be saved before any data has been read.
constexpr uint64_t FirstCursors = 32;
/// A constant follows into a callee if each instruction that a call saves pays
/// for this many in the copy.
constexpr double CopiedPerSaved = 200;
/// It does not follow past an edge that is this much rarer than an even share.
constexpr unsigned ColdEdge = 50;
/// A loop that only counts, or only reads, is written out up to these sizes.
/// Beyond them the vectorizer and the instruction cache prefer the loop.
constexpr uint64_t CountedIterations = 256, ReadingIterations = 128,
                   CountedSize = 2000;
/// Local arrays of more bytes will not live in registers.
constexpr uint64_t RegisterArray = 1024;
/// Blocks that are searched for a use or a return that must follow.
constexpr unsigned BlocksAhead = 8;

// Sharing.

/// With more calls than this, the copies of an interpreter share its handlers.
/// Text that outgrows the instruction cache is slower than the general loop.
constexpr uint64_t InLineCalls = 8;
/// The least instructions of a handler, with and without a loop, and the most
/// of all handlers of a function, which may overlap.
constexpr uint64_t LoopingHandler = 24, StraightHandler = 150,
                   HandlersSize = 50000;
/// The copies of one handler.
constexpr uint64_t HandlerCopies = 8;
/// One part in so many of an estimate of size may be wrong.
constexpr uint64_t SizeDoubt = 4;
/// The smallest piece that is worth a way into a function's rare part, and the
/// size of a routine that does one floating-point operation in software.
constexpr uint64_t RarePiece = 100, SoftFloatRoutine = 200;
/// Splitting that part off may add one part in so many to the whole. The aim is
/// a twentieth, but on processors with floating point and wide registers the
/// added code was measured at twice its estimate.
constexpr uint64_t SplitShare = 40, SoftFloatSplitShare = 20;
/// The instructions that ThinLTO is asked to import from one file, for one
/// constant.
constexpr uint64_t ImportedSize = 30000;

// Calls.

/// The blocks that are searched for the trap that makes a call an error path.
constexpr unsigned ErrorPathBlocks = 32;
/// A kernel must gain by its own copy of a shared callee of over so many
/// instructions, if all such copies would add one part in so many to the
/// module.
constexpr uint64_t SharedCallee = 100, SharedGrowth = 20;
/// A callee of one kernel counts as shared if it has more calls than this.
constexpr uint64_t RepeatedCalls = 4;
/// An indirect call with more targets is no slower than the tests for them.
constexpr unsigned IndirectTargets = 16;
/// Values and table entries that are looked at for one indirect call.
constexpr unsigned IndirectValues = 1024;
/// A body of up to this many instructions is no larger than a wrapper.
constexpr unsigned WrapperSize = 12;
/// About the largest body that LLVM's inliner copies into several callers.
constexpr uint64_t InlinedSize = 60;
/// From this size on, a call costs next to nothing beside the body that it
/// runs.
constexpr uint64_t SharedForcedSize = 500;
/// The part of max-inline-size that a module may spend on exponential growth.
constexpr uint64_t ExponentialShare = 4;
/// A kernel keeps its calls, without a trial, beside a callee of more
/// instructions than this and than one part in so many of max-inline-size.
/// Compiling it again in each kernel would multiply the time and the code.
constexpr uint64_t TriedCallee = 8000, TriedShare = 3;
/// Bytes of a copy or fill that are cheaper in place than in a call, when
/// optimizing for speed and for size.
constexpr uint64_t InPlaceBytes = 128, InPlaceBytesForSize = 32;

// Kernel launches.

/// Copies of one host function in which the constants at a launch are sought.
constexpr unsigned LaunchingCopies = 4096;
/// How deep helpers are entered on the way to a launch, and how many from one
/// function.
constexpr unsigned LauncherDepth = 8, Launchers = 4096;
/// The same for the expressions behind one argument.
constexpr unsigned GuessDepth = 64, GuessSteps = 4096;
/// The fields of one struct that a launch tests.
constexpr uint64_t LaunchFields = 64;
/// How many pointers deep a kernel's address is followed through memory.
constexpr unsigned AddressDepth = 3;
/// Values that are looked at to prove one the same in all threads.
constexpr unsigned UniformSearch = 256;

// Specializing at run time.

/// The instructions of callees, and the bytes of one constant, that a program
/// carries as bitcode for each marked function. The rest is called or read.
constexpr uint64_t EmbeddedSize = 30000, EmbeddedConstant = 1 << 18;
/// The words of a struct that count for a key. The rest stay run-time values.
constexpr unsigned KeyWords = 1024;
/// The callees of a marked function in which its turns are counted.
constexpr unsigned CountedCallees = 32;
/// The places in one function at which a running call may move to a copy.
constexpr unsigned PollPlaces = 64;
/// The frozen bytes that one compile takes in, and those of them that it
/// searches for pointers. More are read at run time.
constexpr uint64_t SnapshotBytes = 256 << 20, SearchedBytes = 16 << 20;
/// Instructions that one compile hands to LLVM, whose time they decide.
constexpr uint64_t RunTimeSize = 100000;
/// LLVM writes out no loop of more turns, even once it is vectorized.
constexpr unsigned UnrolledTurns = 4096;

// Counting, in calls and turns of loops.

/// A key is hot after so many. Each compile that is wasted doubles that for its
/// function, so many times at most.
constexpr uint32_t HotCount = 100000, MostCaution = 10;
/// A thread reports after about so many, or after the second while it waits for
/// a copy. A report takes as long as some twenty turns.
constexpr uint64_t SamplePeriod = 1024, BusyPeriod = 64;
/// A call gets a copy for its rest once it alone is so many times as long as
/// makes a key hot. A shorter one would end before that copy is ready.
constexpr uint64_t LongCall = 8;

// Virtual machines.

/// The loads by which a marked state may reach the code that it runs.
constexpr unsigned StateLoads = 3;
/// A loop that loads its cursor in more places keeps it in memory, and would
/// look for a copy at nearly each step. The pins are numbered in 16 bits.
constexpr unsigned MachineReloads = 16, MachinePins = 1024;
/// Each station is a second way into the general loop, and LLVM takes long for
/// many. These are the jumps that get one, all of them, and the values at all.
constexpr unsigned MachineJumps = 40, MachineStations = 128,
                   MachineWidth = 2500;
/// A cursor in memory looks for a copy only when it has moved back, or on by
/// more bytes.
constexpr uint64_t NearStep = 256;
/// The instructions and stack bytes of a helper whose paths are recorded with
/// the loop's own.
constexpr uint64_t MachineHelper = 500, MachineHelperFrame = 64;
/// The instructions that all of them may add, and then their own helpers.
constexpr uint64_t MachineGrowth[] = {8000, 5000};
/// With more instructions, a copy with all paths is slower, and takes longer to
/// compile, than one with those that have run.
constexpr unsigned LargeMachine = 2000;
/// With fewer handlers, one shared jump is predicted as well as many.
constexpr unsigned ThreadedCases = 8;
/// The instructions of a dispatch that is copied, and the operands of phis that
/// its copies may add. The back end copies one that fewer handlers share.
constexpr uint64_t ThreadedSize = 32, ThreadedOperands = 120000,
                   SharedDispatch = 17;
/// A machine is hot after so many stations in its general loop, for each call
/// or turn that makes a key hot.
constexpr uint64_t MachineHeat = 4;
/// It reports after so many while it waits for a copy.
constexpr uint64_t MachineBusyPeriod = 256;
/// A sample is so many bursts of so many stations, with so many between them.
constexpr uint64_t SampleBursts = 128, BurstLength = 64, BurstGap = 512;
/// The records of one machine. A channel's message has a byte for each.
constexpr uint32_t MachineRecords = 1 << 15;
/// A sample brings a copy if one in so many of its events is new. Otherwise the
/// machine needs twice as long to get hot again, so many times at most.
constexpr uint64_t RareNews = 2000, MachinePatience = 6;
/// An entry with less than this share of a sample stays with the copy that it
/// has.
constexpr uint64_t RareEntry = 4096;
/// A copy takes no further entry once it has so many contexts. There are one or
/// two for each guest instruction. The first copy is smaller, so that it comes
/// soon, and each later one may be as large as those before it together.
constexpr uint64_t MachineContexts = 800, FirstContexts = 256;
/// The targets that one guest call or return is tested for.
constexpr uint64_t GuessedTargets = 4;
/// A copy finds one of more entries by their hash.
constexpr uint64_t ComparedEntries = 4;
/// A loop in a copy is vectorized or unrolled if it has had so many turns.
constexpr unsigned LongLoop = 8;

// The memory of the run-time library.

/// The copies of one function, and the keys that wait for the compiler.
constexpr unsigned RunTimeCopies = 1024, WaitingKeys = 4096;
/// Bytes that all copies in a process hold.
constexpr uint64_t RunTimeMemory = 64 << 20;
/// Once so many bytes of copies are unwanted but may be running, new copies
/// count their calls, so that they can be freed.
constexpr uint64_t LostCode = 1 << 20;
/// The compiles for which an unwanted copy stays after its last call has ended.
constexpr uint64_t GraceCompiles = 256;
/// A copy or a library that has no call for so long is idle.
constexpr uint64_t IdleMilliseconds = 100;
/// One frozen allocation.
constexpr uint64_t FrozenBytes = uint64_t(1) << 40;

// The run-time compiler's process.

/// The defaults of max-seconds and max-megabytes, for one compile.
constexpr uint32_t CompileSeconds = 60, CompileMegabytes = 2048;
constexpr uint64_t EngineStack = 32 << 20;
/// The seconds after which an idle worker ends, and gives back LLVM's memory.
constexpr long WorkerSeconds = 30;
/// The milliseconds until a silent compiler counts as lost, and until one that
/// lacked a descriptor or memory is started again.
constexpr uint64_t CompilerPatience = 5000, RestMilliseconds = 1000;
/// After so many losses in a row, no other is started.
constexpr unsigned CompilerLosses = 3;

} // namespace calltailor::limits
