// The verifier's type system (JVMS 4.10.1.2). Reference types are names, and a class is loaded only when an answer
// depends on it: programs rely on that for their optional dependencies.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "objects/class.h"

namespace weft {

// What one slot holds.
class VerificationType {
 public:
  // Up to kUninitialized these are the tags of verification_type_info (JVMS 4.7.4).
  enum Kind : uint8_t {
    kTop,
    kInteger,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kNamed,
    kUninitialized,
    kSecondHalf,    // Follows a long or a double.
    kAnyReference,  // Only ever expected: also matches objects that are not initialised.
  };

  constexpr VerificationType(Kind kind = kTop, uint32_t payload = 0) : bits_(payload << 4 | kind) {}
  bool operator==(const VerificationType&) const = default;

  Kind kind() const { return static_cast<Kind>(bits_ & 15); }
  // The number of a name, or the offset of the `new` that made an uninitialised object.
  uint32_t payload() const { return bits_ >> 4; }
  bool is_wide() const { return kind() == kLong || kind() == kDouble; }
  bool is_uninitialized() const { return kind() == kUninitialized || kind() == kUninitializedThis; }
  bool is_reference() const { return kind() >= kNull && kind() <= kUninitialized; }

 private:
  uint32_t bits_;
};

// Null if loading failed, with whatever that threw left pending.
using ClassFinder = FunctionRef<Class*(std::string_view name)>;

// The types that the code of one class mentions.
class TypeSystem {
 public:
  using Type = VerificationType;

  struct Signature {
    std::span<const Type> parameters;  // One for each value; valid until the next signature is asked for.
    uint32_t parameter_slots;
    Type result;  // kTop for void.
  };

  TypeSystem(Class& klass, ClassFinder find_class);

  Type object() const { return object_; }
  Type current() const { return current_; }
  // A class in internal form or an array descriptor. The text must outlive this.
  Type named(std::string_view name);
  Type of_descriptor(std::string_view descriptor);
  // For a Class entry, and for the Utf8 entries of descriptors.
  Type of_class_entry(uint16_t index);
  Type of_field_descriptor(uint16_t index);
  Signature signature(uint16_t index);
  Type array_of(Type component);

  std::string_view name_of(Type type) const { return names_[type.payload()].text; }
  bool is_array(Type type) const { return type.kind() == Type::kNamed && name_of(type)[0] == '['; }
  Type component_of(Type array);
  std::string describe(Type type) const;

  // Once a class fails to load, no other is tried and these answer false.
  bool is_assignable(Type from, Type to) { return from == to || is_assignable_slow(from, to); }
  // For the receiver of a protected member: a plain Object does not pass for an interface.
  bool is_assignable_to_current(Type from);
  Class* load(Type type);
  bool has_failed_to_load() const { return has_failed_to_load_; }

 private:
  struct Name {
    std::string_view text;
    Class* loaded = nullptr;
    Type component = {}, array = {};  // Top until asked for. Finding them reads the whole name.
  };
  struct StoredSignature {
    uint32_t first, count, slots;
    Type result;
  };

  bool is_assignable_slow(Type from, Type to);

  const ConstantPool& pool_;
  ClassFinder find_class_;
  std::vector<Name> names_;
  std::unordered_map<std::string_view, uint32_t> numbers_;
  std::deque<std::string> made_names_;
  std::vector<Type> entry_types_;            // By pool index; kTop until known.
  std::vector<uint32_t> signature_numbers_;  // By pool index: one more than the place in signatures_.
  std::vector<StoredSignature> signatures_;
  std::vector<Type> parameters_;
  Type object_, current_;
  bool has_failed_to_load_ = false;
};

}  // namespace weft
