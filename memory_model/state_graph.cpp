#include "memory_model/state_graph.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weft::model {

StateGraph::StateGraph(uint64_t first_hash) : buckets_(256), arrivals_(1) {
  bucket_for(first_hash | 1) = {first_hash | 1, 0};
}

StateGraph::Bucket& StateGraph::bucket_for(uint64_t hash) {
  for (size_t index = hash >> 1;; ++index) {
    Bucket& bucket = buckets_[index & (buckets_.size() - 1)];
    if (bucket.hash == hash || bucket.hash == 0) return bucket;
  }
}

bool StateGraph::add_edge(uint32_t from, const Move& move, uint64_t hash) {
  if (2 * arrivals_.size() >= buckets_.size()) {
    for (const Bucket& old : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()))) {
      if (old.hash != 0) bucket_for(old.hash) = old;
    }
  }
  Bucket& bucket = bucket_for(hash | 1);
  bool is_new = bucket.hash == 0;
  if (is_new) {
    bucket = {hash | 1, size()};
    arrivals_.push_back({from, move});
  }
  edges_.push_back({from, bucket.state});
  return is_new;
}

Trail StateGraph::trail_to(uint32_t state) const {
  std::vector<const Move*> backwards;
  for (; state != 0; state = arrivals_[state].from) backwards.push_back(&arrivals_[state].move);
  Trail trail;
  std::for_each(backwards.rbegin(), backwards.rend(), [&](const Move* move) { trail.add(*move); });
  return trail;
}

std::optional<uint32_t> StateGraph::find_trap(std::vector<uint32_t> exits, const std::vector<bool>& candidates) const {
  // The edges into state s come from sources[first[s]] up to sources[first[s + 1]].
  std::vector<uint32_t> first(size() + 1), sources(edges_.size());
  for (const Edge& edge : edges_) ++first[edge.to];
  std::partial_sum(first.begin(), first.end(), first.begin());
  for (const Edge& edge : edges_) sources[--first[edge.to]] = edge.from;

  std::vector<bool> is_ruled_out(size());
  while (!exits.empty()) {
    uint32_t state = exits.back();
    exits.pop_back();
    if (is_ruled_out[state]) continue;
    is_ruled_out[state] = true;
    exits.insert(exits.end(), sources.begin() + first[state], sources.begin() + first[state + 1]);
  }
  for (const Edge& edge : edges_) {
    if (edge.to > edge.from && candidates[edge.to]) is_ruled_out[edge.from] = true;
  }
  for (uint32_t state = 0; state < size(); ++state) {
    if (candidates[state] && !is_ruled_out[state]) return state;
  }
  return std::nullopt;
}

size_t StateGraph::size_in_bytes() const {
  return buckets_.size() * sizeof(Bucket) + arrivals_.size() * sizeof(Arrival) + edges_.size() * sizeof(Edge);
}

}  // namespace weft::model
