// What the files that define routines share.
#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "base/function_ref.h"
#include "gc/access.h"
#include "jit/kernels/kernels.h"
#include "jit/routines/routines.h"
#include "memory_model/shared.h"

namespace weft::jit {

inline constexpr Answer kDeclined{std::nullopt};

// Chosen before the first routine is bound.
struct Processor {
  const kernels::TextKernels* text;
  const kernels::CodingKernels* coding;  // Null below the level of AVX2.
  bool has_sha;
};
inline constinit Processor processor = {};

// ---- Declaring.

void add_system_routines(std::vector<Routine>& routines);
void add_string_routines(std::vector<Routine>& routines);
void add_array_routines(std::vector<Routine>& routines);
void add_big_integer_routines(std::vector<Routine>& routines);
// These need Processor::coding.
void add_coding_routines(std::vector<Routine>& routines);
void add_digest_routines(std::vector<Routine>& routines);
void add_cipher_routines(std::vector<Routine>& routines);
void add_sort_routines(std::vector<Routine>& routines);

template <auto kFunction, typename R, typename... Parameters>
std::optional<Slot> call_with_slots([[maybe_unused]] Slot* cursor, R (*)(Parameters...)) {
  // Braces evaluate left to right.
  R result = std::apply(kFunction, std::tuple<Parameters...>{next_argument<Parameters>(cursor)...});
  if constexpr (std::is_same_v<R, Answer>) {
    return result.bits < 0 ? std::nullopt : std::optional(to_slot(static_cast<int32_t>(result.bits)));
  } else {
    return std::is_same_v<R, Ref> && !result ? std::nullopt : std::optional(to_slot(result));
  }
}

template <auto kFunction>
Routine routine(std::string_view class_name, std::string_view name, std::string_view descriptor,
                Routine::Traits traits = {}) {
  return [&]<typename R, typename... Parameters>(R (*function)(Parameters...)) -> Routine {
    static_assert(sizeof...(Parameters) <= 6, "A leaf call passes only registers");
    return {class_name,
            name,
            descriptor,
            reinterpret_cast<const void*>(function),
            [](Slot* arguments) { return call_with_slots<kFunction>(arguments, kFunction); },
            sizeof...(Parameters),
            std::is_same_v<R, Answer>,
            traits};
  }(kFunction);
}

// ---- Reaching the arguments.

// Routines are bulk operations, as in gc/access.h, and never run under a sanitizer.
template <typename T>
T* elements_of(Ref array) {
  return address_in<T>(array, array_base_offset(sizeof(T)));
}

// In units of T, which need not be the array's own.
template <typename T>
bool holds_units(Ref array, int64_t start, int64_t count) {
  return array && (start | count) >= 0 &&
         (start + count) * int64_t{sizeof(T)} <= int64_t{array_length(array)} << array->klass()->element_shift;
}

// Most strings are so short that reaching a kernel would cost more than the work. Their routines first look at one
// window of bytes: from the place of interest on, or the last that end at `end`, which may begin in the header.
class Window {
 public:
  static constexpr int32_t kBytes = sizeof(__m128i), kSmallestEnd = kBytes - array_base_offset(1);

  Window(int32_t from, int32_t end) : start_(std::min(from, end - kBytes)), before_(from - start_) {}

  __m128i read(Ref array) const {
    return _mm_loadu_si128(address_in<__m128i>(array, int64_t{array_base_offset(1)} + start_));
  }
  // A bit for each byte from `from` on.
  uint32_t bits_of(__m128i matches) const { return static_cast<uint32_t>(_mm_movemask_epi8(matches)) >> before_; }
  int32_t end() const { return start_ + kBytes; }

 private:
  int32_t start_, before_;
};

// An instance field of a library class, which is looked up in the first object that is met.
class LibraryField {
 public:
  constexpr explicit LibraryField(std::string_view name) : name_(name) {}

  size_t offset_in(Ref object) {
    uint32_t offset = offset_.load_relaxed();  // Every thread would find the same.
    return offset != 0 ? offset : look_up(*object->klass());
  }
  Ref of(Ref object) { return load_field<Ref>(object, offset_in(object)); }
  template <typename T>
  T* elements_in(Ref object) {
    return elements_of<T>(of(object));
  }

 private:
  uint32_t look_up(const Class& klass);

  std::string_view name_;
  Shared<uint32_t> offset_ = {};
};

// Memory outside the heap can be a file that has been truncated. If `read` faults, this declines.
Answer read_mapping(FunctionRef<Answer()> read);

// ---- Keeping the time to a safepoint short.

// The elements that may be handled without a pause. The slowest kernel takes about 0.2 ms for so many bytes.
inline constexpr size_t kStep = 128 << 10;

bool may_pause();
void pause_keeping(std::span<Ref> objects);

// False in a leaf. Otherwise a safepoint, after which `objects` are good again.
template <typename... Refs>
bool try_pause(Refs&... objects) {
  if (!may_pause()) return false;
  Ref kept[] = {objects..., nullptr};
  pause_keeping(kept);
  [[maybe_unused]] const Ref* next = kept;
  ((objects = *next++), ...);
  return true;
}

template <size_t kMost, typename Step, typename... Refs>
[[gnu::noinline]] std::optional<size_t> search_in_many_steps(size_t total, Step step, Refs&... objects) {
  for (size_t done = 0;;) {
    size_t count = std::min(kMost, total - done), handled = step(done, count);
    done += handled;
    if (handled < count || done == total) return done;
    if (!try_pause(objects...)) return std::nullopt;
  }
}

// Calls step(done, count) for parts of `total`, with pauses between, until it says that it has handled fewer than
// `count`. Gives how many were handled in all, or nothing if a pause was due in a leaf.
template <size_t kMost = kStep, typename Step, typename... Refs>
[[gnu::always_inline]] inline std::optional<size_t> search_in_steps(size_t total, Step step, Refs&... objects) {
  if (total <= kMost) [[likely]]
    return step(size_t{0}, total);
  return search_in_many_steps<kMost>(total, step, objects...);
}

// The same for a step that handles all it is given. False, with nothing done, if a leaf cannot finish.
template <size_t kMost = kStep, typename Step, typename... Refs>
[[gnu::always_inline]] inline bool work_in_steps(size_t total, Step step, Refs&... objects) {
  if (total <= kMost) [[likely]]
    return step(size_t{0}, total), true;
  auto whole_step = [step](size_t done, size_t count) { return step(done, count), count; };
  return may_pause() && search_in_many_steps<kMost>(total, whole_step, objects...);
}

}  // namespace weft::jit
