#include "sync/spinning.h"

#include <gtest/gtest.h>

#include "base/flags.h"
#include "base/machine.h"

namespace weft {
namespace {

// Returns whether it spun at all.
bool wait_in_vain(SpinAccount& account) {
  Spin spin(account);
  bool spun = spin.pause();
  if (spun) {
    while (spin.pause()) {
    }
  }
  return spun;
}

TEST(Spinning, AThreadWhoseSpinsFailSeldomTriesAgain) {
  if (available_processors() == 1) GTEST_SKIP() << "nothing spins on one processor";
  SpinAccount account;
  for (int wait = 0; wait < 100; wait++) wait_in_vain(account);
  int spins = 0;
  for (int wait = 0; wait < 1000; wait++) spins += wait_in_vain(account);
  EXPECT_GE(spins, 1);
  EXPECT_LE(spins, 30);
}

TEST(Spinning, SuccessBuysOnlyAFewFailures) {
  SpinAccount account;
  for (int wait = 0; wait < 1000; wait++) Spin(account).succeed();
  int failures = 0;
  while (wait_in_vain(account)) failures++;
  EXPECT_LE(failures, 16);
}

TEST(Spinning, TheFlagTurnsItOff) {
  SpinAccount account;
  flags.UseSpinning = false;
  EXPECT_FALSE(Spin(account).pause());
  flags.UseSpinning = true;
}

}  // namespace
}  // namespace weft
