// What a thread does that another can notice.
#pragma once

#include <bit>
#include <cstdint>

#include "memory_model/access_mode.h"
#include "memory_model/atomic_update.h"

namespace weft::model {

using ThreadId = uint32_t;
using ThreadSet = uint64_t;
using Location = uint32_t;  // A variable or a monitor. The program numbers them, densely.
using Value = uint64_t;     // A primitive's bits, or the number that the program gives an object.

inline constexpr ThreadId kMaxThreads = 64;
constexpr ThreadSet only(ThreadId thread) { return ThreadSet{1} << thread; }

// Builds the 64-bit hashes by which states are told apart.
constexpr uint64_t mix(uint64_t hash, uint64_t word) {
  __uint128_t product =
      static_cast<__uint128_t>(std::rotl(hash, 23) ^ word ^ 0x5851'f42d'4c95'7f2d) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

enum class ActionKind : uint8_t {
  kLoad,
  kStore,
  kUpdate,
  kFence,
  kFreeze,  // The end of a constructor that has set a final field.
  // On the monitor `location`. Only the outermost lock and unlock are actions. Object.wait is kWait, kWake, kLock.
  kLock,
  kUnlock,
  kWait,
  kWake,
  kNotify,
  kNotifyAll,
  kPark,
  // On the thread `location`.
  kUnpark,
  kInterrupt,  // Ends a park or a wait. The interrupt status is an ordinary variable.
  kStart,
  // The thread does nothing more.
  kEnd,
  kThrow,
  kSpin,    // It loops for ever on what nobody else touches.
  kGiveUp,  // It does something that the program cannot follow.
};

// The results of kWake and kPark.
inline constexpr Value kWoken = 0, kTimedOut = 1, kNotified = 2;

struct Action {
  ActionKind kind = ActionKind::kEnd;
  AccessMode load_mode = AccessMode::kPlain;
  AccessMode store_mode = AccessMode::kPlain;
  Fence fence = Fence::kFull;
  bool is_reference = false;
  bool through_final = false;  // Of a final field, or of an object that the thread has reached through one.
  bool may_time_out = false;
  bool may_wake_spuriously = false;
  Location location = 0;
  AtomicUpdate update;  // A store stores its operand.
  Value initial = 0;    // What the location holds before any action.
  // object_bit() of each object that the thread has made since its last action.
  uint64_t new_objects = 0;

  bool operator==(const Action&) const = default;
  bool loads() const { return kind == ActionKind::kLoad || kind == ActionKind::kUpdate; }
  bool stores() const { return kind == ActionKind::kStore || kind == ActionKind::kUpdate; }
  bool is_plain_load() const { return kind == ActionKind::kLoad && load_mode == AccessMode::kPlain; }
  bool is_volatile() const { return load_mode == AccessMode::kVolatile || store_mode == AccessMode::kVolatile; }
  bool is_last() const { return kind >= ActionKind::kEnd; }
};

// The lowest bit is left to null.
constexpr uint64_t object_bit(Value object) { return object == 0 ? 1 : uint64_t{2} << object % 63; }

}  // namespace weft::model
