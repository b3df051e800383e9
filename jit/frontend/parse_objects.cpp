// Fields, arrays, allocation, type tests and monitors.
#include <algorithm>

#include "gc/access.h"
#include "gc/concurrent_unloading.h"
#include "jit/frontend/folding.h"
#include "jit/frontend/parser.h"

namespace weft::jit {
namespace {

// Library classes whose final fields neither reflection nor deserialisation changes once they have been read.
bool has_trusted_name(std::string_view name) {
  constexpr std::string_view kPrefixes[] = {
      "java/lang/invoke/",  "sun/invoke/",        "jdk/internal/reflect/", "jdk/internal/foreign/",
      "java/lang/foreign/", "java/util/stream/",  "java/util/Optional",    "java/util/ImmutableCollections",
      "java/nio/Buffer",    "java/nio/ByteBuffer"};
  constexpr std::string_view kInJavaLang[] = {"String", "Class",     "Enum",  "Integer", "Long",   "Boolean",    "Byte",
                                              "Short",  "Character", "Float", "Double",  "Module", "ThreadLocal"};
  constexpr std::string_view kJavaLang = "java/lang/";
  if (std::any_of(std::begin(kPrefixes), std::end(kPrefixes), [&](auto prefix) { return name.starts_with(prefix); }))
    return true;
  if (name.starts_with("java/util/concurrent/atomic/")) return name.find("FieldUpdater") != name.npos;
  return name.starts_with(kJavaLang) && std::find(std::begin(kInJavaLang), std::end(kInJavaLang),
                                                  name.substr(kJavaLang.size())) != std::end(kInJavaLang);
}

// System.setIn, setOut and setErr change these (JLS 17.5.4).
bool is_write_protected(const Field& field) {
  return field.holder->name->view() == "java/lang/System" && field.descriptor->view().starts_with("Ljava/io/");
}

bool is_named(const Field& field, std::string_view class_name, std::string_view name) {
  return field.name->view() == name && field.holder->name->view() == class_name;
}

// The VM has a hand in these: the collector clears a referent, and closing a shared arena counts on each thread
// looking at its state again after a handshake.
bool changes_at_safepoints(const Field& field) {
  return is_named(field, "java/lang/ref/Reference", "referent") ||
         is_named(field, "jdk/internal/foreign/MemorySessionImpl", "state");
}

// It is declared final, and is not.
bool is_call_site_target(const Field& field) { return is_named(field, "java/lang/invoke/CallSite", "target"); }

// Before this class file version, any method of a class may assign its final fields.
constexpr uint16_t kVersionWithStrictFinals = 53;

// JVMS 6.5, putfield and putstatic.
bool may_assign(const Method& method, const Field& field) {
  if (!field.is_final()) return true;
  if (field.holder != method.holder) return false;
  return method.holder->major_version < kVersionWithStrictFinals ||
         (field.is_static() ? method.is_class_initializer() : method.is_constructor());
}

// Of the fields, in any class, that `klass` stores to outside the initialisers meant for that.
void add_names_assigned_late(const Class& klass, std::unordered_set<std::string_view>& names) {
  for (const Method& method : klass.methods) {
    for (uint32_t bci = 0; bci < method.code.size(); bci += instruction_length(method.code, bci)) {
      Bytecode opcode = opcode_at(method.code, bci);
      if ((opcode == Bytecode::kPutStatic && !method.is_class_initializer()) ||
          (opcode == Bytecode::kPutField && !method.is_constructor()))
        names.insert(method.pool->utf8_at(method.pool->name_index_of(pool_index_at(method.code, bci))));
    }
  }
}

}  // namespace

Class* Parser::resolved_class() {
  Class* klass = vm_.resolve_class(pool(), pool_index());
  if (!klass) trap(Trap::kUnlinked);
  return klass;
}

// Code that gets hot while a class is being initialised must stop other threads, and is compiled again afterwards.
bool Parser::check_initialized(Class& klass) {
  ClassState state = klass.state.load_acquire();
  if (state == ClassState::kInitialized) return true;
  if (state != ClassState::kInitializing) {
    trap(Trap::kUnlinked);
    return false;
  }
  Node* address = constants_.klass(klass);
  Node* current = build_.load({BasicType::kByte, {address, offsetof(Class, state)}, kAnyLocation, AccessMode::kOpaque});
  guard({Condition::kEqual, current, build_.int_constant(static_cast<int>(state))}, Trap::kInitialized);
  Label may_use;
  Node* initializer = build_.load(
      {BasicType::kLong, {address, offsetof(Class, initializing_thread)}, kAnyLocation, AccessMode::kOpaque});
  build_.jump_if({Condition::kEqual, initializer, build_.thread()}, may_use, {}, 1 - kRarely);
  call_runtime(Type::kVoid, reinterpret_cast<const void*>(vm_.runtime_calls().initialize_class), {address},
               state_before());
  build_.jump(may_use);
  build_.bind(may_use);
  return true;
}

void Parser::parse_field_access(Bytecode opcode) {
  bool is_static = opcode <= Bytecode::kPutStatic;
  bool is_store = opcode == Bytecode::kPutStatic || opcode == Bytecode::kPutField;
  Field* field = vm_.resolve_field(pool(), pool_index());
  if (!field) return trap(Trap::kUnlinked);
  if (field->is_static() != is_static || (is_store && !may_assign(scope_->method, *field)))
    return trap(Trap::kInterpret);
  if (is_static && !check_initialized(*field->holder)) return;

  Node* value = is_store ? pop() : nullptr;
  Node* object = is_static ? constants_.object(field->holder->mirror()) : pop();
  check_null(object);
  if (!is_store) push(load_field(object, *field));
  observe_field(*field, object, value);
  if (!is_store) return;
  build_.store(field_access(object, *field),
               field->type == BasicType::kBoolean ? build_.narrow(field->type, value) : value);
}

Field& Parser::boot_field(std::string_view class_name, std::string_view name) {
  std::span<Field> fields = vm_.find_class(nullptr, class_name)->fields;
  auto found =
      std::find_if(fields.begin(), fields.end(), [&](const Field& field) { return field.name->view() == name; });
  WEFT_CHECK(found != fields.end());
  return *found;
}

bool Parser::may_be_reassigned(const Field& field) {
  if (field.holder->major_version >= kVersionWithStrictFinals) return false;
  // Until then, linking may still replace the class's code.
  if (!field.holder->is_initialized()) return true;
  auto [names, is_new] = names_assigned_late_.try_emplace(field.holder);
  if (is_new) add_names_assigned_late(*field.holder, names->second);
  return names->second.contains(field.name->view());
}

bool Parser::is_trusted_final(const Field& field) {
  if (!field.is_final() || is_call_site_target(field)) return false;
  const Class& holder = *field.holder;
  bool is_protected = field.is_static() ? holder.is_initialized() && !is_write_protected(field)
                                        : holder.is_hidden || holder.is_record ||
                                              (vm_.is_boot_class(holder) && has_trusted_name(holder.name->view()));
  return is_protected && !may_be_reassigned(field);
}

Access Parser::field_access(Node* object, const Field& field) {
  AccessMode mode = field.is_volatile()            ? AccessMode::kVolatile
                    : changes_at_safepoints(field) ? AccessMode::kOpaque
                                                   : AccessMode::kPlain;
  return {field.type,
          {object, static_cast<int32_t>(field.offset)},
          static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&field)),
          mode,
          static_cast<uint8_t>(is_trusted_final(field) ? kImmutable : 0)};
}

Node* Parser::load_field(Node* object, const Field& field) {
  if (Node* constant = fold_field(object, field)) return constant;
  Node* value = build_.load(field_access(object, field));
  if (build_.is_new(value)) facts_.set_declared_type(value, *field.holder, field.descriptor->view());
  return value;
}

// Volatile, so that the compiler also sees what the object's maker wrote before publishing it.
Node* Parser::constant_at(Ref object, size_t offset, BasicType type) {
  Slot value = load_value(object, offset, type, true);
  if (type == BasicType::kReference) return constants_.object(from_slot<Ref>(value));
  return graph_.constant(type_of(type), slots_of(type) == 2 ? from_slot<int64_t>(value) : from_slot<int32_t>(value));
}

// A @Stable variable is a constant once it no longer has its default value.
Node* Parser::fold_field(Node* object, const Field& field) {
  Ref holder = constants_.value_of(object);
  if (!holder || !(field.is_static() || holder->klass()->is_subtype_of(field.holder))) return nullptr;
  if (is_call_site_target(field)) return fold_call_site_target(object, field);
  bool is_final = is_trusted_final(field);
  if (!is_final && !field.is_stable) return nullptr;
  Node* value = constant_at(holder, field.offset, field.type);
  if (field.is_stable && value->is(Opcode::kObject))
    facts_.stable_dimensions(value) = static_cast<uint8_t>(field.descriptor->view().find_first_not_of('['));
  return is_final || !value->is_constant(0) ? value : nullptr;
}

Node* Parser::fold_call_site_target(Node* site, const Field& field) {
  Class* constant_site = vm_.find_class(nullptr, "java/lang/invoke/ConstantCallSite");
  bool is_constant = constant_site && facts_.is_instance(site, *constant_site) == true;
  if (!is_constant && !folds_call_sites_) return nullptr;
  Node* target = constant_at(constants_.value_of(site), field.offset, field.type);
  if (target->is_constant()) return nullptr;
  if (!is_constant) {
    constants_.assume({.kind = Assumption::Kind::kCallSiteTarget,
                       .call_site = static_cast<uint32_t>(site->value),
                       .target = static_cast<uint32_t>(target->value)});
  }
  return target;
}

Access Parser::element_access(BasicType type, Node* array, Node* index) {
  check_null(array);
  Node* length = build_.array_length(array);
  check({Condition::kBelow, index, length}, Failure::kOutOfBounds, index, length);
  uint32_t size = size_of(type);
  return {type,
          {array, static_cast<int32_t>(array_base_offset(size)), index, static_cast<uint8_t>(std::countr_zero(size))},
          element_location(type)};
}

void Parser::parse_array_load(BasicType type) {
  Node* index = pop();
  Node* array = pop();
  Access access = element_access(type, array, index);
  if (!build_.is_reachable()) return;
  if (uint8_t dimensions = facts_.stable_dimensions(array); dimensions && index->is_constant()) {
    size_t offset = access.address.offset + (index->value << access.address.shift);
    Node* element = constant_at(constants_.value_of(array), offset, type);
    if (element->is(Opcode::kObject) && dimensions > 1) facts_.stable_dimensions(element) = dimensions - 1;
    if (!element->is_constant(0)) return push(element);
  }
  Node* element = build_.load(access);
  if (type == BasicType::kReference && build_.is_new(element)) {
    if (Class* klass = facts_.type_of(array).klass; klass && klass->component)
      facts_.set_type(element, {klass->component});
  }
  observe_element(type, array, index, false);
  push(element);
}

void Parser::parse_array_store(BasicType type) {
  Node* value = pop();
  Node* index = pop();
  Node* array = pop();
  Access access = element_access(type, array, index);
  if (type == BasicType::kReference) check_array_store(array, value);
  if (Range range = range_of(value); type == BasicType::kByte && (range.low < 0 || range.high > 1)) {
    Node* booleans = constants_.klass(vm_.primitive_array_class(BasicType::kBoolean));
    value = build_.select({Condition::kEqual, build_.class_of(array), booleans},
                          build_.narrow(BasicType::kBoolean, value), value);
  }
  observe_element(type, array, index, true);
  build_.store(access, value);
}

void Parser::check_array_store(Node* array, Node* value) {
  bool came_from_it = value->is(Opcode::kLoad) && value->input(0) == array;
  if (came_from_it || value->is_constant() || !build_.is_reachable()) return;
  ObjectType type = facts_.type_of(array);
  if (type.klass && type.klass->component && !type.is_exact) {
    if (has_no_subtypes_yet(*type.klass)) {
      type.is_exact = true;
    } else if (!has_trapped(Trap::kWrongType) && prunes_unreached_) {
      guard({Condition::kEqual, build_.class_of(array), constants_.klass(*type.klass)}, Trap::kWrongType);
      type.is_exact = true;
    }
  }
  Node* component = type.is_exact && type.klass->component
                        ? constants_.klass(*type.klass->component)
                        : build_.load_metadata(BasicType::kLong, build_.class_of(array), offsetof(Class, component));
  check_cast(value, component, true, [&](Test test) { check(test, Failure::kArrayStore, test.left); });
}

void Parser::parse_new() {
  Class* klass = resolved_class();
  if (!klass) return;
  if (klass->is_abstract() || klass->is_interface() || klass->is_array() || klass->shape == Shape::kMirror)
    return trap(Trap::kInterpret);
  if (klass->is_initialized() && skip_if_unreached()) return;
  if (check_initialized(*klass)) push(new_instance(*klass));
}

Node* Parser::new_instance(Node* instance_class) {
  Node* object = build_.add(Opcode::kNew, Type::kRef, {instance_class}, state_before());
  latest_call_or_allocation_ = object;
  object->flags |= kNonNull;
  if (Class* klass = constant_class(instance_class)) facts_.set_type(object, {klass, true});
  return object;
}

Node* Parser::new_array(Node* array_class, Node* length) {
  Node* array = build_.add(Opcode::kNewArray, Type::kRef, {array_class, length}, state_before());
  latest_call_or_allocation_ = array;
  array->flags |= kNonNull;
  if (Class* klass = constant_class(array_class)) facts_.set_type(array, {klass, true});
  return array;
}

void Parser::parse_new_array(Class* array_class) {
  if (!array_class) return trap(Trap::kUnlinked);
  push(new_array(constants_.klass(*array_class), pop()));
}

void Parser::parse_new_multi_array() {
  Class* klass = resolved_class();
  if (!klass) return;
  uint8_t dimensions = code()[scope_->bci + 3];
  Node* thread = build_.thread();
  for (size_t i = dimensions; i-- > 0;) {
    auto offset = static_cast<int32_t>(offsetof(Thread, arguments) + i * sizeof(Slot));
    build_.store({BasicType::kInt, {thread, offset}, kThreadLocation}, pop());
  }
  Node* array = call_runtime(Type::kRef, reinterpret_cast<const void*>(vm_.runtime_calls().new_multi_array),
                             {constants_.klass(*klass), build_.int_constant(dimensions)}, state_before());
  array->flags |= kNonNull;
  facts_.set_type(array, {klass, true});
  push(array);
}

// If so, the code comes to rely on it.
bool Parser::has_no_subtypes_yet(Class& klass) {
  if (has_no_subtypes(klass)) return true;
  auto& element = const_cast<Class&>(klass.element_class());
  if (element.is_interface() || element.has_subclass.load_relaxed()) return false;
  constants_.assume({Assumption::Kind::kNoSubclass, &element});
  return true;
}

TypeCounts Parser::profiled_types() {
  if (!scope_->profile) return {};
  TypeCounts types = scope_->profile->types_at(scope_->bci);
  for (uint32_t row = TypeCounts::kClasses; row-- > 0;) {
    if (!types.classes[row]) continue;
    revive(*types.classes[row]) ? constants_.depend_on(*types.classes[row]) : types.drop(row);
  }
  return types;
}

// Testing for the class itself is the quickest, and settles later tests and calls too. It is one more bet to lose.
void Parser::speculate_on_class(Node* object, const Class& wanted) {
  if (!is_full() || has_no_subtypes(wanted) || has_trapped(Trap::kWrongType) || facts_.is_instance(object, wanted))
    return;
  TypeCounts types = profiled_types();
  if (!types.classes[0] || types.total() != types.counts[0] || types.saw_null || !prunes_unreached_) return;
  guard(!build_.is_null(object), Trap::kWrongType);
  guard({Condition::kEqual, build_.class_of(object), constants_.klass(*types.classes[0])}, Trap::kWrongType);
}

void Parser::check_cast(Node* object, Node* klass, bool expects_null, FunctionRef<void(Test)> check) {
  Class* wanted = constant_class(klass);
  if (build_.decide(build_.is_null(object)) == true || (wanted && facts_.is_instance(object, *wanted) == true)) return;
  if (!expects_null) guard(!build_.is_null(object), Trap::kWrongType);
  Label passed;
  build_.jump_if(build_.is_null(object), passed, {}, 0.1F);
  check({Condition::kSubtype, build_.class_of(object), klass});
  build_.jump(passed);
  build_.bind(passed);
  if (wanted && build_.is_reachable()) facts_.assume_type(object, {wanted});
}

void Parser::instance_of(Node* object, Node* klass, Label& results, float probability) {
  build_.jump_if(build_.is_null(object), results, {build_.int_constant(0)}, 0.1F * (1 - probability));
  build_.jump_if({Condition::kSubtype, build_.class_of(object), klass}, results, {build_.int_constant(1)}, probability);
  build_.jump(results, {build_.int_constant(0)});
}

// As the branch that follows an instanceof has seen it.
float Parser::share_of_instances() const {
  Bytecode next = opcode_at(code(), scope_->next_bci);
  if (!scope_->profile || (next != Bytecode::kIfeq && next != Bytecode::kIfne)) return 0.5F;
  float taken = share_taken(scope_->profile->branch_at(scope_->next_bci));
  return next == Bytecode::kIfne ? taken : 1 - taken;
}

// Null passes either instruction without resolving its class.
void Parser::parse_type_test(Bytecode opcode) {
  Node* object = pop();
  Class* wanted = vm_.resolve_class(pool(), pool_index());
  if (!wanted) {
    guard(build_.is_null(object), Trap::kUnlinked);
    return push(build_.zero(opcode == Bytecode::kCheckCast ? Type::kRef : Type::kInt));
  }
  speculate_on_class(object, *wanted);
  Node* klass = constants_.klass(*wanted);
  TypeCounts types = scope_->profile ? scope_->profile->types_at(scope_->bci) : TypeCounts{};
  bool expects_null = types.saw_null || types.total() == 0 || has_trapped(Trap::kWrongType) || !prunes_unreached_;
  if (opcode == Bytecode::kInstanceOf) {
    if (!expects_null && is_full()) guard(!build_.is_null(object), Trap::kWrongType);
    Label results;
    instance_of(object, klass, results, share_of_instances());
    return push_merged(results);
  }
  check_cast(object, klass, expects_null, [&](Test test) { check(test, Failure::kClassCast, test.left, klass); });
  push(object);
}

void Parser::parse_monitor(Bytecode opcode) {
  Node* object = pop();
  if (opcode == Bytecode::kMonitorEnter) {
    check_null(object);
    build_.add(Opcode::kMonitorEnter, Type::kVoid, {object}, make_state(*scope_, scope_->next_bci, scope_->top));
    observe_monitor(Opcode::kMonitorEnter, object);
  } else {
    guard(!build_.is_null(object), Trap::kInterpret);
    observe_monitor(Opcode::kMonitorExit, object);
    build_.add(Opcode::kMonitorExit, Type::kVoid, {object}, state_before())->reason =
        static_cast<uint16_t>(Trap::kInterpret);
  }
}

}  // namespace weft::jit
