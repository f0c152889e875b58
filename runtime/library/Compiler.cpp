#include "runtime/library/Compiler.h"

#include "common/Limits.h"

#include <cstdlib>
#include <utility>

namespace calltailor::jit {
namespace {

class Reader final : public Request {
public:
  Reader(std::mutex &Mutex, FrozenMemory &Memory, EngineStack &Stack)
      : Mutex(Mutex), Memory(Memory), Stack(Stack) {}

  Blocks frozenAt(uint64_t Address) override {
    Lock Held(Mutex);
    FrozenMemory::Place Found = Memory.frozenAt(Address);
    if (!Found.Owner)
      return {};
    Read.insert(Found.Owner);
    return {Found.Owner->Frozen.data(), Found.Owner->Frozen.size()};
  }
  [[noreturn]] void abandon(const char *Why) override {
    Fatal = Why;
    Stack.abandon();
  }

  std::set<std::shared_ptr<Arena>> Read;
  std::string Fatal;

private:
  std::mutex &Mutex;
  FrozenMemory &Memory;
  EngineStack &Stack;
};

} // namespace

bool Compiler::waitForTurn(Lock &Held) {
  Clock::time_point End = (IsBusy ? BusySince : Clock::now()) +
                          std::chrono::seconds(limits::CallPatience);
  return Changed.wait_until(Held, End) == std::cv_status::no_timeout;
}

std::string Compiler::whyNever(const Site &At) const {
  auto Found = Engines.find(At.LLVMMajor);
  return Found == Engines.end() || !Stopped.empty() ? Stopped
                                                    : Found->second.Refusal;
}

/// Handlers run in reverse order, and ours must come before the destructor of
/// each variable that LLVM has made so far. It makes them at their first use.
void Compiler::renewExitHandler() {
  constexpr unsigned Most = 1000;
  if (ExitHandlers < Most && std::atexit(AtExit) == 0)
    ++ExitHandlers;
}

bool Compiler::takeTurn(Lock &Held, const std::function<void()> &Work) {
  IsBusy = true;
  BusySince = Clock::now();
  Held.unlock();
  bool HasEnded = Stack.run(Work);
  Held.lock();
  IsBusy = false;
  Changed.notify_all();
  if (!HasEnded)
    Stopped = "the engine has failed: out of memory";
  return HasEnded;
}

Compiler::Outcome Compiler::compile(Lock &Held, FrozenMemory &Memory,
                                    const Site &At, const uint64_t *Key) {
  if (Bytes >= limits::RunTimeMemory)
    return {{},
            "the copies in this process have reached their budget of " +
                std::to_string(limits::RunTimeMemory >> 20) + " MiB"};
  Reader Asked(*Held.mutex(), Memory, Stack);
  Asked.At = &At;
  Asked.Key = Key;
  Asked.Reserved = Memory.Space.range();
  Asked.Explains = Wishes.Logs;
  Asked.WritesPerfMap = Wishes.WritesPerfMap;
  LoadedEngine Engine = Engines[At.LLVMMajor];
  auto Got = std::make_unique<Compiled>();
  Clock::time_point Start = Clock::now(), Loaded = Start;
  takeTurn(Held, [&] {
    if (!Engine.Functions) {
      renewExitHandler();
      Engine = loadEngine(Folder, At.LLVMMajor);
      renewExitHandler();
      Loaded = Clock::now();
    }
    if (Engine.Functions)
      Engine.Functions->Compile(Asked, *Got);
    renewExitHandler();
  });
  Engines[At.LLVMMajor] = Engine;
  if (!Asked.Fatal.empty())
    Stopped = "the engine has failed: " + Asked.Fatal;

  Outcome Result{{Got->Code, Got->Handle, Got->Bytes, {}, {}}, Got->Message};
  using std::chrono::duration_cast, std::chrono::microseconds;
  Result.Loading = duration_cast<microseconds>(Loaded - Start);
  Result.Compiling = duration_cast<microseconds>(Clock::now() - Loaded);
  for (const std::shared_ptr<Arena> &One : Asked.Read) {
    Result.Made.Read.insert(One.get());
    Result.IsStale |= One->IsReleased;
  }
  if (Got->Handle)
    Makers[Got->Handle] = Engine.Functions;
  Bytes += Got->Bytes;
  return Result;
}

void Compiler::discard(const Copy &Unused) {
  Bytes -= Unused.Bytes;
  Discarded.insert(Makers.extract(Unused.Handle));
}

void Compiler::collect(Lock &Held) {
  while (isFree() && Stopped.empty() && !Discarded.empty())
    takeTurn(Held, [Unused = std::exchange(Discarded, {})] {
      for (auto [Handle, Maker] : Unused)
        Maker->Free(Handle);
    });
}

void Compiler::stop(Lock &Held) {
  Stopped = "the process is exiting";
  Changed.wait_for(Held, std::chrono::seconds(limits::ProcessPatience),
                   [&] { return !IsBusy; });
}

void Compiler::beforeFork(Lock &Held) {
  ++Forks;
  Changed.wait_for(Held, std::chrono::seconds(limits::ProcessPatience),
                   [&] { return !IsBusy; });
}

void Compiler::afterFork(bool IsChild) {
  if (!IsChild) {
    --Forks;
    return Changed.notify_all();
  }
  // Its waiters are in the parent, and destroying it would wait for them.
  new (&Changed) std::condition_variable;
  Forks = 0;
  if (IsBusy)
    Stopped = "the process was forked during a compile";
  IsBusy = false;
}

} // namespace calltailor::jit
