#include "runtime/classfile/verifier.h"

#include <algorithm>

#include "base/flags.h"
#include "runtime/classfile/libverify.h"
#include "runtime/classfile/subroutines.h"
#include "runtime/classfile/type_checker.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// The first version with stack maps, and the last that may fall back on type inference or hold subroutines.
constexpr uint16_t kTransitionalVersion = 50;

template <typename T>
Result<std::span<T>> copy_to_metadata(Thread& self, LoaderData& owner, const std::vector<T>& elements) {
  if (elements.empty()) return std::span<T>();
  T* copy = static_cast<T*>(TRY(allocate_metadata(self, owner, elements.size() * sizeof(T))));
  std::copy(elements.begin(), elements.end(), copy);
  return std::span<T>(copy, elements.size());
}

}  // namespace

bool should_verify(const LoaderData& loader_data) {
  return loader_data.loader() ? flags.BytecodeVerificationRemote : flags.BytecodeVerificationLocal;
}

Result<> verify_class(Thread& self, Class& klass) {
  if (!should_verify(*klass.loader_data)) return {};
  if (klass.major_version < kTransitionalVersion) return verify_by_inference(self, klass);

  auto find_class = [&](std::string_view name) -> Class* {
    Result<Class*> found = load_class(self, *klass.loader_data, name);
    return found.ok() ? found.value() : nullptr;
  };
  std::optional<TypeCheckFailure> failure = TypeChecker(klass, find_class).check_class();
  if (!failure) return {};
  if (failure->kind == Rejection::kLoadingFailed) return Thrown{};
  if (klass.major_version == kTransitionalVersion && failure->kind != Rejection::kUnreadableStackMap)
    return verify_by_inference(self, klass);
  if (failure->kind == Rejection::kVerifyError) return throw_message(self, kVerifyError, failure->message);
  return throw_new(self, kClassFormatError, "{} in method '{}'", failure->message, describe_method(*failure->method));
}

Result<> inline_subroutines(Thread& self, Class& klass) {
  if (klass.major_version > kTransitionalVersion) return {};
  for (Method& method : klass.methods) {
    if (!has_subroutines(method)) continue;
    std::optional<InlinedCode> inlined = copy_subroutines(method);
    if (!inlined)
      return throw_new(self, kVerifyError, "Method '{}' is too large once its subroutines are inlined",
                       describe_method(method));
    Bytes code = TRY(copy_to_metadata(self, *klass.loader_data, inlined->code));
    std::span<ExceptionHandler> handlers = TRY(copy_to_metadata(self, *klass.loader_data, inlined->handlers));
    method.inlined_lines = TRY(copy_to_metadata(self, *klass.loader_data, inlined->lines));
    method.code = code;
    method.handlers = handlers;
    method.code_attributes = {};  // Their offsets are those of the old code.
  }
  return {};
}

}  // namespace weft
