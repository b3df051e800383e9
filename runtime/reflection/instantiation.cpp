#include "runtime/reflection/instantiation.h"

#include "runtime/loading/class_loading.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"

namespace weft {

Result<Ref> instantiate(Thread& self, Class& klass) {
  if (klass.is_primitive()) return throw_new(self, kInstantiationException);
  if (klass.is_abstract() || klass.is_interface() || klass.is_array())
    return throw_message(self, kInstantiationException, klass.external_name());
  if (klass.shape == Shape::kMirror)
    return throw_message(self, "java/lang/IllegalAccessException", klass.external_name());
  TRY(initialize_class(self, klass));
  return new_instance(self, klass);
}

}  // namespace weft
