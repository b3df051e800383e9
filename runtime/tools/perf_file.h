// Counters in the format that jps and jstat map: version 2.0 of hsperfdata.
//
// The file is written with pwrite and never mapped. A store to a mapped page can wait for the disk inside the page
// fault, with a lock on the address space that a pause may need.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace weft {

// The numbers are the format's, and jdk.internal.perf.Perf's.
enum class PerfUnits : uint8_t { kNone = 1, kBytes, kTicks, kEvents, kText, kHertz };
enum class PerfVariability : uint8_t { kConstant = 1, kMonotonic, kVariable };

// For one thread at a time. A counter is added when it is first set, or is left out if there is no room.
class PerfFile {
 public:
  PerfFile();
  PerfFile(const PerfFile&) = delete;

  void set(std::string_view name, int64_t value, PerfUnits units,
           PerfVariability variability = PerfVariability::kVariable);
  // Cut to `capacity`, which the first call fixes.
  void set_text(std::string_view name, std::string_view text, size_t capacity, PerfVariability variability);

  // The file is private to the user, and locked for as long as the process lives.
  bool create(const char* path);
  // Does nothing if nothing has changed.
  void write_changes();

 private:
  struct Place {
    size_t offset = 0, size = 0;
  };

  Place place_of(std::string_view name, size_t text_size, PerfUnits units, PerfVariability variability);
  void change(Place place, std::string_view bytes);
  bool write_part(size_t start, size_t end) const;

  std::string image_;
  std::map<std::string, Place, std::less<>> places_;
  size_t written_size_ = 0;
  bool has_changed_ = false;
  int file_ = -1;
};

}  // namespace weft
