// HdrHistogram's interval log, version 1.3. Debian packages its library for Java and Go alone.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "stress/pauses/analysis/histogram.h"

namespace weft::pauses {

// Makes the text of a log that begins when this is made.
class HistogramLog {
 public:
  HistogramLog();

  std::string header() const;
  // A line for what `histogram` has gained since the last call with this tag, or nothing if that is nothing. The
  // times are on the monotonic clock.
  std::string interval(const std::string& tag, const Histogram& histogram, int64_t from, int64_t to);

 private:
  const int64_t start_, start_since_epoch_;
  std::map<std::string, std::vector<int64_t>> logged_;
};

}  // namespace weft::pauses
