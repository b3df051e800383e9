// Small natives that are too hot for a JNI call.
#include <cmath>

#include "base/clock.h"
#include "objects/java_math.h"
#include "runtime/natives/builtins.h"

namespace weft {
namespace {

template <typename To, typename From>
To same_bits(Thread&, From value) {
  return std::bit_cast<To>(value);
}

template <double (*kFunction)(double)>
double math_function(Thread&, double value) {
  return kFunction(value);
}

double math_power(Thread&, double base, double exponent) { return java::power(base, exponent); }
double square_root(Thread&, double value) { return std::sqrt(value); }
int64_t nano_time(Thread&) { return monotonic_nanos(); }
int64_t current_time_millis(Thread&) { return epoch_nanos() / kNanosPerMilli; }

const BuiltinClass kFloatBuiltins("java/lang/Float", {builtin<same_bits<int32_t, float>>("floatToRawIntBits", "(F)I"),
                                                      builtin<same_bits<float, int32_t>>("intBitsToFloat", "(I)F")});
const BuiltinClass kDoubleBuiltins("java/lang/Double",
                                   {builtin<same_bits<int64_t, double>>("doubleToRawLongBits", "(D)J"),
                                    builtin<same_bits<double, int64_t>>("longBitsToDouble", "(J)D")});
const BuiltinClass kMathBuiltins("java/lang/Math", {builtin<math_function<java::sine>>("sin", "(D)D"),
                                                    builtin<math_function<java::cosine>>("cos", "(D)D"),
                                                    builtin<math_function<java::tangent>>("tan", "(D)D"),
                                                    builtin<math_function<java::exponential>>("exp", "(D)D"),
                                                    builtin<math_function<java::logarithm>>("log", "(D)D"),
                                                    builtin<math_power>("pow", "(DD)D")});
const BuiltinClass kStrictMathBuiltins("java/lang/StrictMath", {builtin<square_root>("sqrt", "(D)D")});
const BuiltinClass kClockBuiltins("java/lang/System", {builtin<nano_time>("nanoTime", "()J"),
                                                       builtin<current_time_millis>("currentTimeMillis", "()J")});

}  // namespace
}  // namespace weft
