// The boot classes and members that C++ names. Declare one `constinit` where it is used; it is looked up at first use.
#pragma once

#include <string_view>

#include "gc/access.h"
#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

class KnownClass {
 public:
  constexpr explicit KnownClass(std::string_view name) : name_(name) {}
  // Safepoints.
  Result<Class*> load(Thread& self);
  Result<Class*> initialize(Thread& self);
  // Null until something has loaded it. No safepoint.
  Class* if_loaded();
  bool is_instance(Ref object) {
    Class* klass = if_loaded();
    return object && klass && object->klass()->is_subtype_of(klass);
  }

 private:
  std::string_view name_;
  Shared<Class*> class_;
};

// The offset of a declared or injected field of a boot class that is loaded. No safepoint.
uint32_t known_field_offset(std::string_view class_name, std::string_view field_name);

// For a static field, pass the class's mirror as the object. No safepoint.
template <typename T, AccessMode kMode = AccessMode::kPlain>
class KnownField {
 public:
  constexpr KnownField(std::string_view class_name, std::string_view name) : class_name_(class_name), name_(name) {}
  uint32_t offset() {
    // Relaxed: every thread computes the same number.
    if (offset_.load_relaxed() == 0) [[unlikely]]
      offset_.store_relaxed(known_field_offset(class_name_, name_));
    return offset_.load_relaxed();
  }
  T get(Ref object) { return load_field<T, kMode>(object, offset()); }
  void set(Ref object, T value) { store_field<T, kMode>(object, offset(), value); }

 private:
  std::string_view class_name_, name_;
  Shared<uint32_t> offset_;
};

class KnownMethod {
 public:
  constexpr KnownMethod(std::string_view class_name, std::string_view name, std::string_view descriptor)
      : holder_(class_name), name_(name), descriptor_(descriptor) {}
  // Initialises the class that declares it. A safepoint.
  Result<Method*> get(Thread& self);

 private:
  KnownClass holder_;
  std::string_view name_, descriptor_;
  Shared<Method*> method_;
};

inline constinit KnownClass object_class("java/lang/Object");
inline constinit KnownClass class_class("java/lang/Class");
inline constinit KnownClass string_class("java/lang/String");
inline constinit KnownClass throwable_class("java/lang/Throwable");

}  // namespace weft
