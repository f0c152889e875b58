// jit.hpp: C++ types that own frozen memory. <calltailor/jit.h> includes this.
// Where memory runs out they throw std::bad_alloc, or abort without exceptions.
#include <calltailor/jit.h>

#ifndef CALLTAILOR_JIT_HPP
#define CALLTAILOR_JIT_HPP

#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#if __cplusplus >= 201703L && defined(__has_include)
#if __has_include(<memory_resource>)
#include <memory_resource>
#endif
#endif

// The names follow the standard library's.
// NOLINTBEGIN(readability-identifier-naming)
namespace calltailor {
namespace detail {

template <class T> T *checked(T *memory) {
#ifdef __cpp_exceptions
  return memory ? memory : throw std::bad_alloc();
#else
  if (!memory)
    std::abort();
  return memory;
#endif
}

struct releaser {
  void operator()(const void *data) const { calltailor_release(data); }
  void operator()(calltailor_arena *arena) const {
    calltailor_arena_release(arena);
  }
};

} // namespace detail

/// A frozen copy of one object or of an array.
template <class T> class frozen {
  static_assert(std::is_trivially_copyable<T>::value,
                "freezing copies bytes; build other types in an arena");

public:
  frozen() = default;
  explicit frozen(const T &value) : frozen(std::addressof(value), 1) {}
  frozen(const T *values, size_t count)
      : values_(static_cast<const T *>(detail::checked(
            count > static_cast<size_t>(-1) / sizeof(T)
                ? nullptr
                : calltailor_freeze(values, count * sizeof(T))))),
        count_(count) {}

  const T *get() const { return values_.get(); }
  const T *data() const { return get(); }
  size_t size() const { return values_ ? count_ : 0; }
  const T *begin() const { return get(); }
  const T *end() const { return get() + size(); }
  const T &operator*() const { return *get(); }
  const T *operator->() const { return get(); }
  const T &operator[](size_t index) const { return get()[index]; }
  explicit operator bool() const { return get() != nullptr; }

private:
  std::unique_ptr<const T, detail::releaser> values_;
  size_t count_ = 0;
};

/// Objects in an arena are never destroyed, since a destructor would write.
class arena {
public:
  arena() : arena_(detail::checked(calltailor_arena_create())) {}

  /// It fails as if memory had run out once the arena is frozen.
  void *allocate(size_t size, size_t alignment = alignof(max_align_t)) {
    size_t room = size + (alignment > alignof(max_align_t) ? alignment : 0);
    void *memory = detail::checked(
        room < size ? nullptr : calltailor_arena_allocate(get(), room));
    return std::align(alignment, size, memory, room);
  }
  template <class T, class... Arguments> T *make(Arguments &&...arguments) {
    return construct<T>(allocate(sizeof(T), alignof(T)),
                        std::is_constructible<T, Arguments...>(),
                        std::forward<Arguments>(arguments)...);
  }
  void freeze() { calltailor_arena_freeze(get()); }
  calltailor_arena *get() const { return arena_.get(); }

private:
  template <class T, class... Arguments>
  static T *construct(void *at, std::true_type, Arguments &&...arguments) {
    return ::new (at) T(std::forward<Arguments>(arguments)...);
  }
  template <class T, class... Arguments>
  static T *construct(void *at, std::false_type, Arguments &&...fields) {
    return ::new (at) T{std::forward<Arguments>(fields)...};
  }

  std::unique_ptr<calltailor_arena, detail::releaser> arena_;
};

#ifdef __cpp_lib_memory_resource
/// Lets std::pmr containers allocate in an arena. It frees nothing.
class arena_resource final : public std::pmr::memory_resource {
public:
  explicit arena_resource(arena &memory) : memory_(&memory) {}

private:
  void *do_allocate(size_t size, size_t alignment) override {
    return memory_->allocate(size, alignment);
  }
  void do_deallocate(void *, size_t, size_t) override {}
  bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }

  arena *memory_;
};
#endif

} // namespace calltailor
// NOLINTEND(readability-identifier-naming)

#endif // CALLTAILOR_JIT_HPP
