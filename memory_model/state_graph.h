// The states that an exhaustive search has found, numbered in that order, and the moves between them. Of a state it
// keeps only the hash, and the move by which it was first reached.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "memory_model/machine.h"

namespace weft::model {

// The moves that have led to a state, and the steps among them.
struct Trail {
  void add(const Move& move) {
    moves.push_back(move);
    if (move.kind != Move::Kind::kPromise) steps.push_back(move.step);
  }

  std::vector<Move> moves;
  std::vector<Step> steps;
};

class StateGraph {
 public:
  explicit StateGraph(uint64_t first_hash);

  // True if the state is new.
  bool add_edge(uint32_t from, const Move& move, uint64_t hash);
  Trail trail_to(uint32_t state) const;
  // The first of `candidates` that leads to none of `exits`, and to no later candidate.
  std::optional<uint32_t> find_trap(std::vector<uint32_t> exits, const std::vector<bool>& candidates) const;

  uint32_t size() const { return static_cast<uint32_t>(arrivals_.size()); }
  size_t size_in_bytes() const;

 private:
  struct Arrival {
    uint32_t from;
    Move move;
  };
  struct Edge {
    uint32_t from, to;
  };
  struct Bucket {
    uint64_t hash = 0;  // Its lowest bit is set if the bucket is in use.
    uint32_t state = 0;
  };

  Bucket& bucket_for(uint64_t hash);

  std::vector<Bucket> buckets_;  // Open addressing; at most half full.
  std::deque<Arrival> arrivals_;
  std::deque<Edge> edges_;
};

}  // namespace weft::model
