// nanopb: encodes (with -DDECODE: decodes) a small message. reading.pb.[ch] come from reading.proto.
#include "pb_common.c"
#include "pb_encode.c"
#include "pb_decode.c"
#include "reading.pb.c"

#include "../libraries/driver.h"

enum { REPEATS = 1000 };

static Reading make(int i) {
  return (Reading){.id = i * 977,
                   .time = i * 1000003ull,
                   .has_level = i & 1,
                   .level = i,
                   .has_alarm = true,
                   .alarm = i & 2,
                   .place = {i - 500, 7 * i},
                   .battery = i % 100,
                   .has_drift = i % 3,
                   .drift = -i};
}

#ifdef BY_HAND // What a generator would write with nanopb's own primitives.
static bool place(pb_ostream_t *o, const Place *p) {
  return pb_encode_tag(o, PB_WT_VARINT, 1) && pb_encode_svarint(o, p->x) && pb_encode_tag(o, PB_WT_VARINT, 2) &&
         pb_encode_svarint(o, p->y);
}
static bool encode(pb_ostream_t *o, const Reading *r) {
  pb_ostream_t sizing = PB_OSTREAM_SIZING;
  return pb_encode_tag(o, PB_WT_VARINT, 1) && pb_encode_varint(o, r->id) && pb_encode_tag(o, PB_WT_64BIT, 2) &&
         pb_encode_fixed64(o, &r->time) &&
         (!r->has_level || pb_encode_tag(o, PB_WT_32BIT, 3) && pb_encode_fixed32(o, &r->level)) &&
         (!r->has_alarm || pb_encode_tag(o, PB_WT_VARINT, 4) && pb_encode_varint(o, r->alarm)) &&
         pb_encode_tag(o, PB_WT_STRING, 5) && place(&sizing, &r->place) && pb_encode_varint(o, sizing.bytes_written) &&
         place(o, &r->place) && pb_encode_tag(o, PB_WT_VARINT, 6) && pb_encode_varint(o, r->battery) &&
         (!r->has_drift || pb_encode_tag(o, PB_WT_VARINT, 7) && pb_encode_svarint(o, r->drift));
}
#else
#define encode(o, r) pb_encode(o, Reading_fields, r)
#endif

static uint8_t wire[64][64];
static size_t sizes[64];

static uint64_t work(void) {
  uint64_t sum = 0;
  for (int i = 0; i < REPEATS; ++i) {
#ifdef DECODE
    Reading r;
    pb_istream_t in = pb_istream_from_buffer(wire[i & 63], sizes[i & 63]);
    sum = mix(sum, pb_decode(&in, Reading_fields, &r));
    sum = mix(sum, r.id + r.time + r.place.y + r.drift);
#else
    uint8_t bytes[64];
    Reading r = make(opaque(i));
    pb_ostream_t out = pb_ostream_from_buffer(bytes, sizeof bytes);
    sum += encode(&out, &r);
    sum = mix_bytes(sum, bytes, out.bytes_written);
#endif
  }
  return sum;
}

int main(void) {
  for (int i = 0; i < 64; ++i) {
    Reading r = make(i * 15);
    pb_ostream_t out = pb_ostream_from_buffer(wire[i], 64);
    pb_encode(&out, Reading_fields, &r);
    sizes[i] = out.bytes_written;
  }
  return measure(work);
}
