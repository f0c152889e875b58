// A program that has set itself up forbids opening files, as packet filters and decoders do. Once it has called
// calltailor_jit_start, a marked function does not get it killed, and still gets its copy.
// RUN: %cc -O2 %s %jit -o %t && %t
#include "expect.h"
#include <calltailor/jit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static bool compiled;
NOINLINE static int matches([[jit_specialize]] const char *letters, char c) {
  compiled = FOLDED(*letters);
  for (; *letters; ++letters)
    if (*letters == c)
      return 1;
  return 0;
}

int main() {
  const char *letters = calltailor_freeze("aeiou", 6);
  EXPECT(calltailor_jit_start("") == 0);
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){6, rules}) == 0);
  for (int call = 0; call < 1000000; ++call)
    EXPECT(matches(letters, OPAQUE('e')));
  calltailor_jit_wait();
  EXPECT(matches(letters, OPAQUE('e')) && compiled);
}
