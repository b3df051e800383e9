#include "runtime/loading/dispatch_tables.h"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

namespace weft {
namespace {

bool takes_part_in_selection(const Method* method) { return method && !method->is_static() && !method->is_private(); }

bool is_package_private(const Method& method) { return !method.is_public() && !method.is_protected(); }

bool can_override_directly(const Package* package, const Method& inherited) {
  return !is_package_private(inherited) || inherited.holder->package == package;
}

// Each method that has stood in a slot overrides the slot's first, so overriding any of them takes the slot.
bool overrides_slot(const VtableRequest& request, uint32_t slot) {
  for (const Class* super = request.super; super && slot < super->vtable_length; super = super->super) {
    if (can_override_directly(request.package, *super->vtable()[slot])) return true;
  }
  return false;
}

void add_virtual_method(const VtableRequest& request, Method& method, Vtable& vtable) {
  bool is_interface = request.flags.access_flags & kAccInterface;
  int32_t shared_slot = Method::kNoDispatch;
  // A package-private method can share a slot only with others of its package: whatever overrides them overrides it.
  bool may_share = true;
  for (const Class* super = request.super; super; super = super->super) {
    const Method* inherited = super->find_method(method.name, method.descriptor);
    if (!takes_part_in_selection(inherited)) continue;
    if (inherited->is_final() && can_override_directly(request.package, *inherited))
      vtable.overridden_final = inherited;
    if (is_package_private(method) && (!is_package_private(*inherited) || super->package != request.package))
      may_share = false;
    int32_t slot = inherited->dispatch_index;
    if (is_interface || slot == Method::kNoDispatch || !overrides_slot(request, slot)) continue;
    vtable.slots[slot] = &method;
    shared_slot = slot;
  }
  if (is_interface || method.is_final() || request.flags.is_final()) return;
  if (shared_slot != Method::kNoDispatch && may_share) {
    method.dispatch_index = shared_slot;
  } else {
    method.dispatch_index = static_cast<int32_t>(vtable.slots.size());
    vtable.slots.push_back(&method);
  }
}

// `methods` are in the order of an itable, where an interface follows its superinterfaces. So only a later one can
// displace an earlier one, and a displaced one has nothing left to displace.
void keep_maximally_specific(std::vector<Method*>& methods) {
  if (methods.size() < 2) return;
  std::unordered_set<const Class*> displaced;
  for (size_t i = methods.size(); i-- > 1;) {
    if (displaced.contains(methods[i]->holder)) continue;
    for (const ItableEntry& entry : methods[i]->holder->itable) displaced.insert(entry.interface);
  }
  std::erase_if(methods, [&](const Method* method) { return displaced.contains(method->holder); });
}

class InterfaceSelector {
 public:
  explicit InterfaceSelector(const Class& klass) : class_(klass) {}

  Method* select(const Method& declared) {
    if (Method* found = find_overriding_candidate(class_, declared.name, declared.descriptor))
      return found->is_public() ? found : nullptr;
    if (class_.itable.size() <= kMostSearchedInterfaces)
      return only_default_method(maximally_specific_methods(class_, declared.name, declared.descriptor));
    if (defaults_.empty()) find_all_defaults();
    return defaults_[{declared.name, declared.descriptor}];
  }

 private:
  // With more, a search of them all for each of their methods would cost more than an index.
  static constexpr size_t kMostSearchedInterfaces = 32;

  using Signature = std::pair<const Symbol*, const Symbol*>;

  void find_all_defaults() {
    std::map<Signature, std::vector<Method*>> candidates;
    for (const ItableEntry& entry : class_.itable) {
      for (Method& method : entry.interface->methods) {
        if (takes_part_in_selection(&method)) candidates[{method.name, method.descriptor}].push_back(&method);
      }
    }
    for (auto& [signature, methods] : candidates) {
      keep_maximally_specific(methods);
      defaults_[signature] = only_default_method(methods);
    }
  }

  const Class& class_;
  std::map<Signature, Method*> defaults_;
};

}  // namespace

Vtable build_vtable(const VtableRequest& request) {
  Vtable vtable;
  if (request.super)
    vtable.slots.assign(request.super->vtable(), request.super->vtable() + request.super->vtable_length);
  int32_t itable_index = 0;
  for (Method& method : request.methods) {
    if (!takes_part_in_selection(&method) || method.name->c_str()[0] == '<') continue;
    add_virtual_method(request, method, vtable);
    if (request.flags.access_flags & kAccInterface) method.dispatch_index = itable_index++;
  }
  return vtable;
}

Result<> build_itable(MetadataDraft& draft, Class& klass) {
  if (klass.is_interface() || klass.itable.empty()) return {};
  std::span<const ItableEntry> inherited_entries = klass.super->itable;
  bool adds_interfaces = klass.itable.size() > inherited_entries.size();
  InterfaceSelector selector(klass);
  std::vector<Method*> selected;
  for (size_t position = 0; position < klass.itable.size(); ++position) {
    ItableEntry& entry = klass.itable[position];
    Method** inherited = position < inherited_entries.size() ? inherited_entries[position].methods : nullptr;
    selected.clear();
    for (const Method& declared : entry.interface->methods) {
      if (declared.dispatch_index == Method::kNoDispatch) continue;
      // The superclass's choice stands unless this class overrides it, or may bring a more specific default.
      Method* before = inherited ? inherited[declared.dispatch_index] : nullptr;
      bool stands = inherited && (!adds_interfaces || (before && !before->holder->is_interface())) &&
                    !klass.find_method(declared.name, declared.descriptor);
      selected.push_back(stands ? before : selector.select(declared));
    }
    bool unchanged = inherited && std::equal(selected.begin(), selected.end(), inherited);
    entry.methods = unchanged ? inherited : TRY(draft.copy(selected)).data();
  }
  klass.index_secondary_supers();
  return {};
}

std::vector<Method*> maximally_specific_methods(const Class& klass, const Symbol* name, const Symbol* descriptor) {
  std::vector<Method*> methods;
  for (const ItableEntry& entry : klass.itable) {
    Method* method = entry.interface->find_method(name, descriptor);
    if (takes_part_in_selection(method)) methods.push_back(method);
  }
  keep_maximally_specific(methods);
  return methods;
}

Method* only_default_method(std::span<Method* const> methods) {
  auto is_default = [](const Method* method) { return !method->is_abstract(); };
  if (std::count_if(methods.begin(), methods.end(), is_default) != 1) return nullptr;
  return *std::find_if(methods.begin(), methods.end(), is_default);
}

Method* find_overriding_candidate(const Class& klass, const Symbol* name, const Symbol* descriptor) {
  for (const Class* type = &klass; type; type = type->super) {
    Method* method = type->find_method(name, descriptor);
    if (takes_part_in_selection(method)) return method;
  }
  return nullptr;
}

}  // namespace weft
