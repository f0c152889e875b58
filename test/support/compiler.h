// What a test sees of its own run-time compiler. The library lies in a folder that only this test uses.
#pragma once
#include "common/JitChannel.h"
#include "expect.h"
#include <calltailor/jit.h>

#include <algorithm>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

using calltailor::jit::Channel;

inline Channel *channel() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; getline(maps, line);)
    if (line.find("memfd:calltailor") != std::string::npos)
      return reinterpret_cast<Channel *>(std::stoull(line, nullptr, 16)); // NOLINT(performance-no-int-to-ptr)
  return nullptr;
}

// Those that have ended have no command line.
inline std::vector<int> compilers() {
  Dl_info library;
  dladdr(reinterpret_cast<void *>(calltailor_jit_wait), &library);
  const auto own = std::filesystem::canonical(library.dli_fname).replace_filename("calltailor-compiler");
  std::vector<int> found;
  for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
    std::string command;
    getline(std::ifstream(entry.path() / "cmdline"), command, '\0');
    if (command == own)
      found.push_back(std::stoi(entry.path().filename()));
  }
  return found;
}

template <class Condition> void await(Condition holds) {
  for (int turn = 0; !holds(); ++turn) {
    EXPECT(turn < 60000);
    usleep(1000);
  }
}
