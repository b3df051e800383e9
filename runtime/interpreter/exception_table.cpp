#include "runtime/compilation/tiering.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/exceptions.h"
#include "threads/handles.h"

namespace weft {

int32_t find_handler(Thread& self, Method& method, uint32_t bci) {
  on_exception(method);
  for (const ExceptionHandler& entry : method.handlers) {
    if (bci < entry.start || bci >= entry.end) continue;
    if (entry.catch_type_index == 0) return entry.handler;
    Rooted exception(self, take_exception(self));
    Result<Class*> caught = resolve_class(self, *method.pool, entry.catch_type_index);
    if (!caught.ok()) continue;  // The later entries are tried for the new exception.
    self.pending_exception = exception.get();
    if (exception.get()->klass()->is_subtype_of(caught.value())) return entry.handler;
  }
  return -1;
}

}  // namespace weft
