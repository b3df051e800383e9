#include "runtime/jni/direct_buffers.h"

#include "runtime/interpreter/calls.h"
#include "runtime/loading/known.h"
#include "runtime/support/allocation.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownClass direct_buffer_interface("sun/nio/ch/DirectBuffer");
constinit KnownMethod direct_buffer_constructor("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
constinit KnownField<void*> buffer_address("java/nio/Buffer", "address");
constinit KnownField<int32_t> buffer_capacity("java/nio/Buffer", "capacity");

}  // namespace

Result<Ref> new_direct_buffer(Thread& self, void* address, int64_t capacity) {
  Method* constructor = TRY(direct_buffer_constructor.get(self));
  Rooted buffer(self, TRY(new_instance(self, *constructor->holder)));
  TRY(call(self, *constructor, buffer.get(), reinterpret_cast<int64_t>(address), capacity));
  return buffer.get();
}

void* direct_buffer_address(Ref buffer) {
  return direct_buffer_interface.is_instance(buffer) ? buffer_address.get(buffer) : nullptr;
}

int64_t direct_buffer_capacity(Ref buffer) {
  return direct_buffer_interface.is_instance(buffer) ? buffer_capacity.get(buffer) : -1;
}

}  // namespace weft
