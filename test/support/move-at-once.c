// Linked with --wrap=calltailor_jit_poll, it lets a call wait for the copy of its rest. So under hot=1 even a short loop
// moves while it runs.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern __thread long calltailor_jit_countdown;
void calltailor_jit_wait(void);
void *__real_calltailor_jit_poll(void *site, void *key, void *rest, void *restKey, void *call);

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
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
