#include "runtime/loading/hierarchy.h"

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "runtime/compilation/tiering.h"

namespace weft {
namespace {

class InterfaceList {
 public:
  // An itable has no repeats, so the first one needs no search.
  void add_all(std::span<const ItableEntry> itable) {
    bool is_first = entries_.empty();
    for (const ItableEntry& entry : itable) {
      if (is_first || !contains(entry.interface)) entries_.push_back({entry.interface, nullptr});
    }
  }
  void add(Class* interface) {
    if (!contains(interface)) entries_.push_back({interface, nullptr});
  }
  const std::vector<ItableEntry>& entries() const { return entries_; }

 private:
  static constexpr size_t kLinearSearchLimit = 64;

  bool contains(Class* interface) {
    if (entries_.size() <= kLinearSearchLimit)
      return std::any_of(entries_.begin(), entries_.end(), [&](auto& entry) { return entry.interface == interface; });
    while (index_.size() < entries_.size()) index_.insert(entries_[index_.size()].interface);
    return index_.contains(interface);
  }

  std::vector<ItableEntry> entries_;
  std::unordered_set<const Class*> index_;
};

// The facts only ever weaken, and on_class_added orders them before the compiler's last look, so relaxed is enough.
void set_fact(Shared<bool>& fact) {
  if (!fact.load_relaxed()) fact.store_relaxed(true);
}

void add_implementor(Class& interface, Class& klass) {
  if (interface.implementor.load_relaxed() == &interface) return;
  if (interface.implementor.publish(&klass) != &klass) interface.implementor.store_release(&interface);
}

}  // namespace

Result<> set_supertypes(MetadataDraft& draft, Class& klass, std::span<Class* const> supertypes, uint32_t own_depth) {
  klass.depth = static_cast<uint8_t>(std::min<uint32_t>(own_depth, Class::kSecondary));
  // In turn, as types that are loaded together tend to be implemented together. Relaxed: any place is right.
  static constinit std::atomic<uint8_t> next_place = 0;
  if (klass.depth == Class::kSecondary)
    klass.secondary_place = next_place.fetch_add(1, std::memory_order_relaxed) % Class::kSecondaryPlaces;
  std::vector<Class*> secondaries;
  auto add = [&](Class* type) {
    if (type->depth == Class::kSecondary)
      secondaries.push_back(type);
    else
      klass.display[type->depth] = type;
  };
  for (Class* supertype : supertypes) add(supertype);
  add(&klass);
  klass.secondary_supers = TRY(draft.copy(secondaries));
  klass.index_secondary_supers();
  return {};
}

std::vector<Class*> supertypes_of(const Class& klass) {
  std::vector<Class*> supertypes(klass.display, std::find(klass.display, std::end(klass.display), nullptr));
  supertypes.insert(supertypes.end(), klass.secondary_supers.begin(), klass.secondary_supers.end());
  return supertypes;
}

Result<> inherit_supertypes(MetadataDraft& draft, Class& klass) {
  if (!klass.super) return set_supertypes(draft, klass, {}, 0);
  InterfaceList interfaces;
  interfaces.add_all(klass.super->itable);
  for (Class* direct : klass.interfaces) {
    interfaces.add_all(direct->itable);
    interfaces.add(direct);
  }
  klass.itable = TRY(draft.copy(interfaces.entries()));

  std::vector<Class*> supertypes = supertypes_of(*klass.super);
  for (const ItableEntry& entry : klass.itable.subspan(klass.super->itable.size()))
    supertypes.push_back(entry.interface);
  return set_supertypes(draft, klass, supertypes, klass.is_interface() ? Class::kSecondary : klass.super->depth + 1);
}

void add_to_hierarchy(Thread& self, Class& klass) {
  for (Class* direct : klass.interfaces) set_fact(direct->has_subclass);
  if (klass.super && !klass.is_interface()) {
    set_fact(klass.super->has_subclass);
    for (uint32_t slot = 0; slot < klass.super->vtable_length; ++slot) {
      Method* inherited = klass.super->vtable()[slot];
      if (klass.vtable()[slot] != inherited) set_fact(inherited->is_overridden);
    }
    for (const ItableEntry& entry : klass.itable) {
      if (!klass.is_abstract()) add_implementor(*entry.interface, klass);
      for (Method& method : entry.interface->methods) {
        if (method.dispatch_index != Method::kNoDispatch && entry.methods[method.dispatch_index] != &method)
          set_fact(method.is_overridden);
      }
    }
  }
  on_class_added(self, klass);
}

void remove_from_hierarchy(Class& klass) {
  for (const ItableEntry& entry : klass.itable) {
    // Another implementor may be added meanwhile. Relaxed: null publishes nothing.
    Class* expected = &klass;
    entry.interface->implementor.atomic().compare_exchange_strong(expected, nullptr, std::memory_order_relaxed);
  }
}

}  // namespace weft
