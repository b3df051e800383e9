#include "sync/bias.h"
#include "sync/lock_word.h"
#include "sync/locking.h"
#include "sync/monitor.h"

namespace weft {
namespace {

// A Weyl sequence through a multiply-xorshift mixer, cut to a payload whose low part is not zero.
uint32_t next_identity_hash(Thread& self) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  ThreadSync& sync = sync_of(self);
  for (;;) {
    uint64_t bits = ++sync.hash_state * kGoldenRatio;
    bits = (bits ^ bits >> 32) * kGoldenRatio;
    bits = (bits ^ bits >> 29) * kGoldenRatio;
    auto word = static_cast<uint32_t>(bits >> 32);
    if (low_payload(word) != 0) return lock_payload(word);
  }
}

}  // namespace

int32_t try_identity_hash(Thread& self, Ref object) {
  for (;;) {
    uint32_t word = load_lock_word(object);
    if (is_biased(word)) {
      if (!try_revoke_bias(self, object)) return 0;
    } else if (is_inflated(word)) {
      if (uint32_t hash = hash_of_inflated(object, next_identity_hash(self) & kLowPayloadMask))
        return static_cast<int32_t>(hash);
    } else if (lock_payload(word) != 0) {
      return static_cast<int32_t>(lock_payload(word));
    } else {
      uint32_t hash = next_identity_hash(self);
      // The top byte belongs to the owner.
      if ((word & kHeldBit) && !holds_lock(self, object)) hash &= kLowPayloadMask;
      // Relaxed: as a read-modify-write it passes on the release of the last owner.
      object->lock_word.atomic().compare_exchange_weak(word, word | kThinBit | hash << kLockPayloadShift,
                                                       std::memory_order_relaxed);
    }
  }
}

int32_t identity_hash(Thread& self, Ref object) {
  if (int32_t hash = fast_identity_hash(object)) return hash;
  Rooted kept(self, object);
  for (;;) {
    if (int32_t hash = try_identity_hash(self, kept.get())) return hash;
    revoke_foreign_bias(self, kept.get());
  }
}

}  // namespace weft
