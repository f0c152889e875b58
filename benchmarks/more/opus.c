// Opus without intrinsics: encodes half a second of speech. The marks list the orders of its filters.
#include "../libraries/driver.h"

#include <math.h>
#include <opus.h>

enum { PACKETS = 25, STEP = 960 };
static short sound[PACKETS * STEP];

static uint64_t work(void) {
  uint64_t sum = 0;
  OpusEncoder *encoder = opus_encoder_create(48000, 1, OPUS_APPLICATION_VOIP, NULL);
  opus_encoder_ctl(encoder, OPUS_SET_BITRATE(16000));
  opus_encoder_ctl(encoder, OPUS_SET_SIGNAL(OPUS_SIGNAL_VOICE));
  for (int at = 0; at < PACKETS; ++at) {
    unsigned char packet[1500];
    sum = mix_bytes(sum, packet, opus_encode(encoder, sound + at * STEP, STEP, packet, sizeof packet));
  }
  opus_encoder_destroy(encoder);
  return sum;
}

int main(void) {
  for (int at = 0; at < PACKETS * STEP; ++at)
    sound[at] = 6000 * sin(at * 0.031) + 3000 * sin(at * 0.173) * sin(at * 0.0004) + (int)(next_random() % 200) - 100;
  return measure(work);
}
