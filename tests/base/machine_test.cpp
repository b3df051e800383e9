#include "base/machine.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <filesystem>
#include <fstream>

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/units.h"

namespace weft {
namespace {

class Cgroup : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text << '\n';
  }

  void mount_version_2(const std::string& group) {
    write("/proc/self/cgroup", "0::" + group);
    write("/proc/self/mountinfo", "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate");
  }

  CgroupLimits limits() const { return read_cgroup_limits(root_); }

 private:
  std::string root_ = testing::TempDir() + "weft-cgroup-XXXXXX";
};

TEST_F(Cgroup, NoFilesMeanNoLimits) {
  EXPECT_EQ(limits().memory, std::nullopt);
  EXPECT_EQ(limits().processors, std::nullopt);
}

TEST_F(Cgroup, Version2RoundsTheQuotaUp) {
  mount_version_2("/");
  write("/cg/memory.max", "536870912");
  write("/cg/cpu.max", "150000 100000");
  EXPECT_EQ(limits().memory, 512 * kMiB);
  EXPECT_EQ(limits().processors, 2U);
}

TEST_F(Cgroup, TheTightestAncestorWins) {
  mount_version_2("/slice/unit:1");
  write("/cg/slice/memory.max", "1048576");
  write("/cg/slice/unit:1/memory.max", "max");
  write("/cg/slice/cpu.max", "800000 100000");
  write("/cg/slice/unit:1/cpu.max", "300000 100000");
  EXPECT_EQ(limits().memory, kMiB);
  EXPECT_EQ(limits().processors, 3U);
}

TEST_F(Cgroup, Version1InAContainerThatMountsItsOwnSubtree) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n0::/");
  write("/proc/self/mountinfo",
        "1 0 0:1 /other /cg/cpuset ro - cgroup cgroup rw,cpuset\n"
        "2 0 0:2 /docker/abc /cg/memory ro - cgroup cgroup rw,memory\n"
        "3 0 0:3 /docker/abc /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct");
  write("/cg/memory/memory.limit_in_bytes", "2147483648");
  write("/cg/cpu,cpuacct/cpu.cfs_quota_us", "50000");
  write("/cg/cpu,cpuacct/cpu.cfs_period_us", "100000");
  EXPECT_EQ(limits().memory, 2 * kGiB);
  EXPECT_EQ(limits().processors, 1U);

  write("/cg/memory/memory.limit_in_bytes", "9223372036854771712");
  write("/cg/cpu,cpuacct/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(limits().memory, std::nullopt);
  EXPECT_EQ(limits().processors, std::nullopt);
}

TEST(Machine, ProcessorsFollowTheAffinityMask) {
  cpu_set_t all, one;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(available_processors(), 1);
  ASSERT_EQ(sched_setaffinity(0, sizeof all, &all), 0);
}

TEST(Machine, FlagsOverrideTheMachine) {
  const Flags saved = flags;
  flags.ActiveProcessorCount = 32;
  flags.MaxRAM = 3 * kMiB;
  EXPECT_EQ(available_processors(), 32);
  EXPECT_EQ(available_memory(), 3 * kMiB);
  flags = saved;
}

}  // namespace
}  // namespace weft
