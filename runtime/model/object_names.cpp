#include "runtime/model/object_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "gc/global_handles.h"
#include "objects/root.h"
#include "runtime/loading/known.h"
#include "runtime/support/strings.h"
#include "sync/locking.h"

namespace weft::model {
namespace {

constexpr int32_t kLongestQuotedString = 40;

constinit KnownClass integer_class("java/lang/Integer");
constinit KnownField<int32_t> integer_value("java/lang/Integer", "value");

// Objects are never biased under an observer.
int32_t stable_hash(Thread& self, Ref object) { return try_identity_hash(self, object); }

}  // namespace

std::string short_class_name(const Class& klass) {
  if (klass.is_array()) return short_class_name(*klass.component) + "[]";
  std::string_view name = klass.name->view();
  if (name.find("$$Lambda") != std::string_view::npos) return "lambda";
  name = name.substr(name.rfind('/') + 1);
  std::string_view inner = name.substr(name.rfind('$') + 1);
  return std::string(inner.empty() || (inner[0] >= '0' && inner[0] <= '9') ? name : inner);
}

Ref ObjectNames::object(ObjectName name) const {
  if (name == 0) return nullptr;
  WEFT_CHECK(entries_[name].handle != nullptr);
  return is_weak_ && is_old(name) ? load_weak_handle(entries_[name].handle) : load_root(entries_[name].handle);
}

ObjectName ObjectNames::find(Thread& self, Ref wanted) const {
  if (!wanted) return 0;
  int32_t hash = stable_hash(self, wanted);
  for (const ByHash* table : {&new_, &old_}) {
    for (auto [entry, end] = table->equal_range(hash); entry != end; ++entry) {
      if (object(entry->second) == wanted) return entry->second;
    }
  }
  return 0;
}

ObjectName ObjectNames::add_entry(Ref object, uint64_t key, bool is_numbered) {
  std::string label = short_class_name(*object->klass());
  if (key == 0 && object->klass()->shape == Shape::kMirror)
    label = short_class_name(*class_of_mirror(object)) + ".class";
  else if (key == 0 && string_class.is_instance(object) && string_length(object) <= kLongestQuotedString)
    label = fmt::format("\"{}\"", to_utf8(object));
  else if (key == 0 && integer_class.is_instance(object))
    label = std::to_string(integer_value.get(object));
  else if (is_numbered)
    label += fmt::format("#{}", ++labels_given_[label]);
  entries_.push_back({.key = key, .label = std::move(label)});
  return static_cast<ObjectName>(entries_.size() - 1);
}

ObjectName ObjectNames::name_of(Thread& self, Ref object) {
  if (ObjectName known = find(self, object); known != 0 || !object) return known;
  ObjectName name = add_entry(object, 0, true);
  entries_[name].handle = is_weak_ ? new_weak_handle(object) : new_global_handle(object);
  old_.emplace(stable_hash(self, object), name);
  return name;
}

ObjectName ObjectNames::name_new_object(Thread& self, Ref object, ThreadId maker) {
  // A thread learns an object's class and length with no action, so its name must tell them.
  const Class& klass = *object->klass();
  uint64_t kind = mix(mix(mix(0, maker), std::hash<std::string_view>()(klass.name->view())),
                      klass.is_array() ? array_length(object) : 0);
  ObjectName name = 0;
  for (uint32_t& earlier = in_use_[kind]; name == 0 || entries_[name].handle; ++earlier) {
    uint64_t key = mix(kind, earlier) | 1;
    ObjectName& known = by_key_[key];
    if (known == 0) known = add_entry(object, key, maker != kNoActor || earlier != 0 || klass.is_array());
    name = known;
    entries_[name].kind = kind;
    entries_[name].ordinal = earlier;
  }
  progress_[maker] += entries_[name].key;
  entries_[name].handle = new_global_handle(object);
  new_.emplace(stable_hash(self, object), name);
  return name;
}

void ObjectNames::free_name(Thread& self, ObjectName name, ThreadId maker) {
  Entry& entry = entries_[name];
  auto [first, end] = new_.equal_range(stable_hash(self, object(name)));
  new_.erase(std::find_if(first, end, [&](const auto& each) { return each.second == name; }));
  delete_global_handle(std::exchange(entry.handle, nullptr));
  in_use_[entry.kind] = std::min(in_use_[entry.kind], entry.ordinal);
  progress_[maker] -= entry.key;
}

void ObjectNames::forget_new_objects() {
  for (auto [hash, name] : new_) delete_global_handle(std::exchange(entries_[name].handle, nullptr));
  new_.clear();
  in_use_.clear();
  std::ranges::fill(progress_, 0);
}

void ObjectNames::forget_all() {
  forget_new_objects();
  for (auto [hash, name] : old_)
    (is_weak_ ? delete_weak_handle : delete_global_handle)(std::exchange(entries_[name].handle, nullptr));
  old_.clear();
}

}  // namespace weft::model
