#include "llvm-passes/specialize/HandlerKeys.h"

#include "llvm-passes/specialize/ArgumentFacts.h"
#include "llvm-passes/specialize/Follow.h"
#include "llvm-passes/support/Calls.h"

#include "llvm/Analysis/ConstantFolding.h"

#include <cmath>
#include <map>
#include <set>

using namespace llvm;

namespace calltailor {

/// For a handler that only reads a few bytes around the cursor.
static std::optional<ArgumentFact>
bytesAround(Constant &Cursor, Argument &Formal, KnownMemory &Memory) {
  const DataLayout &Layout = Formal.getParent()->getDataLayout();
  const PointerAccesses &Uses = Memory.Accesses.of(Formal);
  Pointee At = pointeeOf(Cursor, Layout);
  auto *Data = dyn_cast<GlobalVariable>(At.Base);
  int64_t Begin = 0, End = 1;
  Align Needed;
  if (!Data || !Uses.onlyReads() ||
      Cursor.getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  for (const Access &Read : Uses.Reads) {
    if (!Read.isExact() || !Read.Load)
      return std::nullopt;
    Begin = std::min(Begin, Read.begin());
    End = std::max(End, Read.end());
    Needed = std::max(Needed, Read.Load->getAlign());
  }
  if (End - Begin > limits::OwnObjectSize ||
      Needed > Data->getPointerAlignment(Layout))
    return std::nullopt;
  Begin -= static_cast<int64_t>(static_cast<uint64_t>(At.Offset + Begin) %
                                Needed.value());
  KnownBytes Bytes(End - Begin, Layout, Cursor.getContext());
  Bytes.leaveUnset(0, End - Begin);
  for (const Access &Read : Uses.Reads) {
    Constant *Found = ConstantFoldLoadFromConst(
        constantContentsOf(*Data), Read.Load->getType(),
        APInt(Layout.getIndexTypeSizeInBits(Cursor.getType()),
              At.Offset + Read.begin(), /*isSigned=*/true),
        Layout);
    if (!Found)
      return std::nullopt;
    if (!isa<UndefValue>(Found)) // Past the end, where this call does not read.
      Bytes.write(Read.begin() - Begin, *Found);
  }
  if (!Bytes.knows(0, Bytes.size()) ||
      !Memory.Folder.canInitialize(*Bytes.toConstant(), *Data->getParent()))
    return std::nullopt;
  return ArgumentFact::object(Formal.getArgNo(), *Bytes.toConstant(), -Begin,
                              Needed);
}

Key fullKeyOf(CallBase &Call, KnownMemory &Memory, Payoffs &Gains) {
  auto Steers = [&](const Access &Read) {
    return !Read.Load || Gains.of(*Read.Load, /*IsData=*/true) > 0;
  };
  Key Known;
  for (Argument &Formal : directCallee(Call)->args()) {
    Constant *C = Memory.constantOf(*Call.getArgOperand(Formal.getArgNo()));
    bool IsData = C && pointsToData(*C);
    if ((C && !isWorthKnowing(*C)) || Gains.of(Formal, IsData || !C) == 0)
      continue;
    std::optional<ArgumentFact> Fact =
        IsData ? bytesAround(*C, Formal, Memory) : std::nullopt;
    if (!Fact)
      Fact = findFact(Call, Formal.getArgNo(), Formal, Memory,
                      {Steers, /*MayChange=*/true, /*WantsNumbers=*/true});
    if (Fact)
      Known.add(*Fact);
  }
  return Known;
}

/// The argument that saves least for each copy that it causes.
static unsigned leastUseful(ArrayRef<Key *> Keys, Function &Handler,
                            Payoffs &Gains) {
  std::pair<double, unsigned> Least(HUGE_VAL, 0);
  for (Argument &Formal : Handler.args()) {
    std::set<std::optional<ArgumentFact>> Facts;
    for (const Key *One : Keys) {
      const ArgumentFact *Fact = One->find(Formal.getArgNo());
      Facts.insert(Fact ? std::optional(*Fact) : std::nullopt);
    }
    if (Facts.size() > 1)
      Least = std::min(Least, {Gains.of(Formal, /*IsData=*/true) /
                                   static_cast<double>(Facts.size()),
                               Formal.getArgNo()});
  }
  return Least.second;
}

void coarsen(ArrayRef<Key *> Keys, Function &Handler, Payoffs &Gains) {
  SmallVector<Key *> Open(Keys);
  std::set<Key> Settled;
  for (;;) {
    std::map<Key, size_t> Calls;
    for (const Key *One : Open)
      ++Calls[*One];
    if (Settled.size() + Calls.size() <= limits::HandlerCopies)
      return;
    // A frequent key stays as it is, while there is room for the others.
    erase_if(Open, [&](const Key *One) {
      if (Calls[*One] * limits::HandlerCopies >= Keys.size() &&
          Calls[*One] > 1 && Settled.size() < limits::HandlerCopies / 2)
        Settled.insert(*One);
      return Settled.count(*One) > 0;
    });
    if (Settled.size() + count_if(Calls,
                                  [&](const auto &One) {
                                    return !Settled.count(One.first);
                                  }) <=
        limits::HandlerCopies)
      return;
    unsigned Dropped = leastUseful(Open, Handler, Gains);
    for (Key *One : Open)
      One->forget(Dropped);
  }
}

} // namespace calltailor
