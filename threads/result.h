// The outcome of anything that can throw a Java exception. The exception itself waits in Thread::pending_exception.
#pragma once

#include <utility>

#include "base/check.h"

namespace weft {

struct [[nodiscard]] Thrown {};

template <typename T = void>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)), ok_(true) {}
  Result(Thrown) {}
  bool ok() const { return ok_; }
  T value() {
    WEFT_ASSERT(ok_);
    return std::move(value_);
  }

 private:
  T value_{};
  bool ok_ = false;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Thrown) : ok_(false) {}
  bool ok() const { return ok_; }
  void value() const { WEFT_ASSERT(ok_); }

 private:
  bool ok_ = true;
};

}  // namespace weft

// The value of a Result, or else returns Thrown from the enclosing function.
#define TRY(...)                                   \
  ({                                               \
    auto try_result = (__VA_ARGS__);               \
    if (!try_result.ok()) return ::weft::Thrown{}; \
    try_result.value();                            \
  })
