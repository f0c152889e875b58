#include "llvm-passes/support/InlineAssembly.h"

#include "gtest/gtest.h"

using namespace calltailor;

TEST(InlineAssembly, RefusesWhatDefinesAName) {
  for (const char *Text :
       {"once: nop", "nop; .Lonce : nop", "1: once: nop", "/* x */ a$$b:",
        "\"two words\": nop", "at_${0:c}: nop", ".macro m\n.endm",
        "\t.MACRO m a\n.endm", ".purgem m", ".equiv seven, 7", "seven == 7",
        ".lcomm buffer, 8", ".macro a\n.endm\n.macro b\n.endm\n.purgem a"})
    EXPECT_TRUE(whyNotRepeat(Text)) << Text;
}

TEST(InlineAssembly, AcceptsWhatCanBeRepeated) {
  for (const char *Text :
       {"", "1: jmp 1b", ".Lloop${:uid}: nop", "movq %fs:0, $0",
        "mov eax, fs:[0]", "# note: a comment", ".set count, count + 1",
        ".macro m\n.endm\nm\n.purgem m", ".macro m${:uid}\n.endm",
        ".comm shared, 4", ".ifndef once\nonce:\n.macro m\n.endm\n.endif",
        "ld.shared::cta.u32 $0, [$1];",
        ".pushsection .notes\n.long 1f\n.popsection\n1:"})
    EXPECT_FALSE(whyNotRepeat(Text)) << Text;
}
