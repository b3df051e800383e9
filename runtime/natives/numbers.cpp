// Small natives that are too hot for a JNI call.
#include <cmath>

#include "base/clock.h"
#include "runtime/natives/builtins.h"

namespace weft {
namespace {

template <typename To, typename From>
To same_bits(Thread&, From value) {
  return std::bit_cast<To>(value);
}

double square_root(Thread&, double value) { return std::sqrt(value); }
int64_t nano_time(Thread&) { return monotonic_nanos(); }
int64_t current_time_millis(Thread&) { return epoch_nanos() / kNanosPerMilli; }

const BuiltinClass kFloatBuiltins("java/lang/Float", {builtin<same_bits<int32_t, float>>("floatToRawIntBits", "(F)I"),
                                                      builtin<same_bits<float, int32_t>>("intBitsToFloat", "(I)F")});
const BuiltinClass kDoubleBuiltins("java/lang/Double",
                                   {builtin<same_bits<int64_t, double>>("doubleToRawLongBits", "(D)J"),
                                    builtin<same_bits<double, int64_t>>("longBitsToDouble", "(J)D")});
const BuiltinClass kStrictMathBuiltins("java/lang/StrictMath", {builtin<square_root>("sqrt", "(D)D")});
const BuiltinClass kClockBuiltins("java/lang/System", {builtin<nano_time>("nanoTime", "()J"),
                                                       builtin<current_time_millis>("currentTimeMillis", "()J")});

}  // namespace
}  // namespace weft
