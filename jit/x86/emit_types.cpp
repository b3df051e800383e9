// Class::is_subtype_of() and Class::select().
#include "jit/x86/emitter.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

size_t offset_of_place(const Class& secondary) {
  return offsetof(Class, secondary_table) + secondary.secondary_place * sizeof(SecondaryEntry);
}

}  // namespace

void Emitter::emit_class_of() {
  Gpr target = gpr(result(), Type::kInt);
  mov(target, ptr[input_gpr(0) + offsetof(Object, class_word)]);
  and_(target, kClassMask);
}

// Leaves "equal" for true.
void Emitter::emit_subtype_test() {
  Gpr klass = input_gpr(0);
  Value super = input(1);
  auto compare_with_super = [=, this](const Memory& candidate) {
    if (!is_register(super.location)) return cmp(candidate, immediate(super.node->value));
    cmp(candidate, gpr(super.location).changeBit(static_cast<int>(candidate.getBit())));
  };
  const Class* known = is_register(super.location) ? nullptr : from_slot<const Class*>(to_slot(super.node->value));
  if (known && known->depth != Class::kSecondary)
    return compare_with_super(qword[klass + offsetof(Class, display) + known->depth * sizeof(Class*)]);

  Label done = new_label();
  Label search = out_of_line([=, this] {
    Gpr remaining = gpr(temporary(0));
    mov(scratch(), ptr[klass + offsetof(Class, secondary_supers) + kSpanDataOffset]);
    mov(remaining, ptr[klass + offsetof(Class, secondary_supers) + kSpanSizeOffset]);
    Label next = here();
    sub(remaining, 1);
    jump_if(Flag::kSign, done);
    compare_with_super(qword[scratch() + remaining * sizeof(Class*)]);
    jump_if(Flag::kNotEqual, next);
    jump(done);
  });
  if (known) {
    compare_with_super(dword[klass + offset_of_place(*known) + offsetof(SecondaryEntry, type)]);
    jump_if(Flag::kEqual, done);
    // This changes no flag but the carry.
    bt(dword[klass + offsetof(Class, crowded_places)], known->secondary_place);
    jump_if(Flag::kBelow, search);
  } else {
    movzx(scratch(Type::kInt), byte[input_gpr(1) + offsetof(Class, depth)]);
    compare_with_super(qword[klass + scratch() * sizeof(Class*) + offsetof(Class, display)]);
    jump_if(Flag::kEqual, done);
    cmp(scratch(Type::kInt), Class::kSecondary);
    jump_if(Flag::kNotEqual, done);
    movzx(scratch(Type::kInt), byte[input_gpr(1) + offsetof(Class, secondary_place)]);
    compare_with_super(dword[klass + scratch() * sizeof(SecondaryEntry) + offsetof(Class, secondary_table)]);
    jump_if(Flag::kNotEqual, search);
  }
  bind(done);
}

void Emitter::emit_select_interface() {
  const Method& resolved = *from_slot<const Method*>(to_slot(node_->value));
  auto interface = static_cast<uint32_t>(to_slot(resolved.holder));
  Gpr klass = input_gpr(0), method = result_gpr();
  Label found = new_label(), done = new_label();
  cmp(dword[klass + offset_of_place(*resolved.holder) + offsetof(SecondaryEntry, type)], interface);
  jump_if(Flag::kNotEqual, out_of_line([=, this] {
            Label missing = new_label();
            mov(method, ptr[klass + offsetof(Class, itable) + kSpanDataOffset]);
            mov(scratch(), ptr[klass + offsetof(Class, itable) + kSpanSizeOffset]);
            Label next = here();
            sub(scratch(), 1);
            jump_if(Flag::kSign, missing);
            add(method, sizeof(ItableEntry));
            cmp(qword[method - sizeof(ItableEntry) + offsetof(ItableEntry, interface)], interface);
            jump_if(Flag::kNotEqual, next);
            mov(method, ptr[method - sizeof(ItableEntry) + offsetof(ItableEntry, methods)]);
            jump(found);

            bind(missing);
            xor_(method, method);
            jump(done);
          }));
  mov(method.cvt32(), ptr[klass + offset_of_place(*resolved.holder) + offsetof(SecondaryEntry, methods)]);
  bind(found);
  mov(method, ptr[method + static_cast<size_t>(resolved.dispatch_index) * sizeof(Method*)]);
  bind(done);
}

}  // namespace weft::jit
