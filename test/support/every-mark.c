// One use of each mark, for tests of the pipeline.
void emit(int);
int fast(int);
[[implemented_by(fast)]] int slow(int);
[[internalize]] __attribute__((noinline)) inline int twice(int x) { return 2 * x; }
extern int twice(int x);

__attribute__((noinline)) static void put([[must_specialize]] const char *text, int digit) {
  for (; *text; ++text)
    emit(*text == '#' ? digit : *text);
}
void label(int digit) { put("row #", slow(digit)), put("# left", twice(digit)); }
