#include "runtime/exploration/store_history.h"

#include <algorithm>

#include "gc/access.h"
#include "gc/global_handles.h"

namespace weft::exploration {
namespace {

using model::ActionKind;
using model::Location;
using model::WeakMemory;

// Each costs microseconds, and a name for good.
constexpr StoreHistory::Tag kMostStoresKept = 100'000;
constexpr uint32_t kReleasesPerSweep = 64;
constexpr size_t kMostFrozenObjects = 64;
constexpr size_t kLargestObjectKept = 64 * kKiB;

// A variable has two locations: one for its values, and a word for what the library has released there.
Location values_of(Location variable) { return 2 * variable; }
Location word_of(Location variable) { return 2 * variable + 1; }

// If not, it is outside the heap, or takes an array for one of another type.
bool is_whole_variable(const Access& access) {
  if (!access.object) return false;
  const Class& klass = *access.object->klass();
  size_t size = size_of(access.type);
  return !klass.is_array() || (size == size_t{1} << klass.element_shift && access.offset % size == 0);
}

// Adds what `object` refers to, but stops once there are too many.
void add_referents(Ref object, std::vector<Ref>& reached) {
  auto add_run = [&](size_t offset, size_t count) {
    for (size_t i = 0; i < count && reached.size() <= kMostFrozenObjects; ++i)
      reached.push_back(load_field<Ref>(object, offset + i * reference_bytes));
  };
  const Class& klass = *object->klass();
  if (klass.shape == Shape::kReferenceArray) add_run(klass.instance_size, array_length(object));
  if (klass.is_array() || klass.shape == Shape::kMirror) return;
  for (ReferenceRun run : klass.references) add_run(run.offset, run.count);
}

}  // namespace

StoreHistory::Viewer StoreHistory::add_viewer(Viewer parent, bool reads_older_values) {
  auto viewer = static_cast<Viewer>(std::find(is_viewer_taken_.begin(), is_viewer_taken_.end(), false) -
                                    is_viewer_taken_.begin());
  if (viewer == is_viewer_taken_.size()) is_viewer_taken_.push_back(true);
  is_viewer_taken_[viewer] = true;
  if (reads_older_values && viewer < model::kMaxThreads) readers_ |= model::only(viewer);
  memory_.start_thread(viewer, parent);
  return viewer;
}

void StoreHistory::remove_viewer(Viewer viewer) {
  is_viewer_taken_[viewer] = false;
  if (viewer < model::kMaxThreads) readers_ &= ~model::only(viewer);
  memory_.end_thread(viewer);
  forget();
}

model::Action StoreHistory::action_for(const model::Variable& variable, const Access& access, ActionKind kind) const {
  return {.kind = kind,
          .load_mode = access.mode,
          .store_mode = access.mode,
          .is_reference = access.type == BasicType::kReference,
          .location = values_of(variable.location)};
}

std::vector<StoreHistory::OlderValue> StoreHistory::older_values(Thread& self, Viewer viewer, const Access& access) {
  std::vector<OlderValue> values;
  const model::Variable* variable = !is_settled() && is_whole_variable(access) ? heap_.find(self, access) : nullptr;
  if (!variable || memory_.has_one_store(values_of(variable->location))) return values;
  // What a volatile load synchronises with binds that load too.
  if (access.mode == AccessMode::kVolatile) acquire(viewer, variable->location);
  model::Action action = action_for(*variable, access, ActionKind::kLoad);
  uint64_t last = bits_of(Observer().load(self, access), access.type);
  memory_.for_each_candidate(viewer, action, [&](WeakMemory::Candidate found) {
    auto is_found = [&](const auto& kept) { return kept.first == found.value; };
    if (action.is_reference && found.value != 0 && std::ranges::none_of(overwritten_, is_found)) return;
    Slot value = heap_.slot_for(found.value, access.type);
    if (bits_of(value, access.type) != last && found.position != memory_.last_position(action.location))
      values.push_back({value, found.position, memory_.tag_at(action.location, found.position)});
  });
  std::ranges::reverse(values);
  return values;
}

void StoreHistory::load(Thread& self, Viewer viewer, const Access& access, const OlderValue* older) {
  const model::Variable* variable = !is_settled() && is_whole_variable(access) ? heap_.find(self, access) : nullptr;
  if (!variable) return;
  // Whatever the mode, since an acquire fence may follow.
  acquire(viewer, variable->location);
  model::Action action = action_for(*variable, access, ActionKind::kLoad);
  memory_.load(viewer, action, older ? older->position : memory_.last_position(action.location));
}

StoreHistory::Tag StoreHistory::store(Thread& self, Viewer viewer, const Access& access, Slot value,
                                      bool by_application, bool is_update) {
  if (!is_on_ || (is_settled() && !by_application)) return 0;
  bool releases = orders_other_accesses(access.mode);
  if (!is_whole_variable(access)) {
    overwrite_in_bulk(self, access.object);
    if (releases) broadcast(viewer);
    return 0;
  }
  model::Variable* variable = by_application || releases ? &heap_.variable(self, access) : heap_.find(self, access);
  if (!variable) return 0;
  model::Action action = action_for(*variable, access, is_update ? ActionKind::kUpdate : ActionKind::kStore);
  if (!by_application && !memory_.has_location(action.location)) {
    if (releases) release(viewer, variable->location);
    return 0;
  }
  if (++stores_kept_ == kMostStoresKept) {
    is_on_ = false;
    settle();
    return 0;
  }
  action.initial = heap_.read(self, *variable);
  if (action.is_reference) keep_overwritten(static_cast<model::ObjectName>(action.initial));
  memory_.store(viewer, action, memory_.last_position(action.location), heap_.value_of(self, value, access.type),
                stores_kept_);
  stored_objects_.insert(variable->object);
  forget();
  return stores_kept_;
}

void StoreHistory::keep_overwritten(model::ObjectName name) {
  Ref object = names_.object(name);
  if (!object || object_size(object, *object->klass()) > kLargestObjectKept) return;
  overwritten_.emplace_back(name, new_global_handle(object));
  if (overwritten_.size() <= WeakMemory::kMaxRecentStores) return;
  delete_global_handle(overwritten_.front().second);
  overwritten_.pop_front();
}

void StoreHistory::overwrite_in_bulk(Thread& self, Ref object) {
  if (!is_settled() && stored_objects_.contains(names_.find(self, object))) settle();
}

void StoreHistory::forget() {
  memory_.forget([&](Location) { return WeakMemory::Users{readers_, readers_, readers_}; });
  if (is_settled())
    settle();
  else if (stores_kept_ % kReleasesPerSweep == 0)
    memory_.drop_idle_locations();
}

// Stores that are not kept would make any location's value out of date.
void StoreHistory::settle() {
  memory_.settle();
  if (!stored_objects_.empty()) stored_objects_ = {};
  for (auto [name, handle] : overwritten_) delete_global_handle(handle);
  overwritten_.clear();
}

void StoreHistory::release(Viewer viewer, Location location) {
  if (is_settled()) return;
  memory_.release(viewer, word_of(location), 0);
  // A word that passes on an old store lasts as long as that does, which can be for ever.
  if (++releases_ % kReleasesPerSweep == 0) memory_.drop_idle_locations();
  if (releases_ % (kReleasesPerSweep * kReleasesPerSweep) == 0) settle();
}

void StoreHistory::acquire(Viewer viewer, Location location) {
  if (memory_.has_location(word_of(location))) memory_.acquire(viewer, word_of(location), 0);
}

// The store after a release fence may be one that is not kept.
void StoreHistory::fence(Viewer viewer, Fence fence) {
  memory_.fence(viewer, fence);
  if (fence != Fence::kAcquire) broadcast(viewer);
}

void StoreHistory::broadcast(Viewer viewer) {
  if (is_settled()) return;
  memory_.broadcast(viewer, [](Location) { return true; });
  if (is_settled()) settle();
}

void StoreHistory::freeze(Thread& self, Viewer viewer, Ref object) {
  if (is_settled()) return;
  std::vector<Ref> reached;
  for (const Class* klass = object->klass(); klass; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.is_final() && !field.is_static() && field.type == BasicType::kReference)
        reached.push_back(load_field<Ref>(object, field.offset));
    }
  }
  std::vector<model::ObjectName> frozen;
  for (size_t i = 0; i < reached.size(); ++i) {
    if (reached.size() > kMostFrozenObjects) return broadcast(viewer);
    Ref next = reached[i];
    if (!next || std::find(reached.data(), &reached[i], next) != &reached[i]) continue;
    frozen.push_back(names_.find(self, next));
    add_referents(next, reached);
  }
  memory_.broadcast(viewer, [&](Location values) { return std::ranges::count(frozen, heap_[values / 2].object) != 0; });
  if (is_settled()) settle();
}

}  // namespace weft::exploration
