#include "clang-plugin/MarksFile.h"

#include <gtest/gtest.h>
#include <random>

using namespace calltailor;

static std::string firstMessage(const std::string &Text) {
  std::vector<std::string> Messages = RuleSet().parse("m", Text);
  return Messages.empty() ? "" : Messages.front();
}

TEST(MarksFile, ReadsEveryPartOfARule) {
  RuleSet Set;
  ASSERT_TRUE(
      Set.parse("m", "\xEF\xBB\xBF# note\r\n[ always_specialize ]\r\n\r\n"
                     " fun: a::b* = n ( 1, -2,Red ) # why\r"
                     "fun:T::operator==  =x\n[internalize]\nfun:T::operator[]")
          .empty());
  ASSERT_EQ(Set.rules().size(), 3U);
  const Rule &First = *Set.matching("a::bc").at(0);
  EXPECT_EQ(First.Line, 4U);
  EXPECT_EQ(First.Parameter.text(), "n");
  EXPECT_EQ(First.Values, (std::vector<llvm::StringRef>{"1", "-2", "Red"}));
  EXPECT_EQ(Set.matching("T::operator==").at(0)->Parameter.text(), "x");
  EXPECT_EQ(Set.matching("T::operator[]").at(0)->Does, Rule::Kind::Internalize);
  EXPECT_TRUE(Set.matching("a::c").empty());
}

TEST(MarksFile, NamesTheLineOfEachMistake) {
  for (const char *Line :
       {"fn f", "fun:f", "fun:=n", "fun:f=", "fun:f=a,b", "fun:f=n(",
        "fun:f=n()", "fun:f=n(1,,2)", "fun:f(int)=n", "fun:[a=n", "src:x.c",
        "[specialize]", "fun:f\xC2\xA0=n", "fun:f=n=m"})
    EXPECT_EQ(
        firstMessage(std::string("[always_specialize]\n") + Line).substr(0, 5),
        "m:2: ")
        << Line;
  EXPECT_EQ(firstMessage("fun:f=n").substr(0, 5), "m:1: ");
  EXPECT_EQ(firstMessage("[internalize]\nfun:f=n").substr(0, 5), "m:2: ");
}

TEST(MarksFile, NamesThatLookAlikeMatch) {
  RuleSet Set;
  ASSERT_TRUE(Set.parse("m", "[internalize]\nfun:T::operator ( )\n"
                             "fun:T::operator [ ]\nfun:T::operator  new[]\n"
                             "fun:cafe\xCC\x81\nfun:th\xC3\xA9")
                  .empty());
  for (const char *Name :
       {"T::operator()", "T::operator[]", "T::operator new[]", "caf\xC3\xA9",
        "cafe\xCC\x81", "the\xCC\x81"})
    EXPECT_EQ(Set.matching(Name).size(), 1U) << Name;
  EXPECT_TRUE(Set.matching("cafe").empty());
}

TEST(MarksFile, KeepsVariablesAndFunctionsApart) {
  RuleSet Set;
  ASSERT_TRUE(
      Set.parse("m",
                "[constant]\nglobal: table_*\n[internalize]\nfun:table_size")
          .empty());
  EXPECT_EQ(Set.matching("table_size", /*IsVariable=*/true).at(0)->Line, 2U);
  EXPECT_EQ(Set.matching("table_size").at(0)->Line, 4U);
  EXPECT_TRUE(Set.matching("table_of").empty());
  for (const char *Text : {"[constant]\nfun:f", "[internalize]\nglobal:g",
                           "[constant]\nglobal:g=1"})
    EXPECT_EQ(firstMessage(Text).substr(0, 5), "m:2: ") << Text;
}

TEST(MarksFile, RefusesByName) {
  EXPECT_NE(firstMessage(std::string("[\0a\0", 4)).find("UTF-16"),
            std::string::npos);
  EXPECT_NE(
      firstMessage(std::string(MaxMarksFileBytes + 1, '\n')).find("8 MiB"),
      std::string::npos);
}

TEST(MarksFile, TheIndexFindsWhatTryingEveryRuleWould) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 Random(1);
  auto Word = [&](const std::vector<std::string> &Parts) {
    std::string Text;
    for (size_t Left = 1 + Random() % 9; Left > 0; --Left)
      Text += Parts[Random() % Parts.size()];
    return Text;
  };
  std::string Text = "[internalize]\n";
  for (int Count = 0; Count < 300; ++Count)
    Text += "fun:" + Word({"a", "b", "a", "b", "ab", "*", "?", "[ab]"}) + "\n";
  RuleSet Set;
  ASSERT_TRUE(Set.parse("m", Text).empty());
  for (int Count = 0; Count < 300; ++Count) {
    std::string Name = Word({"a", "b"});
    std::vector<const Rule *> Expected;
    for (const Rule &Any : Set.rules())
      if (Any.Function.match(Name))
        Expected.push_back(&Any);
    EXPECT_EQ(Set.matching(Name), Expected) << Name;
  }
}
