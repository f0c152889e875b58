#include "llvm-passes/specialize/Engine.h"
#include "ParsedModule.h"

#include "llvm/IR/Verifier.h"

using namespace calltailor;
using namespace llvm;

// It has no marks: the engine does what it is asked.
constexpr const char *Source = R"(
  @text = constant [4 x i8] c"abc\00"
  define i32 @sum(ptr %start, i32 %factor) {
  entry:
    br label %loop
  loop:
    %at = phi ptr [ %start, %entry ], [ %next, %loop ]
    %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
    %byte = load i8, ptr %at
    %wide = zext i8 %byte to i32
    %more = add i32 %sum, %wide
    %next = getelementptr i8, ptr %at, i64 1
    %done = icmp eq i8 %byte, 0
    br i1 %done, label %exit, label %loop
  exit:
    %result = mul i32 %more, %factor
    ret i32 %result
  }
  define i32 @f() {
    %call = call i32 @sum(ptr @text, i32 2)
    ret i32 %call
  }
  define weak void @replaceable(i32 %n) {
    ret void
  })";

static Key withValue(unsigned ArgNo, Constant *Value, Key Known = {}) {
  return Known.add(ArgumentFact::value(ArgNo, *Value));
}

TEST(Engine, SpecializesOneFunctionAndChangesNoCaller) {
  ParsedModule Parsed(Source);
  Engine Copies(Parsed, {10});
  Function &Sum = Parsed.function("sum");
  Key Known = withValue(0, Parsed.M->getNamedGlobal("text"),
                        withValue(1, Parsed.integer(32, 2)));
  Engine::Result Got = Copies.specialize(Sum, Known);
  ASSERT_TRUE(Got.Copy && Got.IsNew);
  Function &Copy = Got.Copy->function();
  EXPECT_EQ(Copy.arg_size(), 0U);
  ASSERT_EQ(Copy.getInstructionCount(), 1U);
  EXPECT_EQ(Copy.front().front().getOperand(0), Parsed.integer(32, 588));
  EXPECT_EQ(cast<CallBase>(Parsed.named("call")).getCalledFunction(), &Sum);
  EXPECT_FALSE(verifyModule(*Parsed.M, &errs()));

  Engine::Result Again = Copies.specialize(Sum, Known);
  EXPECT_TRUE(Again.Copy == Got.Copy && !Again.IsNew);
}

TEST(Engine, RefusesWithAReason) {
  ParsedModule Parsed(Source);
  Engine Copies(Parsed, {1});
  auto Ask = [&](StringRef Name, unsigned ArgNo, unsigned Value) {
    return Copies
        .specialize(Parsed.function(Name),
                    withValue(ArgNo, Parsed.integer(32, Value)))
        .Why;
  };
  EXPECT_EQ(Ask("replaceable", 0, 1).value().Why, Reason::Interposable);
  EXPECT_FALSE(Ask("sum", 1, 1));
  EXPECT_EQ(Ask("sum", 1, 2).value().Why, Reason::TooManyCopies);
}

TEST(Engine, AnotherEngineContinuesAStoredBudget) {
  ParsedModule Parsed(Source);
  Engine Compile(Parsed, {2}), Link(Parsed, {2});
  Key Known = withValue(1, Parsed.integer(32, 1));
  Specialization &Copy =
      *Compile.specialize(Parsed.function("sum"), Known).Copy;
  Compile.Allowance.store(Copy);
  EXPECT_TRUE(Link.specialize(Copy.function(),
                              withValue(0, Parsed.M->getNamedGlobal("text")))
                  .Copy);
  EXPECT_FALSE(Link.specialize(Parsed.function("sum"), Known).Copy);
}
