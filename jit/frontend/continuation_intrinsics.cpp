// What the library does to the Thread each time it mounts or unmounts a virtual thread.
#include "jit/frontend/intrinsics.h"
#include "threads/thread.h"

namespace weft::jit {

void Intrinsics::set_thread_member() {
  size_t offset = method_.is_static() ? offsetof(Thread, scoped_value_cache) : offsetof(Thread, current_object);
  Address member = {build_.thread(), static_cast<int32_t>(offset)};
  build_.store({BasicType::kReference, member, kThreadLocation, AccessMode::kPlain, kRawReference}, arguments_.back());
  finish();
}

void Intrinsics::count_pins() {
  bool is_pin = method_.name->view() == "pin";
  Access pins = {BasicType::kLong, {build_.thread(), offsetof(Thread, pins)}, kThreadLocation};
  Node* count = build_.load(pins);
  if (!is_pin) require(!build_.is_zero(count));
  build_.store(pins, build_.binary(Opcode::kAdd, count, build_.graph().long_constant(is_pin ? 1 : -1)));
  finish();
}

}  // namespace weft::jit
