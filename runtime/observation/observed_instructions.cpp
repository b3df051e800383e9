// The instructions that an observer sees. One handler takes the place of theirs, and goes by the method's original
// code.
#include <algorithm>

#include "gc/access.h"
#include "objects/reference_maps.h"
#include "runtime/continuations/blocking.h"
#include "runtime/interpreter/dispatch.h"
#include "runtime/interpreter/linking.h"
#include "runtime/interpreter/transitions.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/observation/observer.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"

namespace weft::interpreter {
namespace {

// Written before any Java code runs.
constinit HandlerTable usual_handlers;

// An instruction whose frame is saved with all its operands, so that they are roots throughout. Each part returns the
// top of the stack after it, or null to leave the instruction to its usual handler; so it does when that will throw.
class ObservedInstruction {
 public:
  ObservedInstruction(Thread& self, InterpretedFrame& frame, Slot* sp)
      : self_(self),
        observer_(*self.observer),
        frame_(frame),
        method_(*frame.method),
        sp_(sp),
        bci_(frame.bci()),
        opcode_(opcode_at(method_.code, bci_)) {}

  Result<Slot*> execute() {
    using enum Opcode;
    if (is_field_access(opcode_)) return access_field();
    if (is_between(opcode_, kIaload, kSaload) || is_between(opcode_, kIastore, kSastore)) return access_element();
    if (is_switch(opcode_) || (is_branch(opcode_) && branch_target(method_.code, bci_) <= bci_))
      observer_.on_backward_branch(self_);
    switch (opcode_) {
      case kMonitorExit: return exit_monitor();
      case kNew:
      case kNewArray:
      case kAnewArray:
      case kMultiAnewArray: return allocate();
      case kReturn: report_freeze(); break;
      default: break;
    }
    return nullptr;
  }

 private:
  uint16_t pool_index() const { return pool_index_at(method_.code, bci_); }
  bool is_linked() const {
    uint8_t quick = load_opcode(frame_.pc);
    return quick >= kOpcodeCount && quick != static_cast<uint8_t>(Quick::kClaimed);
  }

  // `rest` is the top of the stack without the instruction's operands.
  Slot* load_or_store(const Access& access, bool is_store, Slot* rest) {
    uint32_t slots = slots_of(access.type);
    if (is_store) {
      Slot value = sp_[slots - 1];
      observer_.store(self_, access, access.type == BasicType::kBoolean ? value & 1 : value);
    } else {
      push_slots(rest, observer_.load(self_, access), slots);
    }
    return rest;
  }

  Result<Slot*> access_field() {
    const Field& field =
        is_linked() ? *method_.pool->resolved_at<Field>(pool_index()) : *TRY(link_field_access(self_, frame_));
    bool is_store = opcode_ == Opcode::kPutField || opcode_ == Opcode::kPutStatic;
    Slot* rest = sp_ + (is_store ? slots_of(field.type) : 0);
    Ref object = field.is_static() ? field.holder->mirror() : from_slot<Ref>(*rest++);
    if (!object) return nullptr;
    AccessMode mode = field.is_volatile() ? AccessMode::kVolatile : AccessMode::kPlain;
    return load_or_store({object, field.offset, field.type, mode, &field}, is_store, rest);
  }

  Slot* access_element() {
    bool is_store = opcode_ >= Opcode::kIastore;
    Slot* index_slot = sp_ + (is_store ? slots_of(basic_type_of(info_of(opcode_).pops[2])) : 0);
    auto index = from_slot<uint32_t>(index_slot[0]);
    Ref array = from_slot<Ref>(index_slot[1]);
    if (!array || index >= static_cast<uint32_t>(array_length(array))) return nullptr;
    const Class& klass = *array->klass();
    if (opcode_ == Opcode::kAastore && *sp_ && !from_slot<Ref>(*sp_)->klass()->is_subtype_of(klass.component))
      return nullptr;
    return load_or_store({array, klass.instance_size + (size_t{index} << klass.element_shift), klass.element_type},
                         is_store, index_slot + 2);
  }

  Result<Slot*> exit_monitor() {
    Ref object = from_slot<Ref>(*sp_);
    if (!object) return nullptr;
    if (!observer_.exit_monitor(self_, object)) return throw_not_monitor_owner(self_);
    return sp_ + 1;
  }

  Result<Ref> make_object(int dimensions) {
    switch (opcode_) {
      case Opcode::kNew: return link_and_instantiate(self_, frame_);
      case Opcode::kNewArray:
        return new_primitive_array(self_, static_cast<BasicType>(method_.code[bci_ + 1]), from_slot<int32_t>(*sp_));
      case Opcode::kAnewArray:
        return new_object_array(self_, *TRY(resolve_class(self_, *method_.pool, pool_index())),
                                from_slot<int32_t>(*sp_));
      default: return link_and_make_multi_array(self_, frame_, sp_ + dimensions - 1);
    }
  }

  Result<Slot*> allocate() {
    int dimensions = opcode_ == Opcode::kMultiAnewArray ? method_.code[bci_ + 3] : opcode_ != Opcode::kNew;
    Ref object = TRY(make_object(dimensions));
    report_new_arrays(self_, object, dimensions);
    Slot* top = sp_ + dimensions;
    push(top, object);
    return top;
  }

  void report_freeze() {
    auto is_final_instance_field = [](const Field& field) { return field.is_final() && !field.is_static(); };
    if (!method_.is_constructor() || std::ranges::none_of(method_.holder->fields, is_final_instance_field)) return;
    // Hand-made code may have put something else in local 0.
    Ref receiver = nullptr;
    visit_frame_references(frame_, [&](Ref* slot) {
      if (reinterpret_cast<Slot*>(slot) == frame_.locals()) receiver = *slot;
    });
    if (receiver) observer_.on_freeze(self_, receiver);
  }

  Thread& self_;
  Observer& observer_;
  InterpretedFrame& frame_;
  const Method& method_;
  Slot* sp_;
  uint32_t bci_;
  Opcode opcode_;
};

HANDLER(observe_instruction) {
  if (self->observer) {
    save(self, frame, pc, sp);
    Result<Slot*> top = ObservedInstruction(*self, *frame, sp).execute();
    if (!top.ok()) GO_TO(throw_pending);
    if (top.value()) {
      sp = top.value();
      NEXT(instruction_length(frame->method->code, frame->bci()));
    }
  }
  GO_TO(usual_handlers[load_opcode(pc)]);
}

HANDLER(observe_if_wanted) {
  if (self->observer && self->observer->wants_plain_loads) GO_TO(observe_instruction);
  GO_TO(usual_handlers[load_opcode(pc)]);
}

// For a branch with an offset of two bytes.
HANDLER(observe_if_backward) {
  if (static_cast<int16_t>(read_u16(pc + 1)) <= 0) GO_TO(observe_instruction);
  GO_TO(usual_handlers[load_opcode(pc)]);
}

HANDLER(control_monitor_entry) {
  if (!self->observer || *sp == 0) GO_TO(usual_handlers[load_opcode(pc)]);
  save(self, frame, pc, sp);
  self->observer->enter_monitor(*self, from_slot<Ref>(*sp));
  if (has_frozen_to_enter(*self)) GO_TO(weft_go_on_frozen);
  ++sp;
  NEXT(1);
}

HANDLER(watch_monitor_entry) {
  if (!self->observer || *sp == 0) GO_TO(usual_handlers[load_opcode(pc)]);
  Ref object = pop<Ref>(sp);
  save(self, frame, pc, sp);
  if (monitor_enter_or_freeze(*self, object)) GO_TO(weft_go_on_frozen);
  report_monitor_entry(*self);
  NEXT(1);
}

bool may_be_watched(uint32_t code) {
  using enum Opcode;
  auto opcode = static_cast<Opcode>(code);
  return is_between(opcode, kIaload, kSaload) || is_between(opcode, kIastore, kSastore) || is_field_access(opcode) ||
         opcode == kMonitorExit || code == static_cast<uint32_t>(Quick::kClaimed) ||
         (code >= kOpcodeCount && code <= static_cast<uint32_t>(Quick::kGetStaticReference));
}

// Null if the instruction needs none.
Handler controlling_handler(uint32_t code) {
  using enum Opcode;
  auto opcode = static_cast<Opcode>(code);
  auto quick = static_cast<Quick>(code);
  if (is_between(opcode, kIaload, kSaload) || (quick >= Quick::kGetByte && quick <= Quick::kGetReference) ||
      quick == Quick::kGetStaticInt || quick == Quick::kGetStaticReference || opcode == kReturn)
    return observe_if_wanted;
  if (opcode == kMonitorEnter) return control_monitor_entry;
  if (is_branch(opcode) && opcode != kGotoW) return observe_if_backward;
  bool allocates = is_between(opcode, kNew, kAnewArray) || opcode == kMultiAnewArray || quick == Quick::kNew ||
                   quick == Quick::kNewArray;
  return allocates || opcode == kGotoW || is_switch(opcode) || may_be_watched(code) ? observe_instruction : nullptr;
}

}  // namespace
}  // namespace weft::interpreter

void weft::observe_instructions(bool only_watches) {
  using namespace interpreter;
  usual_handlers = handlers;
  for (uint32_t code = 0; code <= UINT8_MAX; ++code) {
    if (only_watches && may_be_watched(code)) handlers.set(observe_instruction, code);
    if (Handler handler = only_watches ? nullptr : controlling_handler(code)) handlers.set(handler, code);
  }
  if (only_watches) handlers.set(watch_monitor_entry, Opcode::kMonitorEnter);
}
