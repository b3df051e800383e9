// The fast paths of gc/heap.h and Class::select().
#include "jit/x86/emitter.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

constexpr size_t kTlabTop = offsetof(Thread, tlab.top), kTlabEnd = offsetof(Thread, tlab.end);

const Class& constant_class(const Node& node) { return *from_slot<const Class*>(static_cast<Slot>(node.value)); }

}  // namespace

void Emitter::emit_class_of() {
  Gpr target = gpr(result(), Type::kInt);
  mov(target, ptr[input_gpr(0) + offsetof(Object, class_word)]);
  and_(target, kClassMask);
}

// The cache goes from empty to one class, and at the first other class to a value that never matches. So it is written
// twice at most, and threads do not fight over it. Its eight bytes are read and written at once.
void Emitter::emit_select_interface() {
  constexpr int kManyClasses = 1;
  Label cache = data_label(graph_.object_count() + next_inline_cache_++), done = new_label();
  Gpr klass = input_gpr(0), method = result_gpr(), cached = scratch();
  mov(cached, ptr[rip]);
  linker_.refer_relative(getSize(), cache);
  cmp(cached.cvt32(), klass.cvt32());
  jump_if(Flag::kNotEqual, out_of_line([=, this] {
            const Method& resolved = *from_slot<const Method*>(static_cast<Slot>(node_->value));
            Gpr remaining = gpr(temporary(0));
            Label missing = new_label(), write = new_label();
            mov(method, ptr[klass + offsetof(Class, itable) + kSpanDataOffset]);
            mov(remaining, ptr[klass + offsetof(Class, itable) + kSpanSizeOffset]);
            Label next = here();
            sub(remaining, 1);
            jump_if(Flag::kSign, missing);
            add(method, sizeof(ItableEntry));
            cmp(qword[method - sizeof(ItableEntry) + offsetof(ItableEntry, interface)],
                static_cast<uint32_t>(to_slot(resolved.holder)));
            jump_if(Flag::kNotEqual, next);
            mov(method, ptr[method - sizeof(ItableEntry) + offsetof(ItableEntry, methods)]);
            mov(method, ptr[method + static_cast<size_t>(resolved.dispatch_index) * sizeof(Method*)]);

            cmp(cached, kManyClasses);
            jump_if(Flag::kEqual, done);
            mov(cached, kManyClasses);
            jump_if(Flag::kAbove, write);
            mov(cached, method);
            shl(cached, 32);
            or_(cached, klass);
            bind(write);
            mov(ptr[rip], cached);
            linker_.refer_relative(getSize(), cache);
            jump(done);

            bind(missing);
            xor_(method, method);
            jump(done);
          }));
  shr(cached, 32);
  mov(method, cached);
  bind(done);
}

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
  if (is_register(input(0).location)) {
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
