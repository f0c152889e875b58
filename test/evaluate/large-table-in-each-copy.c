// A plain loop over a 1 MB constant table, which stays a loop, adds little to the compile time (plain Clang: 0.03 s).
// UNSUPPORTED: sanitized
// RUN: ulimit -t 10 && %cc -O2 -c %s -o %t.o %says "'checksum' specialized"
static const unsigned char table[1 << 20] = {1, 2, 3};
__attribute__((noinline)) static unsigned checksum(unsigned h, [[always_specialize]] unsigned factor) {
  for (unsigned i = 0; i < sizeof table; ++i)
    h = h * factor + table[i];
  return h;
}
#define FOUR(n) h = checksum(checksum(checksum(checksum(h, n), n + 2), n + 4), n + 6);
unsigned all(unsigned h) { FOUR(31) FOUR(41) FOUR(51) FOUR(61) return h; }
