// Numbers for objects, which move, and which each run of a test makes afresh. An object that the test makes is named by
// its maker, its kind and how many of that kind are about, so it has the same name in every run. Any other is *old*,
// and has one name for good. Named objects stay alive. For a Running thread; nothing here reaches a safepoint.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "memory_model/action.h"
#include "objects/class.h"
#include "threads/thread.h"

namespace weft::model {

using ObjectName = uint32_t;  // 0 is null.

class ObjectNames {
 public:
  // The maker of what the test's constructors and its arbiter allocate.
  static constexpr ThreadId kNoActor = kMaxThreads;

  // With `is_weak`, an old object may die, and its name then stands for null.
  explicit ObjectNames(bool is_weak = false) : is_weak_(is_weak) {}

  ObjectName name_of(Thread& self, Ref object);
  // 0 if it has none yet.
  ObjectName find(Thread& self, Ref object) const;
  ObjectName name_new_object(Thread& self, Ref object, ThreadId maker);
  // For a new object that is garbage, and was never part of an action. Its maker's next of that kind gets the name.
  void free_name(Thread& self, ObjectName name, ThreadId maker);
  Ref object(ObjectName name) const;

  bool is_old(ObjectName name) const { return entries_[name].key == 0; }
  // The same in every run, and positive.
  int32_t identity_hash_of_new(ObjectName name) const { return static_cast<int32_t>(entries_[name].key >> 33) | 1; }
  // As a reader would call it. This needs no thread.
  const std::string& label(ObjectName name) const { return entries_[name].label; }
  void relabel(ObjectName name, std::string_view label) { entries_[name].label = label; }
  // Stands for the names that the maker's next objects will get.
  uint64_t progress_of(ThreadId maker) const { return progress_[maker]; }

  void forget_new_objects();
  void forget_all();

 private:
  struct Entry {
    Ref* handle = nullptr;
    uint64_t key = 0, kind = 0;
    uint32_t ordinal = 0;
    std::string label;
  };
  using ByHash = std::unordered_multimap<int32_t, ObjectName>;

  ObjectName add_entry(Ref object, uint64_t key, bool is_numbered);

  const bool is_weak_;
  std::deque<Entry> entries_{{.label = "null"}};
  ByHash old_, new_;
  std::unordered_map<uint64_t, ObjectName> by_key_;
  // By kind, which includes the maker: in this run, the names that come before this many are all in use.
  std::unordered_map<uint64_t, uint32_t> in_use_;
  std::vector<uint64_t> progress_ = std::vector<uint64_t>(kNoActor + 1);
  std::unordered_map<std::string, uint32_t> labels_given_;
};

// Without its package or the classes around it.
std::string short_class_name(const Class& klass);

}  // namespace weft::model
