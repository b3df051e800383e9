#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "threads/attach.h"
#include "threads/handles.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

size_t count_slots(LocalHandles& handles) {
  size_t count = 0;
  handles.visit([&](Ref*) { count++; });
  return count;
}

TEST(LocalHandles, KeepTheirAddressesAsTheyGrow) {
  std::vector<Object> objects(5000);
  LocalHandles handles;
  std::vector<Ref*> added;
  added.reserve(objects.size());
  for (Object& object : objects) added.push_back(handles.add(&object));
  for (size_t i = 0; i < objects.size(); i++) {
    ASSERT_EQ(*added[i], &objects[i]);
    ASSERT_TRUE(handles.contains(added[i]));
  }
  EXPECT_EQ(count_slots(handles), objects.size());
}

TEST(LocalHandles, AddingAndRemovingUsesConstantSpace) {
  Object object;
  LocalHandles handles;
  Ref* previous = handles.add(&object);
  for (int i = 0; i < 1000; i++) handles.remove(std::exchange(previous, handles.add(&object)));
  EXPECT_EQ(count_slots(handles), 2);
}

TEST(LocalHandles, AScopeFreesAllThatItAddedAndNothingElse) {
  Object object;
  LocalHandles handles;
  Ref* hole = handles.add(&object);
  Ref* kept = handles.add(&object);
  handles.remove(hole);
  LocalHandles::Mark mark = handles.mark();
  Ref* inner = handles.add(&object);
  EXPECT_NE(inner, hole);
  handles.remove(handles.add(&object));
  handles.mark();  // Left open, like a JNI frame that native code forgets to pop.
  handles.release_to(mark);
  EXPECT_FALSE(handles.contains(inner));
  EXPECT_EQ(*kept, &object);
  EXPECT_EQ(handles.add(&object), hole);
  EXPECT_EQ(count_slots(handles), 2);
}

TEST(LocalHandles, RemovingTwiceOrAForeignRootMakesNoExtraHole) {
  Object object;
  Ref foreign = &object;
  LocalHandles handles;
  Ref* handle = handles.add(&object);
  handles.remove(handle);
  handles.remove(handle);
  handles.remove(&foreign);
  EXPECT_EQ(foreign, nullptr);
  EXPECT_EQ(handles.add(&object), handle);
  EXPECT_NE(handles.add(&object), handle);
  EXPECT_EQ(count_slots(handles), 2);
}

TEST(ThreadRoots, EachIsVisitedOnceAndFollowsItsObject) {
  Object places[8];
  AttachedThread self;
  Rooted outer(self, &places[0]), inner(self, &places[1]);
  HandleScope scope(self);
  Ref* handle = scope.add(&places[2]);
  self->pending_exception = self->current_object = self->carrier_object = self->scoped_value_cache = &places[3];
  *self->locks.top++ = LockStack::entry_for(&places[4], false);
  *self->locks.top++ = LockStack::entry_for(&places[4], true);

  visit_thread_roots(self, [](Ref* root) { ++*root; });

  EXPECT_EQ(outer.get(), &places[1]);
  EXPECT_EQ(inner.get(), &places[2]);
  EXPECT_EQ(*handle, &places[3]);
  EXPECT_EQ((std::set{self->pending_exception, self->current_object, self->carrier_object, self->scoped_value_cache}),
            std::set{&places[4]});
  EXPECT_EQ(self->locks.base[0], LockStack::entry_for(&places[5], false));
  EXPECT_EQ(self->locks.base[1], LockStack::entry_for(&places[5], true));
}

// Lays frames down as the interpreter and its transitions do.
class StackBuilder {
 public:
  explicit StackBuilder(Thread& thread) : thread_(thread), top_(thread.stack_base) {
    frame_transitions.return_to_native = &labels_[0];
    frame_transitions.return_to_interpreter = &labels_[1];
  }
  ~StackBuilder() { frame_transitions = {}; }

  void call_from_native(Method& method) {
    push(thread_.last_frame);
    push(frame_transitions.return_to_native);
    push_frame(method);
  }
  void call_through_machine_code(Method& method) {
    push(InterpreterLink{distance_to_caller(top_ - 1), 0});
    push(frame_transitions.return_to_interpreter);
    push_frame(method);
  }
  void call_directly(Method& method) {
    uint32_t distance = distance_to_caller(top_ - method.max_locals - kHeaderSlots);
    push_frame(method).caller_distance = distance;
  }

 private:
  static constexpr size_t kHeaderSlots = sizeof(InterpretedFrame) / sizeof(Slot);

  template <typename T>
  void push(T value) {
    *--top_ = std::bit_cast<Slot>(value);
  }
  uint32_t distance_to_caller(const Slot* from) const {
    return static_cast<uint32_t>((reinterpret_cast<Slot*>(thread_.last_frame.interpreted()) - from) * sizeof(Slot));
  }
  InterpretedFrame& push_frame(Method& method) {
    top_ -= method.max_locals + kHeaderSlots;
    auto* frame = new (top_) InterpretedFrame{.method = &method};
    thread_.last_frame = FrameLink(frame);
    top_ -= 3;  // Operands.
    return *frame;
  }

  Thread& thread_;
  Slot* top_;
  char labels_[2] = {};
};

TEST(StackWalk, CrossesEveryKindOfTransition) {
  Method methods[5] = {};
  for (uint16_t i = 0; i < 5; i++) methods[i].max_locals = i;
  AttachedThread self;
  EXPECT_TRUE(FrameIterator(self->last_frame).done());
  StackBuilder stack(self);
  stack.call_from_native(methods[0]);
  stack.call_directly(methods[1]);
  stack.call_through_machine_code(methods[2]);
  stack.call_from_native(methods[3]);
  stack.call_directly(methods[4]);

  auto walk_down_to = [&](Method* last) {
    std::vector<ptrdiff_t> seen;
    walk_activations(self, [&](Method& method, uint32_t) {
      seen.push_back(&method - methods);
      return &method != last;
    });
    return seen;
  };
  EXPECT_EQ(walk_down_to(nullptr), (std::vector<ptrdiff_t>{4, 3, 2, 1, 0}));
  EXPECT_EQ(walk_down_to(&methods[3]), (std::vector<ptrdiff_t>{4, 3}));
}

}  // namespace
}  // namespace weft
