// Linked with --wrap for both functions, it lets a call wait for the copy of its rest, and a virtual machine for that
// of its paths. So under hot=1 even a short loop moves while it runs.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern __thread long calltailor_jit_countdown;
void calltailor_jit_wait(void);
void *__real_calltailor_jit_poll(void *site, void *key, void *rest, void *restKey, void *call);
void *__real_calltailor_jit_enter(void *machine, void *key);

void *__wrap_calltailor_jit_poll(void *site, void *key, void *rest, void *restKey, void *call) {
  static __thread long polls;
  void *code = __real_calltailor_jit_poll(site, key, rest, restKey, call);
  if (code || !rest || ++polls > 5000) {
    calltailor_jit_countdown = polls > 5000 ? 10000 : calltailor_jit_countdown;
    return code;
  }
  calltailor_jit_wait();
  return __real_calltailor_jit_poll(site, key, rest, restKey, call);
}

void *__wrap_calltailor_jit_enter(void *machine, void *key) {
  static __thread long entries;
  if (++entries <= 5000)
    calltailor_jit_wait();
  return __real_calltailor_jit_enter(machine, key);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
