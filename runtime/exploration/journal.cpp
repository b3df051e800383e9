#include "runtime/exploration/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "memory_model/step_table.h"
#include "runtime/model/frame_reader.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

constexpr size_t kMostEntries = 200'000;
// A longer table keeps only the rows around its causes, and its end.
constexpr size_t kLongestWholeTable = 60, kRowsAround = 8, kMostRows = 300;

// Such as "Stack.java:20 (AtomicInteger.get)". Where there is no frame of the application's, the library's line.
std::string position_of_call(Thread& self) {
  std::string position;
  const Method* called = nullptr;
  walk_activations(self, [&](Method& method, uint32_t bci) {
    if (method.is_hidden) return true;
    if (!model::is_library_method(method))
      position = model::source_position(method, bci);
    else if (!method.holder->name->view().starts_with("java/lang/invoke/"))
      called = &method;
    return position.empty();
  });
  if (position.empty()) return model::current_source_position(self);
  return called ? fmt::format("{} ({}.{})", position, model::short_class_name(*called->holder), called->name->view())
                : position;
}

bool is_in_a_lock(Thread& self) {
  bool is_found = false;
  walk_activations(self, [&](Method& method, uint32_t) {
    is_found = method.holder->name->view().starts_with("java/util/concurrent/locks/");
    return !is_found && model::is_library_method(method);
  });
  return is_found;
}

}  // namespace

std::string name_of_thread(Ref thread_object) {
  std::string name = to_utf8(ThreadObject(thread_object).name());
  return name.empty() ? fmt::format("#{}", ThreadObject(thread_object).id()) : name;
}

Journal::Entry& Journal::add(Author author, std::string text) {
  is_cut_short_ = entries_.size() >= kMostEntries;
  is_open_ = !is_cut_short_;
  return entries_.emplace_back(Entry{.thread = name_of_thread(author.self.current_object),
                                     .position = position_of_call(author.self),
                                     .text = std::move(text),
                                     .is_application = author.is_application});
}

Journal::Entry& Journal::add_use(Author author, model::Variable& variable, bool writes, std::string text) {
  heap_.note_use(variable, author.id % model::kMaxThreads, writes, true);
  Entry& entry = add(author, std::move(text));
  entry.location = variable.location;
  if (writes)
    entry.weight = variable.part == model::Variable::Part::kMonitor || is_in_a_lock(author.self) ? Weight::kLocking
                                                                                                 : Weight::kStore;
  return entry;
}

std::string Journal::value_text(Thread& self, const model::Variable& variable, Slot value) {
  return heap_.text_of(variable.location, heap_.value_of(self, value, variable.type));
}

void Journal::note_store(const model::Variable& variable, StoreHistory::Tag tag) {
  last_stores_[variable.location] = entries_.size() - 1;
  if (tag != 0) by_tag_[tag] = entries_.size() - 1;
}

void Journal::add_load(Author author, const Access& access, Slot value, const StoreHistory::OlderValue* older) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  Entry& entry = add_use(
      author, variable, false,
      model::describe_load(heap_.name_of(variable.location), value_text(author.self, variable, value), access.mode));
  if (!older) return;
  heap_.share(variable);
  entry.is_cause = entry.is_stale = true;
  if (auto seen = by_tag_.find(older->tag); seen != by_tag_.end()) entry.seen = seen->second;
  if (auto last = last_stores_.find(variable.location); last != last_stores_.end()) entry.missed = last->second;
}

void Journal::add_store(Author author, const Access& access, Slot value, StoreHistory::Tag tag) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  add_use(
      author, variable, true,
      model::describe_store(heap_.name_of(variable.location), value_text(author.self, variable, value), access.mode));
  note_store(variable, tag);
}

void Journal::add_update(Author author, const Access& access, Slot found, std::optional<Slot> stored,
                         StoreHistory::Tag tag) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  std::string name = heap_.name_of(variable.location), before = value_text(author.self, variable, found);
  add_use(author, variable, stored.has_value(),
          stored ? model::describe_update(name, before, value_text(author.self, variable, *stored), {}, {})
                 : model::describe_failed_update(name, before, {}, false));
  if (stored) note_store(variable, tag);
}

void Journal::add_spurious_failure(Author author, const Access& access, Slot found) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  std::string name = heap_.name_of(variable.location);
  add_remark(author, model::describe_failed_update(name, value_text(author.self, variable, found), {}, true), true);
}

void Journal::add_monitor_use(Author author, std::string_view verb, Ref object, std::string_view addition) {
  // The library locks a Thread to start it, to join it and to end it.
  if (!is_open_ || (!author.is_application && thread_class.is_instance(object))) return;
  model::Variable& monitor = heap_.monitor(author.self, object);
  add_use(author, monitor, true, fmt::format("{} {}{}", verb, heap_.name_of(monitor.location), addition));
}

void Journal::add_remark(Author author, std::string text, bool is_cause) {
  if (!is_open_) return;
  Entry& entry = add(author, std::move(text));
  entry.is_application = true;
  entry.is_cause = is_cause;
}

void Journal::add_throw(Author author, std::string_view exception, std::string position) {
  if (is_open_) add(author, fmt::format("throws {}", exception)).position = std::move(position);
}

void Journal::note_contention(Thread& self, Ref locked) {
  if (is_open_) heap_.share(heap_.monitor(self, locked));
}

// A step that repeats is listed once.
// Of the steps that one call into the library takes in a row, only the first of the weightiest is listed.
std::vector<Journal::Entry*> Journal::select_entries() {
  std::vector<Entry*> shared;
  for (Entry& entry : entries_) {
    if (entry.location && !heap_[*entry.location].is_shared) continue;
    Entry* before = shared.empty() ? nullptr : shared.back();
    if (before && !entry.is_cause && !before->is_cause && before->thread == entry.thread &&
        before->position == entry.position && before->text == entry.text)
      continue;
    auto is_a_call = [](const Entry& each) { return each.position.ends_with(')'); };
    if (!before || entry.is_application || before->is_application || before->thread != entry.thread ||
        (before->position != entry.position && (is_a_call(entry) || is_a_call(*before))))
      shared.push_back(&entry);
    else if (entry.weight > before->weight)
      shared.back() = &entry;
  }
  if (shared.size() <= kLongestWholeTable) return shared;

  for (size_t i = 0; i < shared.size(); ++i) {
    if (!shared[i]->is_cause && i + 1 != shared.size()) continue;
    for (size_t near = i - std::min(i, kRowsAround); near < std::min(shared.size(), i + 2 * kRowsAround); ++near)
      shared[near]->row = 1;
    for (std::optional<size_t> store : {shared[i]->seen, shared[i]->missed}) {
      if (store) entries_[*store].row = 1;
    }
  }
  std::vector<Entry*> kept;
  for (size_t hidden = 0, left = std::ranges::count(shared, 1, &Entry::row); Entry * entry : shared) {
    if (std::exchange(entry->row, 0) != 0 && left-- <= kMostRows) {
      entry->hidden_before = std::exchange(hidden, 0);
      kept.push_back(entry);
    } else {
      ++hidden;
    }
  }
  return kept;
}

std::string Journal::mention(std::optional<size_t> store, std::string_view otherwise) const {
  if (!store) return std::string(otherwise);
  const Entry& entry = entries_[*store];
  return model::mention_store("by " + entry.thread, entry.position, entry.row);
}

std::string Journal::describe() {
  model::StepTable table;
  for (size_t rows = 0; Entry * entry : select_entries()) {
    entry->row = rows += entry->hidden_before + 1;
    if (entry->hidden_before != 0) table.add_note(fmt::format("{} steps are left out", entry->hidden_before));
    if (entry->is_stale)
      entry->text += model::describe_staleness(mention(entry->seen, model::kInitialValue),
                                               mention(entry->missed, "a later store"));
    table.add(entry->row, entry->thread, entry->position, entry->text);
  }
  if (is_cut_short_) table.add_note("the steps after these were not recorded");
  std::string text;
  for (const std::string& line : table.lines()) text += fmt::format("  {}\n", line);
  return text;
}

}  // namespace weft::exploration
