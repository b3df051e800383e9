// The parser's state, shared by the files that each read one part of a class file.
//
// Every step returns false once the file is known to be bad. Reading past the end gives zeros, and makes truncation
// the reported error whichever check trips over them. Messages are those that HotSpot gives.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "runtime/classfile/byte_reader.h"
#include "runtime/classfile/names.h"
#include "runtime/classfile/parser.h"

namespace weft {

// The attributes that the parser acts on or checks (JVMS 4.7).
enum class AttributeKind : uint8_t {
  kCode,
  kLineNumberTable,
  kLocalVariableTable,
  kStackMapTable,
  kSignature,
  kConstantValue,
  kExceptions,
  kRuntimeVisibleAnnotations,
  kLocalVariableTypeTable,
  kMethodParameters,
  kSourceFile,
  kInnerClasses,
  kNestHost,
  kNestMembers,
  kBootstrapMethods,
  kEnclosingMethod,
  kDeprecated,
  kSynthetic,
  kRecord,
  kPermittedSubclasses,
  kSourceDebugExtension,
  kAnnotationDefault,
  kRuntimeInvisibleAnnotations,
  kRuntimeVisibleTypeAnnotations,
  kRuntimeInvisibleTypeAnnotations,
  kRuntimeVisibleParameterAnnotations,
  kRuntimeInvisibleParameterAnnotations,
  kOther,
};

class ClassParser {
 public:
  ClassParser(LoaderData& owner, Bytes bytes, const ParseOptions& options, ParsedClass& parsed, ParseError& error)
      : owner_(owner),
        in_(bytes),
        options_(options),
        parsed_(parsed),
        error_(error),
        is_checking_(!options.is_trusted) {}

  bool parse();

 private:
  enum class Holder : uint8_t { kClass, kField, kMethod, kRecordComponent };

  // The attribute being read, among those of one table.
  struct Attribute {
    AttributeKind kind = AttributeKind::kOther;
    uint16_t name_index = 0;
    uint32_t length = 0;
    const uint8_t* start = nullptr;
    uint32_t earlier_kinds = 0;

    bool follows(AttributeKind other) const { return earlier_kinds >> static_cast<int>(other) & 1; }
    bool is_repeated() const { return follows(kind); }
  };

  // What is known of a Utf8 entry, so that text named many times is scanned once.
  struct TextFacts {
    bool is_class_name : 1, is_field_name : 1, is_method_name : 1, is_field_descriptor : 1, is_method_descriptor : 1;
    BasicType result_type;
    uint16_t parameter_slots;
  };

  struct LocalVariable {
    uint64_t key;  // Start, length, name and slot.
    bool is_generic;
    auto operator<=>(const LocalVariable&) const = default;
  };

  // parser.cpp
  bool parse_version();
  bool parse_class_header();
  bool parse_interfaces();
  bool check_class_modifiers(uint16_t& modifiers, uint16_t recognized);
  bool check_supertypes();

  // parse_constants.cpp
  bool parse_constant_pool();
  bool read_constants(ConstantPool& pool);
  bool check_constant_indices(uint32_t index);
  bool check_method_handle_indices(uint32_t index);
  bool check_constant_text(uint32_t index);
  bool check_member_reference(uint32_t index);
  bool check_class_name(uint16_t index);
  bool check_field_name(uint16_t index);
  bool check_method_name(uint16_t index);
  bool check_field_descriptor(uint16_t name_index, uint16_t index);
  bool check_method_descriptor(std::string_view name, uint16_t index);
  bool fail_in_descriptor(NameGrammar::Fault fault, std::string_view kind, std::string_view name, uint16_t index);

  // parse_members.cpp
  bool parse_fields();
  bool parse_field(Field& field);
  bool parse_constant_value(const Attribute& attribute, Field& field);
  bool parse_methods();
  bool parse_method_header(Method& method);
  bool parse_method_attributes(Method& method);
  bool parse_code(const Attribute& attribute, Method& method);
  bool parse_handlers(Method& method);
  bool check_code_attributes(const Method& method);
  bool check_line_numbers(const Attribute& attribute, const Method& method);
  bool check_local_variables(const Attribute& attribute, const Method& method);
  bool check_local_variables_agree();
  bool check_declared_exceptions(const Attribute& attribute);
  template <typename Member>
  bool check_members_differ(std::span<Member> members, std::string_view kind);

  // parse_attributes.cpp
  // Reads the next header into `attribute`, and leaves the reader at the body.
  bool begin_attribute(Attribute& attribute, fmt::format_string<uint16_t&> bad_name);
  // Leaves the reader after the body, however much of it has been read.
  bool end_attribute(const Attribute& attribute);
  bool is_read_exactly(const Attribute& attribute) const {
    return in_.position() == attribute.start + attribute.length;
  }
  Bytes body_of(const Attribute& attribute) const { return ByteReader(in_).take(attribute.length); }
  bool has_vm_annotations(const Attribute& attribute) const {
    return attribute.kind == AttributeKind::kRuntimeVisibleAnnotations && options_.is_privileged;
  }
  bool may_say_contended(const Attribute& attribute) const {
    return attribute.kind == AttributeKind::kRuntimeVisibleAnnotations &&
           (options_.is_privileged || options_.honours_contended);
  }
  bool check_unique(const Attribute& attribute, Holder holder);
  bool check_common_attribute(const Attribute& attribute, Holder holder);
  bool check_signature(const Attribute& attribute, Holder holder);
  bool parse_class_attributes();
  bool check_class_attribute(const Attribute& attribute);
  bool parse_bootstrap_methods(const Attribute& attribute);
  bool check_inner_classes(const Attribute& attribute);
  bool check_enclosing_method(const Attribute& attribute);
  bool check_class_list(const Attribute& attribute, std::string_view entry_name);
  bool check_record(const Attribute& attribute);

  bool has_tag(uint32_t index, ConstantTag tag) const { return index < pool_->length && pool_->tag_at(index) == tag; }
  bool is_utf8(uint32_t index) const { return has_tag(index, ConstantTag::kUtf8); }
  bool is_class(uint32_t index) const { return has_tag(index, ConstantTag::kClass); }
  std::string_view text(uint32_t index) const { return pool_->utf8_at(index); }
  uint16_t version() const { return parsed_.major_version; }
  bool is_interface() const { return parsed_.access_flags & kAccInterface; }

  // Zeroed, and null for no elements. A count that the rest of the file is too short for allocates nothing.
  template <typename T>
  bool allocate(std::span<T>& records, size_t count, size_t least_bytes_each, size_t spare = 0) {
    if (count * least_bytes_each > in_.remaining()) return fail_truncated();
    if (count + spare == 0) return true;
    void* memory = owner_.allocate((count + spare) * sizeof(T));
    if (!memory) return fail_as(ParseError::Kind::kOutOfMetaspace, "");
    records = {static_cast<T*>(memory), count};
    return true;
  }

  // Sorts `keys`, and returns one that occurs twice or else null.
  template <typename Key>
  static const Key* find_duplicate(std::vector<Key>& keys) {
    std::sort(keys.begin(), keys.end());
    auto found = std::adjacent_find(keys.begin(), keys.end());
    return found == keys.end() ? nullptr : &*found;
  }

  [[gnu::cold]] bool report(ParseError::Kind kind, fmt::string_view format, fmt::format_args arguments,
                            bool names_file);
  [[gnu::cold]] bool fail_truncated();
  template <typename... Arguments>
  [[gnu::cold]] bool fail_as(ParseError::Kind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return report(kind, format, fmt::make_format_args(arguments...), false);
  }
  template <typename... Arguments>
  [[gnu::cold]] bool fail_exactly(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return report(ParseError::Kind::kClassFormat, format, fmt::make_format_args(arguments...), false);
  }
  // Appends " in class file" and the name.
  template <typename... Arguments>
  [[gnu::cold]] bool fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return report(ParseError::Kind::kClassFormat, format, fmt::make_format_args(arguments...), true);
  }

  LoaderData& owner_;
  ByteReader in_;
  const ParseOptions& options_;
  ParsedClass& parsed_;
  ParseError& error_;
  const bool is_checking_;
  std::string_view name_;  // For messages.
  ConstantPool* pool_ = nullptr;
  uint8_t module_tag_ = 0;  // Of a Module or Package entry, which only a module-info may have.
  uint32_t bootstrap_methods_needed_ = 0;
  std::vector<TextFacts> facts_;
  std::vector<LocalVariable> local_variables_;
};

}  // namespace weft
