// The fast paths of jit/observed_site.h, on the shadows of objects/shadow.h.
#include <bit>

#include "jit/observed_site.h"
#include "jit/x86/emitter.h"
#include "memory_model/stamp.h"
#include "objects/shadow.h"

namespace weft::jit {

void Emitter::emit_observe() {
  const auto& site = *reinterpret_cast<const ObservedSite*>(node_->value);
  Gpr object = input_gpr(0), spare = gpr(temporary(0));
  Label done = new_label();
  auto call_observer = [=, this, &site] {
    mov(ptr[in_thread(offsetof(Thread, watch.object))], object);
    auto pass = [&](size_t index, size_t member) {
      load(kScratchRegister, input(index));
      mov(ptr[in_thread(member)], scratch());
    };
    if (site.place != ObservedPlace::kField && site.place != ObservedPlace::kObject)
      pass(1, offsetof(Thread, watch.position));
    if (site.place == ObservedPlace::kRange || site.action > Observed::kOpaqueLoad)
      pass(2, offsetof(Thread, watch.operand));
    if (site.action <= Observed::kWrite) {
      lea(scratch(), ptr[rsp + frame_bytes_]);
      mov(ptr[in_thread(offsetof(Thread, watch.caller))], scratch());
    }
    mov(scratch(), to_slot(&site));
    call_stub(stubs_.observe);
  };
  bool is_element = site.place == ObservedPlace::kElement;
  // The stamp is set once, before the class counts as initialised.
  Stamp initialization = site.action == Observed::kClassUse ? site.field->holder->initialized_stamp.load_acquire() : 0;
  bool has_fast_path =
      initialization != 0 || (site.action <= Observed::kAcquire && (is_element || site.place == ObservedPlace::kField));
  if (!has_fast_path) return call_observer();
  Label slow = out_of_line([=, this] {
    if (is_element) {
      add(spare, kShadowWordBytes);
      mov(ptr[in_thread(offsetof(Thread, watch.operand))], spare);
    }
    call_observer();
    jump(done);
  });

  if (initialization != 0) {
    mov(scratch(), ptr[in_thread(offsetof(Thread, watch.clock))]);
    cmp(dword[scratch() + clock_of(initialization) * sizeof(uint32_t)], time_of(initialization));
    jump_if(Flag::kBelow, slow);
    return bind(done);
  }

  if (site.action == Observed::kAcquire) {
    // As ThreadClock::knows().
    mov(spare, ptr[object + (site.field->shadow_offset != 0 ? site.field->shadow_offset : kOwnWordOffset)]);
    mov(scratch(), spare);
    shr(scratch(), kStampClockShift);
    shl(scratch(), std::countr_zero(sizeof(uint32_t)));
    add(scratch(), ptr[in_thread(offsetof(Thread, watch.clock))]);
    shr(spare, kStampTimeShift);
    and_(spare.cvt32(), kStampTimeLimit - 1);
    cmp(spare.cvt32(), dword[scratch()]);
    jump_if(Flag::kAbove, slow);
    return bind(done);
  }

  uint32_t size = size_of(site.type), group_shift = is_element ? shadow_group_shift(std::countr_zero(size)) : 0;
  if (is_element) {
    mov(spare.cvt32(), ptr[object + kArrayLengthOffset]);
    lea(spare, ptr[object + spare * static_cast<int>(size) + (array_base_offset(size) + kObjectAlignment - 1)]);
    and_(spare, immediate(-static_cast<int64_t>(kObjectAlignment)));
    load(kScratchRegister, input(1));
    if (group_shift != 0) shr(scratch(), static_cast<int>(group_shift));
    shl(scratch(), std::countr_zero(kCheckedShadowBytes));
    add(spare, scratch());
  }
  Xbyak::RegExp shadow = is_element ? spare + kShadowWordBytes : object + site.field->shadow_offset;
  // Sets the flags to "below" if the word has this thread's epoch, and this element.
  auto test_word = [&](size_t offset) {
    mov(scratch(), ptr[shadow + offset]);
    xor_(scratch(), ptr[in_thread(offsetof(Thread, watch.epoch))]);
    cmp(scratch(), 1 << kStampTimeShift);
    if (group_shift == 0) return;
    Label tested = new_label();
    Gpr bit = gpr(temporary(1));
    jump_if(Flag::kAboveEqual, tested);
    load(temporary(1), input(1));
    and_(bit.cvt32(), (1 << group_shift) - 1);
    bt(scratch(), bit);
    bind(tested);
  };
  if (site.action == Observed::kRead) {
    test_word(kShadowWordBytes);
    jump_if(Flag::kBelow, done);
  }
  test_word(0);
  jump_if(Flag::kAboveEqual, slow);
  bind(done);
}

// As array_size(). Leaves the buffer's top in the result, and the end of the array in the scratch register.
void Emitter::emit_shadowed_array_end(Label slow) {
  if (is_register(input(0).location)) return jump(slow);
  const auto& klass = *reinterpret_cast<const Class*>(input(0).node->value);
  Gpr array = result_gpr();
  int group_shift = static_cast<int>(shadow_group_shift(klass.element_shift));
  load(kScratchRegister, input(1));
  lea(array, ptr[scratch() + ((1 << group_shift) - 1)]);
  shr(array, group_shift);
  shl(array, std::countr_zero(kCheckedShadowBytes));
  lea(scratch(), ptr[array + scratch() * (1 << klass.element_shift) +
                     (klass.instance_size + kShadowWordBytes + kObjectAlignment - 1)]);
  mov(array, ptr[in_thread(offsetof(Thread, tlab.top))]);
  add(scratch(), array);
}

}  // namespace weft::jit
