// Lua 5.4's VM on one function whose byte code is constant data. -DDUMP prints that byte code.
#include "lvm-edited.c"
#include "lauxlib.h"

#include "../libraries/driver.h"

enum { REPEATS = 300 };
static const char source[] = "return function(n) local steps = 0 for i = 1, n do local v = i while v ~= 1 do if v % 2 "
                             "== 0 then v = v // 2 else v = 3 * v + 1 end steps = steps + 1 end end return steps end";
static const Instruction code[] = {
    0x7fff8081, 0x80000101, 0x00000180, 0x80000201, 0x0008814a, 0x00050300, 0x0080833d, 0x800006b8, 0x00060399,
    0x09000330, 0x007f03bd, 0x80000138, 0x0006031c, 0x0c000330, 0x800001b8, 0x01060398, 0x08018330, 0x80070315,
    0x068003af, 0x80010095, 0x068000af, 0x7ffff7b8, 0x00090149, 0x000200c8, 0x00010147,
};
static lua_State *state;

static const Instruction *known_code(void) { return DATA(code); }

void luaV_execute(lua_State *L, CallInfo *ci) {
  if (ci->u.l.savedpc == known_code())
    execute(L, ci, known_code());
  else
    execute(L, ci, NULL);
}

static uint64_t work(void) {
  lua_pushvalue(state, -1), lua_pushinteger(state, REPEATS), lua_call(state, 1, 1);
  uint64_t steps = lua_tointeger(state, -1);
  lua_pop(state, 1);
  return steps;
}

int main(void) {
  state = luaL_newstate();
  luaL_dostring(state, source);
  Proto *p = clLvalue(s2v(state->top - 1))->p;
#ifdef DUMP
  for (int i = 0; i < p->sizecode; ++i)
    printf("0x%08x,%c", p->code[i], i % 8 == 7 || i + 1 == p->sizecode ? '\n' : ' ');
  return 0;
#endif
  if (p->sizecode * sizeof *code != sizeof code || memcmp(p->code, code, sizeof code))
    return puts("the byte code is stale"), 1;
  p->code = (Instruction *)known_code();
  return measure(work);
}
