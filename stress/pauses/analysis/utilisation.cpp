#include "stress/pauses/analysis/utilisation.h"

#include <algorithm>
#include <vector>

namespace weft::pauses {

void Utilisation::add(int64_t start, int64_t end) {
  if (end <= start) return;
  int64_t held = held_nanos();
  std::vector<Span> later;
  for (; !spans_.empty() && spans_.back().end >= start; spans_.pop_back()) {
    const Span& last = spans_.back();
    held -= last.end - last.start;
    if (last.start > end) {
      later.push_back(last);
    } else {
      start = std::min(start, last.start);
      end = std::max(end, last.end);
    }
  }
  append(start, end, held);
  for (; !later.empty(); later.pop_back()) append(later.back().start, later.back().end, held_nanos());
  while (spans_.front().end < end - 2 * kWindows.back()) spans_.pop_front();
}

void Utilisation::append(int64_t start, int64_t end, int64_t held_before) {
  const int64_t held = held_before + end - start;
  spans_.push_back({start, end, held});
  for (size_t i = 0; i < kWindows.size(); i++)
    most_held_[i] = std::max(most_held_[i], held - held_at(end - kWindows[i]));
}

// `time` is before the end of the last span.
int64_t Utilisation::held_at(int64_t time) const {
  const Span& next = *std::partition_point(spans_.begin(), spans_.end(), [&](const Span& s) { return s.end <= time; });
  return next.held_at_end - (next.end - std::max(time, next.start));
}

}  // namespace weft::pauses
