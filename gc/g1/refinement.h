// Scans dirty cards beside the program, shortly before a pause, and leaves the pause a list of the slots that matter.
//
// The program stores and then dirties the card, with no fence. So cards are first cleaned, then a process-wide barrier
// is issued, and only then are they scanned: a store that the scan misses finds its card clean, and dirties it again.
#pragma once

#include <span>
#include <vector>

#include "gc/g1/layout.h"

namespace weft::g1 {

class Refinement {
 public:
  explicit Refinement(Layout& heap) : heap_(heap) {}

  // On the background thread. Stops as soon as that is asked to poll, and reaches no safepoint.
  void run(const Thread& self);

 private:
  struct Run {
    const Region* region;
    std::span<std::byte> memory;
  };

  Layout& heap_;
  std::vector<Run> cleaned_;
};

}  // namespace weft::g1
