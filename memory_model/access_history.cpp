#include "memory_model/access_history.h"

namespace weft {
namespace {

constexpr size_t kMostReaders = 8, kReadSets = 1 << 16;

// Zeros follow the last.
using ReadSet = std::array<Stamp, kMostReaders>;
alignas(sizeof(ReadSet)) constinit Shared<Stamp> read_sets[kReadSets][kMostReaders];

Stamp name_of_set(const ReadSet& set) {
  uint64_t hash = 0;
  for (size_t i = 0; i < kMostReaders && set[i] != 0; ++i) {
    hash = (hash ^ set[i]) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  // The low bits choose the place, and so far lack the last reader's number.
  hash *= 0x9e3779b97f4a7c15;
  hash ^= hash >> 32;
  return hash | make_epoch(kIndirect, 0);
}

ReadSet reads_in(Stamp word) {
  if (clock_of(word) != kIndirect) return {word};
  ReadSet set{};
  for (size_t i = 0; i < kMostReaders && (i == 0 || set[i - 1] != 0); ++i)
    set[i] = read_sets[word % kReadSets][i].load_relaxed();
  return name_of_set(set) == word ? set : ReadSet{};
}

Stamp word_for(const ReadSet& set) {
  if (set[1] == 0) return set[0];
  Stamp name = name_of_set(set);
  for (size_t i = 0; i < kMostReaders && (i == 0 || set[i - 1] != 0); ++i) {
    Shared<Stamp>& kept = read_sets[name % kReadSets][i];
    if (kept.load_relaxed() != set[i]) kept.store_relaxed(set[i]);
  }
  return name;
}

bool races_with(const ThreadClock& clock, Stamp earlier, Stamp access) {
  return (mask_of(earlier) & mask_of(access)) != 0 && !clock.knows(earlier);
}

void record_read(const ThreadClock& clock, Shared<Stamp>& word, Stamp access) {
  Stamp found = word.load_relaxed();
  if (clock_of(found) != kIndirect && clock.knows(found))
    return word.store_relaxed(share_epoch(found, access) ? access | mask_of(found) : access);
  ReadSet kept{};
  size_t count = 0;
  for (Stamp read : reads_in(found)) {
    if (read == 0) break;
    if (share_epoch(read, access)) {
      if ((mask_of(access) & ~mask_of(read)) == 0) return;
      access |= mask_of(read);
    } else if (!clock.knows(read) && count < kMostReaders - 1) {
      kept[count++] = read;
    }
  }
  kept[count] = access;
  word.store_relaxed(word_for(kept));
}

}  // namespace

Conflict check_read(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  Stamp write = history.write.load_relaxed();
  if (is_release(write)) return {};
  record_read(clock, history.reads, access);
  return {races_with(clock, write, access) ? write : 0, true};
}

Conflict check_write(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (is_release(write)) return {};
  bool is_whole = mask_of(access) == kWholeVariable;
  Stamp next = share_epoch(write, access) ? access | mask_of(write) : access;
  // A neighbouring element may be getting a release, which must not be lost.
  if (Stamp expected = write; !is_whole)
    history.write.atomic().compare_exchange_strong(expected, next, std::memory_order_relaxed);
  else
    history.write.store_relaxed(next);
  if (is_whole && reads != 0) history.reads.store_relaxed(0);
  if (races_with(clock, write, access)) return {write, true};
  if (clock_of(reads) != kIndirect) return {races_with(clock, reads, access) ? reads : 0, false};
  for (Stamp read : reads_in(reads)) {
    if (races_with(clock, read, access)) return {read, false};
  }
  return {};
}

}  // namespace weft
