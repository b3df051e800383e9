// java.lang.StackWalker. A walk calls back into Java, which asks for further batches while the walked frames wait
// under it. The library checks that only the walking thread asks, and only until the walk returns.
#include <algorithm>
#include <vector>

#include "runtime/continuations/inspection.h"
#include "runtime/interpreter/calls.h"
#include "runtime/invoke/member_names.h"
#include "runtime/jni/entry.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

// Modes of StackStreamFactory, and flags of MemberName.
constexpr jint kClassInfoOnly = 0x2, kShowHiddenFrames = 0x20, kFillLiveFrames = 0x100;
constexpr int32_t kFrameIsMethod = 0x1'0000, kFrameIsConstructor = 0x2'0000, kFrameIsCallerSensitive = 0x10'0000,
                  kFrameIsHidden = 0x40'0000;

constexpr std::string_view kAbstractStackWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

constinit KnownClass stack_walker_class("java/lang/StackWalker");
constinit KnownMethod consume_first_batch(kAbstractStackWalker, "doStackWalk", "(JIIII)Ljava/lang/Object;");
constinit KnownField<Ref> frame_info_subject("java/lang/ClassFrameInfo", "classOrMemberName");
constinit KnownField<int32_t> frame_info_flags("java/lang/ClassFrameInfo", "flags");
constinit KnownField<int32_t> frame_info_bci("java/lang/StackFrameInfo", "bci");
constinit KnownField<Ref> frame_info_name("java/lang/StackFrameInfo", "name");
constinit KnownField<Ref> frame_info_type("java/lang/StackFrameInfo", "type");

// A position among activations. It survives safepoints, as frames that have callees stay as they are.
class ActivationCursor {
 public:
  // Those of this thread, up to the continuation of `scope`; or else those of `continuation`, which is not mounted.
  ActivationCursor(Thread& self, Ref scope, Ref continuation)
      : self_(self), newest_(self.last_frame), last_(self.continuation) {
    while (last_ && continuation_scope.get(last_->continuation()) != scope) last_ = last_->outer;
    if (!continuation) return;
    has_all_ = true;
    walk_unmounted_activations(continuation, scope, [&](Method& method, uint32_t bci) {
      known_.push_back({&method, bci});
      return true;
    });
  }
  bool done() {
    if (position_ == known_.size() && !has_all_) learn_more();
    return position_ == known_.size();
  }
  Activation current() const { return known_[position_]; }
  void advance() { ++position_; }

 private:
  // Most walks end early, and doubling keeps a long one linear.
  void learn_more() {
    constexpr size_t kFirstActivations = 16;
    size_t wanted = std::max(2 * known_.size(), kFirstActivations);
    known_.clear();
    auto add = [&](Method& method, uint32_t bci) {
      known_.push_back({&method, bci});
      return known_.size() < wanted;
    };
    walk_call_stack(self_, newest_, [&](FrameLink frame) { return visit_activations(frame, add); }, last_);
    has_all_ = known_.size() < wanted;
  }

  Thread& self_;
  FrameLink newest_;
  ContinuationEntry* last_;
  std::vector<Activation> known_;
  size_t position_ = 0;
  bool has_all_ = false;
};

int32_t frame_flags(const Method& method) {
  return method.access_flags | (method.is_constructor() ? kFrameIsConstructor : kFrameIsMethod) |
         (method.is_caller_sensitive ? kFrameIsCallerSensitive : 0) | (method.is_hidden ? kFrameIsHidden : 0);
}

// Fills the ClassFrameInfo objects of `buffer` from `start` up to `limit`, and returns how many.
Result<jint> fill_frame_batch(Thread& self, ActivationCursor& cursor, jint mode, jobject buffer, jint start,
                              jint limit) {
  if (!buffer) return throw_message(self, kNullPointerException, "frames_array is null");
  if (limit > array_length(from_jni(buffer)))
    return throw_message(self, kIllegalArgumentException, "not enough space in buffers");
  jint index = start;
  for (; index < limit && !cursor.done(); cursor.advance()) {
    auto [method, bci] = cursor.current();
    if (method->is_hidden && !(mode & kShowHiddenFrames)) continue;
    bool class_only = mode & kClassInfoOnly;
    Ref subject = class_only ? method->holder->mirror() : TRY(resolved_method_name(self, *method));
    Ref info = load_element<Ref>(from_jni(buffer), index++);
    frame_info_subject.set(info, subject);
    frame_info_flags.set(info, frame_info_flags.get(info) | frame_flags(*method));
    if (!class_only) frame_info_bci.set(info, static_cast<int32_t>(bci));
  }
  return index - start;
}

Method& method_of_frame_info(jobject info) { return *target_of_resolved_name(frame_info_subject.get(from_jni(info))); }

}  // namespace

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject stream, jint mode, jint skipped, jobject scope,
                                     jobject continuation, jint buffer_size, jint start, jobjectArray buffer) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    if (mode & kFillLiveFrames)
      return throw_message(self, kUnsupportedOperationException, "Weft does not walk live frames");
    Method* consume = TRY(consume_first_batch.get(self));
    auto belongs_to_walker = [&](const Class* holder) {
      return holder == stack_walker_class.if_loaded() || holder->is_subtype_of(consume->holder);
    };
    ActivationCursor cursor(self, from_jni(scope), from_jni(continuation));
    while (!continuation && !cursor.done() && belongs_to_walker(cursor.current().method->holder)) cursor.advance();
    for (jint i = 0; i < skipped && !cursor.done(); ++i) cursor.advance();
    jint count = TRY(fill_frame_batch(self, cursor, mode, buffer, start, buffer_size));
    return call<Ref>(self, *consume, from_jni(stream), reinterpret_cast<int64_t>(&cursor), skipped, count, start,
                     start + count);
  });
}

JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject, jint mode, jlong anchor, jint /*last_count*/, jint buffer_size,
                                  jint start, jobjectArray buffer) {
  return in_vm(env, [&](Thread& self) {
    return fill_frame_batch(self, *reinterpret_cast<ActivationCursor*>(anchor), mode, buffer, start, buffer_size);
  });
}

// The cursor goes on into the parents of a continuation by itself.
JVM_EXPORT void JVM_SetStackWalkContinuation(JNIEnv*, jobject, jlong, jobjectArray, jobject) {}

JVM_EXPORT void JVM_ExpandStackFrameInfo(JNIEnv* env, jobject info) {
  in_vm(env, [&](Thread& self) -> Result<> {
    const Method& method = method_of_frame_info(info);
    Ref name = TRY(intern_string(self, method.name->view()));
    frame_info_name.set(from_jni(info), name);
    // Another thread may have turned the descriptor into a MethodType already.
    Ref descriptor = TRY(new_string(self, method.descriptor->view()));
    compare_and_exchange_field<Ref>(from_jni(info), frame_info_type.offset(), nullptr, descriptor);
    return {};
  });
}

JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject info) {
  in_vm(env, [&](Thread& self) {
    return fill_stack_trace_element(self, from_jni(element), method_of_frame_info(info),
                                    frame_info_bci.get(from_jni(info)));
  });
}

}  // namespace weft
