#pragma once

#include <span>
#include <string>

#include "objects/field.h"
#include "objects/method.h"
#include "objects/root.h"

namespace weft {

struct Package;

// How the collector sizes and scans an instance.
enum class Shape : uint8_t {
  kPlain,
  kMirror,  // java.lang.Class: the static fields of the class it stands for follow its own.
  kLoader,  // A ClassLoader: keeps its LoaderData live.
  kSoftReference,
  kWeakReference,
  kFinalReference,
  kPhantomReference,
  kPrimitiveArray,
  kReferenceArray,
  kPrimitive,  // int, void and so on: no instances.
};

enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kFailed, kInitialized };

// Consecutive reference fields.
struct ReferenceRun {
  uint32_t offset, count;
};

// The methods that a class selects for one interface, by Method::dispatch_index. Null where selection fails.
struct ItableEntry {
  Class* interface;
  Method** methods;
};

// A secondary supertype and its ItableEntry::methods, if it has any. Metadata lies below 2 GiB.
struct SecondaryEntry {
  uint32_t type, methods;
};

// Lies at a multiple of kClassAlignment, followed by its vtable. Layout, supertypes and both dispatch tables are
// complete before the class is published.
struct Class : AccessFlags {
  static constexpr uint32_t kDisplayDepth = 8;
  static constexpr uint8_t kSecondary = kDisplayDepth;
  static constexpr uint32_t kSecondaryPlaces = 16;

  Shape shape;
  BasicType element_type;  // Of an array; for a primitive class, the type itself.
  uint8_t element_shift;   // log2 of an element's size.
  // Its index in the display of each subtype, or kSecondary for interfaces, arrays of them and deep classes.
  uint8_t depth;
  uint8_t secondary_place;  // Its index in the secondary_table of each subtype, if it is secondary.
  Shared<ClassState> state;
  bool has_finalizer : 1;  // Object.<init> registers the instance.
  bool is_hidden : 1;
  bool is_record : 1;
  bool is_cloneable : 1;
  bool is_contended : 1;
  bool has_default_methods : 1;  // Declares a method that is neither abstract nor static.
  bool is_checked : 1;           // For races: its fields and its code, or an array's elements.
  bool is_program : 1;           // Checked, and no part of the library.
  uint32_t instance_size;        // Aligned, with the header. For an array, the offset of element 0.
  uint32_t vtable_length;
  std::span<ReferenceRun> references;  // With inherited ones; without Reference's referent and discovered.
  LoaderData* loader_data;
  Class* component;  // Of an array.
  // The supertypes that are not secondary, itself included, by depth; then nulls. The last is always null.
  Class* display[kDisplayDepth + 1];
  std::span<Class*> secondary_supers;  // All others, itself included if it is secondary.
  std::span<ItableEntry> itable;       // One for each superinterface, direct or not.
  // A bit for each place that several secondary supertypes have. Only then may one be missing from the table.
  uint32_t crowded_places;
  SecondaryEntry secondary_table[kSecondaryPlaces];
  Ref* mirror_root;
  Shared<Class*> array_class;

  const Symbol* name;  // Internal form: java/lang/String, [I, int. A hidden class's ends in +0x and its address.
  Class* super;        // Object for an interface or an array.
  std::span<Class*> interfaces;
  std::span<Field> fields;    // In class-file order, then the injected ones.
  std::span<Method> methods;  // In class-file order.
  std::span<ReferenceRun> static_references;
  ConstantPool* pool;
  Attributes attributes;
  Package* package;
  uint16_t major_version, minor_version;
  uint16_t this_class_index;
  Shared<Class*> nest_host;
  Shared<const void*> initializing_thread;
  Ref* initialization_error;
  // For an interface: null, its one implementing class that is not abstract, or itself once there are several.
  Shared<Class*> implementor;
  Shared<bool> has_subclass;
  // How its instances have fared with biased locks; see sync/bias.h.
  Shared<bool> is_never_biased;
  Shared<uint32_t> bias_cost, bias_cost_second;
  uint32_t fields_end;   // Where a subclass's instance fields may start.
  uint32_t mirror_size;  // With the static fields.
  // Hash tables of positions plus one in `methods` and `fields`. Empty where a linear search is as quick.
  std::span<uint16_t> method_lookup, field_lookup;
  // For the race detector: Field::shadow_offset by the offset of an instance field, and the end of initialisation.
  std::span<uint32_t> shadow_offsets;
  Shared<uint64_t> initialized_stamp;
  Class* next_in_loader;

  Method** vtable() const { return reinterpret_cast<Method**>(const_cast<Class*>(this) + 1); }
  Ref mirror() const { return load_root(mirror_root); }
  bool is_interface() const { return access_flags & kAccInterface; }
  bool is_array() const { return shape == Shape::kPrimitiveArray || shape == Shape::kReferenceArray; }
  bool is_primitive() const { return shape == Shape::kPrimitive; }
  // Pairs with the release that ends initialisation: publishes the statics that <clinit> wrote (JVMS 5.5).
  bool is_initialized() const { return state.load_acquire() == ClassState::kInitialized; }

  bool is_subtype_of(const Class* other) const {
    if (display[other->depth] == other) return true;
    if (other->depth != kSecondary) return false;
    if (secondary_table[other->secondary_place].type == reinterpret_cast<uintptr_t>(other)) return true;
    if (!(crowded_places >> other->secondary_place & 1)) return false;
    for (const Class* secondary : secondary_supers) {
      if (secondary == other) return true;
    }
    return false;
  }

  // Selects for an instance of this class (JVMS 5.4.6). Null if that fails; see throw_selection_error.
  Method* select(Method* resolved) const {
    if (resolved->dispatch_index == Method::kNoDispatch) return resolved;
    if (!resolved->holder->is_interface()) return vtable()[resolved->dispatch_index];
    if (SecondaryEntry entry = secondary_table[resolved->holder->secondary_place];
        entry.type == reinterpret_cast<uintptr_t>(resolved->holder))
      return reinterpret_cast<Method**>(uintptr_t{entry.methods})[resolved->dispatch_index];
    for (const ItableEntry& entry : itable) {
      if (entry.interface == resolved->holder) return entry.methods[resolved->dispatch_index];
    }
    return nullptr;
  }

  // Fills secondary_table from secondary_supers and the itable.
  void index_secondary_supers();
  // Declared here, or null.
  Method* find_method(const Symbol* method_name, const Symbol* descriptor) const;
  Field* find_field(const Symbol* field_name, const Symbol* descriptor) const;
  // Fills the two lookup tables, which are zeroed and have lookup_length() slots.
  void index_members();
  static size_t lookup_length(size_t members);
  // Without its array dimensions.
  const Class& element_class() const { return component ? component->element_class() : *this; }
  // As Class.getName() gives it.
  std::string external_name() const;
};
static_assert(std::is_trivially_copyable_v<Class>);

// A final field that not even reflection may change.
inline bool is_trusted_final(const Field& field) {
  return field.is_final() && (field.is_static() || field.holder->is_hidden || field.holder->is_record);
}

// Offsets in the library classes that the collector treats specially. The loader fills them in as it lays those out.
struct SpecialOffsets {
  uint32_t mirror_class;  // Injected long: the Class* that the mirror stands for.
  uint32_t mirror_size;   // Injected int: the mirror's size in bytes.
  uint32_t loader_data;   // Injected long in ClassLoader: its LoaderData*, or 0 before first use.
  uint32_t referent, discovered, reference_next;
  uint32_t soft_timestamp;
  uint32_t soft_clock;  // A static, in the mirror of `soft_reference`.
  Class* soft_reference;
};
WEFT_IN_SNAPSHOT inline constinit SpecialOffsets special_offsets{};

// Relaxed: it is written before the mirror is published.
inline Class* class_of_mirror(Ref mirror) {
  return address_in<Shared<Class*>>(mirror, special_offsets.mirror_class)->load_relaxed();
}

}  // namespace weft
