#include "runtime/exploration/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "memory_model/witness.h"
#include "runtime/model/frame_reader.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"

namespace weft::exploration {
namespace {

constexpr size_t kMostEntries = 200'000;
// A longer table keeps only the rows around its causes, and its end.
constexpr size_t kLongestWholeTable = 60, kRowsAround = 8, kMostRows = 300;

std::string_view application_part(std::string_view position) { return position.substr(0, position.find(" (")); }

}  // namespace

std::string name_of_thread(Ref thread_object) {
  std::string name = to_utf8(ThreadObject(thread_object).name());
  return name.empty() ? fmt::format("#{}", ThreadObject(thread_object).id()) : name;
}

Journal::Entry& Journal::add(Author author, std::string text) {
  is_cut_short_ = entries_.size() >= kMostEntries;
  is_open_ = !is_cut_short_;
  return entries_.emplace_back(Entry{.thread = name_of_thread(author.self.current_object),
                                     .position = model::current_source_position(author.self),
                                     .text = std::move(text),
                                     .is_application = author.is_application});
}

Journal::Entry& Journal::add_use(Author author, model::Variable& variable, bool writes, std::string text) {
  heap_.note_use(variable, author.id % model::kMaxThreads, writes, true);
  Entry& entry = add(author, std::move(text));
  entry.location = variable.location;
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
  Entry& entry = add_use(author, variable, false,
                         fmt::format("loads {} from {}{}", value_text(author.self, variable, value),
                                     heap_.name_of(variable.location), model::mode_adverb(access.mode, " (acquire)")));
  if (!older) return;
  heap_.share(variable);
  entry.is_cause = true;
  if (auto seen = by_tag_.find(older->tag); seen != by_tag_.end()) entry.seen = seen->second;
  if (auto last = last_stores_.find(variable.location); last != last_stores_.end()) entry.missed = last->second;
}

void Journal::add_store(Author author, const Access& access, Slot value, StoreHistory::Tag tag) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  add_use(author, variable, true,
          fmt::format("stores {} to {}{}", value_text(author.self, variable, value), heap_.name_of(variable.location),
                      model::mode_adverb(access.mode, " (release)")));
  note_store(variable, tag);
}

void Journal::add_update(Author author, const Access& access, Slot found, std::optional<Slot> stored,
                         StoreHistory::Tag tag) {
  if (!is_open_ || !access.object) return;
  model::Variable& variable = heap_.variable(author.self, access);
  std::string name = heap_.name_of(variable.location), before = value_text(author.self, variable, found);
  add_use(author, variable, stored.has_value(),
          stored ? fmt::format("updates {} from {} to {}", name, before, value_text(author.self, variable, *stored))
                 : fmt::format("fails to update {}, which holds {}", name, before));
  if (stored) note_store(variable, tag);
}

void Journal::add_monitor_use(Author author, std::string_view verb, Ref object) {
  if (!is_open_) return;
  model::Variable& monitor = heap_.monitor(author.self, object);
  add_use(author, monitor, true, fmt::format("{} {}", verb, heap_.name_of(monitor.location)));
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
// Of the steps that one call into the library takes in a row, only the last store is listed, or else the last step.
std::vector<Journal::Entry*> Journal::select_entries() {
  std::vector<Entry*> shared;
  for (Entry& entry : entries_) {
    if (entry.location && !heap_[*entry.location].is_shared) continue;
    Entry* before = shared.empty() ? nullptr : shared.back();
    if (before && !entry.is_cause && !before->is_cause && before->thread == entry.thread &&
        before->position == entry.position && before->text == entry.text)
      continue;
    if (!before || entry.is_application || before->is_application || before->thread != entry.thread ||
        (entry.position != application_part(entry.position) &&
         application_part(before->position) != application_part(entry.position)))
      shared.push_back(&entry);
    else if (!entry.text.starts_with("loads") || before->text.starts_with("loads"))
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

std::string Journal::mention(std::optional<size_t> store) const {
  const Entry& entry = entries_[*store];
  return fmt::format("the store by {} at {}{}", entry.thread, entry.position,
                     entry.row != 0 ? fmt::format(" (step {})", entry.row) : "");
}

std::string Journal::describe() {
  std::vector<Entry*> listed = select_entries();
  size_t rows = 0, thread_width = 1, position_width = 1;
  for (Entry* entry : listed) {
    entry->row = rows += entry->hidden_before + 1;
    thread_width = std::max(thread_width, entry->thread.size());
    position_width = std::max(position_width, entry->position.size());
  }
  std::string table;
  for (const Entry* entry : listed) {
    if (entry->hidden_before != 0) table += fmt::format("        ({} steps are left out)\n", entry->hidden_before);
    table += fmt::format("{:>6}. {:{}}  {:{}}  {}", entry->row, entry->thread, thread_width, entry->position,
                         position_width, entry->text);
    if (entry->is_cause && entry->location) {
      table += fmt::format("; stale: saw {}, missed {}", entry->seen ? mention(entry->seen) : "the initial value",
                           entry->missed ? mention(entry->missed) : "a later store");
    }
    table += '\n';
  }
  return is_cut_short_ ? table + "        (the steps after these were not recorded)\n" : table;
}

}  // namespace weft::exploration
