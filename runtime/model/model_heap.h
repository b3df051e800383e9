// The variables and monitors that a test touches, and which of them its threads share.
//
// One is private until some run has one thread write it and some run has another touch it. Only accesses to shared ones
// are actions, so each discovery is a revision of the program. The real heap holds the private values, and the latest
// store to each shared variable for whoever looks unobserved. What a run changes in old objects is undone after it.
//
// For a Running thread, but for the texts. Nothing here reaches a safepoint.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/model/object_names.h"
#include "runtime/observation/observer.h"

namespace weft::model {

struct Variable {
  // A long or a double that is only ever accessed in plain mode is shared as two variables (JLS 17.7).
  enum class Part : uint8_t { kWhole, kLowHalf, kHighHalf, kMonitor };

  bool is_wide() const { return type == BasicType::kLong || type == BasicType::kDouble; }

  Location location;
  ObjectName object;
  size_t offset;
  BasicType type;
  Part part = Part::kWhole;
  bool is_final = false, is_shared = false, is_atomic = false;
  bool is_judged = false;  // The arbiter has read it.
  ThreadSet users = 0, writers = 0;
  std::string suffix;                            // What follows the object's label in its name.
  uint64_t read_in_run = 0, written_in_run = 0;  // The first is that of `initial`.
  Value initial = 0;
};

class ModelHeap {
 public:
  explicit ModelHeap(ObjectNames& names) : names_(names) {}

  Variable& variable(Thread& self, const Access& access);
  Variable& half_of(const Variable& whole, Variable::Part part);
  Variable& monitor(Thread& self, Ref object);
  // Null if no thread has touched it.
  Variable* find(Thread& self, const Access& access);
  Variable& operator[](Location location) { return variables_[location]; }

  void note_use(Variable& variable, ThreadId thread, bool writes, bool is_atomic);
  void share(Variable& variable);
  bool has_shared_final(ObjectName object) const { return with_shared_finals_.contains(object); }
  // The arbiter reads one variable, or may read any of an object's.
  void note_judged(Thread& self, const Access& access);
  void note_all_judged(Thread& self, Ref object) { judged_objects_.insert(names_.find(self, object)); }
  bool is_judged(Location location) const;
  void revise() { is_revised_ = true; }
  bool take_revision() { return std::exchange(is_revised_, false); }

  Value value_of(Thread& self, Slot slot, BasicType type);
  Slot slot_for(Value value, BasicType type) const;
  Value read(Thread& self, const Variable& variable);
  // What it held when this run first asked, which is before any action on it.
  Value initial_value(Thread& self, Variable& variable);
  void write(Thread& self, Variable& variable, Value value);
  // Undoes the writes to old objects.
  void end_run();

  std::string name_of(Location location) const;
  std::string text_of(Location location, Value value) const;

 private:
  Variable& find_or_add(ObjectName object, size_t offset, BasicType type, Variable::Part part);

  ObjectNames& names_;
  std::deque<Variable> variables_;
  std::unordered_map<uint64_t, Location> by_key_;
  std::unordered_set<ObjectName> with_shared_finals_, judged_objects_;
  std::vector<std::pair<Location, Value>> to_undo_;
  uint64_t run_ = 1;
  bool is_revised_ = false;
};

}  // namespace weft::model
