// The steps of a run in words, for -XX:+PrintSchedule. It has names of its own for objects, so that keeping it changes
// nothing in the run. For the running thread; nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/exploration/store_history.h"

namespace weft::exploration {

// As the program knows it: the virtual thread, if one is mounted.
std::string name_of_thread(Ref thread_object);

class Journal {
 public:
  struct Author {
    Thread& self;
    uint32_t id;
    bool is_application;
  };

  void open() { is_open_ = true; }
  bool is_open() const { return is_open_; }
  std::string label(Thread& self, Ref object) { return names_.label(names_.name_of(self, object)); }

  void add_load(Author author, const Access& access, Slot value, const StoreHistory::OlderValue* older);
  void add_store(Author author, const Access& access, Slot value, StoreHistory::Tag tag);
  void add_update(Author author, const Access& access, Slot found, std::optional<Slot> stored, StoreHistory::Tag tag);
  void add_spurious_failure(Author author, const Access& access, Slot found);
  void add_monitor_use(Author author, std::string_view verb, Ref object, std::string_view addition = "");
  // One that is always listed, with its surroundings if it is `is_cause`.
  void add_remark(Author author, std::string text, bool is_cause = false);
  void add_throw(Author author, std::string_view exception, std::string position);
  void note_contention(Thread& self, Ref locked);

  // The steps that concern more than one thread, in a table.
  std::string describe();

 private:
  // How well a step stands for the call into the library that takes it.
  enum class Weight : uint8_t { kLoad, kLocking, kStore };

  struct Entry {
    std::string thread, position, text;
    std::optional<model::Location> location;
    Weight weight = Weight::kLoad;
    bool is_application = true, is_cause = false, is_stale = false;
    std::optional<size_t> seen, missed;  // The stores that a stale load has to do with.
    size_t row = 0, hidden_before = 0;
  };

  Entry& add(Author author, std::string text);
  Entry& add_use(Author author, model::Variable& variable, bool writes, std::string text);
  std::string value_text(Thread& self, const model::Variable& variable, Slot value);
  void note_store(const model::Variable& variable, StoreHistory::Tag tag);
  std::vector<Entry*> select_entries();
  std::string mention(std::optional<size_t> store, std::string_view otherwise) const;

  model::ObjectNames names_{true};
  model::ModelHeap heap_{names_};
  std::vector<Entry> entries_;
  std::unordered_map<StoreHistory::Tag, size_t> by_tag_;
  std::unordered_map<model::Location, size_t> last_stores_;
  bool is_open_ = false, is_cut_short_ = false;
};

}  // namespace weft::exploration
