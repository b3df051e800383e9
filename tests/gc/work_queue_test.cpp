#include "gc/work_queue.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "gc/parallel.h"

namespace weft {
namespace {

TEST(WorkQueue, OwnerPopsTheNewestAndThiefTakesTheOldest) {
  WorkQueue owner, thief;
  for (Task task = 0; task < 5000; ++task) owner.push(task);
  EXPECT_FALSE(thief.steal_from(owner));
  owner.offer();
  ASSERT_TRUE(thief.steal_from(owner));
  EXPECT_FALSE(owner.steal_from(owner));
  for (Task task = 5000; task-- > 0;) ASSERT_EQ((owner.is_empty() ? thief : owner).pop(), task);
  EXPECT_TRUE(thief.is_empty());
}

TEST(WorkQueue, OwnerKeepsItsOnlyTask) {
  WorkQueue owner;
  owner.push(1);
  owner.offer();
  EXPECT_FALSE(owner.has_offer());
  EXPECT_EQ(owner.size(), 1U);
}

// Nothing but the queue orders the two threads, so ThreadSanitizer objects if any of its orderings is weakened.
TEST(WorkQueue, PublishesWhatAStolenTaskPointsAt) {
  constexpr size_t kRounds = 200;
  WorkQueue owner;
  std::vector<size_t> payloads(kRounds);
  size_t sum = 0;
  std::thread thief([&] {
    WorkQueue own;
    for (size_t round = 0; round < kRounds; ++round) {
      while (!own.steal_from(owner)) std::this_thread::yield();
      sum += *reinterpret_cast<size_t*>(own.pop());
    }
  });
  for (size_t round = 0; round < kRounds; ++round) {
    payloads[round] = round;
    owner.push(reinterpret_cast<Task>(&payloads[round]));
    owner.push(0);
    for (owner.offer(); owner.size() == 2; owner.offer()) std::this_thread::yield();
    owner.pop();
  }
  thief.join();
  EXPECT_EQ(sum, kRounds * (kRounds - 1) / 2);
}

// Walks a binary tree laid out as a heap. Each node reads what its parent wrote, perhaps on another thread.
struct TreeTracer final : Tracer {
  explicit TreeTracer(std::vector<int>& shared) : depths(shared) {}
  void drain(size_t limit) override {
    for (; limit > 0 && !queue.is_empty(); --limit, ++visits) {
      Task node = queue.pop();
      depths[node] = depths[node / 2] + 1;
      for (Task child = 2 * node; child < std::min<Task>(2 * node + 2, depths.size()); ++child) queue.push(child);
    }
    ran_in_company |= !is_alone;
  }
  std::vector<int>& depths;
  size_t visits = 0;
  bool ran_in_company = false;
};

TEST(Trace, VisitsEachNodeOnceWithMoreWorkersThanProcessors) {
  constexpr int kDepth = 19;
  std::vector<int> depths(size_t{1} << kDepth);
  TracerTeam<TreeTracer> team(16, depths);
  team.trace(1, [](TreeTracer& tracer, size_t) { tracer.queue.push(1); });
  size_t visits = 0;
  for (const auto& tracer : team) visits += tracer->visits;
  EXPECT_EQ(visits, depths.size() - 1);
  EXPECT_EQ(static_cast<size_t>(std::count(depths.begin(), depths.end(), kDepth)), depths.size() / 2);
  EXPECT_TRUE((*team.begin())->ran_in_company);
}

TEST(Trace, OneWorkerStaysAlone) {
  std::vector<int> depths(size_t{1} << 17);
  TracerTeam<TreeTracer> team(1, depths);
  team.trace(1, [](TreeTracer& tracer, size_t) { tracer.queue.push(1); });
  EXPECT_EQ((*team.begin())->visits, depths.size() - 1);
  EXPECT_FALSE((*team.begin())->ran_in_company);
}

TEST(ShareJobs, AJobMayWaitForAnEarlierOne) {
  constexpr size_t kJobs = 20'000;
  std::atomic<size_t> finished = 0;
  std::vector<size_t> order;
  share_jobs(4, kJobs, [&](size_t job) {
    while (finished.load(std::memory_order_acquire) != job) std::this_thread::yield();
    order.push_back(job);
    finished.store(job + 1, std::memory_order_release);
  });
  EXPECT_EQ(order.size(), kJobs);
  EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

}  // namespace
}  // namespace weft
