#include "runtime/races/traces.h"

#include <algorithm>
#include <utility>

#include "runtime/support/strings.h"
#include "runtime/threading/thread_object.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kMostKeptFrames = 32, kMostReportedFrames = 256, kMostTenures = 256;
constexpr int64_t kCostOfWalk = 4096, kCreditOfNewThread = kCostOfWalk / 4;
// The credit that it takes to walk a visit that is not a site's first, and to walk every visit.
constexpr int64_t kCreditToResample = 4096 * kCostOfWalk, kCreditToWalkAll = 6144 * kCostOfWalk;
constexpr uint16_t kFirstVisitsWalked = 4;

// Innermost first, until `visit` returns false.
void walk_from(Thread& self, const AccessOrigin& origin, FunctionRef<bool(jit::SourcePosition)> visit) {
  if (origin.site && !std::ranges::all_of(origin.site->scopes, visit)) return;
  bool has_begun = origin.site != nullptr;
  walk_call_stack(self, origin.site ? FrameLink(self.watch.caller) : self.last_frame, [&](FrameLink frame) {
    return visit_activations(frame, [&](Method& method, uint32_t bci) {
      has_begun = has_begun || !jit::acts_for_caller(method);
      return !has_begun || visit({&method, bci});
    });
  });
}

std::span<const jit::SourcePosition> positions_of_site(const AccessOrigin& origin) {
  return origin.site ? std::span(origin.site->scopes) : std::span(&origin.position, 1);
}

// A trace as the depot takes it.
template <size_t kMostFrames>
struct WalkedStack {
  WalkedStack(Thread& self, const AccessOrigin& origin, const HeldLocks& locks)
      : trace{.locks = locks.describe(self), .has_callers = true} {
    walk_from(self, origin, [&](jit::SourcePosition position) {
      trace.is_cut_short = count == kMostFrames;
      if (!trace.is_cut_short) room[count++] = position;
      return !trace.is_cut_short;
    });
    trace.site_frames = static_cast<uint16_t>(std::min(count, positions_of_site(origin).size()));
  }
  std::span<const jit::SourcePosition> positions() const { return std::span(room).first(count); }

  AccessTrace trace;
  size_t count = 0;
  std::array<jit::SourcePosition, kMostFrames> room;
};

uint32_t bare_trace_of(const AccessOrigin& origin) {
  // Relaxed: every thread finds the same number.
  uint32_t number = origin.site ? origin.site->bare_trace.load_relaxed() : 0;
  if (number != 0) return number;
  std::span positions = positions_of_site(origin);
  number = intern_trace({.site_frames = static_cast<uint16_t>(positions.size())}, positions, TraceKind::kBare);
  if (origin.site) origin.site->bare_trace.store_relaxed(number);
  return number;
}

}  // namespace

AccessTrace capture_trace(Thread& self, const AccessOrigin& origin, const HeldLocks& locks) {
  WalkedStack<kMostReportedFrames> walked(self, origin, locks);
  return complete_trace(std::move(walked.trace), walked.positions());
}

bool is_library_access(Thread& self, const AccessOrigin& origin) {
  bool is_library = false;
  walk_from(self, origin, [&](jit::SourcePosition position) {
    const Class& holder = *position.method->holder;
    is_library = !holder.is_checked && !position.method->is_hidden;
    return !is_library && !holder.is_program;
  });
  return is_library;
}

// Hundreds of clocks cannot all be as generous as the few of a test.
TraceRecorder::TraceRecorder(uint32_t clock_number) : credit_((clock_number < 24 ? 10240 : 1024) * kCostOfWalk) {}

uint32_t TraceRecorder::number_for(Thread& self, const AccessOrigin& origin, const HeldLocks& locks) {
  uint64_t key = key_of(self, origin, locks);
  Visited& visited = visited_[index_of(key)];
  Shared<uint16_t>& wish = wanted_walks[origin.spot()];
  uint16_t wanted = wish.load_relaxed();
  ++credit_;
  // Two that want one place take turns at its neighbour's.
  if (visited.key != key) std::swap(visited, visited_[index_of(key) ^ 1]);
  if (visited.key != key)
    visited = {.key = key};
  else if (wanted == 0 && --visited.until_walk != 0)
    return visited.number;
  constexpr uint16_t kLastDoubling = 15;
  if (credit_ < kCreditToWalkAll)
    visited.walks = std::min<uint16_t>(visited.walks + 1, kFirstVisitsWalked + kLastDoubling);
  visited.until_walk = 1 << std::max(0, visited.walks - kFirstVisitsWalked);

  TraceKind kind = wanted != 0 ? TraceKind::kWanted : TraceKind::kSample;
  if (wanted != 0) wish.store_relaxed(wanted - 1);
  bool is_affordable = credit_ >= (visited.number == 0 ? kCostOfWalk : kCreditToResample);
  if ((wanted != 0 || is_affordable) && has_room_for_traces(kind)) {
    if (wanted == 0) credit_ -= kCostOfWalk;
    WalkedStack<kMostKeptFrames> walked(self, origin, locks);
    if (uint32_t number = intern_trace(std::move(walked.trace), walked.positions(), kind))
      return (visited.number = number) | kExactTrace;
  }
  if (visited.number == 0) visited.number = bare_trace_of(origin);
  return visited.number;
}

void TraceRecorder::begin_tenure(Thread& self, uint32_t time) {
  ThreadObject thread(self.current_object);
  ThreadName owner = {thread.id(), to_utf8(thread.name()), thread.is_virtual()};
  MutexLock lock(mutex_);
  credit_ += kCreditOfNewThread;
  if (tenures_.size() == kMostTenures) tenures_.pop_front();
  tenures_.emplace_back(time, std::move(owner));
}

ThreadName TraceRecorder::owner_at(uint32_t time) const {
  MutexLock lock(mutex_);
  auto next = std::ranges::upper_bound(tenures_, time, {}, &std::pair<uint32_t, ThreadName>::first);
  return next == tenures_.begin() ? ThreadName{} : std::prev(next)->second;
}

}  // namespace weft
