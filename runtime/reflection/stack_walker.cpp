// java.lang.StackWalker. A walk calls back into Java, which asks for further batches while the walked frames wait
// under it. The library checks that only the walking thread asks, and only until the walk returns.
#include <vector>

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

// A position among the activations of this thread. It survives safepoints, as a frame that has callees stays in place.
class ActivationCursor {
 public:
  explicit ActivationCursor(Thread& self) : frames_(self.last_frame) { decode_frame(); }
  bool done() const { return frames_.done(); }
  Activation current() const { return scopes_[scope_]; }
  void advance() {
    if (++scope_ < scopes_.size()) return;
    frames_.next();
    decode_frame();
  }

 private:
  void decode_frame() {
    scopes_.clear();
    scope_ = 0;
    for (; !done(); frames_.next()) {
      FrameLink link = frames_.link();
      if (link.is_interpreted()) {
        scopes_.push_back({link.interpreted()->method, link.interpreted()->bci()});
      } else {
        CompiledFrame(link.return_slot()).visit_scopes([&](Method& method, uint32_t bci) {
          scopes_.push_back({&method, bci});
          return true;
        });
      }
      if (!scopes_.empty()) return;
    }
  }

  FrameIterator frames_;
  std::vector<Activation> scopes_;
  size_t scope_ = 0;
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

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject stream, jint mode, jint skipped, jobject /*scope*/,
                                     jobject continuation, jint buffer_size, jint start, jobjectArray buffer) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    if (continuation || (mode & kFillLiveFrames))
      return throw_message(self, kUnsupportedOperationException, "Weft walks neither continuations nor live frames");
    Method* consume = TRY(consume_first_batch.get(self));
    auto belongs_to_walker = [&](const Class* holder) {
      return holder == stack_walker_class.if_loaded() || holder->is_subtype_of(consume->holder);
    };
    ActivationCursor cursor(self);
    while (!cursor.done() && belongs_to_walker(cursor.current().method->holder)) cursor.advance();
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
