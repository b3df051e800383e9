// References that survive safepoints.
#pragma once

#include "base/function_ref.h"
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
  Ref get() const { return object_; }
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
  using Mark = size_t;

  Ref* add(Ref object);
  // Frees one early; a loop that adds and removes uses constant space.
  void remove(Ref* handle);
  Mark mark();
  void release_to(Mark mark);
  bool contains(const Ref* handle) const;
  void visit(FunctionRef<void(Ref*)> visit);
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
