// How `weft litmus` and `weft explore` put an execution into words.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "memory_model/access_mode.h"

namespace weft::model {

std::string describe_load(std::string_view variable, std::string_view value, AccessMode mode);
std::string describe_store(std::string_view variable, std::string_view value, AccessMode mode);
std::string describe_update(std::string_view variable, std::string_view found, std::string_view stored,
                            AccessMode load_mode, AccessMode store_mode);
std::string describe_failed_update(std::string_view variable, std::string_view found, AccessMode mode,
                                   bool is_spurious);

inline constexpr std::string_view kInitialValue = "the initial value";
// `which` is such as "of 1" or "by main". Step 0 is one that the table leaves out.
std::string mention_store(std::string_view which, std::string_view position, size_t step);
// What follows the description of a load.
std::string describe_staleness(std::string_view seen, std::string_view missed);

class StepTable {
 public:
  // Step 0 has no number.
  void add(size_t step, std::string thread, std::string position, std::string text);
  // Across the columns.
  void add_note(std::string_view text);
  std::vector<std::string> lines() const;

 private:
  std::vector<std::array<std::string, 4>> rows_;
  std::array<size_t, 3> widths_{1, 1, 1};
};

}  // namespace weft::model
