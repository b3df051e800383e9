// Throwable.backtrace is a long[] of packed activations. If any of their classes can be unloaded, it is instead an
// Object[] of that long[] and then those classes' mirrors.
#include "runtime/support/backtrace.h"

#include <algorithm>

#include "base/flags.h"
#include "objects/loader_data.h"
#include "runtime/loading/known.h"
#include "runtime/loading/modules.h"
#include "runtime/support/allocation.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr std::string_view kTraceElement = "java/lang/StackTraceElement";
constinit KnownClass trace_element_class(kTraceElement);
constinit KnownField<Ref> trace_class_object(kTraceElement, "declaringClassObject"),
    trace_class_name(kTraceElement, "declaringClass"), trace_loader_name(kTraceElement, "classLoaderName"),
    trace_module_name(kTraceElement, "moduleName"), trace_module_version(kTraceElement, "moduleVersion"),
    trace_method_name(kTraceElement, "methodName"), trace_file_name(kTraceElement, "fileName");
constinit KnownField<int32_t> trace_line_number(kTraceElement, "lineNumber");
constinit KnownField<Ref> class_loader_name("java/lang/ClassLoader", "name");
constinit KnownField<Ref> throwable_backtrace("java/lang/Throwable", "backtrace");
constinit KnownField<int32_t> throwable_depth("java/lang/Throwable", "depth");

constexpr int32_t kReservedDepth = 32;

// Methods lie below 2 GiB, so one fits the high half.
constexpr int64_t kBelowHiddenFrame = 1 << 16;

int64_t pack_activation(Activation activation) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(activation.method) << 32 | activation.bci);
}
Activation unpack_activation(int64_t packed) {
  return {reinterpret_cast<Method*>(packed >> 32), static_cast<uint16_t>(packed)};
}

size_t trace_depth_limit() { return flags.MaxJavaStackTraceDepth > 0 ? flags.MaxJavaStackTraceDepth : SIZE_MAX; }

struct Capture {
  std::vector<int64_t> activations;
  std::vector<Class*> unloadable;  // One class for each run of frames from a loader that can go away.
};

// Leaves out fillInStackTrace and then the constructors of `thrown`.
Capture capture_for(Thread& self, const Class& thrown, size_t limit) {
  enum class Phase { kFilling, kConstructing, kRecording } phase = Phase::kFilling;
  bool skipped_hidden = false;
  Capture capture;
  capture.activations.reserve(kReservedDepth);
  walk_activations(self, [&](Method& method, uint32_t bci) {
    if (phase != Phase::kRecording) {
      bool is_own = thrown.is_subtype_of(method.holder);
      if (phase == Phase::kFilling && is_own && method.name->view() == "fillInStackTrace") return true;
      phase = is_own && method.is_constructor() ? Phase::kConstructing : Phase::kRecording;
      if (phase == Phase::kConstructing) return true;
    }
    if (method.is_hidden) {
      skipped_hidden = true;
      return true;
    }
    capture.activations.push_back(pack_activation({&method, bci}) | (skipped_hidden ? kBelowHiddenFrame : 0));
    LoaderData* loader = method.holder->loader_data;
    if (!loader->is_permanent() && (capture.unloadable.empty() || capture.unloadable.back()->loader_data != loader)) {
      capture.unloadable.push_back(method.holder);
    }
    return capture.activations.size() < limit;
  });
  return capture;
}

Ref activations_in(Ref backtrace) {
  return backtrace->klass()->shape == Shape::kPrimitiveArray ? backtrace : load_element<Ref>(backtrace, 0);
}

// `backtrace` is large enough.
void record_capture(const Capture& capture, Ref backtrace, Ref throwable) {
  write_primitives(activations_in(backtrace), element_offset<int64_t>(0), capture.activations.data(),
                   capture.activations.size() * sizeof(int64_t));
  for (size_t i = 0; i < capture.unloadable.size(); ++i)
    store_element<Ref>(backtrace, i + 1, capture.unloadable[i]->mirror());
  throwable_backtrace.set(throwable, backtrace);
  throwable_depth.set(throwable, static_cast<int32_t>(capture.activations.size()));
}

Result<Ref> new_backtrace(Thread& self, size_t depth, size_t mirrors) {
  Rooted activations(self, TRY(new_primitive_array(self, BasicType::kLong, static_cast<int32_t>(depth))));
  if (mirrors == 0) return activations.get();
  Ref backtrace = TRY(new_object_array(self, *object_class.if_loaded(), static_cast<int32_t>(mirrors + 1)));
  store_element<Ref>(backtrace, 0, activations.get());
  return backtrace;
}

}  // namespace

std::string_view source_file_of(const Class& klass) {
  std::optional<Bytes> attribute = klass.attributes.find(*klass.pool, "SourceFile");
  return attribute ? klass.pool->utf8_at(read_u16(attribute->data())) : "";
}

bool add_to_trace(std::vector<Activation>& trace, Activation activation) {
  if (!activation.method->is_hidden) trace.push_back(activation);
  return trace.size() < trace_depth_limit();
}

std::vector<Activation> capture_activations(Thread& thread) {
  std::vector<Activation> activations;
  auto add = [&](Method& method, uint32_t bci) { return add_to_trace(activations, {&method, bci}); };
  walk_call_stack(thread, newest_platform_frame(thread),
                  [&](FrameLink frame) { return visit_activations(frame, add); });
  return activations;
}

Result<> fill_stack_trace_element(Thread& self, Ref element, Method& method, int bci) {
  Rooted kept(self, element);
  auto set_text = [&](KnownField<Ref>& field, std::string_view text) -> Result<> {
    Ref string = TRY(intern_string(self, text));
    field.set(kept.get(), string);
    return {};
  };
  const Class& holder = *method.holder;
  trace_class_object.set(element, holder.mirror());
  trace_line_number.set(element, method.line_at(bci));
  if (Ref loader = holder.loader_data->loader()) trace_loader_name.set(element, class_loader_name.get(loader));
  TRY(set_text(trace_class_name, holder.external_name()));
  TRY(set_text(trace_method_name, method.name->view()));
  const Module& module = module_of(holder);
  if (module.is_named()) TRY(set_text(trace_module_name, module.name));
  if (module.version) TRY(set_text(trace_module_version, *module.version));
  if (std::string_view file = source_file_of(holder); !file.empty()) TRY(set_text(trace_file_name, file));
  return {};
}

Result<Ref> StackTraceMaker::make_element(Activation activation) {
  auto bci = static_cast<int>(activation.bci);
  Original& original = originals_[activation.method];
  if (!original.element) {
    Rooted element(self_, TRY(new_instance(self_, *trace_element_class.if_loaded())));
    TRY(fill_stack_trace_element(self_, element.get(), *activation.method, bci));
    original = {scope_.add(element.get()), activation.bci};
    return element.get();
  }
  Ref copy = TRY(new_instance(self_, *trace_element_class.if_loaded()));
  for (KnownField<Ref>* field : {&trace_class_object, &trace_class_name, &trace_loader_name, &trace_module_name,
                                 &trace_module_version, &trace_method_name, &trace_file_name})
    field->set(copy, field->get(*original.element));
  trace_line_number.set(copy, activation.bci == original.bci ? trace_line_number.get(*original.element)
                                                             : activation.method->line_at(bci));
  return copy;
}

Result<Ref> StackTraceMaker::make(std::span<const Activation> activations) {
  Class* element_class = TRY(trace_element_class.initialize(self_));
  Rooted trace(self_, TRY(new_object_array(self_, *element_class, static_cast<int32_t>(activations.size()))));
  for (size_t i = 0; i < activations.size(); ++i) {
    Ref element = TRY(make_element(activations[i]));
    store_element<Ref>(trace.get(), i, element);
  }
  return trace.get();
}

Result<Ref> new_stack_trace(Thread& self, std::span<const Activation> activations) {
  return StackTraceMaker(self).make(activations);
}

Result<> fill_in_backtrace(Thread& self, Ref throwable) {
  Rooted kept(self, throwable);
  Capture capture = capture_for(self, *throwable->klass(), trace_depth_limit());
  Ref backtrace = TRY(new_backtrace(self, capture.activations.size(), capture.unloadable.size()));
  record_capture(capture, backtrace, kept.get());
  return {};
}

Result<> reserve_backtrace(Thread& self, Ref throwable) {
  Rooted kept(self, throwable);
  Ref backtrace = TRY(new_backtrace(self, kReservedDepth, kReservedDepth));
  throwable_backtrace.set(kept.get(), backtrace);
  return {};
}

void refill_backtrace(Thread& self, Ref throwable) {
  record_capture(capture_for(self, *throwable->klass(), kReservedDepth), throwable_backtrace.get(throwable), throwable);
}

Result<> expand_backtrace(Thread& self, Ref backtrace, Ref elements) {
  Rooted kept_backtrace(self, backtrace);
  Rooted kept_elements(self, elements);
  int32_t depth = std::min(array_length(elements), array_length(activations_in(backtrace)));
  for (int32_t i = 0; i < depth; ++i) {
    Activation activation = unpack_activation(load_element<int64_t>(activations_in(kept_backtrace.get()), i));
    TRY(fill_stack_trace_element(self, load_element<Ref>(kept_elements.get(), i), *activation.method,
                                 static_cast<int>(activation.bci)));
  }
  return {};
}

std::optional<Activation> origin_of(Ref throwable) {
  Ref backtrace = throwable_backtrace.get(throwable);
  if (!backtrace || array_length(activations_in(backtrace)) == 0) return std::nullopt;
  auto newest = load_element<int64_t>(activations_in(backtrace), 0);
  if (newest & kBelowHiddenFrame) return std::nullopt;
  return unpack_activation(newest);
}

}  // namespace weft
