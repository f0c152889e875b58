// protobuf-c: packs a small message that was built elsewhere. reading.pb-c.[ch] come from reading.proto.
#include "protobuf-c/protobuf-c.c"
#include "reading.pb-c.c"

#include "../libraries/driver.h"

static uint64_t work(void) {
  uint64_t sum = 0;
  for (int n = 0; n < 1000; ++n) {
    int i = opaque(n);
    Place place = PLACE__INIT;
    Reading r = READING__INIT;
    place.x = i - 500, place.y = 7 * i;
    r.id = i * 977, r.time = i * 1000003ull, r.has_level = i & 1, r.level = i, r.has_alarm = 1, r.alarm = i & 2;
    r.place = &place, r.battery = i % 100, r.has_drift = i % 3, r.drift = -i;
    uint8_t bytes[64];
    const Reading *volatile handed = &r;
    sum = mix_bytes(sum, bytes, reading__pack(handed, bytes));
  }
  return sum;
}

int main(void) { return measure(work); }
