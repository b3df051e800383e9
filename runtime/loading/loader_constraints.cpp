#include "runtime/loading/loader_constraints.h"

#include <utility>

#include "gc/concurrent_unloading.h"
#include "objects/descriptor.h"
#include "runtime/loading/keyed_lock.h"

namespace weft {

// A node of a union-find forest. It holds no loader alive, and goes with the last loader that is in it.
struct ConstraintSet {
  std::shared_ptr<ConstraintSet> merged_into;
  uint32_t rank = 0;
  std::weak_ptr<LoaderTables> defining_loader;
};

namespace {

std::shared_ptr<ConstraintSet> constraint_set_of(LoaderTables& loader, std::string_view name, bool create) {
  MutexLock lock(loader.mutex);
  if (!create && loader.constraints.empty()) return nullptr;
  auto found = loader.constraints.find(std::string(name));
  if (found == loader.constraints.end()) {
    if (!create) return nullptr;
    found = loader.constraints.emplace(name, std::make_shared<ConstraintSet>()).first;
  }
  while (auto parent = found->second->merged_into) found->second = std::move(parent);
  return found->second;
}

bool loaders_agree_on(const LoaderTables& first, const LoaderTables& second, std::string_view name) {
  // Only the boot and platform loaders define these, and they share no package.
  if (name.starts_with("java/")) return true;
  Class* klass = first.dictionary.find(name);
  return klass && klass == second.dictionary.find(name);
}

// The defining loader that `loader` has, or is bound to have, for `name`.
std::shared_ptr<LoaderTables> committed_definer(LoaderTables& loader, std::string_view name) {
  if (Class* klass = loader.dictionary.find(name)) return defining_loader_of(*klass).shared_from_this();
  auto set = constraint_set_of(loader, name, false);
  auto definer = set ? set->defining_loader.lock() : nullptr;
  return definer && revive(definer->owner, [&] { return definer->owner.loader(); }) ? definer : nullptr;
}

bool impose_constraint(Thread& self, LoaderTables& first, LoaderTables& second, std::string_view name) {
  KeyedLock lock(self, name);
  auto first_definer = committed_definer(first, name);
  auto second_definer = committed_definer(second, name);
  if (first_definer && second_definer && first_definer != second_definer) return false;

  // A loader that has the class needs no set.
  auto larger = first.dictionary.find(name) ? nullptr : constraint_set_of(first, name, true);
  auto smaller = second.dictionary.find(name) ? nullptr : constraint_set_of(second, name, true);
  if (!larger || (smaller && smaller->rank > larger->rank)) std::swap(larger, smaller);
  if (smaller && smaller != larger) {
    smaller->merged_into = larger;
    if (smaller->rank == larger->rank) ++larger->rank;
  }
  if (larger) larger->defining_loader = first_definer ? first_definer : second_definer;
  return true;
}

// The first class named in `descriptor` on which the loaders do not agree yet and for which `settle` fails.
template <typename Settle>
std::optional<std::string_view> first_disagreement(const Class& first, const Class& second, std::string_view descriptor,
                                                   Settle&& settle) {
  std::optional<std::string_view> failed;
  if (&defining_loader_of(first) == &defining_loader_of(second)) return failed;
  auto visit = [&](std::string_view type) {
    type.remove_prefix(type.find_first_not_of('['));
    if (failed || type[0] != 'L') return;
    std::string_view name = type.substr(1, type.size() - 2);
    if (!loaders_agree_on(defining_loader_of(first), defining_loader_of(second), name) && !settle(name)) failed = name;
  };
  visit(descriptor[0] == '(' ? for_each_parameter(descriptor, visit) : descriptor);
  return failed;
}

}  // namespace

std::optional<std::string_view> impose_constraints(Thread& self, const Class& first, const Class& second,
                                                   std::string_view descriptor) {
  return first_disagreement(first, second, descriptor, [&](std::string_view name) {
    return impose_constraint(self, defining_loader_of(first), defining_loader_of(second), name);
  });
}

bool constraints_are_met(const Class& first, const Class& second, std::string_view descriptor) {
  return !first_disagreement(first, second, descriptor, [](std::string_view) { return false; });
}

const LoaderTables* required_defining_loader(LoaderTables& initiating, std::string_view name) {
  return committed_definer(initiating, name).get();
}

void settle_constraints(LoaderTables& initiating, const Class& klass) {
  auto set = constraint_set_of(initiating, klass.name->view(), false);
  if (!set) return;
  set->defining_loader = defining_loader_of(klass).weak_from_this();
  MutexLock lock(initiating.mutex);
  initiating.constraints.erase(std::string(klass.name->view()));
}

}  // namespace weft
