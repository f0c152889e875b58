// A kernel of one block with next to no work, so that the time is that of its launch.
#include "../launched/launch.h"

LISTED_KERNEL(store, number, 1, 2, 3) { out[threadIndex()] = in[threadIndex()] * number; }
void launch(BUFFERS, int number) { PICK(store, 1, 2, 3); }
TIMED("a launch alone", launch(in, out, blockSize, unknown(3)))
