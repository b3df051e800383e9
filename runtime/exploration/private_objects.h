// A thread's last few objects, until it stores one where another thread could find it. One that is wrongly taken for
// private only has fewer steps. The handles are weak, so that no answer depends on when the collector ran.
#pragma once

#include <algorithm>
#include <array>

#include "gc/global_handles.h"

namespace weft::exploration {

class PrivateObjects {
 public:
  PrivateObjects() {
    for (Ref*& handle : handles_) handle = new_weak_handle(nullptr);
  }
  ~PrivateObjects() { std::ranges::for_each(handles_, delete_weak_handle); }
  PrivateObjects(const PrivateObjects&) = delete;

  void add(Ref object) { reset_weak_handle(handles_[added_++ % handles_.size()], object); }
  void clear() { added_ = 0; }
  bool contains(Ref object) const {
    return object && std::any_of(handles_.begin(), handles_.begin() + std::min(added_, handles_.size()),
                                 [&](const Ref* handle) { return peek_weak_handle(handle) == object; });
  }

 private:
  std::array<Ref*, 16> handles_{};
  size_t added_ = 0;
};

}  // namespace weft::exploration
