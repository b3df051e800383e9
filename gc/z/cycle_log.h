// The lines of -Xlog:gc*, in the shapes of HotSpot's ZGC, and the figures for the management beans.
#pragma once

#include <string>

#include "base/function_ref.h"
#include "gc/memory_statistics.h"
#include "gc/z/assists.h"

namespace weft::z {

// One collection, from its first line to its last.
class CycleLog {
 public:
  CycleLog(InspectedHeap& heap, uint64_t number, bool is_major, std::string_view cause);
  void finish(const AssistTotals& assists);

  bool is_major() const { return is_major_; }
  // Each runs `work`. Phases and pauses lie within a generation.
  void generation(Generation generation, std::string_view name, FunctionRef<void()> work);
  void phase(std::string_view name, FunctionRef<void()> work) const;
  void pause(Thread& self, std::string_view safepoint, std::string_view title, FunctionRef<void()> work) const;

 private:
  std::string describe_change(size_t used_before, int64_t since) const;
  void log_phase(std::string_view name, int64_t nanos) const;

  InspectedHeap& heap_;
  const uint64_t number_;
  const bool is_major_;
  const std::string_view cause_;
  const int64_t start_;
  const HeapUsage before_;
  char letter_ = 0;
};

}  // namespace weft::z
