/* attributes.h: the calltailor attributes as macros, for code that must also
 * compile without the plugin. There they expand to nothing, under any compiler.
 *
 * Define CALLTAILOR_REQUIRE_PLUGIN to make the plugin's absence an error. Code
 * that relies on CALLTAILOR_IMPLEMENTED_BY should: without the plugin, its
 * calls reach the original function.
 */
#ifndef CALLTAILOR_ATTRIBUTES_H
#define CALLTAILOR_ATTRIBUTES_H

/* major * 10000 + minor * 100 + patch. The build takes its version from here.
 */
#define CALLTAILOR_VERSION 200

#if defined(__has_attribute)
#if __has_attribute(always_specialize) && __has_attribute(implemented_by)
#define CALLTAILOR_AVAILABLE 1
#endif
#endif
#ifndef CALLTAILOR_AVAILABLE
#define CALLTAILOR_AVAILABLE 0
#endif

#if CALLTAILOR_AVAILABLE
#define CALLTAILOR_SPECIALIZE __attribute__((always_specialize))
#define CALLTAILOR_MUST_SPECIALIZE __attribute__((must_specialize))
#define CALLTAILOR_JIT_SPECIALIZE __attribute__((jit_specialize))
#define CALLTAILOR_INTERNALIZE __attribute__((internalize))
#define CALLTAILOR_CALLS_ORIGINAL __attribute__((calls_original))
#else
#define CALLTAILOR_SPECIALIZE
#define CALLTAILOR_MUST_SPECIALIZE
#define CALLTAILOR_JIT_SPECIALIZE
#define CALLTAILOR_INTERNALIZE
#define CALLTAILOR_CALLS_ORIGINAL
#endif

/* clang-format off */
/* Runs the statement with `name` as a constant expression that has the low 8
 * bits of `value`, for intrinsics that demand one:
 *   CALLTAILOR_WITH_IMMEDIATE(imm, order, v = _mm_shuffle_epi32(v, imm));
 * It is a switch, of which a copy for a constant `value` keeps one case. */
#define CALLTAILOR_WITH_IMMEDIATE(name, value, statement)                      \
  do {                                                                         \
    switch ((value) & 255) {                                                   \
      CALLTAILOR_CASES_64_(name, 0, statement)                                 \
      CALLTAILOR_CASES_64_(name, 64, statement)                                \
      CALLTAILOR_CASES_64_(name, 128, statement)                               \
      CALLTAILOR_CASES_64_(name, 192, statement)                               \
    }                                                                          \
  } while (0)
#define CALLTAILOR_CASES_64_(name, n, statement)                               \
  CALLTAILOR_CASES_16_(name, n, statement)                                     \
  CALLTAILOR_CASES_16_(name, (n) + 16, statement)                              \
  CALLTAILOR_CASES_16_(name, (n) + 32, statement)                              \
  CALLTAILOR_CASES_16_(name, (n) + 48, statement)
#define CALLTAILOR_CASES_16_(name, n, statement)                               \
  CALLTAILOR_CASES_4_(name, n, statement)                                      \
  CALLTAILOR_CASES_4_(name, (n) + 4, statement)                                \
  CALLTAILOR_CASES_4_(name, (n) + 8, statement)                                \
  CALLTAILOR_CASES_4_(name, (n) + 12, statement)
#define CALLTAILOR_CASES_4_(name, n, statement)                                \
  CALLTAILOR_CASE_(name, n, statement)                                         \
  CALLTAILOR_CASE_(name, (n) + 1, statement)                                   \
  CALLTAILOR_CASE_(name, (n) + 2, statement)                                   \
  CALLTAILOR_CASE_(name, (n) + 3, statement)
#define CALLTAILOR_CASE_(name, n, statement)                                   \
  case n: {                                                                    \
    enum { name = (n) };                                                       \
    statement;                                                                 \
    break;                                                                     \
  }
/* clang-format on */

/* Gives the value, hidden from specialization, so that one call runs the
 * general body: log_line(CALLTAILOR_GENERAL("rare: %d"), code); */
#if !CALLTAILOR_AVAILABLE
#define CALLTAILOR_GENERAL(value) (value)
#elif defined(__cplusplus)
#define CALLTAILOR_GENERAL(value) (::calltailor_::hide((value), 0))
#else
#define CALLTAILOR_GENERAL(value)                                              \
  ((void)0, __extension__(volatile __typeof__((void)0, (value))[]){(value)}[0])
#endif

#ifdef __cplusplus
#define CALLTAILOR_EXTERN_C_ extern "C"
#else
#define CALLTAILOR_EXTERN_C_ extern
#endif

/* C89 and C++98 have no variadic macros. Their compilers do, and keep quiet
 * about them in a system header. */
#if defined(__GNUC__) && defined(__INCLUDE_LEVEL__)
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif
#endif

#if CALLTAILOR_AVAILABLE && defined(__cplusplus)
extern "C++" {
#if defined(__CUDA__) || defined(__HIP__)
#define CALLTAILOR_ANYWHERE_ __attribute__((host, device))
#else
#define CALLTAILOR_ANYWHERE_
#endif
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++11-extensions"
namespace calltailor_ {
template <bool Holds_> struct Only {};
template <> struct Only<true> {
  typedef int Type;
};
/* An object stays where it is. A scalar is copied, since it may be a bit-field
 * or have no definition. */
template <class Object_>
CALLTAILOR_ANYWHERE_ inline Object_ &&
hide(Object_ &&given_,
     typename Only<!__is_scalar(__remove_reference_t(Object_))>::Type) {
  __remove_reference_t(Object_) *volatile hidden_ = __builtin_addressof(given_);
  return static_cast<Object_ &&>(*hidden_);
}
template <class Scalar_>
CALLTAILOR_ANYWHERE_ inline Scalar_ hide(Scalar_ given_, long) {
  Scalar_ volatile hidden_ = given_;
  return hidden_;
}
} /* namespace calltailor_ */
#pragma clang diagnostic pop
}
#endif

/* CALLTAILOR_IMPLEMENT_LIBC(double, sin, (double), mySin); implements a
 * function of the C library, in C or C++. It goes after the library's own
 * header, which may have defined or overloaded the function. */
#if CALLTAILOR_AVAILABLE
#define CALLTAILOR_SPECIALIZE_FOR(...)                                         \
  __attribute__((always_specialize(__VA_ARGS__)))
#define CALLTAILOR_IMPLEMENTED_BY(...)                                         \
  __attribute__((implemented_by(__VA_ARGS__)))
#define CALLTAILOR_STAND_IN_(name) calltailor_implements_##name
#define CALLTAILOR_IMPLEMENT_LIBC(result, name, parameters, ...)               \
  CALLTAILOR_EXTERN_C_ CALLTAILOR_IMPLEMENTED_BY(__VA_ARGS__)                  \
  result CALLTAILOR_STAND_IN_(name) parameters
#elif defined(__GNUC__) || defined(_MSC_VER) ||                                \
    (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L) ||              \
    (defined(__cplusplus) && __cplusplus >= 201103L)
#define CALLTAILOR_SPECIALIZE_FOR(...)
#define CALLTAILOR_IMPLEMENTED_BY(...)
#define CALLTAILOR_IMPLEMENT_LIBC(result, name, parameters, ...)               \
  struct calltailor_implements_##name
#else
#define CALLTAILOR_SPECIALIZE_FOR(value)
#define CALLTAILOR_IMPLEMENTED_BY(function)
#define CALLTAILOR_IMPLEMENT_LIBC(result, name, parameters, function)          \
  struct calltailor_implements_##name
#endif

#endif /* CALLTAILOR_ATTRIBUTES_H */

/* Outside the guard, since another header may have included this one first. */
#if defined(CALLTAILOR_REQUIRE_PLUGIN) && !CALLTAILOR_AVAILABLE
#error "this code needs the calltailor plugin: compile with clang -fplugin="
#endif
