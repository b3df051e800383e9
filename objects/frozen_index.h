// What the start-up snapshot needs of the tables that it fills; see runtime/snapshot/snapshot.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Marks a global whose bytes the snapshot saves and restores. It may point only into the boot loader's metadata.
#define WEFT_IN_SNAPSHOT [[gnu::section("weft_snapshot")]]

namespace weft {

// Records in the snapshot, by hash. It is searched without a lock before the table that it stands beside, and a miss
// touches no record. Empty without a snapshot.
class FrozenIndex {
 public:
  struct Entry {
    uint32_t hash, address;  // Metadata lies below 2 GiB.
  };

  constexpr FrozenIndex() = default;
  // Over entries_for() zeroed entries.
  explicit FrozenIndex(std::span<Entry> entries) : entries_(entries) {}
  static size_t entries_for(size_t records) { return records + records / 2 + 1; }

  void add(uint32_t hash, const void* record) {
    size_t slot = first_slot(hash);
    while (entries_[slot].address != 0) slot = next_slot(slot);
    entries_[slot] = {hash, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(record))};
  }

  template <typename Record, typename Matches>
  Record* find(uint32_t hash, Matches&& matches) const {
    if (entries_.empty()) return nullptr;
    for (size_t slot = first_slot(hash); entries_[slot].address != 0; slot = next_slot(slot)) {
      auto* record = reinterpret_cast<Record*>(uintptr_t{entries_[slot].address});
      if (entries_[slot].hash == hash && matches(*record)) return record;
    }
    return nullptr;
  }

 private:
  size_t first_slot(uint32_t hash) const { return hash * entries_.size() >> 32; }
  size_t next_slot(size_t slot) const { return slot + 1 == entries_.size() ? 0 : slot + 1; }

  std::span<Entry> entries_;
};

}  // namespace weft
