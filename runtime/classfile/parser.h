// Turns a class file into metadata and checks its format (JVMS 4.8). It needs no running VM and reaches no safepoint.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "objects/field.h"
#include "objects/loader_data.h"
#include "objects/method.h"

namespace weft {

inline constexpr uint16_t kOldestMajorVersion = 45, kNewestMajorVersion = 69, kPreviewMinorVersion = 0xffff;

struct ParseOptions {
  // What the class is expected to be called, in internal form, or empty. It must match unless the class is hidden.
  std::string_view name;
  // Skips the checks of names, descriptors, UTF-8, flags and duplicates, as for the classes that are not verified.
  bool is_trusted = false;
  bool is_privileged = false;      // Honours the VM's annotations: for the boot and platform loaders.
  bool honours_contended = false;  // That one annotation, even if not privileged.
  bool is_hidden = false;
  bool preview_enabled = false;
  uint32_t spare_fields = 0;  // Zeroed Field records to leave after the declared ones, for injected fields.
};

// What the records lack is the loader's to fill in: ConstantPool::holder; Field::holder and offset; Method::holder,
// entry, the counters and dispatch_index, which starts as kNoDispatch. All that they point at is in the LoaderData.
struct ParsedClass : AccessFlags {
  uint16_t major_version = 0, minor_version = 0;
  uint16_t this_class_index = 0;
  uint16_t super_class_index = 0;  // 0 only for Object.
  bool is_record = false;          // Has a Record attribute.
  bool is_contended = false;
  bool has_default_methods = false;  // Is an interface with a method that is neither abstract nor static.
  const Symbol* name = nullptr;      // As in the file, even for a hidden class.
  ConstantPool* pool = nullptr;
  Bytes interface_table;    // If the format check fails, the entries that had passed it.
  std::span<Field> fields;  // The declared ones; ParseOptions::spare_fields more follow.
  std::span<Method> methods;
  Attributes attributes{};

  uint32_t interface_count() const { return static_cast<uint32_t>(interface_table.size() / 2); }
  // Of a Class entry.
  uint16_t interface_index(uint32_t i) const { return read_u16(&interface_table[2 * size_t{i}]); }
};

struct ParseError {
  enum class Kind {
    kClassFormat,
    kUnsupportedVersion,
    kNoClassDefFound,  // The wrong name, or a module-info.
    kOutOfMetaspace,   // Has no message; parsing again after a collection may succeed.
  };
  Kind kind = Kind::kClassFormat;
  std::string message;

  // In internal form.
  std::string_view exception_class() const;
};

// `bytes` must last as long as `owner` does and never change. Returns false with the reason in `error`.
[[nodiscard]] bool parse_class(LoaderData& owner, Bytes bytes, const ParseOptions& options, ParsedClass& parsed,
                               ParseError& error);

}  // namespace weft
