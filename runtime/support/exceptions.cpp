#include "runtime/support/exceptions.h"

#include <optional>

#include "runtime/interpreter/calls.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownMethod initialize_cause("java/lang/Throwable", "initCause",
                                       "(Ljava/lang/Throwable;)Ljava/lang/Throwable;");

Result<Ref> construct_exception(Thread& self, std::string_view class_name, std::optional<std::string_view> message,
                                Ref cause) {
  static const Symbol* const kConstructor = intern("<init>");
  static const Symbol* const kWithMessage = intern("(Ljava/lang/String;)V");
  static const Symbol* const kWithoutMessage = intern("()V");
  Rooted kept_cause(self, cause);
  Class* klass = TRY(load_class(self, boot_loader_data(), class_name));
  TRY(initialize_class(self, *klass));
  Rooted exception(self, TRY(new_instance(self, *klass)));
  Method* constructor = klass->find_method(kConstructor, message ? kWithMessage : kWithoutMessage);
  WEFT_CHECK(constructor != nullptr);
  if (message) {
    Ref text = TRY(new_string(self, *message));
    TRY(call(self, *constructor, exception.get(), text));
  } else {
    TRY(call(self, *constructor, exception.get()));
  }
  if (kept_cause.get()) {
    Method* setter = TRY(initialize_cause.get(self));
    TRY(call(self, *setter, exception.get(), kept_cause.get()));
  }
  return exception.get();
}

Thrown throw_constructed(Thread& self, std::string_view class_name, std::optional<std::string_view> message,
                         Ref cause) {
  self.pending_exception = nullptr;
  return throw_object(self, TRY(construct_exception(self, class_name, message, cause)));
}

}  // namespace

bool pending_exception_is(Thread& self, std::string_view class_name) {
  Class* klass = self.pending_exception ? find_loaded_class(boot_loader_data(), class_name) : nullptr;
  return klass && self.pending_exception->klass()->is_subtype_of(klass);
}

Thrown throw_new(Thread& self, std::string_view class_name) {
  return throw_constructed(self, class_name, std::nullopt, nullptr);
}

Thrown throw_message(Thread& self, std::string_view class_name, std::string_view message, Ref cause) {
  return throw_constructed(self, class_name, message, cause);
}

Thrown throw_null_pointer(Thread& self) { return throw_new(self, kNullPointerException); }

Thrown throw_division_by_zero(Thread& self) { return throw_message(self, kArithmeticException, "/ by zero"); }

Thrown throw_index_out_of_bounds(Thread& self, int32_t index, int32_t length) {
  return throw_new(self, kArrayIndexOutOfBoundsException, "Index {} out of bounds for length {}", index, length);
}

Thrown throw_class_cast(Thread& self, const Class& actual, const Class& wanted) {
  return throw_new(self, kClassCastException, "class {} cannot be cast to class {} ({})", actual.external_name(),
                   wanted.external_name(), describe_locations(actual, wanted));
}

Thrown throw_array_store(Thread& self, const Class& actual) {
  return throw_message(self, kArrayStoreException, actual.external_name());
}

Thrown throw_not_monitor_owner(Thread& self) {
  return throw_message(self, kIllegalMonitorStateException, "current thread is not owner");
}

}  // namespace weft
