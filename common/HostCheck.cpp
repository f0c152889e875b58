// HostCheck.cpp: stops a program of another LLVM major that loads a plugin.
// It runs before the plugin's other constructors, any of which could crash.
#include "llvm-c/Core.h"
#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>

#pragma weak LLVMGetVersion

[[gnu::constructor(101)]] static void checkHost() {
  unsigned Major = 0;
  if (LLVMGetVersion)
    LLVMGetVersion(&Major, nullptr, nullptr);
  // A program that links LLVM statically need not have the function.
  if (Major == 0 || Major == LLVM_VERSION_MAJOR)
    return;
  std::fprintf(stderr,
               "error: this calltailor plugin is built for LLVM %d, but was "
               "loaded into LLVM %u; use calltailor-%u.so, or Clang %d\n",
               LLVM_VERSION_MAJOR, Major, Major, LLVM_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}
