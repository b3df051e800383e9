// What jdk.internal.misc.Unsafe asks about layouts and classes. The library has checked most arguments for null.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "gc/access.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/natives/builtins.h"
#include "runtime/reflection/instantiation.h"
#include "runtime/reflection/members.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"
#include "threads/handles.h"

namespace weft {
namespace {

template <bool kStatic>
Result<int64_t> offset_of_reflected(Thread& self, Ref, Ref reflected) {
  const Field& field = *field_of_reflected(reflected);
  if (field.is_static() != kStatic) return throw_new(self, kIllegalArgumentException);
  return field.offset;
}

Result<int64_t> offset_of_named_field(Thread& self, Ref, Ref mirror, Ref name) {
  std::string wanted = to_utf8(name);
  for (const Field& field : class_of_mirror(mirror)->fields) {
    if (!field.is_injected && field.name->view() == wanted) return field.offset;
  }
  return throw_message(self, kInternalError, wanted);
}

Result<Ref> base_of_static_field(Thread& self, Ref, Ref reflected) {
  const Field& field = *field_of_reflected(reflected);
  if (!field.is_static()) return throw_new(self, kIllegalArgumentException);
  return field.holder->mirror();
}

Result<const Class*> unsafe_array_class(Thread& self, Ref mirror) {
  const Class* klass = class_of_mirror(mirror);
  if (!klass->is_array()) return throw_message(self, kIllegalArgumentException, "not an array class");
  return klass;
}

Result<int32_t> unsafe_array_base(Thread& self, Ref, Ref mirror) {
  return static_cast<int32_t>(TRY(unsafe_array_class(self, mirror))->instance_size);
}

Result<int32_t> unsafe_array_scale(Thread& self, Ref, Ref mirror) {
  return 1 << TRY(unsafe_array_class(self, mirror))->element_shift;
}

bool needs_initialization(Thread&, Ref, Ref mirror) { return !class_of_mirror(mirror)->is_initialized(); }

Result<> ensure_initialized(Thread& self, Ref, Ref mirror) { return initialize_class(self, *class_of_mirror(mirror)); }

Result<Ref> unsafe_allocate_instance(Thread& self, Ref, Ref mirror) {
  if (!mirror) return throw_new(self, kNullPointerException);
  return instantiate(self, *class_of_mirror(mirror));
}

Result<Ref> unsafe_define_class(Thread& self, Ref, Ref name, Ref array, int32_t start, int32_t length, Ref loader,
                                Ref protection_domain) {
  if (start < 0 || length < 0 || start > array_length(array) - length)
    return throw_new(self, kArrayIndexOutOfBoundsException);
  std::vector<uint8_t> bytes(length);
  read_primitives(array, element_offset<int8_t>(start), bytes.data(), bytes.size());
  std::string internal_name = name ? slashed(to_utf8(name)) : "";
  Rooted domain(self, protection_domain);
  ClassDefinition definition;
  if (name) definition.name = internal_name;
  definition.bytes = bytes;
  definition.protection_domain = domain.address();
  return TRY(define_class(self, loader_data_of(loader), definition))->mirror();
}

Result<> unsafe_throw(Thread& self, Ref, Ref exception) {
  return exception ? throw_object(self, exception) : throw_new(self, kNullPointerException);
}

Ref load_uncompressed(Thread&, Ref, int64_t address) { return *reinterpret_cast<Ref*>(address); }

int32_t load_averages(Thread&, Ref, Ref array, int32_t wanted) {
  double averages[3];
  int count = getloadavg(averages, std::min(wanted, 3));
  for (int i = 0; i < count; ++i) store_element<double>(array, i, averages[i]);
  return count;
}

const BuiltinClass kUnsafeClassBuiltins(
    "jdk/internal/misc/Unsafe",
    {
        kNothingToRegister,
        builtin<offset_of_reflected<false>>("objectFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
        builtin<offset_of_named_field>("objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J"),
        builtin<offset_of_reflected<true>>("staticFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
        builtin<base_of_static_field>("staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;"),
        builtin<unsafe_array_base>("arrayBaseOffset0", "(Ljava/lang/Class;)I"),
        builtin<unsafe_array_scale>("arrayIndexScale0", "(Ljava/lang/Class;)I"),
        builtin<needs_initialization>("shouldBeInitialized0", "(Ljava/lang/Class;)Z"),
        builtin<ensure_initialized>("ensureClassInitialized0", "(Ljava/lang/Class;)V"),
        builtin<unsafe_allocate_instance>("allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;"),
        builtin<unsafe_define_class>(
            "defineClass0",
            "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"),
        builtin<unsafe_throw>("throwException", "(Ljava/lang/Throwable;)V"),
        builtin<load_uncompressed>("getUncompressedObject", "(J)Ljava/lang/Object;"),
        builtin<load_averages>("getLoadAverage0", "([DI)I"),
    });

}  // namespace
}  // namespace weft
