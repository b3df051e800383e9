#include "runtime/races/trace_depot.h"

#include <array>
#include <atomic>
#include <deque>
#include <unordered_map>
#include <utility>

#include "base/mutex.h"
#include "objects/loader_data.h"
#include "runtime/support/backtrace.h"

namespace weft {
namespace {

constexpr size_t kMostTraces = kStampTraceLimit / 2;

uint64_t hash_text(uint64_t hash, std::string_view text) { return mix_hash(hash, std::hash<std::string_view>()(text)); }

// Relaxed, both: the first only saves a walk, and who has a trace's number but not yet its line does without.
constinit std::atomic<size_t> walked_traces = 0;
constinit Shared<const SourceLine*> first_lines[kMostTraces];

// Threads come here only when their own caches fail them, and walks are rationed. Hashes of 64 bits stand for keys.
struct TraceDepot {
  static TraceDepot& instance() {
    static auto* depot = new TraceDepot;  // Daemon threads outlive static destructors.
    return *depot;
  }

  const SourceLine* line_of(jit::SourcePosition position) REQUIRES(mutex) {
    auto [method, bci] = position;
    // A method's address can be another's after an unloading.
    uint64_t key = mix_hash(mix_hash(mix_hash(1, LoaderData::unloadings()), to_slot(method)), bci);
    auto& [cached_key, cached] = recent_lines[key % recent_lines.size()];
    if (std::exchange(cached_key, key) == key) return cached;
    const Class& holder = *method->holder;
    int line = method->line_at(bci);
    uint64_t hash = hash_text(hash_text(line, holder.name->view()), method->name->view());
    auto [entry, is_new] = lines.try_emplace(hash);
    if (is_new) {
      entry->second = {holder.external_name().append(".").append(method->name->view()),
                       std::string(source_file_of(holder)),
                       line,
                       holder.is_program,
                       holder.is_checked,
                       method->is_hidden};
    }
    return cached = &entry->second;
  }

  void add_frames(AccessTrace& trace, std::span<const jit::SourcePosition> positions) REQUIRES(mutex) {
    trace.frames.reserve(positions.size());
    for (jit::SourcePosition position : positions) trace.frames.push_back(line_of(position));
    if (!positions.empty()) trace.spot = spot_of(positions[0]);
  }

  Mutex mutex;
  std::array<std::pair<uint64_t, const SourceLine*>, 1 << 14> recent_lines GUARDED_BY(mutex){};
  std::unordered_map<uint64_t, SourceLine> lines GUARDED_BY(mutex);
  std::unordered_map<uint64_t, uint32_t> numbers GUARDED_BY(mutex);
  std::deque<AccessTrace> traces GUARDED_BY(mutex){1};
};

}  // namespace

AccessTrace complete_trace(AccessTrace trace, std::span<const jit::SourcePosition> positions) {
  TraceDepot& depot = TraceDepot::instance();
  MutexLock lock(depot.mutex);
  depot.add_frames(trace, positions);
  return trace;
}

bool has_room_for_traces(TraceKind kind) {
  return walked_traces.load(std::memory_order_relaxed) < kMostTraces / 8 * (kind == TraceKind::kSample ? 3 : 4);
}

uint32_t intern_trace(AccessTrace trace, std::span<const jit::SourcePosition> positions, TraceKind kind) {
  uint64_t hash = mix_hash(mix_hash(LoaderData::unloadings() + 1, trace.has_callers), trace.site_frames);
  for (auto [method, bci] : positions) hash = mix_hash(hash, to_slot(method) << 16 ^ bci);
  for (const std::string& held : trace.locks) hash = hash_text(hash, held);
  TraceDepot& depot = TraceDepot::instance();
  MutexLock lock(depot.mutex);
  if (auto found = depot.numbers.find(hash); found != depot.numbers.end()) return found->second;
  size_t index = depot.traces.size();
  if (positions.empty() || index == kMostTraces) return 0;
  if (kind != TraceKind::kBare) walked_traces.fetch_add(1, std::memory_order_relaxed);
  depot.add_frames(trace, positions);
  first_lines[index].store_relaxed(trace.frames[0]);
  depot.traces.push_back(std::move(trace));
  return depot.numbers[hash] = static_cast<uint32_t>(2 * index);
}

AccessTrace trace_numbered(uint32_t number) {
  TraceDepot& depot = TraceDepot::instance();
  MutexLock lock(depot.mutex);
  return depot.traces[number / 2];
}

const SourceLine* first_line_of_trace(uint32_t number) { return first_lines[number / 2].load_relaxed(); }

}  // namespace weft
