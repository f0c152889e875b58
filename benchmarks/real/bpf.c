// libpcap: two filters from "tcpdump -dd" over Ethernet frames.
#include "bpf_filter.c"

#include "../libraries/driver.h"

// tcp port 80 and (((ip[2:2] - ((ip[0]&0xf)<<2)) - ((tcp[12]&0xf0)>>2)) != 0)
static const struct bpf_insn http[] = {
    {0x28, 0, 0, 0x0000000c},  {0x15, 27, 0, 0x000086dd}, {0x15, 0, 26, 0x00000800}, {0x30, 0, 0, 0x00000017},
    {0x15, 0, 24, 0x00000006}, {0x28, 0, 0, 0x00000014},  {0x45, 22, 0, 0x00001fff}, {0xb1, 0, 0, 0x0000000e},
    {0x48, 0, 0, 0x0000000e},  {0x15, 2, 0, 0x00000050},  {0x48, 0, 0, 0x00000010},  {0x15, 0, 17, 0x00000050},
    {0x28, 0, 0, 0x00000010},  {0x2, 0, 0, 0x00000001},   {0x30, 0, 0, 0x0000000e},  {0x54, 0, 0, 0x0000000f},
    {0x64, 0, 0, 0x00000002},  {0x7, 0, 0, 0x00000005},   {0x60, 0, 0, 0x00000001},  {0x1c, 0, 0, 0x00000000},
    {0x2, 0, 0, 0x00000005},   {0xb1, 0, 0, 0x0000000e},  {0x50, 0, 0, 0x0000001a},  {0x54, 0, 0, 0x000000f0},
    {0x74, 0, 0, 0x00000002},  {0x7, 0, 0, 0x00000009},   {0x60, 0, 0, 0x00000005},  {0x1d, 1, 0, 0x00000000},
    {0x6, 0, 0, 0x0000ffff},   {0x6, 0, 0, 0x00000000},
};
// udp port 53 or (net 10.0.0.0/8 and portrange 1000-2000)
static const struct bpf_insn dns[] = {
    {0x28, 0, 0, 0x0000000c},  {0x15, 0, 6, 0x000086dd},  {0x30, 0, 0, 0x00000014}, {0x15, 0, 34, 0x00000011},
    {0x28, 0, 0, 0x00000036},  {0x15, 31, 0, 0x00000035}, {0x28, 0, 0, 0x00000038}, {0x15, 29, 30, 0x00000035},
    {0x15, 0, 29, 0x00000800}, {0x30, 0, 0, 0x00000017},  {0x15, 0, 7, 0x00000011}, {0x28, 0, 0, 0x00000014},
    {0x45, 5, 0, 0x00001fff},  {0xb1, 0, 0, 0x0000000e},  {0x48, 0, 0, 0x0000000e}, {0x15, 21, 0, 0x00000035},
    {0x48, 0, 0, 0x00000010},  {0x15, 19, 0, 0x00000035}, {0x20, 0, 0, 0x0000001a}, {0x54, 0, 0, 0xff000000},
    {0x15, 3, 0, 0x0a000000},  {0x20, 0, 0, 0x0000001e},  {0x54, 0, 0, 0xff000000}, {0x15, 0, 14, 0x0a000000},
    {0x30, 0, 0, 0x00000017},  {0x15, 2, 0, 0x00000084},  {0x15, 1, 0, 0x00000006}, {0x15, 0, 10, 0x00000011},
    {0x28, 0, 0, 0x00000014},  {0x45, 8, 0, 0x00001fff},  {0xb1, 0, 0, 0x0000000e}, {0x48, 0, 0, 0x0000000e},
    {0x35, 0, 1, 0x000003e8},  {0x25, 0, 3, 0x000007d0},  {0x48, 0, 0, 0x00000010}, {0x35, 0, 2, 0x000003e8},
    {0x25, 1, 0, 0x000007d0},  {0x6, 0, 0, 0x0000ffff},   {0x6, 0, 0, 0x00000000},
};

enum { FRAMES = 1024, SIZE = 96, REPEATS = 20 };
static unsigned char frames[FRAMES][SIZE];

static uint64_t work(void) {
  uint64_t sum = 0;
  const struct bpf_insn *first = DATA(http), *second = DATA(dns);
  for (int repeat = 0; repeat < REPEATS; ++repeat)
    for (int i = 0; i < FRAMES; ++i) {
      unsigned size = opaque(SIZE);
      sum = sum * 3 + pcap_filter(first, frames[i], size, size) + 2 * pcap_filter(second, frames[i], size, size);
    }
  return sum;
}

int main(void) {
  static const int ports[] = {80, 53, 443, 1500};
  for (int i = 0; i < FRAMES; ++i) {
    unsigned char *f = frames[i];
    for (int at = 0; at < SIZE; ++at)
      f[at] = next_random();
    int port = ports[next_random() % 4];
    f[12] = 8, f[13] = 0, f[14] = 0x45, f[20] = f[21] = 0, f[23] = next_random() % 3 ? 6 : 17;
    f[26] = next_random() % 2 ? 10 : 192, f[36] = port >> 8, f[37] = port;
  }
  return measure(work);
}
