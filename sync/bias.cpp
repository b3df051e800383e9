#include "sync/bias.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/flags.h"
#include "base/mutex.h"
#include "objects/class.h"
#include "sync/lock_word.h"
#include "sync/thread_sync.h"
#include "sync/unmounted.h"
#include "threads/attach.h"
#include "threads/handshake.h"

namespace weft {
namespace {

constexpr uint32_t kBiasSlots = 1 << 14;

// In microseconds. A handshake with an owner that has no processor takes a time slice, so a few of those are enough.
constexpr int64_t kCheapestRevocation = 20, kDearestRevocation = 340;
constexpr uint32_t kOrphansPerCharge = 64, kCostOfOrphans = 2;
constexpr uint32_t kCostToRetire = 4 * kCheapestRevocation, kCostToGiveUp = 1000;

struct BiasSlot {
  std::atomic<uint32_t> live_bias = 0;
  std::atomic<Thread*> owner = nullptr;
};
constinit BiasSlot bias_slots[kBiasSlots];

BiasSlot& slot_of_bias(uint32_t bias) { return bias_slots[lock_payload(bias) % kBiasSlots]; }

// Pairs with the release in retire(): whoever takes an orphan sees its last critical section.
bool is_live_bias(uint32_t bias) { return slot_of_bias(bias).live_bias.load(std::memory_order_acquire) == bias; }

// Threads that get no bias, beyond the slots or after the last generation, lock thinly.
class BiasIssuer final : ThreadObserver {
 public:
  static BiasIssuer& instance() {
    // Never destroyed: threads detach while the process exits.
    static auto* issuer = new BiasIssuer;
    return *issuer;
  }

  void issue(Thread& self) {
    self.locks.bias = take_bias();
    if (!is_biased(self.locks.bias)) return;
    BiasSlot& slot = slot_of_bias(self.locks.bias);
    // Relaxed: the next store publishes it.
    slot.owner.store(&self, std::memory_order_relaxed);
    // Pairs with is_live_bias(), and passes on the release of the slot's last owner.
    slot.live_bias.store(self.locks.bias, std::memory_order_release);
  }

  // The caller has the thread's stack.
  void retire(Thread& owner) {
    if (!is_biased(owner.locks.bias)) return;
    unbias_held_locks(owner);
    uint32_t bias = std::exchange(owner.locks.bias, LockStack::kNoBiasYet);
    // Pairs with is_live_bias().
    slot_of_bias(bias).live_bias.store(0, std::memory_order_release);
    uint32_t next_generation = lock_payload(bias) + kBiasSlots;
    MutexLock lock(lock_);
    if (next_generation <= kLockPayloadMask) spare_.push_back(make_bias(next_generation));
  }

 private:
  BiasIssuer() { add_thread_observer(*this); }
  void before_detach(Thread& self) override { retire(self); }

  uint32_t take_bias() {
    MutexLock lock(lock_);
    if (spare_.empty()) return slots_used_ < kBiasSlots ? make_bias(slots_used_++) : LockStack::kNeverBiased;
    uint32_t bias = spare_.back();
    spare_.pop_back();
    return bias;
  }

  Mutex lock_;
  std::vector<uint32_t> spare_ GUARDED_BY(lock_);
  uint32_t slots_used_ GUARDED_BY(lock_) = 0;
};

// Relaxed throughout: the account only guides, and a lost charge does no harm.
uint32_t charge_class(Class& klass, uint32_t micros) {
  auto second = static_cast<uint32_t>(monotonic_nanos() / kNanosPerSecond);
  uint32_t age = second - klass.bias_cost_second.load_relaxed();
  uint32_t cost = (klass.bias_cost.load_relaxed() >> std::min(age, 31U)) + micros;
  klass.bias_cost.store_relaxed(cost);
  klass.bias_cost_second.store_relaxed(second);
  if (cost >= kCostToGiveUp) klass.is_never_biased.store_relaxed(true);
  return cost;
}

bool should_bias(Thread& self, const Class& klass) {
  // Relaxed: either answer is safe.
  if (klass.is_never_biased.load_relaxed()) return false;
  if (self.locks.bias == LockStack::kNoBiasYet) {
    if (flags.UseBiasedLocking)
      BiasIssuer::instance().issue(self);
    else
      self.locks.bias = LockStack::kNeverBiased;
  }
  return is_biased(self.locks.bias);
}

// `oldest_entry` is null if the object is not held.
void make_thin(Ref object, Ref* oldest_entry) {
  if (oldest_entry) *oldest_entry = LockStack::entry_for(object, true);
  // Pairs with the acquire in try_acquire_lock(): publishes every critical section under the bias.
  object->lock_word.store_release(kThinBit | (oldest_entry ? kHeldBit : 0));
}

// The caller has the thread's stack.
void revoke_if_biased_to(Thread& owner, Ref object) {
  // Relaxed: nobody else gives or takes that bias.
  if (object->lock_word.load_relaxed() != owner.locks.bias) return;
  Ref* entry = std::find(owner.locks.base, owner.locks.top, object);
  make_thin(object, entry == owner.locks.top ? nullptr : entry);
}

}  // namespace

bool try_enter_unowned(Thread& self, Ref object, uint32_t word) {
  if (word != 0 && (!is_biased(word) || is_live_bias(word))) return false;
  bool biases = should_bias(self, *object->klass());
  if (word != 0 && biases && ++sync_of(self).orphans_taken % kOrphansPerCharge == 0)
    charge_class(*object->klass(), kCostOfOrphans);
  // Pairs with load_lock_word(): whoever sees the bias knows that it has been issued.
  if (!object->lock_word.atomic().compare_exchange_strong(word, biases ? self.locks.bias : kThinBit | kHeldBit,
                                                          std::memory_order_acq_rel))
    return false;
  *self.locks.top++ = LockStack::entry_for(object, !biases);
  return true;
}

bool try_revoke_bias(Thread& self, Ref object) {
  revoke_if_biased_to(self, object);
  for (uint32_t word; is_biased(word = load_lock_word(object));) {
    if (is_live_bias(word)) return false;
    // Pairs with the acquire in try_acquire_lock(): passes on what is_live_bias() has acquired.
    object->lock_word.atomic().compare_exchange_weak(word, kThinBit, std::memory_order_release);
  }
  return true;
}

void revoke_foreign_bias(Thread& self, Ref object) {
  uint32_t bias = load_lock_word(object);
  if (!is_biased(bias)) return;
  Rooted kept(self, object);
  Class& klass = *object->klass();
  bool retires = charge_class(klass, kCheapestRevocation) >= kCostToRetire || klass.is_never_biased.load_relaxed();
  // A thread retires its bias before it detaches, so the slot names an attached thread, if perhaps a later one.
  // Relaxed: is_live_bias() has acquired it.
  auto find_owner = [bias] {
    return is_live_bias(bias) ? slot_of_bias(bias).owner.load(std::memory_order_relaxed) : nullptr;
  };
  int64_t start = monotonic_nanos();
  handshake(
      self, find_owner,
      [&](Thread& owner) {
        if (owner.locks.bias != bias) return;
        revoke_if_biased_to(owner, kept.get());
        if (retires) BiasIssuer::instance().retire(owner);
      },
      "RevokeBias");
  int64_t micros = std::min((monotonic_nanos() - start) / 1000, kDearestRevocation);
  if (micros > kCheapestRevocation) charge_class(klass, static_cast<uint32_t>(micros - kCheapestRevocation));
}

void unbias_held_locks(Thread& self) {
  for (Ref& entry : std::span(self.locks.base, self.locks.top)) {
    // Relaxed: nobody else gives or takes that bias.
    if (!LockStack::has_flag(entry) && entry->lock_word.load_relaxed() == self.locks.bias) make_thin(entry, &entry);
  }
}

}  // namespace weft
