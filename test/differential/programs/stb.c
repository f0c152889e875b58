// Writes, reads, resizes and compresses a picture, and uses stb's containers and formatter.
#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_ds.h>
#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>
#include <stb/stb_sprintf.h>

enum { Side = 48 };
static unsigned char pixels[Side * Side * 4], larger[Side * Side * 16], *file;

static void show(const char *label, const unsigned char *bytes, size_t size) {
  unsigned sum = 0;
  for (size_t at = 0; at < size; ++at)
    sum = sum * 31 + bytes[at];
  char line[96];
  stbsp_snprintf(line, sizeof line, "%-8s %6zu %08x %.3f", label, size, sum, sum / 7.0);
  puts(line);
}

static void append(void *context, void *bytes, int size) {
  (void)context;
  memcpy(arraddnptr(file, size), bytes, size);
}

static void readBack(const char *label) {
  int width = 0, height = 0, channels = 0;
  show(label, file, arrlenu(file));
  unsigned char *decoded = stbi_load_from_memory(file, (int)arrlen(file), &width, &height, &channels, 3);
  show("decoded", decoded, (size_t)width * height * 3);
  stbi_image_free(decoded);
  arrfree(file);
}

int main(void) {
  for (int at = 0; at < Side * Side * 4; ++at)
    pixels[at] = (int)(128 + 100 * stb_perlin_noise3((float)(at % 192) / 16, (float)at / 2048, 0, 0, 0, 0));
  stbi_write_png_to_func(append, NULL, Side, Side, 4, pixels, 0);
  readBack("png");
  stbi_write_jpg_to_func(append, NULL, Side, Side, 3, pixels, 80);
  readBack("jpg");
  stbi_write_tga_to_func(append, NULL, Side, Side, 1, pixels);
  readBack("tga");
  stbi_write_bmp_to_func(append, NULL, Side, Side, 3, pixels);
  readBack("bmp");
  stbir_resize_uint8(pixels, Side, Side, 0, larger, 2 * Side, 2 * Side, 0, 4);
  show("resized", larger, sizeof larger);
  stb_compress_dxt_block(larger, pixels, 1, STB_DXT_HIGHQUAL);
  show("dxt", larger, 16);

  struct {
    int key, value;
  } *counts = NULL;
  for (int at = 0; at < Side * Side; ++at) {
    int key = pixels[at], count = hmget(counts, key);
    hmput(counts, key, count + 1);
  }
  show("counts", (const unsigned char *)counts, hmlenu(counts) * sizeof *counts);
  hmfree(counts);
}
