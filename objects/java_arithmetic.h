// Java's arithmetic (JVMS 2.8 and 6.5), where C++ differs or is undefined. T is int32_t, int64_t, float or double.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::java {

// Integers wrap, which in C++ only unsigned ones do.
template <typename T>
constexpr auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<std::make_unsigned_t<T>>(value);
  else
    return value;
}

template <typename T>
constexpr T add(T left, T right) {
  return static_cast<T>(wrapping(left) + wrapping(right));
}
template <typename T>
constexpr T subtract(T left, T right) {
  return static_cast<T>(wrapping(left) - wrapping(right));
}
template <typename T>
constexpr T multiply(T left, T right) {
  return static_cast<T>(wrapping(left) * wrapping(right));
}
template <typename T>
constexpr T negate(T value) {
  return static_cast<T>(-wrapping(value));
}
template <typename T>
constexpr T bit_and(T left, T right) {
  return left & right;
}
template <typename T>
constexpr T bit_or(T left, T right) {
  return left | right;
}
template <typename T>
constexpr T bit_xor(T left, T right) {
  return left ^ right;
}

// An integer divisor is not zero.
template <typename T>
constexpr T divide(T left, T right) {
  if constexpr (std::is_integral_v<T>)
    return right == -1 ? negate(left) : left / right;
  else
    return left / right;
}
template <typename T>
constexpr T remainder(T left, T right) {
  if constexpr (std::is_integral_v<T>)
    return right == -1 ? 0 : left % right;
  else
    return static_cast<T>(__builtin_fmod(left, right));
}

template <typename T>
constexpr int shift_distance(int32_t distance) {
  return distance & (8 * sizeof(T) - 1);
}
template <typename T>
constexpr T shift_left(T value, int32_t distance) {
  return value << shift_distance<T>(distance);
}
template <typename T>
constexpr T shift_right(T value, int32_t distance) {
  return value >> shift_distance<T>(distance);
}
template <typename T>
constexpr T shift_right_unsigned(T value, int32_t distance) {
  return static_cast<T>(wrapping(value) >> shift_distance<T>(distance));
}

// kUnordered is the result if either is NaN.
template <typename T, int32_t kUnordered = 0>
constexpr int32_t compare(T left, T right) {
  if (left > right) return 1;
  if (left == right) return 0;
  return left < right ? -1 : kUnordered;
}

// From floating point to an integer, this saturates and takes NaN to zero.
template <typename To, typename From>
constexpr To convert(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    if (__builtin_isnan(value)) return 0;
    if (value >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
    if (value <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
  }
  return static_cast<To>(value);
}

}  // namespace weft::java
