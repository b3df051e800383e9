#include "runtime/recording/line_queue.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"

namespace weft {
namespace {

TEST(LineQueue, CountsWhatDoesNotFit) {
  const int file = memfd_create("lines", 0);
  LineQueue queue(file, 8);
  for (const char* line : {"one\n", "two\n", "three\n", "four\n"}) queue.add(line);
  queue.write_out();
  queue.add("five\n");
  queue.write_out();
  EXPECT_EQ(read_text_file(fmt::format("/proc/self/fd/{}", file)), "one\ntwo\nlost\t2\nfive\n");
  close(file);
}

}  // namespace
}  // namespace weft
