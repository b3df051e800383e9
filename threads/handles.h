// References that survive safepoints.
#pragma once

#include <bit>
#include <vector>

#include "base/function_ref.h"
#include "objects/root.h"
#include "threads/thread.h"

namespace weft {

// A root on the C stack. Rooted objects die in the reverse order of their birth.
class Rooted {
 public:
  Rooted(Thread& self, Ref object) : self_(self), older_(self.newest_rooted), object_(object) {
    self.newest_rooted = this;
  }
  ~Rooted() { self_.newest_rooted = older_; }
  Rooted(const Rooted&) = delete;

  // Never in an expression that also holds a safepoint: in f(a.get(), TRY(allocate())), `a` may be read first.
  // A handshake closure may call this on its requester's.
  Ref get() const { return load_root(&object_); }
  void set(Ref object) { object_ = object; }
  Ref* address() { return &object_; }
  Rooted* older() const { return older_; }

 private:
  Thread& self_;
  Rooted* older_;
  Ref object_;
};

// A thread's growable stack of roots at stable addresses: JNI local references, and lists of any length in C++.
class LocalHandles {
 public:
  struct Mark {
    uint32_t size = 0, scope_start = 0, scope_holes_start = 0;
  };

  LocalHandles() = default;
  ~LocalHandles();
  LocalHandles(const LocalHandles&) = delete;

  Ref* add(Ref object) {
    Ref* handle = holes_.size() == scope_holes_start_ && size_ < capacity_ ? slot(size_++) : reuse_or_grow();
    *handle = object;
    return handle;
  }
  // Frees one early; a loop that adds and removes uses constant space. Any other root is only cleared.
  void remove(Ref* handle);
  // Opens a scope. Releasing to its mark closes it and any that were opened later.
  Mark mark() {
    Mark outer{size_, scope_start_, scope_holes_start_};
    scope_start_ = size_;
    scope_holes_start_ = static_cast<uint32_t>(holes_.size());
    return outer;
  }
  void release_to(Mark mark) {
    if (!holes_.empty()) forget_holes_from(mark.size);
    size_ = mark.size;
    scope_start_ = mark.scope_start;
    scope_holes_start_ = mark.scope_holes_start;
  }
  bool contains(const Ref* handle) const { return index_of(handle) < size_; }
  void visit(FunctionRef<void(Ref*)> visit);

 private:
  // Each segment is twice as long as the one before.
  static constexpr int kFirstSegmentShift = 5;
  static constexpr uint32_t kFirstSegmentSize = 1 << kFirstSegmentShift;

  Ref* slot(uint32_t index) const {
    uint32_t position = index + kFirstSegmentSize;
    int shift = std::bit_width(position) - 1;
    return segments_[shift - kFirstSegmentShift] + (position - (uint32_t{1} << shift));
  }
  uint32_t index_of(const Ref* handle) const;  // UINT32_MAX for an address outside the segments.
  Ref* reuse_or_grow();
  void forget_holes_from(uint32_t index);

  uint32_t size_ = 0, capacity_ = 0;
  // A scope reuses only its own holes, so that closing it frees all that it added.
  uint32_t scope_start_ = 0, scope_holes_start_ = 0;
  std::vector<uint32_t> holes_;
  Ref* segments_[32 - kFirstSegmentShift] = {};
};

class HandleScope {
 public:
  explicit HandleScope(Thread& self) : handles_(*self.local_handles), mark_(handles_.mark()) {}
  ~HandleScope() { handles_.release_to(mark_); }
  HandleScope(const HandleScope&) = delete;
  Ref* add(Ref object) { return handles_.add(object); }

 private:
  LocalHandles& handles_;
  LocalHandles::Mark mark_;
};

}  // namespace weft
