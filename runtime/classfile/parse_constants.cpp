// The constant pool (JVMS 4.4). One pass finds the entries, and is all that a trusted class gets. A second checks the
// indices between entries, so that the third can follow them to check the text.
#include "objects/descriptor.h"
#include "runtime/classfile/class_parser.h"
#include "runtime/classfile/handle_kind.h"

namespace weft {
namespace {

struct ConstantFormat {
  uint8_t length;  // After the tag; for Utf8, that of its length. 0 if there is no such tag.
  uint8_t first_version;
};
constexpr ConstantFormat kConstantFormats[] = {{},      {2, 45}, {},      {4, 45}, {4, 45}, {8, 45}, {8, 45},
                                               {2, 45}, {2, 45}, {4, 45}, {4, 45}, {4, 45}, {4, 45}, {},
                                               {},      {3, 51}, {2, 51}, {4, 55}, {4, 51}, {2, 53}, {2, 53}};

}  // namespace

bool ClassParser::parse_constant_pool() {
  const uint8_t* class_file = in_.position() - 8;
  uint16_t length = in_.u16();
  if (length == 0) return fail("Illegal constant pool size {}", length);
  if ((length - 1) * size_t{3} > in_.remaining()) return fail_truncated();
  std::span<std::byte> memory;
  if (!allocate(memory, sizeof(ConstantPool) + length * (sizeof(uintptr_t) + sizeof(uint32_t) + sizeof(ConstantTag)),
                0))
    return false;
  ConstantPool& pool = *reinterpret_cast<ConstantPool*>(memory.data());
  pool.loader_data = &owner_;
  pool.class_file = class_file;
  pool.length = length;
  pool.resolved = reinterpret_cast<Shared<uintptr_t>*>(&pool + 1);
  pool.offsets = reinterpret_cast<uint32_t*>(pool.resolved + length);
  pool.tags = reinterpret_cast<ConstantTag*>(pool.offsets + length);
  parsed_.pool = pool_ = &pool;
  if (!read_constants(pool)) return false;
  if (!is_checking_ || module_tag_) return true;

  facts_.resize(length);
  for (uint32_t index = 1; index < length; ++index) {
    if (!check_constant_indices(index)) return false;
  }
  for (uint32_t index = 1; index < length; ++index) {
    if (!check_constant_text(index)) return false;
  }
  return true;
}

bool ClassParser::read_constants(ConstantPool& pool) {
  using enum ConstantTag;
  // In locals, since a store to the tags could otherwise be taken to change any of them.
  const uint8_t* const class_file = pool.class_file;
  const uint8_t* at = in_.position();
  const uint8_t* const end = at + in_.remaining();
  ConstantTag* const tags = pool.tags;
  uint32_t* const offsets = pool.offsets;
  const bool is_checking = is_checking_;
  for (uint32_t index = 1, count = pool.length; index < count; ++index) {
    if (end - at < 3) return fail_truncated();
    uint8_t value = *at++;
    auto tag = tags[index] = static_cast<ConstantTag>(value);
    offsets[index] = static_cast<uint32_t>(at - class_file);
    if (tag == kUtf8) {
      uint16_t length = read_u16(at);
      if (end - at - 2 < length) return fail_truncated();
      at += 2 + length;
      if (is_checking && !is_modified_utf8(text(index), version() < 48))
        return fail("Illegal UTF8 string in constant pool");
      continue;
    }
    ConstantFormat format = value < std::size(kConstantFormats) ? kConstantFormats[value] : ConstantFormat{};
    if (format.length == 0 || (tag >= kModule && version() < format.first_version))
      return fail("Unknown constant tag {}", value);
    if (tag >= kMethodHandle) {
      if (version() < format.first_version) return fail("Class file version does not support constant tag {}", value);
      if (tag >= kModule && !module_tag_) module_tag_ = value;
      if (tag == kDynamic || tag == kInvokeDynamic)
        bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, read_u16(at) + 1u);
    }
    if (format.length == 8 && ++index == count) return fail("Invalid constant pool entry {}", index - 1);
    if (end - at < format.length) return fail_truncated();
    at += format.length;
  }
  in_.take(at - in_.position());
  return true;
}

bool ClassParser::check_constant_indices(uint32_t index) {
  using enum ConstantTag;
  auto expect = [&](uint16_t other, ConstantTag tag) {
    return has_tag(other, tag) || fail("Invalid constant pool index {}", other);
  };
  switch (pool_->tag_at(index)) {
    case kClass:
    case kString:
    case kMethodType: return expect(pool_->first_at(index), kUtf8);
    case kFieldref:
    case kMethodref:
    case kInterfaceMethodref:
      return expect(pool_->first_at(index), kClass) && expect(pool_->second_at(index), kNameAndType);
    case kNameAndType: return expect(pool_->first_at(index), kUtf8) && expect(pool_->second_at(index), kUtf8);
    case kDynamic:
    case kInvokeDynamic: return expect(pool_->second_at(index), kNameAndType);
    case kMethodHandle: return check_method_handle_indices(index);
    default: return true;
  }
}

bool ClassParser::check_method_handle_indices(uint32_t index) {
  using enum HandleKind;
  auto kind = static_cast<HandleKind>(*pool_->entry_at(index));
  uint16_t member = read_u16(pool_->entry_at(index) + 1);
  if (member == 0 || member >= pool_->length) return fail("Invalid constant pool index {}", member);
  if (kind < kGetField || kind > kInvokeInterface)
    return fail("Bad method handle kind at constant pool index {}", index);
  auto expect = [&](bool holds, std::string_view what) {
    return holds || fail_exactly("Invalid constant pool index {} in class file {} (not {})", member, name_, what);
  };
  ConstantTag tag = pool_->tag_at(member);
  if (kind <= kPutStatic) return expect(tag == ConstantTag::kFieldref, "a field");
  if (kind == kInvokeInterface) return expect(tag == ConstantTag::kInterfaceMethodref, "an interface method");
  bool allows_interface = version() >= 52 && (kind == kInvokeStatic || kind == kInvokeSpecial);
  return expect(tag == ConstantTag::kMethodref || (allows_interface && tag == ConstantTag::kInterfaceMethodref),
                "a method");
}

bool ClassParser::check_constant_text(uint32_t index) {
  using enum ConstantTag;
  switch (pool_->tag_at(index)) {
    case kClass: return check_class_name(pool_->first_at(index));
    case kMethodType: return check_method_descriptor("type", pool_->first_at(index));
    case kFieldref:
    case kMethodref:
    case kInterfaceMethodref:
    case kDynamic:
    case kInvokeDynamic: return check_member_reference(index);
    case kNameAndType: {
      uint16_t name = pool_->first_at(index), descriptor = pool_->second_at(index);
      for (uint16_t part : {descriptor, name}) {
        if (text(part).empty())
          return fail_exactly("Illegal zero length constant pool entry at {} in class {}", part, name_);
      }
      if (text(descriptor)[0] == '(') return check_method_name(name) && check_method_descriptor(text(name), descriptor);
      return check_field_name(name) && check_field_descriptor(name, descriptor);
    }
    case kMethodHandle: {
      auto kind = static_cast<HandleKind>(*pool_->entry_at(index));
      uint16_t name = pool_->name_index_of(read_u16(pool_->entry_at(index) + 1));
      bool constructs = kind == HandleKind::kNewInvokeSpecial;
      return kind <= HandleKind::kPutStatic || constructs == (text(name) == "<init>") ||
             fail("Bad {} name at constant pool index {}", constructs ? "constructor" : "method", name);
    }
    default: return true;
  }
}

// The name and the descriptor are each checked with their NameAndType; what is left is whether they suit this entry.
bool ClassParser::check_member_reference(uint32_t index) {
  using enum ConstantTag;
  ConstantTag tag = pool_->tag_at(index);
  uint16_t name_index = pool_->name_index_of(index), descriptor_index = pool_->descriptor_index_of(index);
  std::string_view name = text(name_index), descriptor = text(descriptor_index);
  std::string_view kind = tag == kFieldref ? "Field" : tag == kDynamic ? "CONSTANT_Dynamic" : "Method";
  bool suits = descriptor.starts_with('(') == (tag != kFieldref && tag != kDynamic);
  if (suits && tag == kMethodref && name.starts_with('<')) {
    if (name != "<init>") return fail("Bad method name at constant pool index {}", name_index);
    suits = descriptor.ends_with('V');
  }
  return suits || fail_in_descriptor(NameGrammar::Fault::kMalformed, kind, name, descriptor_index);
}

bool ClassParser::check_class_name(uint16_t index) {
  if (facts_[index].is_class_name) return true;
  NameGrammar::Fault fault = NameGrammar(version()).check_class_name(text(index));
  if (fault == NameGrammar::Fault::kMalformed) return fail("Illegal class name \"{}\"", text(index));
  if (fault != NameGrammar::Fault::kNone) return fail_in_descriptor(fault, {}, {}, index);
  return facts_[index].is_class_name = true;
}

bool ClassParser::check_field_name(uint16_t index) {
  if (!is_checking_ || facts_[index].is_field_name) return true;
  if (!NameGrammar(version()).is_field_name(text(index)))
    return fail_exactly("Illegal field name \"{}\" in class {}", text(index), name_);
  return facts_[index].is_field_name = true;
}

bool ClassParser::check_method_name(uint16_t index) {
  if (!is_checking_ || facts_[index].is_method_name) return true;
  if (!NameGrammar(version()).is_method_name(text(index)))
    return fail_exactly("Illegal method name \"{}\" in class {}", text(index), name_);
  return facts_[index].is_method_name = true;
}

bool ClassParser::check_field_descriptor(uint16_t name_index, uint16_t index) {
  if (!is_checking_ || facts_[index].is_field_descriptor) return true;
  NameGrammar::Fault fault = NameGrammar(version()).check_field_descriptor(text(index));
  if (fault != NameGrammar::Fault::kNone) return fail_in_descriptor(fault, "Field", text(name_index), index);
  return facts_[index].is_field_descriptor = true;
}

bool ClassParser::check_method_descriptor(std::string_view name, uint16_t index) {
  TextFacts& facts = facts_[index];
  if (facts.is_method_descriptor) return true;
  NameGrammar::Fault fault = NameGrammar(version()).check_method_descriptor(text(index));
  if (fault != NameGrammar::Fault::kNone) return fail_in_descriptor(fault, "Method", name, index);
  facts.parameter_slots = static_cast<uint16_t>(std::min<uint32_t>(parameter_slots(text(index)), UINT16_MAX));
  facts.result_type = basic_type_of(result_descriptor(text(index))[0]);
  return facts.is_method_descriptor = true;
}

bool ClassParser::fail_in_descriptor(NameGrammar::Fault fault, std::string_view kind, std::string_view name,
                                     uint16_t index) {
  if (fault == NameGrammar::Fault::kBadClassName)
    return fail("Class name is empty or contains illegal character in descriptor");
  if (fault == NameGrammar::Fault::kTooManyDimensions)
    return fail("Array type descriptor has more than 255 dimensions");
  return fail_exactly("{} \"{}\" in class {} has illegal signature \"{}\"", kind, name, name_, text(index));
}

}  // namespace weft
