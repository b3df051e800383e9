#include "runtime/compilation/profiles.h"

#include <cstring>
#include <vector>

#include "base/mutex.h"
#include "objects/loader_data.h"

namespace weft {
namespace {

constinit Mutex profiles_mutex;
[[clang::no_destroy]] constinit std::vector<MethodProfile*> all_profiles GUARDED_BY(profiles_mutex);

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
  MutexLock lock(profiles_mutex);
  all_profiles.push_back(profile);
  return *profile;
}

void unload_profiles(UnloadingPace& pace) {
  for (size_t next = 0; pace.may_go_on();) {
    MutexLock lock(profiles_mutex);
    if (next == all_profiles.size()) return;
    MethodProfile*& profile = all_profiles[next];
    if (profile->method->holder->loader_data->is_live()) {
      profile->forget_dead_classes();
      ++next;
    } else {
      ::operator delete(std::exchange(profile, all_profiles.back()));
      all_profiles.pop_back();
    }
  }
}

}  // namespace weft
