#include "base/flag_table.h"

#include <gtest/gtest.h>

namespace weft {
namespace {

TEST(FlagTable, EveryDefaultParsesBackToItself) {
  for (const FlagInfo& flag : all_flags()) {
    Flags values;
    std::string range_error;
    EXPECT_TRUE(flag.assign(values, flag.value_in(values).c_str(), range_error)) << flag.name << ' ' << range_error;
    EXPECT_EQ(describe_changed_flags(values), "");
  }
}

TEST(FlagTable, AValueOutOfRangeIsExplainedAndNotStored) {
  Flags values;
  std::string range_error;
  EXPECT_FALSE(find_flag("MaxTenuringThreshold")->assign(values, "17", range_error));
  EXPECT_EQ(range_error, "intx MaxTenuringThreshold=17 is outside the allowed range [ 0 ... 16 ]");
  EXPECT_EQ(values.MaxTenuringThreshold, Flags().MaxTenuringThreshold);
  EXPECT_FALSE(find_flag("MaxRAMPercentage")->assign(values, "nan", range_error));
  EXPECT_FALSE(find_flag("MaxHeapSize")->assign(values, "-1", range_error));
}

TEST(FlagTable, ChangedFlagsReadAsOptions) {
  Flags values;
  values.MaxHeapSize = 4096;
  values.UseCompiler = false;
  EXPECT_EQ(describe_changed_flags(values), "-XX:MaxHeapSize=4096 -XX:-UseCompiler");
}

}  // namespace
}  // namespace weft
