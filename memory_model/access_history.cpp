#include "memory_model/access_history.h"

namespace weft {
namespace {

using namespace access_detail;

constexpr size_t kMostReaders = 7, kReadSets = 1 << 16;
constexpr uint64_t kMostChanges = 6;
// A logged variable's number is that of a clock, and a count of those that this has begun to log.
constexpr int kLoggerShift = 29;
constexpr Stamp kLoggedNumber = kLoggedReads | ((Stamp{1} << kReaderShift) - 1);

constexpr Stamp reader_bit(uint32_t clock) { return Stamp{1} << (kReaderShift + clock % kReaderGroups); }
constexpr Stamp in_place_of(Stamp found, Stamp access) {
  return share_epoch(found, access) ? access | mask_of(found) : access;
}
bool races_with(const ThreadClock& clock, Stamp earlier, Stamp access) {
  return !clock.knows(earlier) && (mask_of(earlier) & mask_of(access)) != 0;
}

// Zeros follow the last read.
template <typename Word>
struct alignas(64) SetOf {
  Word changes;  // How often a read has taken the place of another.
  Word reads[kMostReaders];
};
using ReadSet = SetOf<Stamp>;
constinit SetOf<Shared<Stamp>> read_sets[kReadSets];

Stamp name_of_set(const ReadSet& set, size_t count) {
  uint64_t hash = set.changes;
  for (size_t i = 0; i < count; ++i) {
    hash = (hash ^ set.reads[i]) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  // The low bits choose the place, and so far lack the last reader's number.
  hash *= 0x9e3779b97f4a7c15;
  hash ^= hash >> 32;
  return (hash & ~kLoggedReads) | kSetOfReads;
}

// Returns how many reads there are.
size_t load_set(Stamp name, ReadSet& set) {
  const auto& kept = read_sets[name % kReadSets];
  set.changes = kept.changes.load_relaxed();
  size_t count = 0;
  while (count < kMostReaders && (set.reads[count] = kept.reads[count].load_relaxed()) != 0) ++count;
  return name_of_set(set, count) == name ? count : 0;
}

Stamp store_set(const ReadSet& set, size_t count) {
  Stamp name = name_of_set(set, count);
  auto& kept = read_sets[name % kReadSets];
  auto put = [](Shared<Stamp>& word, Stamp value) {
    if (word.load_relaxed() != value) word.store_relaxed(value);
  };
  put(kept.changes, set.changes);
  for (size_t i = 0; i < count; ++i) put(kept.reads[i], set.reads[i]);
  if (count < kMostReaders) put(kept.reads[count], 0);
  return name;
}

// `access` gains the elements that its epoch has read before. Zero if the variable is better logged.
Stamp add_to_set(const ThreadClock& clock, Stamp found, Stamp& access, bool may_log) {
  ReadSet set;
  set.changes = 0;
  set.reads[0] = found;
  size_t count = found < kSetOfReads ? 1 : load_set(found, set), kept = 0;
  for (size_t i = 0; i < count; ++i) {
    Stamp read = set.reads[i];
    if (covers(read, access)) return found;
    access = in_place_of(read, access);
    if (!clock.knows(read)) set.reads[kept++] = read;
  }
  set.changes = count == 0 ? 0 : set.changes + (kept != count);
  if (may_log && set.changes > kMostChanges) return 0;
  kept = std::min(kept, kMostReaders - 1);
  set.reads[kept] = access;
  return store_set(set, kept + 1);
}

Stamp begin_logging(const ThreadClock& clock, Stamp set) {
  constexpr uint32_t kSpread = 1021;  // Clocks begin at different entries.
  ReadLog& log = clock.read_log();
  Stamp name = kLoggedReads | Stamp{clock.number()} << kLoggerShift | (clock.number() * kSpread + ++log.logged_count);
  log.inherited[name % ReadLog::kEntries].replace(name, set);
  return name | reader_bit(clock.number());
}

Stamp find_in_set(const ThreadClock& clock, Stamp name, Stamp access) {
  ReadSet set;
  for (size_t i = 0, count = load_set(name, set); i < count; ++i) {
    if (races_with(clock, set.reads[i], access)) return set.reads[i];
  }
  return 0;
}

// For a set, the clock's log only notes that the read is in it.
void record_shared_read(const ThreadClock& clock, Shared<Stamp>& word, Stamp found, Stamp access) {
  ReadLog& log = clock.read_log();
  Stamp next;
  if (found >= kLoggedReads) {
    next = found | reader_bit(clock.number());
    access = in_place_of(entry_for(clock, found).read_of(found, kLoggedNumber), access);
  } else if (found == log.last_found && access == log.last_access) {
    next = log.last_result;
  } else {
    Stamp asked = access;
    next = add_to_set(clock, found, access, log.logged_count < 1 << (kLoggerShift - 1));
    if (next == 0) {
      next = begin_logging(clock, found);
    } else {
      log.last_found = found;
      log.last_access = asked;
      log.last_result = next;
    }
  }
  entry_for(clock, next).replace(next, access);
  if (next != found) word.store_relaxed(next);
}

Stamp find_racing_read(const ThreadClock& clock, Stamp reads, Stamp access) {
  if (reads >= kLoggedReads) {
    const ClockSet& clocks = clock.set();
    for (uint32_t number = 0; number < clocks.width(); ++number) {
      const ThreadClock* reader = reads & reader_bit(number) ? clocks.at(number) : nullptr;
      Stamp read = reader ? entry_for(*reader, reads).read_of(reads, kLoggedNumber) : 0;
      if (races_with(clock, read, access)) return read;
    }
    const ThreadClock* logger = clocks.at((reads >> kLoggerShift) & kIndirect);
    reads = logger ? logger->read_log().inherited[reads % ReadLog::kEntries].read_of(reads, kLoggedNumber) : 0;
  }
  return reads == 0 ? 0 : find_in_set(clock, reads, access);
}

}  // namespace

Conflict check_read(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (is_release(write)) return {};
  if (reads < kSetOfReads && clock.knows(reads))
    history.reads.store_relaxed(in_place_of(reads, access));
  else
    record_shared_read(clock, history.reads, reads, access);
  return {races_with(clock, write, access) ? write : 0, true};
}

Conflict check_write(const ThreadClock& clock, AccessHistory& history, Stamp access) {
  Stamp write = history.write.load_relaxed(), reads = history.reads.load_relaxed();
  if (is_release(write)) return {};
  history.write.store_relaxed(in_place_of(write, access));
  // The neighbours of a narrow element keep their reads, unless looking those up would slow every write.
  if (mask_of(access) == kWholeVariable || reads >= kLoggedReads) history.reads.store_relaxed(0);
  if (races_with(clock, write, access)) return {write, true};
  if (reads >= kSetOfReads) return {find_racing_read(clock, reads, access), false};
  return {races_with(clock, reads, access) ? reads : 0, false};
}

}  // namespace weft
