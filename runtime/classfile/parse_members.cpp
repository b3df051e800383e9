// Fields, methods and their code (JVMS 4.5, 4.6 and 4.7.3).
#include <utility>

#include "objects/descriptor.h"
#include "runtime/classfile/annotations.h"
#include "runtime/classfile/class_parser.h"
#include "runtime/classfile/modifiers.h"

namespace weft {
namespace {

constexpr size_t kLeastMemberBytes = 8;
constexpr uint32_t kMaxDeclaredArgumentSlots = 255;

ConstantTag constant_tag_for(BasicType type) {
  switch (type) {
    case BasicType::kLong: return ConstantTag::kLong;
    case BasicType::kFloat: return ConstantTag::kFloat;
    case BasicType::kDouble: return ConstantTag::kDouble;
    case BasicType::kReference: return ConstantTag::kString;
    default: return ConstantTag::kInteger;
  }
}

}  // namespace

template <typename Member>
bool ClassParser::check_members_differ(std::span<Member> members, std::string_view kind) {
  if (!is_checking_ || members.size() < 2) return true;
  std::vector<std::pair<const Symbol*, const Symbol*>> keys;
  keys.reserve(members.size());
  for (const Member& member : members) keys.emplace_back(member.name, member.descriptor);
  const auto* repeated = find_duplicate(keys);
  return !repeated || fail("Duplicate {} name \"{}\" with signature \"{}\"", kind, repeated->first->view(),
                           repeated->second->view());
}

bool ClassParser::parse_fields() {
  if (!allocate(parsed_.fields, in_.u16(), kLeastMemberBytes, options_.spare_fields)) return false;
  for (Field& field : parsed_.fields) {
    if (!parse_field(field)) return false;
  }
  return check_members_differ(parsed_.fields, "field");
}

bool ClassParser::parse_field(Field& field) {
  field.access_flags = in_.u16() & kFieldModifiers;
  uint16_t name = in_.u16();
  uint16_t descriptor = in_.u16();
  if (is_checking_ && !are_legal_field_modifiers(field.access_flags, version(), is_interface()))
    return fail_exactly("Illegal field modifiers in class {}: 0x{:X}", name_, field.access_flags);
  if (!is_utf8(name)) return fail("Invalid constant pool index {} for field name", name);
  if (!check_field_name(name)) return false;
  if (!is_utf8(descriptor)) return fail("Invalid constant pool index {} for field signature", descriptor);
  if (!check_field_descriptor(name, descriptor)) return false;
  field.name = pool_->symbol_at(name);
  field.descriptor = pool_->symbol_at(descriptor);
  field.type = basic_type_of(*field.descriptor->c_str());

  field.attributes = {in_.position()};
  Attribute attribute;
  for (uint32_t left = in_.u16(); left > 0; --left) {
    if (!begin_attribute(attribute, "Invalid field attribute index {}")) return false;
    if (has_vm_annotations(attribute)) apply_vm_annotations(*pool_, body_of(attribute), field);
    if (may_say_contended(attribute)) apply_contended_annotation(*pool_, body_of(attribute), field);
    bool is_constant = attribute.kind == AttributeKind::kConstantValue && field.is_static();
    if (!(is_constant ? parse_constant_value(attribute, field) : check_common_attribute(attribute, Holder::kField)) ||
        !end_attribute(attribute))
      return false;
  }
  return true;
}

bool ClassParser::parse_constant_value(const Attribute& attribute, Field& field) {
  if (attribute.is_repeated()) return fail("Duplicate ConstantValue attribute");
  if (attribute.length != 2) return fail("Invalid ConstantValue field attribute length {}", attribute.length);
  uint16_t index = field.constant_value_index = in_.u16();
  if (index == 0 || index >= pool_->length) return fail("Bad initial value index {} in ConstantValue attribute", index);
  bool matches = pool_->tag_at(index) == constant_tag_for(field.type);
  if (field.type != BasicType::kReference) return matches || fail("Inconsistent constant value type");
  if (field.descriptor->view().starts_with('[')) return fail("Unable to set initial value {}", index);
  return (matches && field.descriptor->view() == "Ljava/lang/String;") || fail("Bad string initial value");
}

bool ClassParser::parse_methods() {
  if (!allocate(parsed_.methods, in_.u16(), kLeastMemberBytes)) return false;
  for (Method& method : parsed_.methods) {
    if (!parse_method_header(method) || !parse_method_attributes(method)) return false;
    parsed_.has_default_methods |= is_interface() && !method.is_abstract() && !method.is_static();
  }
  return check_members_differ(parsed_.methods, "method");
}

bool ClassParser::parse_method_header(Method& method) {
  uint16_t modifiers = in_.u16();
  uint16_t name_index = in_.u16();
  uint16_t descriptor_index = in_.u16();
  if (!is_utf8(name_index)) return fail("Illegal constant pool index {} for method name", name_index);
  if (!check_method_name(name_index)) return false;
  if (!is_utf8(descriptor_index)) return fail("Illegal constant pool index {} for method signature", descriptor_index);
  std::string_view name = text(name_index), descriptor = text(descriptor_index);

  bool is_initializer = name == "<clinit>";
  if (is_initializer) {
    if (version() >= 51 && !(modifiers & kAccStatic)) return fail("Method <clinit> is not static");
    modifiers = kAccStatic | (version() >= 51 && version() <= 60 ? modifiers & kAccStrict : 0);
  }
  method.access_flags = modifiers & kMethodModifiers;
  uint32_t slots = method.is_static() ? 0 : 1;
  if (is_checking_) {
    bool is_constructor = name == "<init>";
    if (!is_initializer && !are_legal_method_modifiers(modifiers, version(), is_interface(), is_constructor))
      return fail_exactly("Method {} in class {} has illegal modifiers: 0x{:X}", name, name_, modifiers);
    if (is_constructor && is_interface())
      return fail_exactly("Interface cannot have a method named <init>, class file {}", name_);
    if ((name[0] == '<' && !descriptor.ends_with('V')) || (is_initializer && version() >= 51 && descriptor != "()V"))
      return fail_in_descriptor(NameGrammar::Fault::kMalformed, "Method", name, descriptor_index);
    if (!check_method_descriptor(name, descriptor_index)) return false;
    slots += facts_[descriptor_index].parameter_slots;
    method.result_type = facts_[descriptor_index].result_type;
  } else {
    std::string_view result = for_each_parameter(
        descriptor, [&](std::string_view parameter) { slots += slots_of(basic_type_of(parameter[0])); });
    method.result_type = basic_type_of(result[0]);
  }
  if (slots > kMaxDeclaredArgumentSlots) return fail("Too many arguments in method signature");

  method.kind = method.is_native()     ? MethodKind::kNative
                : method.is_abstract() ? MethodKind::kAbstract
                                       : MethodKind::kBytecode;
  method.max_locals = method.argument_slots = static_cast<uint16_t>(slots);
  method.dispatch_index = Method::kNoDispatch;
  method.pool = pool_;
  method.is_hidden = options_.is_hidden;
  method.name = pool_->symbol_at(name_index);
  method.descriptor = pool_->symbol_at(descriptor_index);
  return true;
}

bool ClassParser::parse_method_attributes(Method& method) {
  method.attributes = {in_.position()};
  Attribute attribute;
  for (uint32_t left = in_.u16(); left > 0; --left) {
    if (!begin_attribute(attribute, "Invalid method attribute name index {}")) return false;
    if (has_vm_annotations(attribute)) apply_vm_annotations(*pool_, body_of(attribute), method);
    bool is_good = true;
    if (attribute.kind == AttributeKind::kCode) {
      is_good = parse_code(attribute, method);
    } else if (!is_checking_) {
      // Nothing else is needed.
    } else if (attribute.kind == AttributeKind::kExceptions) {
      is_good = check_declared_exceptions(attribute);
    } else if (attribute.kind == AttributeKind::kMethodParameters) {
      // Reflection checks the names and flags, and reports them as MalformedParametersException.
      is_good = check_unique(attribute, Holder::kClass) &&
                (attribute.length == in_.u8() * 4u + 1 ||
                 fail_exactly("Invalid MethodParameters method attribute length {} in class file", attribute.length));
    } else {
      is_good = check_common_attribute(attribute, Holder::kMethod);
    }
    if (!is_good || !end_attribute(attribute)) return false;
  }
  return method.kind != MethodKind::kBytecode || !method.code.empty() ||
         fail("Absent Code attribute in method that is not native or abstract");
}

bool ClassParser::parse_code(const Attribute& attribute, Method& method) {
  if (method.kind != MethodKind::kBytecode) return fail("Code attribute in native or abstract methods");
  if (!check_unique(attribute, Holder::kClass)) return false;
  method.max_stack = in_.u16();
  method.max_locals = in_.u16();
  uint32_t length = in_.u32();
  if (method.max_locals < method.argument_slots) return fail("Arguments can't fit into locals");
  if (length == 0 || length > UINT16_MAX) return fail("Invalid method Code length {}", length);
  method.code = in_.take(length);
  if (!parse_handlers(method)) return false;
  method.code_attributes = {in_.position()};
  if (!is_checking_) return true;
  if (!check_code_attributes(method)) return false;
  return (is_read_exactly(attribute) || fail("Code segment has wrong length")) && check_local_variables_agree();
}

bool ClassParser::parse_handlers(Method& method) {
  if (!allocate(method.handlers, in_.u16(), 8)) return false;
  for (ExceptionHandler& entry : method.handlers) {
    entry = {in_.u16(), in_.u16(), in_.u16(), in_.u16()};
    if (entry.start >= entry.end || entry.end > method.code.size()) return fail("Illegal exception table range");
    if (entry.handler >= method.code.size()) return fail("Illegal exception table handler");
    if (entry.catch_type_index != 0 && !is_class(entry.catch_type_index))
      return fail("Catch type in exception table has bad constant type");
  }
  return true;
}

bool ClassParser::check_code_attributes(const Method& method) {
  local_variables_.clear();
  Attribute attribute;
  for (uint32_t left = in_.u16(); left > 0; --left) {
    if (!begin_attribute(attribute, "Invalid code attribute name index {}")) return false;
    bool is_good = true;
    switch (attribute.kind) {
      case AttributeKind::kLineNumberTable: is_good = check_line_numbers(attribute, method); break;
      case AttributeKind::kLocalVariableTable:
      case AttributeKind::kLocalVariableTypeTable: is_good = check_local_variables(attribute, method); break;
      // The verifier checks the frames.
      case AttributeKind::kStackMapTable: is_good = check_unique(attribute, Holder::kClass); break;
      default: break;
    }
    if (!is_good || !end_attribute(attribute)) return false;
  }
  return true;
}

bool ClassParser::check_line_numbers(const Attribute& attribute, const Method& method) {
  uint32_t count = in_.u16();
  if (attribute.length != 2 + 4 * count) return fail("LineNumberTable attribute has wrong length");
  Bytes entries = in_.take(4 * size_t{count});
  for (size_t at = 0; at < entries.size(); at += 4) {
    if (read_u16(&entries[at]) >= method.code.size()) return fail("Invalid pc in LineNumberTable");
  }
  return true;
}

bool ClassParser::check_local_variables(const Attribute& attribute, const Method& method) {
  std::string_view table = text(attribute.name_index);
  bool is_generic = attribute.kind == AttributeKind::kLocalVariableTypeTable;
  uint32_t count = in_.u16();
  if (attribute.length != 2 + 10 * count) return fail("{} has wrong length", table);
  for (; count > 0; --count) {
    uint16_t start = in_.u16(), length = in_.u16(), name = in_.u16(), descriptor = in_.u16(), slot = in_.u16();
    if (start >= method.code.size()) return fail("Invalid start_pc {} in {}", start, table);
    if (length > method.code.size() - start) return fail("Invalid length {} in {}", length, table);
    if (!is_utf8(name)) return fail("Name index {} in {} has bad constant type", name, table);
    if (!is_utf8(descriptor)) return fail("Signature index {} in {} has bad constant type", descriptor, table);
    if (!check_field_name(name) || (!is_generic && !check_field_descriptor(name, descriptor))) return false;
    uint32_t slots = is_generic ? 1 : slots_of(basic_type_of(text(descriptor)[0]));
    if (slot + slots > method.max_locals) return fail("Invalid index {} in {}", slot, table);
    local_variables_.push_back(
        {uint64_t{start} << 48 | uint64_t{length} << 32 | uint64_t{slot} << 16 | name, is_generic});
  }
  return true;
}

bool ClassParser::check_local_variables_agree() {
  std::vector<LocalVariable>& variables = local_variables_;
  bool has_plain = std::any_of(variables.begin(), variables.end(), [](LocalVariable each) { return !each.is_generic; });
  if (version() < 49 || !has_plain) return true;
  if (const LocalVariable* repeated = find_duplicate(variables)) {
    return fail("Duplicated LocalVariable{}Table attribute entry for '{}'", repeated->is_generic ? "Type" : "",
                text(repeated->key & UINT16_MAX));
  }
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].is_generic && (i == 0 || variables[i - 1].key != variables[i].key)) {
      return fail_exactly("LVTT entry for '{}' in class file {} does not match any LVT entry",
                          text(variables[i].key & UINT16_MAX), name_);
    }
  }
  return true;
}

bool ClassParser::check_declared_exceptions(const Attribute& attribute) {
  if (!check_unique(attribute, Holder::kClass)) return false;
  Bytes entries = in_.take(2 * size_t{in_.u16()});
  for (size_t at = 0; at < entries.size(); at += 2) {
    uint16_t index = read_u16(&entries[at]);
    if (!is_class(index)) return fail("Exception name has bad type at constant pool {}", index);
  }
  return is_read_exactly(attribute) || fail("Exceptions attribute has wrong length");
}

}  // namespace weft
