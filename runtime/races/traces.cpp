#include "runtime/races/traces.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "objects/loader_data.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

using Positions = std::vector<jit::SourcePosition>;

constexpr size_t kMostFrames = 32, kMostLocks = 16, kMostTenures = 256;
// The rest of the numbers are for bare sites.
constexpr size_t kMostWalkedTraces = kStampTraceLimit / 8;
constexpr int64_t kCostOfWalk = 1024, kCreditOfNewClock = 16384 * kCostOfWalk,
                  kCreditForFirstVisits = 12288 * kCostOfWalk, kCreditOfNewThread = kCostOfWalk / 4;

uint64_t mix_hash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

uint64_t hash_position(uint64_t hash, jit::SourcePosition position) {
  return mix_hash(mix_hash(hash, to_slot(position.method)), position.bci);
}

// Threads come here only when their own caches fail them, and walks are rationed.
class TraceDepot {
 public:
  static TraceDepot& instance() {
    static auto* depot = new TraceDepot;  // Daemon threads outlive static destructors.
    return *depot;
  }

  AccessTrace make(const Positions& positions, std::vector<std::string> locks) {
    MutexLock lock(mutex_);
    return {lines_of(positions), std::move(locks), true};
  }

  // Zero if there is no room.
  uint32_t intern(const Positions& positions, std::vector<std::string> locks, bool has_callers) {
    uint64_t hash = mix_hash(LoaderData::unloadings() + 1, has_callers);
    for (jit::SourcePosition position : positions) hash = hash_position(hash, position);
    for (const std::string& held : locks) hash = mix_hash(hash, std::hash<std::string>()(held));
    MutexLock lock(mutex_);
    if (auto found = numbers_.find(hash); found != numbers_.end()) return found->second;
    if (traces_.size() == kStampTraceLimit / 2 || (has_callers && walked_ == kMostWalkedTraces)) return 0;
    walked_ += has_callers;
    traces_.push_back({lines_of(positions), std::move(locks), has_callers});
    return numbers_[hash] = static_cast<uint32_t>(2 * (traces_.size() - 1));
  }

  AccessTrace at(uint32_t number) {
    MutexLock lock(mutex_);
    return traces_[number / 2];
  }

 private:
  std::vector<const SourceLine*> lines_of(const Positions& positions) REQUIRES(mutex_) {
    // A method's address can be another's after an unloading.
    if (std::exchange(unloadings_, LoaderData::unloadings()) != LoaderData::unloadings()) by_position_.clear();
    std::vector<const SourceLine*> frames;
    frames.reserve(positions.size());
    for (auto [method, bci] : positions) {
      const SourceLine*& line = by_position_[to_slot(method) << 16 ^ bci];
      const Class& holder = *method->holder;
      if (!line) {
        line = &*lines_
                     .insert({fmt::format("{}.{}", holder.external_name(), method->name->view()),
                              std::string(source_file_of(holder)), method->line_at(bci), holder.is_program,
                              holder.is_checked, method->is_hidden})
                     .first;
      }
      frames.push_back(line);
    }
    return frames;
  }

  Mutex mutex_;
  std::set<SourceLine> lines_ GUARDED_BY(mutex_);
  std::unordered_map<uint64_t, const SourceLine*> by_position_ GUARDED_BY(mutex_);
  std::unordered_map<uint64_t, uint32_t> numbers_ GUARDED_BY(mutex_);
  std::deque<AccessTrace> traces_ GUARDED_BY(mutex_){1};
  size_t walked_ GUARDED_BY(mutex_) = 0;
  uint64_t unloadings_ GUARDED_BY(mutex_) = 0;
};

Positions walk_from(Thread& self, const AccessOrigin& origin) {
  Positions positions;
  positions.reserve(kMostFrames);
  if (origin.site) positions = origin.site->scopes;
  walk_call_stack(self, origin.site ? FrameLink(self.watch.caller) : self.last_frame, [&](FrameLink frame) {
    return visit_activations(frame, [&](Method& method, uint32_t bci) {
      if (!positions.empty() || !jit::acts_for_caller(method)) positions.push_back({&method, bci});
      return positions.size() < kMostFrames;
    });
  });
  return positions;
}

}  // namespace

AccessTrace trace_numbered(uint32_t number) { return TraceDepot::instance().at(number); }

uint32_t TraceRecorder::visit_slowly(Thread& self, const AccessOrigin& origin, uint64_t key, Visited& site) {
  if (std::exchange(unloadings_, LoaderData::unloadings()) != LoaderData::unloadings()) visited_.fill({});
  if (site.key != key) {
    // Two sites that want one place take turns at its neighbour's.
    std::swap(site, visited_[(&site - visited_.data()) ^ 1]);
    if (site.key == key) return site.number;
    site = {key, 0, 1};
  }
  TraceDepot& depot = TraceDepot::instance();
  if (credit_ >= (site.number == 0 ? kCostOfWalk : kCreditForFirstVisits)) {
    credit_ -= kCostOfWalk;
    if (uint32_t number = depot.intern(walk_from(self, origin), describe_locks(self), true))
      return (site.number = number) | kExactTrace;
  }
  if (site.number == 0)
    site.number = depot.intern(origin.site ? origin.site->scopes : Positions{origin.position}, {}, false);
  return site.number;
}

AccessTrace TraceRecorder::capture(Thread& self, const AccessOrigin& origin) const {
  return TraceDepot::instance().make(walk_from(self, origin), describe_locks(self));
}

std::vector<std::string> TraceRecorder::describe_locks(Thread& self) const {
  std::vector<std::string> locks;
  auto add = [&](std::string text) {
    if (locks.size() < kMostLocks && std::ranges::find(locks, text) == locks.end()) locks.push_back(std::move(text));
  };
  for (Ref entry : std::span(self.locks.base, self.locks.top)) {
    Ref object = LockStack::object_of(entry);
    add(object->klass()->shape == Shape::kMirror
            ? class_of_mirror(object)->external_name() + ".class"
            : fmt::format("{}@{:x}", object->klass()->external_name(), try_identity_hash(self, object)));
  }
  for (auto [klass, hash] : owned_) add(fmt::format("{}@{:x}", klass ? klass->external_name() : "synchronizer", hash));
  return locks;
}

void TraceRecorder::note_owner(Thread& self, Ref lock, bool is_held) {
  const Class* klass = lock->klass();
  OwnedLock changed = {klass->loader_data->is_immortal() ? klass : nullptr, try_identity_hash(self, lock)};
  std::erase_if(owned_, [&](OwnedLock held) { return held.hash == changed.hash; });
  if (is_held && owned_.size() < kMostLocks) owned_.push_back(changed);
}

void TraceRecorder::begin_tenure(Thread& self, uint32_t time) {
  ThreadObject thread(self.current_object);
  ThreadName owner = {thread.id(), to_utf8(thread.name()), thread.is_virtual()};
  owned_.clear();
  MutexLock lock(mutex_);
  credit_ += tenures_.empty() ? kCreditOfNewClock : kCreditOfNewThread;
  if (tenures_.size() == kMostTenures) tenures_.pop_front();
  tenures_.emplace_back(time, std::move(owner));
}

ThreadName TraceRecorder::owner_at(uint32_t time) const {
  MutexLock lock(mutex_);
  auto next = std::ranges::upper_bound(tenures_, time, {}, &std::pair<uint32_t, ThreadName>::first);
  return next == tenures_.begin() ? ThreadName{} : std::prev(next)->second;
}

}  // namespace weft
