#include "runtime/compilation/profiles.h"

#include <cstring>

#include "objects/loader_data.h"

namespace weft {
namespace {

// Running threads push; only a pause unlinks.
constinit std::atomic<MethodProfile*> all_profiles = nullptr;

}  // namespace

MethodProfile& profile_of(Method& method) {
  if (MethodProfile* profile = method.profile.load_acquire()) return *profile;
  size_t size = MethodProfile::size_for(method);
  auto* profile = static_cast<MethodProfile*>(std::memset(::operator new(size), 0, size));
  profile->method = &method;
  profile->code_length = static_cast<uint32_t>(method.code.size());
  if (MethodProfile* winner = method.profile.publish(profile); winner != profile) {
    ::operator delete(profile);
    return *winner;
  }
  // Relaxed: the list is read only in a pause, which this thread cannot be stopped for in between.
  profile->next = all_profiles.exchange(profile, std::memory_order_relaxed);
  return *profile;
}

void unload_profiles() {
  MethodProfile* kept = nullptr;
  for (MethodProfile* next = all_profiles.load(std::memory_order_relaxed); next;) {
    MethodProfile* profile = std::exchange(next, next->next);
    if (profile->method->holder->loader_data->is_live()) {
      profile->forget_dead_classes();
      profile->next = std::exchange(kept, profile);
    } else {
      ::operator delete(profile);
    }
  }
  all_profiles.store(kept, std::memory_order_relaxed);
}

}  // namespace weft
