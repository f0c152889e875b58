#include "llvm-passes/analysis/KnownMemory.h"
#include "ParsedModule.h"

#include "llvm/Support/FormatVariadic.h"

#include <random>
#include <set>

using namespace calltailor;
using namespace llvm;

TEST(PointerAccesses, FollowsOffsetsIntoCallees) {
  ParsedModule Parsed(R"(
    declare void @unknown(ptr)
    define internal void @set(ptr %p) {
      %field = getelementptr i8, ptr %p, i64 4
      store i16 1, ptr %field
      ret void
    }
    define void @f(ptr %p, ptr %q, i64 %n) {
      %inner = getelementptr i8, ptr %p, i64 8
      call void @set(ptr %inner)
      %any = getelementptr i8, ptr %p, i64 %n
      %read = load i8, ptr %any
      call void @unknown(ptr %q)
      ret void
    })");
  PointerAccessCache Cache;
  const PointerAccesses &All = Cache.of(*Parsed.function("f").getArg(0));
  ASSERT_TRUE(All.Writes.size() == 1 && All.Reads.size() == 1 &&
              All.Escapes.empty());
  EXPECT_EQ(All.Writes[0].begin(), 12);
  EXPECT_EQ(All.Writes[0].end(), 14);
  EXPECT_FALSE(All.Reads[0].isExact());
  EXPECT_EQ(Cache.of(*Parsed.function("f").getArg(1)).Escapes.size(), 1U);
}

TEST(ConstantFolder, FoldsReadsOfConstantMemoryOnly) {
  ParsedModule Parsed(R"(
    @fixed = constant i32 7
    @changing = global i32 7
    @replaceable = weak constant i32 7
    define i32 @f(ptr %p) {
      %read = load i32, ptr %p
      ret i32 %read
    })");
  calltailor::ConstantFolder Folder(Parsed.function("f"), Parsed);
  auto Read = [&](StringRef Name) {
    return Folder.fold(Parsed.named("read"), Parsed.M->getNamedGlobal(Name));
  };
  EXPECT_EQ(Read("fixed"), Parsed.integer(32, 7));
  EXPECT_EQ(Read("changing"), nullptr);
  EXPECT_EQ(Read("replaceable"), nullptr);
}

/// Each block loads a byte, and may then store its number or let the byte
/// escape.
TEST(KnownMemory, KnowsALoadIfOneStoreReachesIt) {
  constexpr int Blocks = 7, Unset = 0, Escaped = -1;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 Random(1);
  for (int Graph = 0; Graph < 500; ++Graph) {
    std::string Text =
        "declare void @unknown(ptr)\n"
        "define void @f(i1 %c) {\n%p = alloca i8\nbr label %b1\n";
    std::array<int, Blocks + 1> Does{}, Left{}, Right{};
    for (int Block = 1; Block <= Blocks; ++Block) {
      Does[Block] = Random() % 12;
      Left[Block] = 1 + Random() % Blocks;
      Right[Block] = Random() % 2 ? Left[Block] : 1 + Random() % Blocks;
      Text += formatv("b{0}:\n%v{0} = load i8, ptr %p\n{1}\nbr i1 %c, label "
                      "%b{2}, label %b{3}\n",
                      Block,
                      Does[Block] == 0 ? "call void @unknown(ptr %p)"
                      : Does[Block] < 5
                          ? formatv("store i8 {0}, ptr %p", Block).str()
                          : "",
                      Left[Block], Right[Block]);
    }
    std::array<std::set<int>, Blocks + 1> Reaching;
    for (std::vector<std::pair<int, int>> Pending{{1, Unset}};
         !Pending.empty();) {
      auto [Block, Last] = Pending.back();
      Pending.pop_back();
      int Next = Last == Escaped || Does[Block] == 0 ? Escaped
                 : Does[Block] < 5                   ? Block
                                                     : Last;
      if (Reaching[Block].insert(Last).second)
        Pending.insert(Pending.end(),
                       {{Left[Block], Next}, {Right[Block], Next}});
    }

    ParsedModule Parsed(Text + "}");
    KnownMemory Known(Parsed.function("f"), {Parsed.function("f"), Parsed});
    for (int Block = 1; Block <= Blocks; ++Block) {
      int Only = Reaching[Block].size() == 1 ? *Reaching[Block].begin() : Unset;
      ASSERT_EQ(Known.constantOf(Parsed.named("v" + std::to_string(Block))),
                Only > 0 ? Parsed.integer(8, Only) : nullptr)
          << Text;
    }
  }
}
