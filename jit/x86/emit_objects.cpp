// The fast paths of gc/heap.h.
#include "base/flags.h"
#include "jit/x86/emitter.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

constexpr size_t kTlabTop = offsetof(Thread, tlab.top), kTlabEnd = offsetof(Thread, tlab.end);

const Class& constant_class(const Node& node) { return *from_slot<const Class*>(static_cast<Slot>(node.value)); }

}  // namespace

// The result holds the buffer's top, and the scratch register the end of the object.
void Emitter::allocate_up_to_scratch(Label slow) {
  constexpr size_t kPrefetchDistance = 6 * kCacheLineSize;
  cmp(scratch(), ptr[in_thread(kTlabEnd)]);
  jump_if(Flag::kAbove, slow);
  mov(ptr[in_thread(kTlabTop)], scratch());
  prefetcht0(ptr[scratch() + kPrefetchDistance]);
  store(qword[result_gpr()], input(0));
}

void Emitter::emit_new() {
  Gpr object = result_gpr();
  Label done = new_label();
  mov(object, ptr[in_thread(kTlabTop)]);
  if (is_register(input(0).location)) {
    mov(scratch(Type::kInt), ptr[input_gpr(0) + offsetof(Class, instance_size)]);
    add(scratch(), object);
  } else {
    lea(scratch(), ptr[object + constant_class(*input(0).node).instance_size]);
  }
  allocate_up_to_scratch(out_of_line([=, this] {
    load(kScratchRegister, input(0));
    call_stub(stubs_.new_instance);
    record_site();
    mov(object, scratch());
    jump(done);
  }));
  bind(done);
}

void Emitter::emit_new_array() {
  Gpr array = result_gpr();
  Label done = new_label();
  Label slow = out_of_line([=, this] {
    load(kFloatScratchRegister, input(1));
    load(kScratchRegister, input(0));
    call_stub(stubs_.new_array);
    record_site();
    mov(array, scratch());
    jump(done);
  });
  // Zero-extended, a negative length asks for 2 GiB or more, which no buffer holds.
  if (flags.DetectRaces) {
    emit_shadowed_array_end(slow);
  } else if (is_register(input(0).location)) {
    movzx(array, byte[input_gpr(0) + offsetof(Class, element_shift)]);
    xor_(scratch(), scratch());
    bts(scratch(), array);
    load(result(), input(1));
    imul(scratch(), array);
    mov(array.cvt32(), ptr[input_gpr(0) + offsetof(Class, instance_size)]);
    add(scratch(), array);
    mov(array, ptr[in_thread(kTlabTop)]);
    lea(scratch(), ptr[array + scratch() + (kObjectAlignment - 1)]);
  } else {
    const Class& klass = constant_class(*input(0).node);
    Location length = is_register(input(1).location) ? input(1).location : kScratchRegister;
    load(length, input(1));
    mov(array, ptr[in_thread(kTlabTop)]);
    lea(scratch(),
        ptr[array + gpr(length) * (1 << klass.element_shift) + klass.instance_size + (kObjectAlignment - 1)]);
  }
  and_(scratch(), immediate(-static_cast<int64_t>(kObjectAlignment)));
  allocate_up_to_scratch(slow);
  store(dword[array + kArrayLengthOffset], input(1));
  bind(done);
}

}  // namespace weft::jit
