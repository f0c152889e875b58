// max-clones bounds the copies of one function over the compile and the LTO link together.
// RUN: %cc -O2 -w -fPIC -shared %arg-max-clones=64 %s -o %t.plain
// RUN: %cc -O2 -w -fPIC -shared %arg-max-clones=64 -flto=thin -fuse-ld=lld -Wl,--load-pass-plugin=%passes %s -o %t.lto
// RUN: test $(llvm-objdump -d %t.plain | grep -c 'call.*<item') -le 70
// RUN: test $(llvm-objdump -d %t.lto | grep -c 'call.*<item') -le 70
// RUN: %cc -O2 -w %arg-max-clones=64 -c %s -o %t.o %says "'list' specialized: seen = 1"
int token(void);
void item(int), store(int);

static void list([[always_specialize]] int seen) {
  item(seen);
  if (token() == ',')
    list(seen + 1);
  store(seen);
}
void statement(void) { list(1); }
