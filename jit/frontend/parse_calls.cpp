// Calls: finding the target, and then inlining or calling it.
#include <algorithm>
#include <ranges>

#include "gc/access.h"
#include "gc/concurrent_unloading.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/parser.h"
#include "objects/descriptor.h"

namespace weft::jit {
namespace {

constexpr std::string_view kMethodHandle = "java/lang/invoke/MethodHandle", kLambdaForm = "java/lang/invoke/LambdaForm",
                           kMemberName = "java/lang/invoke/MemberName",
                           kResolvedMethodName = "java/lang/invoke/ResolvedMethodName",
                           kNativeEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";

bool is_handle_primitive(const Method& method) { return method.kind >= MethodKind::kInvokeBasic; }

// A lambda form passes every small integer as an int and every object as an Object, but a constant can also turn up
// on a path that will never run, and then need not fit at all.
bool accepts(const Method& target, Arguments arguments, Type result) {
  size_t count = target.is_static() ? 0 : 1;
  bool matches = arguments.size() >= count && (count == 0 || arguments[0]->type == Type::kRef);
  for_each_parameter(target.descriptor->view(), [&](std::string_view parameter) {
    matches = matches && count < arguments.size() && arguments[count]->type == type_of(basic_type_of(parameter[0]));
    count++;
  });
  return matches && count == arguments.size() && (result == Type::kVoid || result == type_of(target.result_type));
}

}  // namespace

void Parser::parse_invoke(Bytecode opcode) {
  StackEffect effect = stack_effect_at(pool(), code(), scope_->bci);
  Invocation call{type_of(effect.result)};
  const LinkedCall* linked = opcode == Bytecode::kInvokeDynamic ? vm_.linked_dynamic_call(scope_->method, scope_->bci)
                                                                : pool().linked_call_at(pool_index());
  if (linked && linked->invoker) {
    Node* appendix = linked->appendix ? constants_.object(load_root(linked->appendix)) : nullptr;
    std::span<Node*> arguments = pop_arguments(effect.popped_slots, appendix);
    if (opcode != Bytecode::kInvokeDynamic && opcode != Bytecode::kInvokeStatic) check_null(arguments[0]);
    invoke_direct(*linked->invoker, arguments, call);
  } else if (linked || opcode == Bytecode::kInvokeDynamic) {
    trap(Trap::kUnlinked);
  } else {
    invoke_resolved(opcode, pop_arguments(effect.popped_slots), call);
  }
  push_merged(call.returns);
}

// Whatever makes the instruction throw a linkage error is left to the interpreter.
void Parser::invoke_resolved(Bytecode opcode, Arguments arguments, Invocation& call) {
  Method* resolved = vm_.resolve_method(pool(), pool_index());
  Class* referenced = resolved ? vm_.resolve_class(pool(), pool().first_at(pool_index())) : nullptr;
  if (!referenced) return trap(Trap::kUnlinked);
  if (resolved->is_static() != (opcode == Bytecode::kInvokeStatic)) return trap(Trap::kInterpret);
  if ((!resolved->is_static() || resolved->holder->is_initialized()) && skip_if_unreached()) return;
  if (resolved->is_static()) {
    if (check_initialized(*resolved->holder)) invoke_direct(*resolved, arguments, call);
    return;
  }
  check_null(arguments[0]);
  Class& caller = *scope_->method.holder;
  if (opcode != Bytecode::kInvokeSpecial) {
    // Selection itself shows that the receiver has the method's own interface, and the library is taken on trust.
    bool is_implied = resolved->holder == referenced && resolved->dispatch_index != Method::kNoDispatch;
    if (opcode == Bytecode::kInvokeInterface && !is_implied && !vm_.is_boot_class(caller))
      check_receiver(arguments[0], *referenced);
    return invoke_virtual(*resolved, arguments, call, true);
  }
  Method* selected = vm_.select_special(caller, *referenced, *resolved);
  if (!selected || selected->is_abstract()) return trap(Trap::kInterpret);
  if (caller.is_interface() && !selected->is_constructor()) check_receiver(arguments[0], caller);
  // If the object is allocated after its constructor's arguments, storing those needs no barriers.
  auto is_object = [](const Node* value) { return value->type == Type::kRef && !value->is_constant(); };
  if (selected->is_constructor() && arguments[0]->is(Opcode::kNew) && arguments[0] != latest_call_or_allocation_ &&
      std::ranges::any_of(arguments.subspan(1), is_object))
    add_checkpoint(scope_->bci, scope_->top_before, arguments[0]);
  invoke_direct(*selected, arguments, call);
}

void Parser::check_receiver(Node* receiver, Class& interface) {
  guard({Condition::kSubtype, build_.class_of(receiver), constants_.klass(interface)}, Trap::kInterpret);
}

void Parser::invoke_virtual(Method& resolved, Arguments arguments, Invocation& call, bool has_profile) {
  if (!build_.is_reachable()) return;
  if (Method* target = select_statically(resolved, arguments[0])) return invoke_direct(*target, arguments, call);
  if (has_profile) invoke_by_profile(resolved, arguments, call);
  if (!build_.is_reachable()) return;

  if (has_profile) add_checkpoint(scope_->bci, scope_->top_before);
  Node* selected = select_at_run_time(resolved, arguments[0]);
  if (resolved.holder->is_interface()) guard(!build_.is_zero(selected), Trap::kInterpret);
  // A builtin is dear to call, so it is worth asking whether this is the one.
  if (resolved.kind == MethodKind::kBuiltin && resolved.is_intrinsic_candidate) {
    Path overridden = build_.branch({Condition::kEqual, selected, constants_.method(resolved)}, 0.3F);
    invoke_direct(resolved, arguments, call);
    build_.resume(overridden);
  }
  emit_call(selected, resolved, arguments, call);
}

Node* Parser::select_at_run_time(Method& resolved, Node* receiver) {
  Node* klass = build_.class_of(receiver);
  if (!resolved.holder->is_interface())
    return build_.load_metadata(BasicType::kLong, klass, sizeof(Class) + sizeof(Method*) * resolved.dispatch_index);
  constants_.depend_on(*resolved.holder);
  return build_.compute(
      {.opcode = Opcode::kSelectInterface, .type = Type::kLong, .value = reinterpret_cast<int64_t>(&resolved)},
      {klass});
}

// By the receiver's type and the classes loaded so far.
Method* Parser::select_statically(Method& resolved, Node* receiver) {
  if (resolved.dispatch_index == Method::kNoDispatch) return &resolved;
  auto [klass, is_exact] = facts_.type_of(receiver);
  if (!klass || klass->is_interface() || !klass->is_subtype_of(resolved.holder)) {
    if (resolved.holder->is_interface()) return nullptr;
    klass = resolved.holder;
    is_exact = false;
  }
  Method* selected = klass->select(&resolved);
  if (!selected || selected->is_abstract()) return nullptr;
  if (is_exact || selected->is_final() || klass->is_array()) return selected;
  if (!selected->holder->is_interface() && !selected->is_overridden.load_relaxed()) {
    constants_.assume({Assumption::Kind::kNotOverridden, selected->holder, selected});
    return selected;
  }
  return has_no_subtypes_yet(*klass) ? selected : nullptr;
}

// Calls the targets of the classes that the site has mostly met. The path goes on if others are expected too.
void Parser::invoke_by_profile(Method& resolved, Arguments arguments, Invocation& call) {
  TypeCounts types = profiled_types();
  if (types.total() == 0 && resolved.holder->is_interface()) {
    Class* only = resolved.holder->implementor.load_acquire();
    if (only && !revive(*only)) only = nullptr;
    if (only && !only->is_interface() && !only->is_abstract()) types = {.classes = {only}, .counts = {1}};
    if (only) constants_.depend_on(*only);
  }
  auto target_of = [&](uint32_t row) {
    const Class* klass = types.classes[row];
    Method* target = klass && klass->is_subtype_of(resolved.holder) ? klass->select(&resolved) : nullptr;
    return target && !target->is_abstract() ? target : nullptr;
  };
  // The counts favour what came last. A site that has met a new class before goes through phases, and is likely to
  // come back to the others.
  if (uint32_t floor = has_trapped(Trap::kWrongType) && is_full() ? types.total() : 0) {
    for (uint32_t row = 0; row < TypeCounts::kClasses; ++row) types.counts[row] += types.classes[row] ? floor : 0;
  }
  auto total = static_cast<float>(types.total());
  uint32_t classes = 0, with_first_target = 0;
  for (; classes < TypeCounts::kClasses && types.classes[classes]; ++classes)
    with_first_target += target_of(classes) == target_of(0);
  bool is_complete = types.others == 0 && !has_trapped(Trap::kWrongType) && prunes_unreached_;
  if (classes > 2 && with_first_target == classes && target_of(0))
    return invoke_common_target(resolved, *target_of(0), arguments, call, types.others == 0 ? 0.98F : 0.8F);

  // Each test costs the classes that fail it. One that few pass is worth it only where no call is left at all.
  constexpr size_t kSmallTargetBytes = 40;
  uint32_t most_classes = is_full() ? TypeCounts::kClasses : 2;
  auto is_small = [&](uint32_t row) { return target_of(row) && target_of(row)->code.size() <= kSmallTargetBytes; };
  is_complete &=
      classes <= most_classes && (classes <= 2 || std::ranges::all_of(std::views::iota(0U, classes), is_small));
  float remaining = total;
  for (uint32_t row = 0; row < std::min(classes, most_classes) && build_.is_reachable(); ++row) {
    Class& klass = *types.classes[row];
    Method* target = target_of(row);
    auto count = static_cast<float>(types.counts[row]);
    float share = (count + 0.01F) / (remaining + 0.1F);
    remaining -= count;
    bool is_common = share >= 0.45F || (is_full() && is_small(row) && count >= 0.12F * total);
    if (!target || (!is_common && !is_complete)) return;
    Test is_that_class = {Condition::kEqual, build_.class_of(arguments[0]), constants_.klass(klass)};
    // An inlined method's profile also counts the calls that came from elsewhere.
    if (build_.decide(is_that_class) == false) {
      is_complete = false;
      continue;
    }
    Path other;
    if (is_complete && row + 1 == classes) {
      guard(is_that_class, Trap::kWrongType);
    } else {
      other = build_.branch(is_that_class, std::min(share, 0.98F));
    }
    invoke_direct(*target, arguments, call);
    build_.resume(other);
  }
}

// Where many classes inherit one method, a test of the method covers them all.
void Parser::invoke_common_target(Method& resolved, Method& target, Arguments arguments, Invocation& call,
                                  float share) {
  Node* selected = select_at_run_time(resolved, arguments[0]);
  Path other = build_.branch({Condition::kEqual, selected, constants_.method(target)}, share);
  invoke_direct(target, arguments, call);
  build_.resume(other);
}

void Parser::invoke_direct(Method& target, Arguments arguments, Invocation& call) {
  if (!build_.is_reachable()) return;
  if (is_handle_primitive(target)) return invoke_handle_primitive(target, arguments, call);
  if (vm_.is_boot_class(*target.holder)) Intrinsics(*this, target, arguments, call).expand();
  if (!build_.is_reachable()) return;
  if (should_inline(target, arguments)) return inline_call(target, arguments, call);
  emit_call(constants_.method(target), target, arguments, call);
}

// A handle may get a new form, and a form a new entry, but the old ones go on doing the same.
void Parser::invoke_handle_primitive(Method& primitive, Arguments arguments, Invocation& call) {
  auto follow = [&](Node* object, std::string_view class_name, std::string_view field_name) {
    const Field& field = boot_field(class_name, field_name);
    Ref constant = constants_.value_of(object);
    Node* value = constant && constant->klass()->is_subtype_of(field.holder)
                      ? constant_at(constant, field.offset, field.type)
                      : nullptr;
    return value && !value->is_constant(0) ? value : build_.load(field_access(object, field));
  };
  bool is_basic = primitive.kind == MethodKind::kInvokeBasic;
  bool selects = primitive.kind == MethodKind::kLinkToVirtual || primitive.kind == MethodKind::kLinkToInterface;
  if (primitive.kind == MethodKind::kLinkToNative)  // See runtime/foreign/downcalls.h.
    return emit_call(follow(arguments.back(), kNativeEntryPoint, "downcallStubAddress"), primitive, arguments, call);
  if (selects && !arguments.back()->is(Opcode::kObject))
    return emit_call(constants_.method(primitive), primitive, arguments, call);

  Node* member =
      is_basic ? follow(follow(arguments[0], kMethodHandle, "form"), kLambdaForm, "vmentry") : arguments.back();
  if (!is_basic) {
    arguments = arguments.first(arguments.size() - 1);
    guard(!build_.is_null(member), Trap::kInterpret);
    if (primitive.kind != MethodKind::kLinkToStatic) check_null(arguments[0]);
  }
  Node* method = follow(follow(member, kMemberName, "method"), kResolvedMethodName, "vmtarget");
  if (!build_.is_reachable()) return;
  if (!method->is_constant()) return selects ? trap(Trap::kInterpret) : emit_call(method, primitive, arguments, call);

  auto& target = *reinterpret_cast<Method*>(method->value);
  if (!accepts(target, arguments, call.result)) return trap(Trap::kInterpret);
  selects ? invoke_virtual(target, arguments, call, false) : invoke_direct(target, arguments, call);
}

void Parser::emit_call(Node* method, const Method& declared, Arguments arguments, Invocation& call) {
  if (!build_.is_reachable()) return;
  std::span<Node*> inputs = graph_.arena().array<Node*>(arguments.size() + 1, method);
  std::copy(arguments.begin(), arguments.end(), inputs.begin() + 1);
  Node* result = build_.add(Opcode::kCall, call.result, inputs, state_in_call(*scope_));
  if (call.result == Type::kRef)
    facts_.set_declared_type(result, *declared.holder, result_descriptor(declared.descriptor->view()));
  has_calls_ = true;
  latest_call_or_allocation_ = result;
  handle_exceptions_of(result);
  finish(call, result);
}

// A method handle's site may ignore the result that its target has.
void Parser::finish(Invocation& call, Node* result) {
  call.result == Type::kVoid ? build_.jump(call.returns) : build_.jump(call.returns, {result});
}

void Parser::inline_call(Method& target, Arguments arguments, Invocation& call) {
  MethodScope& caller = *scope_;
  Label unwanted;
  bool drops_result = call.result != type_of(target.result_type);
  MethodScope scope{&caller,
                    target,
                    flow_of(target),
                    target.profile.load_acquire(),
                    drops_result ? &unwanted : &call.returns,
                    caller.depth + !must_inline(target)};
  open_scope(scope);
  if (!target.is_static() && facts_.is_instance(arguments[0], *target.holder) != true)
    facts_.assume_type(arguments[0], {target.holder});
  enter_method(arguments);
  parse_blocks();
  scope_ = &caller;
  build_.bind(unwanted);
  build_.jump(call.returns);
}

}  // namespace weft::jit
