#include <gtest/gtest.h>

#include "base/units.h"
#include "runtime/races/races.h"

namespace weft {
namespace {

TEST(HeapRoomForShadows, GrowsFourfoldWithinWhatTheMachineHas) {
  EXPECT_EQ(heap_size_with_shadows(256 * kMiB, 16 * kGiB), kGiB);
  EXPECT_EQ(heap_size_with_shadows(kGiB, 4 * kGiB), 3 * kGiB);
  EXPECT_EQ(heap_size_with_shadows(128 * kMiB, 512 * kMiB), 320 * kMiB);
  EXPECT_EQ(heap_size_with_shadows(16 * kGiB, 256 * kGiB), 30 * kGiB);
}

TEST(HeapRoomForShadows, NeverShrinks) {
  EXPECT_EQ(heap_size_with_shadows(400 * kMiB, 512 * kMiB), 400 * kMiB);
  EXPECT_EQ(heap_size_with_shadows(64 * kMiB, 128 * kMiB), 64 * kMiB);
  EXPECT_EQ(heap_size_with_shadows(64 * kGiB, 32 * kGiB), 64 * kGiB);
}

}  // namespace
}  // namespace weft
