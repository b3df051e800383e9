#include "threads/controlled_thread.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "threads/attach.h"
#include "threads/handles.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

std::vector<Ref> roots_of_controlled(ControlledThread& controlled) {
  std::vector<Ref> roots;
  controlled.act_as([&] {
    visit_thread_roots(controlled.thread(), [&](Ref* root) {
      if (*root) roots.push_back(*root);
    });
  });
  return roots;
}

TEST(ControlledThread, RunsInTheOrderThatTheHostChooses) {
  AttachedThread host;
  std::unique_ptr<ControlledThread> threads[] = {ControlledThread::create(host), ControlledThread::create(host)};
  SafeRegion safe(host);
  std::string order;
  for (int index : {0, 1}) {
    threads[index]->begin([&, index] {
      for (char letter : {'a', 'b', 'c'}) {
        EXPECT_EQ(Thread::current(), &threads[index]->thread());
        EXPECT_TRUE(Thread::current()->is_running());
        order += {letter, static_cast<char>('0' + index)};
        threads[index]->yield();
      }
    });
  }
  for (int index : {1, 0, 0, 1, 1, 0}) threads[index]->resume();
  EXPECT_EQ(order, "a1a0b0b1c1c0");
  EXPECT_EQ(Thread::current(), &*host);
  for (auto& thread : threads) thread.reset();
}

TEST(ControlledThread, KeepsItsRootsThroughAnothersSafepointUntilItBeginsAgain) {
  AttachedThread host;
  std::unique_ptr<ControlledThread> sleeper = ControlledThread::create(host), stopper = ControlledThread::create(host);
  SafeRegion safe(host);
  Object object{};
  sleeper->begin([&] {
    Rooted kept(sleeper->thread(), &object);
    sleeper->yield();
    ADD_FAILURE() << "a dropped body went on";
  });
  sleeper->resume();
  bool has_stopped_all = false;
  stopper->begin([&] { at_safepoint(stopper->thread(), "Test", [&] { has_stopped_all = true; }); });
  stopper->resume();
  EXPECT_TRUE(has_stopped_all);
  EXPECT_EQ(roots_of_controlled(*sleeper), std::vector<Ref>{&object});

  bool has_begun_again = false;
  sleeper->begin([&] { has_begun_again = true; });
  EXPECT_EQ(roots_of_controlled(*sleeper), std::vector<Ref>());
  sleeper->resume();
  EXPECT_TRUE(has_begun_again);
  sleeper.reset();
  stopper.reset();
}

}  // namespace
}  // namespace weft
