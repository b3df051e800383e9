#include "runtime/interpreter/linking.h"

#include <vector>

#include "runtime/interpreter/quick_code.h"
#include "runtime/invoke/call_sites.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/snapshot/kept_classes.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

struct Instruction {
  explicit Instruction(const InterpretedFrame& frame)
      : method(*frame.method),
        pool(*method.pool),
        pc(frame.pc),
        opcode(opcode_at(method.code, frame.bci())),
        index(pool_index_at(method.code, frame.bci())) {}

  const Method& method;
  ConstantPool& pool;
  const uint8_t* pc;
  Opcode opcode;
  uint16_t index;
};

Result<> check_final_store(Thread& self, const Method& writer, const Field& field) {
  std::string_view kind = field.is_static() ? "static" : "non-static";
  if (field.holder != writer.holder) {
    return throw_new(
        self, kIllegalAccessError,
        "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class", kind,
        field.holder->external_name(), field.name->view(), writer.holder->external_name());
  }
  constexpr uint16_t kFirstStrictVersion = 53;
  bool is_initializer = field.is_static() ? writer.is_class_initializer() : writer.is_constructor();
  if (is_initializer || writer.holder->major_version < kFirstStrictVersion) return {};
  return throw_new(
      self, kIllegalAccessError,
      "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ", kind,
      field.holder->external_name(), field.name->view(), writer.name->view(),
      field.is_static() ? "<clinit>" : "<init>");
}

// The form that has the offset for its operand, or else the general one.
Quick instance_access(const Field& field, bool is_store) {
  auto either = [&](Quick get, Quick put) { return is_store ? put : get; };
  bool is_volatile = field.is_volatile();
  if (field.offset > UINT16_MAX || (is_volatile && size_of(field.type) < 4))
    return either(Quick::kGetField, Quick::kPutField);
  switch (field.type) {
    case BasicType::kBoolean: return either(Quick::kGetByte, Quick::kPutBoolean);
    case BasicType::kByte: return either(Quick::kGetByte, Quick::kPutByte);
    case BasicType::kChar: return either(Quick::kGetChar, Quick::kPutShort);
    case BasicType::kShort: return either(Quick::kGetShort, Quick::kPutShort);
    case BasicType::kInt:
    case BasicType::kFloat:
      return is_volatile ? either(Quick::kGetVolatileInt, Quick::kPutVolatileInt)
                         : either(Quick::kGetInt, Quick::kPutInt);
    case BasicType::kLong:
    case BasicType::kDouble:
      return is_volatile ? either(Quick::kGetVolatileLong, Quick::kPutVolatileLong)
                         : either(Quick::kGetLong, Quick::kPutLong);
    default:
      return is_volatile ? either(Quick::kGetVolatileReference, Quick::kPutVolatileReference)
                         : either(Quick::kGetReference, Quick::kPutReference);
  }
}

Quick static_access(const Field& field, bool is_store) {
  if (is_store) return Quick::kPutStatic;
  if (field.is_volatile()) return Quick::kGetStatic;
  if (field.type == BasicType::kReference) return Quick::kGetStaticReference;
  return field.type == BasicType::kInt ? Quick::kGetStaticInt : Quick::kGetStatic;
}

Result<Method*> link_dynamic_instruction(Thread& self, const Instruction& at) {
  // While another thread holds the claim, dispatching again waits out the two stores that it has left.
  if (load_opcode(at.pc) != static_cast<uint8_t>(Opcode::kInvokeDynamic)) return nullptr;
  Rooted failure(self, nullptr);
  const LinkedCall* call = TRY(link_dynamic_call(self, at.pool, at.index, failure));
  publish_with_operand(at.pc, at.opcode, Quick::kCallDynamic, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(call)));
  if (failure.get() && dynamic_call_at(at.pc) == call) return throw_object(self, failure.get());
  return nullptr;
}

Result<Method*> link_special_call(Thread& self, const Instruction& at, Method& resolved, Ref* receiver) {
  Class& caller = *at.method.holder;
  Class& referenced = referenced_class(at.pool, at.index);
  if (resolved.is_constructor()) {
    if (resolved.holder != &referenced) {
      return throw_new(self, kNoSuchMethodError, "{}: method '{}' not found", referenced.external_name(),
                       describe_method(resolved));
    }
    publish_opcode(at.pc, resolved.holder->super ? Quick::kCallDirect : Quick::kCallObjectConstructor);
    return nullptr;
  }
  Method* selected = select_special(caller, referenced, resolved);
  if (!selected || selected->is_abstract()) {
    return throw_new(self, kAbstractMethodError, "'{}'", describe_method(resolved));
  }
  // The verifier lets any object pass for an interface, so this is checked at each call.
  if (caller.is_interface()) {
    if (*receiver && !(*receiver)->klass()->is_subtype_of(&caller)) {
      return throw_new(self, kIllegalAccessError,
                       "Receiver class {} must be the current class or a subtype of interface {}",
                       (*receiver)->klass()->external_name(), caller.external_name());
    }
  } else if (selected == &resolved) {
    publish_opcode(at.pc, Quick::kCallDirect);
  }
  return selected;
}

Quick dispatching_call(const Instruction& at, const Method& resolved) {
  bool is_direct = resolved.dispatch_index == Method::kNoDispatch;
  if (at.opcode == Opcode::kInvokeInterface) {
    return !is_direct && resolved.holder == &referenced_class(at.pool, at.index) ? Quick::kCallItable
                                                                                 : Quick::kCallInterface;
  }
  if (is_direct) return Quick::kCallDirect;
  return resolved.holder->is_interface() ? Quick::kCallSelected : Quick::kCallVtable;
}

}  // namespace

Result<Field*> link_field_access(Thread& self, InterpretedFrame& frame) {
  Instruction at(frame);
  Field* field = TRY(resolve_field(self, at.pool, at.index));
  bool is_static = at.opcode == Opcode::kGetStatic || at.opcode == Opcode::kPutStatic;
  bool is_store = at.opcode == Opcode::kPutStatic || at.opcode == Opcode::kPutField;
  if (field->is_static() != is_static) {
    return throw_new(self, kIncompatibleClassChangeError, "Expected {} field {}.{}",
                     is_static ? "static" : "non-static", referenced_class(at.pool, at.index).external_name(),
                     field->name->view());
  }
  if (is_store && field->is_final()) TRY(check_final_store(self, at.method, *field));
  if (is_static) {
    TRY(initialize_class(self, *field->holder));
    if (may_skip_initialization(*field, is_store)) publish_opcode(at.pc, static_access(*field, is_store));
  } else if (Quick quick = instance_access(*field, is_store); quick >= Quick::kGetField) {
    publish_opcode(at.pc, quick);
  } else {
    publish_with_operand(at.pc, at.opcode, quick, static_cast<uint16_t>(field->offset));
  }
  return field;
}

Result<Method*> link_call(Thread& self, InterpretedFrame& frame) {
  Instruction at(frame);
  if (at.opcode == Opcode::kInvokeDynamic) return link_dynamic_instruction(self, at);
  Method* resolved = TRY(resolve_method(self, at.pool, at.index));
  bool is_static = at.opcode == Opcode::kInvokeStatic;
  if (resolved->is_static() != is_static) {
    return throw_new(self, kIncompatibleClassChangeError, "{} method '{}'",
                     is_static                             ? "Expected static"
                     : at.opcode == Opcode::kInvokeVirtual ? "Expecting non-static"
                                                           : "Expected instance not static",
                     describe_method(*resolved));
  }
  if (is_signature_polymorphic(*resolved)) {
    TRY(link_polymorphic_call(self, at.pool, at.index, *resolved));
    publish_opcode(at.pc, Quick::kCallLinked);
    return nullptr;
  }
  if (is_static) {
    TRY(initialize_class(self, *resolved->holder));
    if (may_skip_initialization(*resolved)) publish_opcode(at.pc, Quick::kCallStatic);
    return resolved;
  }
  if (at.opcode == Opcode::kInvokeSpecial) {
    Slot* receiver = frame.stack() - (frame.stack_depth - resolved->argument_slots);
    return link_special_call(self, at, *resolved, reinterpret_cast<Ref*>(receiver));
  }
  publish_opcode(at.pc, dispatching_call(at, *resolved));
  return nullptr;
}

Result<Ref> link_and_instantiate(Thread& self, InterpretedFrame& frame) {
  Instruction at(frame);
  Class* klass = TRY(resolve_class(self, at.pool, at.index));
  if (klass->is_abstract() || klass->is_interface())
    return throw_message(self, kInstantiationError, klass->external_name());
  if (klass->shape == Shape::kMirror) return throw_message(self, kIllegalAccessError, klass->external_name());
  TRY(initialize_class(self, *klass));
  if (may_skip_initialization(*klass)) publish_opcode(at.pc, Quick::kNew);
  return new_instance(self, *klass);
}

Result<Ref> link_and_make_multi_array(Thread& self, InterpretedFrame& frame, const Slot* lengths) {
  Instruction at(frame);
  std::vector<int32_t> copied(at.pc[3]);
  for (int32_t& length : copied) length = from_slot<int32_t>(*lengths--);
  return new_multi_array(self, *TRY(resolve_class(self, at.pool, at.index)), copied);
}

Thrown throw_call_error(Thread& self, InterpretedFrame& frame, Ref receiver) {
  Instruction at(frame);
  Class& referenced = referenced_class(at.pool, at.index);
  if (!receiver->klass()->is_subtype_of(&referenced)) {
    return throw_new(self, kIncompatibleClassChangeError, "Class {} does not implement the requested interface {}",
                     receiver->klass()->external_name(), referenced.external_name());
  }
  return throw_selection_error(self, *receiver->klass(), *at.pool.resolved_at<Method>(at.index));
}

}  // namespace weft
