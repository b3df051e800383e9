// The functions of java.lang.Math that come from the C library, for the interpreter and compiled code alike. They are
// within an ulp, as Math asks, and several times faster than StrictMath's.
#pragma once

#include <cmath>

namespace weft::java {

inline double sine(double value) { return std::sin(value); }
inline double cosine(double value) { return std::cos(value); }
inline double tangent(double value) { return std::tan(value); }
inline double exponential(double value) { return std::exp(value); }
inline double logarithm(double value) { return std::log(value); }

inline double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  // C gives 1 for these.
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return NAN;
  return std::pow(base, exponent);
}

}  // namespace weft::java
