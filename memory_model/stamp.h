// One word of a variable's shadow. From the top: a clock's number, its time, a trace and a mask.
//
//   an access    has a trace, which says where it was made, and a mask of the elements that it touched
//   a release    has no mask, and stands for the vector clock that its thread had then
//   an indirect  stamp has the number kIndirect. It names several releases or several reads, which are kept elsewhere
//
// Zero is none of them, and precedes everything.
#pragma once

#include <cstdint>

// For what compiled code calls at each access, and for the rarer paths of that. Such a function saves the registers
// that it uses and no others, unless it calls an ordinary one. Only r11 is lost.
#define WEFT_KEEPS_REGISTERS [[clang::preserve_all, gnu::noinline]]

namespace weft {

using Stamp = uint64_t;

inline constexpr int kStampTraceShift = 8, kStampTimeShift = 27, kStampClockShift = 53;
inline constexpr uint32_t kStampTraceLimit = 1 << (kStampTimeShift - kStampTraceShift);
inline constexpr uint32_t kStampTimeLimit = 1 << (kStampClockShift - kStampTimeShift);
inline constexpr uint32_t kIndirect = (1 << (64 - kStampClockShift)) - 1;
inline constexpr uint8_t kWholeVariable = UINT8_MAX;

constexpr Stamp make_epoch(uint32_t clock, uint32_t time) {
  return Stamp{clock} << kStampClockShift | Stamp{time} << kStampTimeShift;
}
constexpr Stamp make_access(Stamp epoch, uint32_t trace, uint8_t mask) {
  return epoch | Stamp{trace} << kStampTraceShift | mask;
}
constexpr uint32_t clock_of(Stamp stamp) { return static_cast<uint32_t>(stamp >> kStampClockShift); }
constexpr uint32_t time_of(Stamp stamp) { return (stamp >> kStampTimeShift) % kStampTimeLimit; }
constexpr uint32_t trace_of(Stamp stamp) { return (stamp >> kStampTraceShift) % kStampTraceLimit; }
constexpr uint8_t mask_of(Stamp stamp) { return static_cast<uint8_t>(stamp); }
constexpr bool share_epoch(Stamp a, Stamp b) { return (a ^ b) >> kStampTimeShift == 0; }
// Of a variable's first word.
constexpr bool is_release(Stamp stamp) { return stamp != 0 && mask_of(stamp) == 0; }

}  // namespace weft
