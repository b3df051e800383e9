#include "runtime/loading/keyed_lock.h"

#include "base/mutex.h"
#include "base/units.h"
#include "objects/symbol.h"
#include "runtime/observation/observer.h"

namespace weft {

struct alignas(kCacheLineSize) KeyedLock::Stripe {
  bool is_free_for(const KeyedLock& lock) const REQUIRES(mutex) {
    for (const KeyedLock* other = held; other; other = other->next_) {
      if (other->key_ == lock.key_ && other->owner_ != lock.owner_) return false;
    }
    return true;
  }

  bool try_add(KeyedLock& lock) REQUIRES(mutex) {
    if (!is_free_for(lock)) return false;
    lock.next_ = held;
    held = &lock;
    return true;
  }

  Mutex mutex;
  Condition released;
  KeyedLock* held GUARDED_BY(mutex) = nullptr;
};

KeyedLock::Stripe& KeyedLock::stripe_of(uintptr_t key) {
  static constinit Stripe stripes[32];
  return stripes[key * 0x9e37'79b9'7f4a'7c15 >> 59];
}

// The top bit keeps names apart from addresses.
KeyedLock::KeyedLock(Thread& self, std::string_view name) : KeyedLock(self, uintptr_t{1} << 63 | hash_text(name)) {}

KeyedLock::KeyedLock(Thread& self, uintptr_t key) : key_(key), owner_(&self) {
  Stripe& stripe = stripe_of(key);
  {
    MutexLock lock(stripe.mutex);
    if (stripe.try_add(*this)) return;
  }
  if (self.observer) {
    self.observer->before_blocking(self, [&] {
      MutexLock lock(stripe.mutex);
      return stripe.is_free_for(*this);
    });
  }
  SafeRegion safe(self);
  MutexLock lock(stripe.mutex);
  while (!stripe.try_add(*this)) stripe.released.wait(stripe.mutex);
}

KeyedLock::~KeyedLock() {
  Stripe& stripe = stripe_of(key_);
  MutexLock lock(stripe.mutex);
  KeyedLock** link = &stripe.held;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  stripe.released.notify_all();
}

}  // namespace weft
