#include "llvm-passes/analysis/KnownBytes.h"
#include "ParsedModule.h"

#include <random>

using namespace calltailor;
using namespace llvm;

TEST(KnownBytes, ReadsInTheTargetsByteOrder) {
  for (auto [Order, Expected] :
       {std::pair("e", 0x0304), std::pair("E", 0x0102)}) {
    ParsedModule Parsed(std::string("target datalayout = \"") + Order + "\"");
    KnownBytes Bytes(*Parsed.integer(32, 0x01020304),
                     Parsed.M->getDataLayout());
    EXPECT_EQ(Bytes.read(0, Type::getInt16Ty(Parsed.Context)),
              Parsed.integer(16, Expected));
  }
}

TEST(KnownBytes, AnAddressIsKnownOnlyWhole) {
  ParsedModule Parsed("@g = global i8 0");
  GlobalVariable *Address = Parsed.M->getNamedGlobal("g");
  KnownBytes Bytes(16, Parsed.M->getDataLayout(), Parsed.Context);
  Bytes.write(4, *Address);
  EXPECT_EQ(Bytes.read(4, Address->getType()), Address);
  EXPECT_FALSE(Bytes.slice(0, 8).hasValues());
  Bytes.fill(11, 1, 0);
  EXPECT_FALSE(Bytes.knows(4, 1));
}

TEST(KnownBytes, ActsAsAnArrayOfBytesWould) {
  constexpr int Size = 24, Unknown = -1, Unset = -2;
  ParsedModule Parsed("");
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 Random(1);
  KnownBytes Bytes(Size, Parsed.M->getDataLayout(), Parsed.Context),
      Blank = Bytes;
  std::vector<int> Model(Size, Unknown);
  for (int Step = 0; Step < 3000; ++Step) {
    int Offset = static_cast<int>(Random() % (Size + 8)) - 6,
        Length = 1 + Random() % 7;
    int Kind = Random() % 4, First = Random() % 3;
    if (Kind == 0)
      Bytes.forget(Offset, Length);
    else if (Kind == 1)
      Bytes.leaveUnset(Offset, Length);
    else if (Kind == 2)
      Bytes.fill(Offset, Length, First);
    else
      Bytes.write(Offset,
                  *ConstantDataArray::getString(
                      Parsed.Context, StringRef("abcdefg", Length), false));
    for (int At = std::max(Offset, 0); At < std::min(Offset + Length, Size);
         ++At)
      Model[At] = std::array{Unknown, Unset, First, 'a' + At - Offset}[Kind];

    KnownBytes Singly = Blank;
    for (int At = 0; At < Size; ++At) {
      ASSERT_EQ(Bytes.knows(At, 1), Model[At] != Unknown);
      if (Model[At] == Unset)
        Singly.leaveUnset(At, 1);
      else if (Model[At] != Unknown)
        Singly.write(At, *Parsed.integer(8, Model[At]));
    }
    ASSERT_EQ(Bytes.toConstant(), Singly.toConstant());
    ASSERT_EQ(
        KnownBytes(*Bytes.toConstant(), Parsed.M->getDataLayout()).toConstant(),
        Bytes.toConstant());
  }
}
