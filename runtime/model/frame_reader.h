// What the model reads from the current thread's frames, which are all interpreted. Nothing here reaches a safepoint.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "base/function_ref.h"
#include "runtime/model/answer_cache.h"
#include "runtime/model/object_names.h"

namespace weft::model {

class FrameReader {
 public:
  explicit FrameReader(ObjectNames& names);
  ~FrameReader();

  // The values in the frames that can still matter, and a long that says where each frame stands.
  using ValueVisitor = FunctionRef<void(Slot value, BasicType type)>;
  void for_each_value(Thread& self, ValueVisitor visit);
  // A hash of those.
  uint64_t fingerprint(Thread& self);
  // Whether the library is at work on its own machinery, such as linking a method handle or printing, and not on the
  // test's behalf. That keeps its effects from run to run, and is never interleaved.
  bool is_in_machinery(Thread& self);

 private:
  struct Shape;

  static bool is_machinery_method(const Method& method);
  const Shape& shape_of(Thread& self, const Method& method);
  void visit_frame(Thread& self, InterpretedFrame& frame, ValueVisitor visit);

  ObjectNames& names_;
  std::unordered_map<const Method*, std::unique_ptr<Shape>> shapes_;
  AnswerCache<Method, bool, is_machinery_method> is_machinery_;
};

bool is_library_method(const Method& method);
const Method& caller_of_newest_method(Thread& self);
// Whether the application called the library's `class_name`, and that the newest method, with nothing else between.
bool is_called_by_application(Thread& self, std::string_view class_name);
std::string source_position(const Method& method, uint32_t bci);
// Such as "Dekker.java:12", or "Stack.java:20 (AtomicInteger.java:100)" if the application has called the library.
std::string current_source_position(Thread& self);

}  // namespace weft::model
