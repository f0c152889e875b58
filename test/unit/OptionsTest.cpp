#include "common/Options.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

#include <gtest/gtest.h>

using namespace calltailor;

TEST(Options, TravelInTheModuleAndTheLastOneHolds) {
  llvm::LLVMContext Context;
  llvm::Module M("m", Context);
  EXPECT_GE(Options::of(M).MaxClones, 1000U);
  for (const char *Setting :
       {"max-clones=5", "internalize=all", "max-clones=7"})
    Options::store(M, Setting);
  EXPECT_EQ(Options::of(M).MaxClones, 7U);
  EXPECT_EQ(Options::of(M).Internalize, Mode::Always);
}

TEST(Options, RejectWhatTheyCannotRead) {
  for (const char *Setting :
       {"max-clones", "max-clones=-1", "max-inline-size=99999999999",
        "internalize=on", "eliminate-calls=all", "colour=red"})
    EXPECT_TRUE(llvm::errorToBool(Options().set(Setting))) << Setting;
}
