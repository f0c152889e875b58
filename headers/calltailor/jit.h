/* jit.h: frozen memory and settings, for parameters marked jit_specialize.
 *
 * A marked data pointer counts only if it points into frozen memory, and then
 * all that it reaches there is constant. A write to frozen memory faults.
 * These functions are in libcalltailor-rt.so. They act the same without the
 * plugin, and any thread may call them.
 */
#ifndef CALLTAILOR_JIT_H
#define CALLTAILOR_JIT_H

#include <calltailor/attributes.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Applies settings such as "log,hot=1000", which CALLTAILOR_JIT overrides, and
 * starts the compiler. Afterwards the library opens no file and starts no
 * process, so the program may enter a sandbox. The child of a fork calls this
 * again to get a compiler of its own. Returns 0, or nonzero for an unknown word
 * or a compiler that cannot start. An ordinary program need not call it. */
int calltailor_jit_start(const char *settings);
/* Returns once each key that is hot has its copy or its refusal. */
void calltailor_jit_wait(void);

/* A read-only copy, aligned for any type of that size, up to a page. Null if
 * memory ran out, or if data is null and size is not 0. A size of 0 gives a
 * pointer to no bytes. */
const void *calltailor_freeze(const void *data, size_t size);
/* Frees what calltailor_freeze gave, and the code made from it. No call may
 * read it any more. Any other pointer, null included, is ignored. */
void calltailor_release(const void *frozen);

/* An arena is for trees and other data with pointers into itself. The functions
 * that take one ignore null. */
typedef struct calltailor_arena calltailor_arena;

/* Null if memory ran out. */
calltailor_arena *calltailor_arena_create(void);
/* Zeroed, and aligned as by malloc; a size of 0 gives a pointer of its own.
 * Null if memory ran out, or once the arena is frozen. */
void *calltailor_arena_allocate(calltailor_arena *arena, size_t size);
/* Makes all of it read-only, in place. A second call does nothing. */
void calltailor_arena_freeze(calltailor_arena *arena);
/* Frees it, frozen or not, and the code made from it. No call may read it
 * any more. */
void calltailor_arena_release(calltailor_arena *arena);

#ifdef __cplusplus
}
#if __cplusplus >= 201103L
extern "C++" {
#include <calltailor/jit.hpp>
}
#endif
#endif

#endif /* CALLTAILOR_JIT_H */
