#include "runtime/support/failure_summary.h"

#include <string>

#include "objects/loader_data.h"
#include "runtime/interpreter/calls.h"
#include "runtime/loading/known.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownMethod summarized_stack_trace("java/lang/Throwable", "getStackTrace",
                                             "()[Ljava/lang/StackTraceElement;");
constinit KnownField<Ref> summary_message("java/lang/Throwable", "detailMessage");
constinit KnownField<Ref> summary_cause("java/lang/Throwable", "cause");
constinit KnownField<Ref> summary_stack_trace("java/lang/Throwable", "stackTrace");
constinit KnownField<Ref> summary_backtrace("java/lang/Throwable", "backtrace");

bool can_be_made_from_text(const Class& type) {
  static const Symbol* const constructor = intern("<init>");
  static const Symbol* const with_message = intern("(Ljava/lang/String;)V");
  return !type.loader_data->loader() && !type.is_hidden && !type.is_abstract() &&
         type.find_method(constructor, with_message);
}

// A Throwable is its own cause until it is given one.
Ref cause_of_failure(Ref failure) {
  Ref cause = summary_cause.get(failure);
  return cause == failure ? nullptr : cause;
}

// Of the same class and message if possible. Otherwise of a superclass, and the message names the class.
Result<Ref> summarize_alike(Thread& self, const Rooted& failure) {
  const Class* type = failure.get()->klass();
  while (!can_be_made_from_text(*type)) type = type->super;
  if (type != failure.get()->klass())
    return summarize_failure(self, failure, type->name->view(), describe_failure(failure.get()));
  Ref summary = TRY(summarize_failure(self, failure, type->name->view(), ""));
  summary_message.set(summary, summary_message.get(failure.get()));
  return summary;
}

Result<Ref> summarize_with_cause(Thread& self, const Rooted& error) {
  Rooted cause(self, cause_of_failure(error.get()));
  if (cause.get()) cause.set(TRY(summarize_alike(self, cause)));
  Ref summary = TRY(summarize_alike(self, error));
  if (cause.get()) summary_cause.set(summary, cause.get());
  return summary;
}

}  // namespace

std::string describe_failure(Ref failure) {
  Ref message = summary_message.get(failure);
  return failure->klass()->external_name() + (message ? ": " + to_utf8(message) : "");
}

Result<Ref> summarize_failure(Thread& self, const Rooted& failure, std::string_view class_name,
                              std::string_view message) {
  Method* get_stack_trace = TRY(summarized_stack_trace.get(self));
  Rooted stack_trace(self, TRY(call_virtual<Ref>(self, *get_stack_trace, failure.get())));
  static_cast<void>(throw_message(self, class_name, message));
  if (self.pending_exception->klass()->name->view() != class_name) return Thrown{};
  Ref summary = take_exception(self);
  summary_stack_trace.set(summary, stack_trace.get());
  summary_backtrace.set(summary, nullptr);
  return summary;
}

Ref summarize_link_failure(Thread& self) {
  if (!can_be_made_from_text(*self.pending_exception->klass())) return self.pending_exception;
  Rooted error(self, take_exception(self));
  Result<Ref> summary = summarize_with_cause(self, error);
  self.pending_exception = error.get();
  return summary.ok() ? summary.value() : error.get();
}

// A new error shows where this attempt was made.
Thrown throw_recorded_failure(Thread& self, Ref summary) {
  const Class& type = *summary->klass();
  if (!can_be_made_from_text(type)) return throw_object(self, summary);
  Rooted recorded(self, summary);
  static_cast<void>(throw_message(self, type.name->view(), ""));
  Ref error = self.pending_exception;
  if (error->klass() != &type) return {};
  // Not through initCause, which some constructors have used up.
  if (Ref cause = cause_of_failure(recorded.get())) summary_cause.set(error, cause);
  summary_message.set(error, summary_message.get(recorded.get()));
  return {};
}

}  // namespace weft
