// Keeps each distinct stack once, under a number that fits a stamp. Traces are text, so they outlive their classes, and
// there is a limit to them. Thread-safe; nothing here reaches a safepoint.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "jit/observed_site.h"
#include "memory_model/stamp.h"

namespace weft {

// Equal ones have one address.
struct SourceLine {
  std::string method;  // With its class.
  std::string file;
  int line;
  bool is_program, is_checked, is_hidden;
};

constexpr uint64_t mix_hash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

// A small hash of an instruction, which is the same however that is compiled.
inline constexpr uint32_t kSpots = 1 << 12;
inline uint16_t spot_of(jit::SourcePosition position) {
  return mix_hash(to_slot(position.method) << 16, position.bci) % kSpots;
}

struct AccessTrace {
  std::vector<const SourceLine*> frames = {};
  std::vector<std::string> locks = {};
  uint16_t spot = 0;
  uint16_t site_frames = 0;  // How many frames belong to the site, and so are the same on every visit.
  bool has_callers = false;  // And the locks. Otherwise it is the site alone.
  bool is_cut_short = false;
};

enum class TraceKind : uint8_t {
  kSample,
  kWanted,  // For a report. Samples leave room for these,
  kBare,    // and both for sites alone.
};

// Set in a stamp's trace if it was taken at that very access.
inline constexpr uint32_t kExactTrace = 1;

// These two take a trace that lacks its frames.
AccessTrace complete_trace(AccessTrace trace, std::span<const jit::SourcePosition> positions);
// Zero if there is no room.
uint32_t intern_trace(AccessTrace trace, std::span<const jit::SourcePosition> positions, TraceKind kind);
bool has_room_for_traces(TraceKind kind);
AccessTrace trace_numbered(uint32_t number);
// Takes no lock. Null if it is not known.
const SourceLine* first_line_of_trace(uint32_t number);

}  // namespace weft
