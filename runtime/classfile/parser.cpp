// The outline of a class file (JVMS 4.1).
#include "runtime/classfile/parser.h"

#include "runtime/classfile/class_parser.h"
#include "runtime/classfile/modifiers.h"

namespace weft {

bool ClassParser::parse() {
  name_ = options_.name.empty() ? "<Unknown>" : options_.name;
  if (!parse_version() || !parse_constant_pool() || !parse_class_header() || !parse_interfaces() || !parse_fields() ||
      !parse_methods() || !parse_class_attributes())
    return false;
  if (in_.is_truncated()) return fail_truncated();
  if (in_.remaining() > 0) return fail_exactly("Extra bytes at the end of class file {}", name_);
  return check_supertypes();
}

bool ClassParser::parse_version() {
  uint32_t magic = in_.u32();
  uint16_t minor = parsed_.minor_version = in_.u16();
  uint16_t major = parsed_.major_version = in_.u16();
  if (magic != 0xcafebabe) return fail("Incompatible magic value {}", magic);

  constexpr auto kKind = ParseError::Kind::kUnsupportedVersion;
  if (major < kOldestMajorVersion)
    return fail_as(kKind, "{} (class file version {}.{}) was compiled with an invalid major version", name_, major,
                   minor);
  if (major > kNewestMajorVersion) {
    return fail_as(kKind,
                   "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), "
                   "this version of the Java Runtime only recognizes class file versions up to {}.0",
                   name_, major, minor, kNewestMajorVersion);
  }
  if (major < 56 || minor == 0) return true;
  if (minor != kPreviewMinorVersion) {
    return fail_as(kKind, "{} (class file version {}.{}) was compiled with an invalid non-zero minor version", name_,
                   major, minor);
  }
  if (major != kNewestMajorVersion) {
    return fail_as(kKind,
                   "{} (class file version {}.{}) was compiled with preview features that are unsupported. This "
                   "version of the Java Runtime only recognizes preview features for class file version {}.{}",
                   name_, major, minor, kNewestMajorVersion, kPreviewMinorVersion);
  }
  return options_.preview_enabled ||
         fail_as(
             kKind,
             "Preview features are not enabled for {} (class file version {}.{}). Try running with '--enable-preview'",
             name_, major, minor);
}

bool ClassParser::check_class_modifiers(uint16_t& modifiers, uint16_t recognized) {
  if (version() >= 53 && (modifiers & kAccModule))
    return fail_as(ParseError::Kind::kNoClassDefFound, "{} is not a class because access_flag ACC_MODULE is set",
                   name_);
  modifiers &= recognized;
  // Old compilers left this flag off interfaces.
  if (version() < 50 && (modifiers & kAccInterface)) modifiers |= kAccAbstract;
  return !is_checking_ || are_legal_class_modifiers(modifiers, version()) ||
         fail_exactly("Illegal class modifiers in class {}: 0x{:X}", name_, modifiers);
}

bool ClassParser::parse_class_header() {
  parsed_.access_flags = in_.u16();
  uint16_t this_index = parsed_.this_class_index = in_.u16();
  uint16_t super_index = parsed_.super_class_index = in_.u16();
  if (!check_class_modifiers(parsed_.access_flags, kClassModifiers)) return false;
  if (module_tag_) return fail("Unknown constant tag {}", module_tag_);

  if (!is_class(this_index)) return fail("Invalid this class index {} in constant pool", this_index);
  std::string_view declared = pool_->class_name_at(this_index);
  if (declared.starts_with('[')) return fail("Bad class name");
  if (options_.name.empty()) name_ = declared;
  if (!options_.is_hidden && name_ != declared)
    return fail_as(ParseError::Kind::kNoClassDefFound, "{} (wrong name: {})", name_, declared);
  parsed_.name = pool_->symbol_at(pool_->first_at(this_index));

  if (super_index == 0 ? declared != "java/lang/Object" || options_.is_hidden : !is_class(super_index))
    return fail("Invalid superclass index {}", super_index);
  return super_index == 0 || !pool_->class_name_at(super_index).starts_with('[') || fail("Bad superclass name");
}

bool ClassParser::parse_interfaces() {
  uint16_t count = in_.u16();
  const uint8_t* table = in_.position();
  std::vector<const Symbol*> names;
  for (uint32_t i = 0; i < count; ++i) {
    uint16_t index = in_.u16();
    if (!is_class(index)) return fail("Interface name has bad constant pool index {}", index);
    if (pool_->class_name_at(index).starts_with('[')) return fail("Bad interface name");
    parsed_.interface_table = {table, in_.position()};
    if (is_checking_ && count > 1) names.push_back(pool_->symbol_at(pool_->first_at(index)));
  }
  const Symbol* const* repeated = find_duplicate(names);
  return !repeated || fail("Duplicate interface name \"{}\"", (*repeated)->view());
}

bool ClassParser::check_supertypes() {
  if (parsed_.interface_count() > 0 && parsed_.name->view() == "java/lang/Object")
    return fail("java.lang.Object cannot implement an interface");
  return !is_interface() || parsed_.super_class_index == 0 ||
         pool_->class_name_at(parsed_.super_class_index) == "java/lang/Object" ||
         fail("Interfaces must have java.lang.Object as superclass");
}

bool ClassParser::report(ParseError::Kind kind, fmt::string_view format, fmt::format_args arguments, bool names_file) {
  if (in_.is_truncated()) return fail_truncated();
  error_ = {kind, fmt::vformat(format, arguments)};
  if (names_file) error_.message.append(" in class file ").append(name_);
  return false;
}

bool ClassParser::fail_truncated() {
  error_ = {ParseError::Kind::kClassFormat, "Truncated class file"};
  return false;
}

std::string_view ParseError::exception_class() const {
  switch (kind) {
    case Kind::kUnsupportedVersion: return "java/lang/UnsupportedClassVersionError";
    case Kind::kNoClassDefFound: return "java/lang/NoClassDefFoundError";
    case Kind::kOutOfMetaspace: return "java/lang/OutOfMemoryError";
    default: return "java/lang/ClassFormatError";
  }
}

bool parse_class(LoaderData& owner, Bytes bytes, const ParseOptions& options, ParsedClass& parsed, ParseError& error) {
  parsed = {};
  return ClassParser(owner, bytes, options, parsed, error).parse();
}

}  // namespace weft
