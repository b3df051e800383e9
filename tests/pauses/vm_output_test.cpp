#include "stress/pauses/analysis/vm_output.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace weft::pauses {
namespace {

RunRecord read_all(const std::unique_ptr<VmOutput>& output, std::string_view text) {
  RunRecord record{.start = 0};
  for (std::string_view line : split_text(text, '\n')) output->read_line(line, record);
  return record;
}

TEST(HotSpotLog, ReadsZgcStallsOfOddlyNamedThreads) {
  const RunRecord record = read_all(make_hotspot_log(), R"(
[1000000ns][gc] Using The Z Garbage Collector
[2000000ns][gc,phases] GC(0) Y: Concurrent Mark 5.510ms
[3000000ns][gc,phases] GC(0) Y: Pause Mark End 0.006ms
[3001000ns][safepoint] Safepoint "ZMarkEndYoung", Time since last: 5 ns, Reaching safepoint: 700 ns, At safepoint: 200 ns, Leaving safepoint: 100 ns, Total: 1000 ns, Threads: 1 runnable, 10 total
[9000000ns][gc       ] Allocation Stall (a (b) 1ms) 2.500ms
[9100000ns][gc       ] GC(0) y: Relocation Stall (ZWorkerYoung#0) 3.161ms
[9500000ns][gc,phases] GC(0) O: Old Generation 99M(55%)->98M(52%) 0.004s
[9600000ns][gc       ] GC(0) Major Collection (System.gc()) 46M(57%)->42M(52%) 0.008s
[9700000ns][gc       ] GC(1) Major Collection (Warmup) Aborted
[ns][gc] [)");
  EXPECT_EQ(record.collector, "Z");
  ASSERT_EQ(record.worst.size(), 2u);
  EXPECT_EQ(record.worst[0].kind, kStall);
  EXPECT_EQ(record.worst[0].thread, "a (b) 1ms");
  EXPECT_EQ(record.worst[0].start, 6'500'000);
  EXPECT_EQ(record.worst[1].cause, "Y: Pause Mark End");
  ASSERT_EQ(record.worst[1].phases.size(), 3u);
  EXPECT_EQ(record.worst[1].phases[1].nanos, 200);
  const auto heap = record.heap_peaks.entries();
  ASSERT_EQ(heap.size(), 2u);
  EXPECT_EQ(heap[0].value.used, 46 << 20);
  EXPECT_EQ(heap[1].value.used, 42 << 20);
}

TEST(WeftRecording, ReadsStallsAssistsAndLosses) {
  const RunRecord record = read_all(make_weft_recording(),
                                    "stall\t10\t900\t1\tAllocation Stall\tmain\n"
                                    "assist\t2000\t50\t40\tMark\t\n"
                                    "lost\t3\nlost\t4\nlate\nunknown\t1");
  ASSERT_EQ(record.worst.size(), 2u);
  EXPECT_EQ(record.worst[0].thread, "main");
  EXPECT_EQ(record.pauses_by_kind[kStall].max(), 900);
  EXPECT_EQ(record.causes.at("Mark").nanos, 50);
  EXPECT_EQ(record.collector_cpu_in_pauses, 41);
  EXPECT_EQ(record.lost_events, 7);
}

}  // namespace
}  // namespace weft::pauses
