// sync/parker.cpp on a futex: one thread parks until two others have each set a flag and unparked it.
//
// Checked: no wake-up is lost, whether the thread spins, sleeps, times out or wakes for no reason.
#include "faults.pml"

mtype = { Empty, Permit, Sleeping };
mtype state = Empty;
bit is_in_kernel;
byte flags_set;

proctype parker() {
  bit sleeps;
  byte early_returns;
  do
  :: flags_set == 2 -> break
  :: else ->
    if
    :: state == Permit -> state = Empty
    :: atomic {
        sleeps = state == Empty || PLANTED(overwrites_a_permit);
        IF(sleeps, state = Sleeping)
      };
      do
      :: !sleeps -> break
      :: else ->
        atomic { is_in_kernel = state == Sleeping || PLANTED(futex_does_not_compare) };
        if
        :: !is_in_kernel -> sleeps = state == Sleeping
        :: early_returns == 0 -> early_returns++; is_in_kernel = 0; MAYBE(sleeps = 0)
        :: early_returns == 0 -> early_returns++; !is_in_kernel; sleeps = state == Sleeping
        fi
      od;
      state = Empty
    fi
  od
}

proctype waker() {
  bit must_wake;
  IF(!PLANTED(unparks_before_setting_the_flag), flags_set++);
  atomic { must_wake = state == Sleeping; state = Permit };
  IF(must_wake, is_in_kernel = 0);
  IF(PLANTED(unparks_before_setting_the_flag), flags_set++)
}

init {
  CHOOSE_FAULT;
  atomic { run parker(); run waker(); run waker() }
}
