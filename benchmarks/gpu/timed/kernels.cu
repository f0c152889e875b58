// One build of one file of kernels. SOURCE is the file and BUILD the column. SPACE keeps the builds' names apart.
#include "timed.h"

#define JOIN(a, b) a##b
#define NUMBERED(name, number) JOIN(name, number)
#define TIMED(row, ...)                                                                                                \
  static const bool NUMBERED(timed, __COUNTER__) = addTimed(row, BUILD, [](BUFFERS) { __VA_ARGS__; });

namespace SPACE {
#include SOURCE
} // namespace SPACE
