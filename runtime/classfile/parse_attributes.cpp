// Attribute tables, and the attributes of the class itself (JVMS 4.7). Whatever reflection and linking later read from
// an attribute without checking is checked here. Annotations and parameter names are not: reflection reports on those.
#include "runtime/classfile/annotations.h"
#include "runtime/classfile/class_parser.h"
#include "runtime/classfile/modifiers.h"

namespace weft {
namespace {

struct KnownAttribute {
  constexpr KnownAttribute(const char* text) : name(text), first_version(first_version_with(text)) {}
  std::string_view name;
  uint16_t first_version;
};

// In the order of AttributeKind, which has the frequent ones first.
constexpr KnownAttribute kKnownAttributes[] = {"Code",
                                               "LineNumberTable",
                                               "LocalVariableTable",
                                               "StackMapTable",
                                               "Signature",
                                               "ConstantValue",
                                               "Exceptions",
                                               "RuntimeVisibleAnnotations",
                                               "LocalVariableTypeTable",
                                               "MethodParameters",
                                               "SourceFile",
                                               "InnerClasses",
                                               "NestHost",
                                               "NestMembers",
                                               "BootstrapMethods",
                                               "EnclosingMethod",
                                               "Deprecated",
                                               "Synthetic",
                                               "Record",
                                               "PermittedSubclasses",
                                               "SourceDebugExtension",
                                               "AnnotationDefault",
                                               "RuntimeInvisibleAnnotations",
                                               "RuntimeVisibleTypeAnnotations",
                                               "RuntimeInvisibleTypeAnnotations",
                                               "RuntimeVisibleParameterAnnotations",
                                               "RuntimeInvisibleParameterAnnotations"};
static_assert(std::size(kKnownAttributes) == static_cast<size_t>(AttributeKind::kOther));

AttributeKind attribute_kind_of(std::string_view name, uint16_t version) {
  for (const KnownAttribute& known : kKnownAttributes) {
    if (known.name == name && version >= known.first_version)
      return static_cast<AttributeKind>(&known - kKnownAttributes);
  }
  return AttributeKind::kOther;
}

bool is_loadable_constant(ConstantTag tag) {
  using enum ConstantTag;
  return (tag >= kInteger && tag <= kString) || (tag >= kMethodHandle && tag <= kDynamic);
}

}  // namespace

bool ClassParser::begin_attribute(Attribute& attribute, fmt::format_string<uint16_t&> bad_name) {
  attribute.earlier_kinds |= 1u << static_cast<int>(attribute.kind);
  attribute.name_index = in_.u16();
  attribute.length = in_.u32();
  attribute.start = in_.position();
  if (in_.is_truncated() || !is_utf8(attribute.name_index)) return fail(bad_name, attribute.name_index);
  attribute.kind = attribute_kind_of(text(attribute.name_index), version());
  return true;
}

bool ClassParser::end_attribute(const Attribute& attribute) {
  size_t consumed = in_.position() - attribute.start;
  if (consumed > attribute.length) return fail("Wrong {} attribute length", text(attribute.name_index));
  in_.take(attribute.length - consumed);
  return !in_.is_truncated() || fail_truncated();
}

bool ClassParser::check_unique(const Attribute& attribute, Holder holder) {
  constexpr const char* kWhere[] = {"", " for field", " for method", " for Record component"};
  return !attribute.is_repeated() ||
         fail("Multiple {} attributes{}", text(attribute.name_index), kWhere[static_cast<int>(holder)]);
}

bool ClassParser::check_common_attribute(const Attribute& attribute, Holder holder) {
  using enum AttributeKind;
  if (!is_checking_) return true;
  switch (attribute.kind) {
    case kSignature: return check_signature(attribute, holder);
    case kSynthetic:
    case kDeprecated: {
      constexpr const char* kWhose[] = {"classfile", "field", "method"};
      return attribute.length == 0 || holder == Holder::kRecordComponent ||
             fail("Invalid {} {} attribute length {}", text(attribute.name_index), kWhose[static_cast<int>(holder)],
                  attribute.length);
    }
    case kRuntimeVisibleAnnotations:
    case kRuntimeInvisibleAnnotations:
    case kRuntimeVisibleTypeAnnotations:
    case kRuntimeInvisibleTypeAnnotations: return check_unique(attribute, holder);
    case kAnnotationDefault:
    case kRuntimeVisibleParameterAnnotations:
    case kRuntimeInvisibleParameterAnnotations: return holder != Holder::kMethod || check_unique(attribute, holder);
    default: return true;
  }
}

// The text is left for reflection to parse, and to report as GenericSignatureFormatError.
bool ClassParser::check_signature(const Attribute& attribute, Holder holder) {
  if (!check_unique(attribute, holder)) return false;
  if (uint32_t length = attribute.length; length != 2) {
    if (holder == Holder::kClass) return fail("Wrong Signature attribute length {}", length);
    if (holder == Holder::kField) return fail("Wrong size {} for field's Signature attribute", length);
    return fail("Invalid Signature attribute length {}{}", length,
                holder == Holder::kMethod ? "" : " in Record component");
  }
  uint16_t index = in_.u16();
  if (is_utf8(index)) return true;
  return holder == Holder::kClass ? fail("Invalid constant pool index {} in Signature attribute", index)
                                  : fail("Invalid Signature attribute at constant pool index {}", index);
}

bool ClassParser::parse_class_attributes() {
  parsed_.attributes = {in_.position()};
  Attribute attribute;
  for (uint32_t left = in_.u16(); left > 0; --left) {
    if (!begin_attribute(attribute, "Attribute name has bad constant pool index {}")) return false;
    if (may_say_contended(attribute)) parsed_.is_contended = has_contended_annotation(*pool_, body_of(attribute));
    parsed_.is_record |= attribute.kind == AttributeKind::kRecord;
    bool is_good = attribute.kind == AttributeKind::kBootstrapMethods
                       ? parse_bootstrap_methods(attribute)
                       : !is_checking_ || check_class_attribute(attribute);
    if (!is_good || !end_attribute(attribute)) return false;
  }
  return bootstrap_methods_needed_ <= pool_->bootstrap_methods.size() || fail("Missing BootstrapMethods attribute");
}

bool ClassParser::check_class_attribute(const Attribute& attribute) {
  using enum AttributeKind;
  auto is_unique = [&] { return check_unique(attribute, Holder::kClass); };
  switch (attribute.kind) {
    case kSourceFile: {
      if (attribute.length != 2) return fail("Wrong SourceFile attribute length");
      uint16_t index = in_.u16();
      return is_unique() && (is_utf8(index) || fail("Invalid SourceFile attribute at constant pool index {}", index));
    }
    case kNestHost: {
      if (!is_unique()) return false;
      if (attribute.follows(kNestMembers)) return fail("Conflicting NestMembers and NestHost attributes");
      if (attribute.length != 2) return fail("Wrong NestHost attribute length");
      uint16_t index = in_.u16();
      return is_class(index) || fail("Nest-host class_info_index {} has bad constant type", index);
    }
    case kNestMembers:
      if (attribute.follows(kNestHost)) return fail("Conflicting NestHost and NestMembers attributes");
      return is_unique() && check_class_list(attribute, "Nest member");
    case kPermittedSubclasses:
      if (parsed_.is_final()) return fail_exactly("PermittedSubclasses attribute in final class file {}", name_);
      return is_unique() && check_class_list(attribute, "Permitted subclass");
    case kSourceDebugExtension: return is_unique();
    case kInnerClasses: return is_unique() && check_inner_classes(attribute);
    case kEnclosingMethod: return is_unique() && check_enclosing_method(attribute);
    case kRecord: return is_unique() && check_record(attribute);
    default: return check_common_attribute(attribute, Holder::kClass);
  }
}

bool ClassParser::parse_bootstrap_methods(const Attribute& attribute) {
  if (!check_unique(attribute, Holder::kClass)) return false;
  if (attribute.length < 2) return fail("Invalid BootstrapMethods attribute length {}", attribute.length);
  ByteReader body(in_.take(attribute.length));
  uint16_t count = body.u16();
  if (count < bootstrap_methods_needed_) return fail("Short length on BootstrapMethods");
  if (!allocate(pool_->bootstrap_methods, count, 0)) return false;
  for (const uint8_t*& entry : pool_->bootstrap_methods) {
    entry = body.position();
    uint16_t handle = body.u16();
    uint16_t argument_count = body.u16();
    if (!body.is_truncated() && !has_tag(handle, ConstantTag::kMethodHandle))
      return fail("bootstrap_method_index {} has bad constant type", handle);
    Bytes arguments = body.take(2 * size_t{argument_count});
    if (body.is_truncated())
      return fail("Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    for (size_t at = 0; at < arguments.size(); at += 2) {
      uint16_t index = read_u16(&arguments[at]);
      if (index >= pool_->length || !is_loadable_constant(pool_->tag_at(index)))
        return fail("argument_index {} has bad constant type", index);
    }
  }
  return body.remaining() == 0 || fail("Bad length on BootstrapMethods");
}

bool ClassParser::check_inner_classes(const Attribute& attribute) {
  std::vector<uint64_t> entries;
  for (uint32_t left = in_.u16(); left > 0; --left) {
    uint16_t inner = in_.u16(), outer = in_.u16(), simple_name = in_.u16(), modifiers = in_.u16();
    if (!is_class(inner)) return fail("inner_class_info_index {} has bad constant type", inner);
    if (outer != 0 && !is_class(outer)) return fail("outer_class_info_index {} has bad constant type", outer);
    if (outer != 0 && pool_->class_name_at(outer).starts_with('[')) return fail("Outer class is an array class");
    if (simple_name != 0 && !is_utf8(simple_name))
      return fail("inner_name_index {} has bad constant type", simple_name);
    if (inner == outer) return fail("Class is both outer and inner class");
    if (!check_class_modifiers(modifiers, kInnerClassModifiers)) return false;
    entries.push_back(uint64_t{inner} << 48 | uint64_t{outer} << 32 | uint64_t{simple_name} << 16 | modifiers);
  }
  if (attribute.length < 2) return fail("Wrong InnerClasses attribute length");
  if (version() < 49) return true;
  if (find_duplicate(entries)) return fail("Duplicate entry in InnerClasses attribute");
  return is_read_exactly(attribute) || fail("Wrong InnerClasses attribute length");
}

bool ClassParser::check_enclosing_method(const Attribute& attribute) {
  if (attribute.length != 4) return fail("Wrong EnclosingMethod attribute length {}", attribute.length);
  uint16_t enclosing = in_.u16(), method = in_.u16();
  if (enclosing == 0) return fail("Invalid class index in EnclosingMethod attribute");
  if (!is_class(enclosing)) return fail("Invalid or out-of-bounds class index in EnclosingMethod attribute");
  return method == 0 || has_tag(method, ConstantTag::kNameAndType) ||
         fail("Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

bool ClassParser::check_class_list(const Attribute& attribute, std::string_view entry_name) {
  for (uint32_t left = in_.u16(); left > 0; --left) {
    uint16_t index = in_.u16();
    if (!is_class(index)) return fail("{} class_info_index {} has bad constant type", entry_name, index);
  }
  return is_read_exactly(attribute) || fail("Wrong {} attribute length", text(attribute.name_index));
}

bool ClassParser::check_record(const Attribute& attribute) {
  for (uint32_t components = in_.u16(); components > 0; --components) {
    uint16_t name = in_.u16(), descriptor = in_.u16();
    if (!is_utf8(name)) return fail("Invalid constant pool index {} for name in Record attribute", name);
    if (!check_field_name(name)) return false;
    if (!is_utf8(descriptor))
      return fail("Invalid constant pool index {} for descriptor in Record attribute", descriptor);
    if (!check_field_descriptor(name, descriptor)) return false;
    Attribute inner;
    for (uint32_t left = in_.u16(); left > 0; --left) {
      if (!begin_attribute(inner, "Invalid Record attribute name index {}") ||
          !check_common_attribute(inner, Holder::kRecordComponent) || !end_attribute(inner))
        return false;
    }
  }
  return is_read_exactly(attribute) || fail("Record attribute has wrong length");
}

}  // namespace weft
