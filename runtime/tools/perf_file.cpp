#include "runtime/tools/perf_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "base/units.h"

namespace weft {
namespace {

// Readers map the file once, so it cannot grow.
constexpr size_t kPerfFileSize = 64 * kKiB;

struct PerfPrologue {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  uint8_t is_little_endian = 1, major_version = 2, minor_version = 0, is_accessible = 1;
  uint32_t used = sizeof(PerfPrologue), overflow = 0;
  int64_t modification_ticks = 0;
  uint32_t first_entry = sizeof(PerfPrologue), entry_count = 0;
};

// The name and the value follow. A length of zero ends the list.
struct PerfEntry {
  uint32_t length, name_offset, element_count;
  char type;
  uint8_t is_supported;
  PerfUnits units;
  PerfVariability variability;
  uint32_t value_offset;
};

template <typename T>
std::string_view representation_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

PerfFile::PerfFile() : image_(representation_of(PerfPrologue())) {}

PerfFile::Place PerfFile::place_of(std::string_view name, size_t text_size, PerfUnits units,
                                   PerfVariability variability) {
  if (auto found = places_.find(name); found != places_.end()) return found->second;
  Place& place = places_[std::string(name)];
  const size_t start = image_.size(), size = text_size == 0 ? sizeof(int64_t) : text_size;
  const size_t value_offset = align_up(sizeof(PerfEntry) + name.size() + 1, sizeof(int64_t));
  const size_t length = align_up(value_offset + size, sizeof(int64_t));
  PerfPrologue prologue;
  std::memcpy(&prologue, image_.data(), sizeof prologue);
  if (start + length <= kPerfFileSize) {
    const bool is_supported = name.starts_with("java.");
    const PerfEntry entry{static_cast<uint32_t>(length),
                          sizeof(PerfEntry),
                          static_cast<uint32_t>(text_size),
                          text_size == 0 ? 'J' : 'B',
                          is_supported,
                          units,
                          variability,
                          static_cast<uint32_t>(value_offset)};
    image_.append(representation_of(entry)).append(name).resize(start + length);
    place = {start + value_offset, size};
    prologue.used += length;
    prologue.entry_count++;
  } else {
    prologue.overflow += length;
  }
  change({0, sizeof prologue}, representation_of(prologue));
  return place;
}

void PerfFile::change(Place place, std::string_view bytes) {
  if (place.size == 0 || image_.compare(place.offset, place.size, bytes) == 0) return;
  image_.replace(place.offset, place.size, bytes);
  has_changed_ = true;
}

void PerfFile::set(std::string_view name, int64_t value, PerfUnits units, PerfVariability variability) {
  const Place place = place_of(name, 0, units, variability);
  if (place.size == sizeof value) change(place, representation_of(value));
}

void PerfFile::set_text(std::string_view name, std::string_view text, size_t capacity, PerfVariability variability) {
  const Place place = place_of(name, capacity + 1, PerfUnits::kText, variability);
  std::string padded(text.substr(0, place.size - 1));
  padded.resize(place.size);
  change(place, padded);
}

bool PerfFile::write_part(size_t start, size_t end) const {
  return pwrite(file_, image_.data() + start, end - start, static_cast<off_t>(start)) ==
         static_cast<ssize_t>(end - start);
}

bool PerfFile::create(const char* path) {
  file_ = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file_ < 0) return false;
  written_size_ = image_.size();
  if (flock(file_, LOCK_EX | LOCK_NB) == 0 && write_part(0, written_size_) && ftruncate(file_, kPerfFileSize) == 0)
    return true;
  unlink(path);
  close(file_);
  file_ = -1;
  return false;
}

// What fails to be written is tried again at the next call.
void PerfFile::write_changes() {
  if (!has_changed_) return;
  if (written_size_ < image_.size()) {
    // A reader must not find new entries before they are whole, so the length of the first comes last.
    const size_t length_end = written_size_ + sizeof(PerfEntry::length);
    if (!write_part(length_end, image_.size()) || !write_part(written_size_, length_end)) return;
    written_size_ = image_.size();
  }
  has_changed_ = !write_part(0, written_size_);
}

}  // namespace weft
