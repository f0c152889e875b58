#include "ParsedModule.h"
#include "llvm-passes/evaluate/Transfer.h"

#include <random>

using namespace calltailor;
using namespace llvm;

constexpr const char *Machine = R"(
  declare void @unknown(ptr)
  define void @f(i32 %x, i32 %y, ptr %p, ptr %q) {
    %a = alloca [4 x i32]
    %b = alloca [4 x i32]
    %sum = add i32 %x, %y
    %less = icmp ult i32 %x, %y
    %pick = select i1 %less, ptr %p, ptr %q
    %at = getelementptr i32, ptr %p, i32 %x
    %before = load i32, ptr %at
    store i32 %sum, ptr %pick
    %after = load i32, ptr %q
    %same = icmp eq ptr %p, %q
    call void @unknown(ptr %q)
    %last = load i32, ptr %a
    ret void
  })";

namespace {

class Lattice : public testing::Test {
protected:
  AbstractValue number() {
    return Random() % 4 == 0
               ? AbstractValue()
               : AbstractValue::constant(Parsed.integer(32, Random() % 2));
  }
  AbstractValue pointer() {
    AbstractValue Result = AbstractValue::address(*Objects[Random() % 2]);
    Result.Low = Result.High = static_cast<int64_t>(4 * (Random() % 3));
    return Result;
  }
  AbstractMemory memory() {
    AbstractMemory Result = Empty;
    for (Value *Object : Objects) {
      for (int64_t Offset = 0; Offset < 16; Offset += 4)
        Result.write(*Object, {Offset, 4, number()});
      if (Random() % 8 == 0)
        Result.escape(AbstractValue::address(*Object));
    }
    return Result;
  }
  bool same(const AbstractMemory &A, const AbstractMemory &B) {
    Type *Word = Type::getInt32Ty(Parsed.Context);
    for (Value *Object : Objects)
      for (int64_t Offset = 0; Offset < 16; Offset += 4)
        if (A.hasEscaped(*Object) != B.hasEscaped(*Object) ||
            !A.read(*Object, Offset, Word, AnyStore)
                 .saysSameAs(B.read(*Object, Offset, Word, AnyStore)))
          return false;
    return true;
  }

  ParsedModule Parsed{Machine};
  Function &F = Parsed.function("f");
  std::array<Value *, 2> Objects{&Parsed.named("a"), &Parsed.named("b")};
  uint64_t Copied = 0;
  AbstractMemory Empty{F.getDataLayout(), Copied};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 Random{1};
};

} // namespace

TEST_F(Lattice, JoinIsCommutativeAndIdempotent) {
  for (int Turn = 0; Turn < 500; ++Turn) {
    AbstractMemory A = memory(), B = memory(), AB = A, BA = B, AA = A;
    bool Changed = AB.meet(B);
    BA.meet(A);
    EXPECT_TRUE(same(AB, BA));
    EXPECT_EQ(Changed, !same(AB, A));
    EXPECT_FALSE(AA.meet(A) || AB.meet(A) || AB.meet(B));

    AbstractValue X = number(), Y = number(), P = pointer();
    EXPECT_TRUE(A.meet(X, Y).saysSameAs(A.meet(Y, X)));
    EXPECT_TRUE(A.meet(X, X).saysSameAs(X) && A.meet(P, P).saysSameAs(P));
  }
}

TEST_F(Lattice, TransferIsMonotone) {
  Premises Given;
  unsigned Known = 0;
  for (int Turn = 0; Turn < 500; ++Turn) {
    Transfer More(F, Given, Parsed), Less(F, Given, Parsed);
    More.restart(memory());
    Less.restart(More.Memory);
    Less.Memory.meet(memory());
    for (Argument &Arg : F.args()) {
      auto Any = [&] {
        return Arg.getType()->isPointerTy() ? pointer() : number();
      };
      AbstractValue One = Any();
      More.define(Arg, One);
      Less.define(Arg, Random() % 2 == 0 ? One : Less.Memory.meet(One, Any()));
    }
    for (Instruction &I : drop_begin(F.front(), 2)) {
      AbstractValue Strong = More.run(I).Value, Weak = Less.run(I).Value;
      Known += Weak.isKnown() ? 1 : 0;
      EXPECT_TRUE(!Weak.isKnown() || Strong.saysSameAs(Weak))
          << I.getName().str() << " in turn " << Turn;
    }
  }
  EXPECT_GT(Known, 500U);
}
