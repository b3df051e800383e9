#include "memory_model/step_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace weft::model {
namespace {

std::string_view mode_adverb(AccessMode mode, bool is_store) {
  const std::string_view words[] = {"", " (opaque)", is_store ? " (release)" : " (acquire)", " (volatile)"};
  return words[static_cast<size_t>(mode)];
}

}  // namespace

std::string describe_load(std::string_view variable, std::string_view value, AccessMode mode) {
  return fmt::format("loads {} from {}{}", value, variable, mode_adverb(mode, false));
}

std::string describe_store(std::string_view variable, std::string_view value, AccessMode mode) {
  return fmt::format("stores {} to {}{}", value, variable, mode_adverb(mode, true));
}

std::string describe_update(std::string_view variable, std::string_view found, std::string_view stored,
                            AccessMode load_mode, AccessMode store_mode) {
  return fmt::format("updates {} from {} to {}{}", variable, found, stored,
                     load_mode == AccessMode::kPlain ? mode_adverb(store_mode, true) : mode_adverb(load_mode, false));
}

std::string describe_failed_update(std::string_view variable, std::string_view found, AccessMode mode,
                                   bool is_spurious) {
  return fmt::format("fails {}to update {}, which holds {}{}", is_spurious ? "spuriously " : "", variable, found,
                     mode_adverb(mode, false));
}

std::string mention_store(std::string_view which, std::string_view position, size_t step) {
  return fmt::format("the store {} at {}{}", which, position, step != 0 ? fmt::format(" (step {})", step) : "");
}

std::string describe_staleness(std::string_view seen, std::string_view missed) {
  return fmt::format("; stale: saw {}, missed {}", seen, missed);
}

void StepTable::add(size_t step, std::string thread, std::string position, std::string text) {
  rows_.push_back({step != 0 ? fmt::format("{}.", step) : "", std::move(thread), std::move(position), std::move(text)});
  for (size_t column = 0; column < widths_.size(); ++column)
    widths_[column] = std::max(widths_[column], rows_.back()[column].size());
}

void StepTable::add_note(std::string_view text) { rows_.push_back({"", "", "", fmt::format("({})", text)}); }

std::vector<std::string> StepTable::lines() const {
  std::vector<std::string> lines;
  lines.reserve(rows_.size());
  for (const auto& [number, thread, position, text] : rows_) {
    std::string middle = fmt::format("{:{}}  {:{}}  ", thread, widths_[1], position, widths_[2]);
    bool is_note = thread.empty() && position.empty();
    lines.push_back(fmt::format("{:>{}} {}{}", number, widths_[0], is_note ? "" : middle, text));
  }
  return lines;
}

}  // namespace weft::model
