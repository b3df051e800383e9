// sync/monitor.cpp and its callers in sync/locking.cpp, with the fenceless release of jit/x86/emit_locks.cpp.
//
// Checked: one owner at a time; no thread sleeps for ever; no notification is lost; the hash never changes; the lock
// ends deflated.
//
// A release may sit in its processor's store buffer for any length of time. A queue is a set, any member of which may
// be first and may be starving. There is one monitor, so a word that is inflated names the right one.
#include "faults.pml"

#define THREADS 3
#define NOBODY THREADS
#define NATIVE 0
#define UNMOUNTED 1

mtype = { Nowhere, WaitSet, EntryQueue, Woken, HandedLock };

// The lock word. `attention` is F while it is thin and W while it is inflated.
bit held, inflated, attention;
byte high_hash, low_hash;
// The owner's store to the top byte.
byte releaser = NOBODY, stored_high_hash;

bit queue_lock, has_successor[2];
byte displaced_hash, absent_owner = NOBODY;

mtype place[THREADS] = Nowhere;
bit kind[THREADS], permit[THREADS], was_notified[THREADS];

// Thread 1 is the only carrier of any unmounted thread.
bit carrier_is_busy;
bit has_token;
byte owners, first_hash;

#define QUEUED(t, k) (place[t] == EntryQueue && kind[t] == (k))
#define ANY_QUEUED(k) (QUEUED(0, k) || QUEUED(1, k) || QUEUED(2, k))
#define ANY_WAITING (place[0] == WaitSet || place[1] == WaitSet || place[2] == WaitSet)
#define NEED_SUCCESSOR(k) (ANY_QUEUED(k) && !has_successor[k])
#define IS_IDLE \
  ((!ANY_WAITING || PLANTED(deflates_under_a_waiter)) && !ANY_QUEUED(NATIVE) && !ANY_QUEUED(UNMOUNTED) && \
   !has_successor[NATIVE] && !has_successor[UNMOUNTED] && absent_owner == NOBODY)
#define SELF (_pid - 2)

inline drain() {
  held = 0;
  high_hash = stored_high_hash;
  stored_high_hash = 0;
  releaser = NOBODY
}

// What any locked instruction does first.
inline fence() { IF(releaser == SELF, drain()) }

inline try_acquire() {
  atomic {
    fence();
    acquired = !held;
    held = 1
  }
}

// Sets `locked` unless the word is thin and stays so.
inline lock_monitor(inflates) {
  if
  :: !inflates && !inflated -> locked = 0
  :: else ->
    atomic {
      !queue_lock;
      fence();
      IF(!inflated && inflates, {
        is_first = !attention;
        inflated = 1;
        attention = 0;
        displaced_hash = low_hash;
        low_hash = 0
      });
      locked = inflated || PLANTED(trusts_a_stale_index);
      queue_lock = locked
    }
  fi
}

inline wake_first(k, new_place) {
  if
  :: QUEUED(0, k) -> chosen = 0
  :: QUEUED(1, k) -> chosen = 1
  :: QUEUED(2, k) -> chosen = 2
  fi;
  has_successor[k] = new_place == Woken;
  place[chosen] = new_place;
  if
  :: k == NATIVE -> to_unpark = chosen
  :: else -> permit[chosen] = 1; IF(new_place == HandedLock, absent_owner = chosen)
  fi;
  chosen = 0
}

// The destructor of LockedMonitor.
inline settle_and_unlock() {
  do
  :: atomic {
      seen_held = held || PLANTED(sleeps_on_a_free_lock);
      IF(!seen_held && NEED_SUCCESSOR(UNMOUNTED), wake_first(UNMOUNTED, Woken));
      IF(!seen_held && NEED_SUCCESSOR(NATIVE) && !(PLANTED(one_successor_for_both_kinds) && has_successor[UNMOUNTED]),
         wake_first(NATIVE, Woken))
    };
    atomic {
      if
      :: seen_held != held && !PLANTED(sleeps_on_a_free_lock)
      :: else ->
        if
        :: IS_IDLE ->
          inflated = 0;
          attention = 1;
          low_hash = (PLANTED(deflation_drops_the_hash) -> 0 : displaced_hash);
          displaced_hash = 0
        :: else -> attention = NEED_SUCCESSOR(NATIVE) || NEED_SUCCESSOR(UNMOUNTED)
        fi;
        queue_lock = 0;
        locked = 0;
        seen_held = 0;
        break
      fi
    }
  od;
  atomic { IF(to_unpark != NOBODY, { permit[to_unpark] = 1; to_unpark = NOBODY }) }
}

inline wake_successors() {
  lock_monitor(false);
  IF(locked, settle_and_unlock())
}

inline leave() {
  IF(place[SELF] == Woken, has_successor[kind[SELF]] = 0);
  IF(absent_owner == SELF, absent_owner = NOBODY);
  place[SELF] = Nowhere
}

inline acquire_or_queue() {
  lock_monitor(true);
  atomic {
    if
    :: place[SELF] == EntryQueue -> acquired = 0
    :: else ->
      if
      :: place[SELF] == HandedLock -> acquired = 1
      :: else -> try_acquire()
      fi;
      IF(!acquired && kind[SELF] == NATIVE && absent_owner != NOBODY && !PLANTED(carrier_waits_for_absent_owner), {
        place[absent_owner] = Woken;
        has_successor[UNMOUNTED] = 1;
        absent_owner = NOBODY;
        acquired = 1
      });
      if
      :: acquired -> leave()
      :: else -> IF(place[SELF] == Woken, has_successor[kind[SELF]] = 0); place[SELF] = EntryQueue
      fi
    fi
  };
  settle_and_unlock();
  IF(!acquired && is_first, {
    atomic { IF(releaser != NOBODY && !PLANTED(no_process_barrier), drain()) };
    IF(!PLANTED(no_look_after_the_barrier), wake_successors())
  });
  is_first = 0
}

// Under the queue lock.
inline release_in_monitor() {
  atomic {
    if
    :: NEED_SUCCESSOR(NATIVE) -> wake_first(NATIVE, HandedLock)
    :: NEED_SUCCESSOR(UNMOUNTED) ->
      IF(NEED_SUCCESSOR(NATIVE) && !PLANTED(hands_over_past_a_sleeping_carrier), wake_first(NATIVE, Woken));
      wake_first(UNMOUNTED, HandedLock)
    :: held = 0
    fi
  };
  settle_and_unlock()
}

inline release() {
  owners--;
  if
  :: !inflated && !attention ->
    atomic { releaser = SELF; stored_high_hash = high_hash };
    IF((inflated || attention) && !PLANTED(no_look_after_the_release), wake_successors())
  :: else ->
    do
    :: atomic { !(inflated && attention) -> held = 0; break }
    :: inflated && attention -> lock_monitor(false); IF(locked, { release_in_monitor(); break })
    od
  fi
}

inline park() { atomic { permit[SELF]; permit[SELF] = 0 } }

inline sleep_until_acquired() {
  do
  :: acquired -> break
  :: !acquired && kind[SELF] == UNMOUNTED ->
    carrier_is_busy = 0;
    park();
    atomic { !carrier_is_busy; carrier_is_busy = 1 };
    acquire_or_queue()
  :: !acquired && kind[SELF] == NATIVE ->
    if
    :: place[SELF] == EntryQueue -> park()
    :: place[SELF] == HandedLock -> place[SELF] = Nowhere; acquired = 1
    :: place[SELF] == Woken ->
      try_acquire();
      if
      :: acquired -> lock_monitor(true); atomic { leave() }; settle_and_unlock()
      :: else -> acquire_or_queue()
      fi
    fi
  od;
  atomic { acquired = 0; owners++; assert(owners == 1) }
}

inline enter() {
  try_acquire();
  IF(!acquired, acquire_or_queue());
  sleep_until_acquired()
}

inline wait(is_timed) {
  lock_monitor(true);
  atomic { is_first = 0; owners--; place[SELF] = WaitSet };
  release_in_monitor();
  do
  :: place[SELF] != WaitSet -> break
  :: else ->
    if
    :: park()
    :: is_timed ->
      acquire_or_queue();
      IF(PLANTED(timeout_wins_over_notification), was_notified[SELF] = 0);
      break
    fi
  od;
  sleep_until_acquired()
}

inline notify() {
  lock_monitor(false);
  IF(locked, {
    atomic {
      if
      :: place[1] == WaitSet -> place[1] = EntryQueue; was_notified[1] = 1
      :: place[2] == WaitSet -> place[2] = EntryQueue; was_notified[2] = 1
      :: else
      fi
    };
    settle_and_unlock()
  })
}

// For a thread that does not hold the lock. Each makes up a hash of its own.
inline identity_hash() {
  do
  :: atomic {
      !inflated ->
      fence();
      IF(low_hash == 0, {
        low_hash = SELF + 1;
        IF(!held || PLANTED(hash_writes_the_owners_byte), high_hash = SELF + 1)
      });
      hash = high_hash * 4 + low_hash;
      break
    }
  :: inflated ->
    lock_monitor(false);
    IF(locked, {
      atomic { IF(displaced_hash == 0, displaced_hash = SELF + 1); hash = high_hash * 4 + displaced_hash };
      settle_and_unlock();
      break
    })
  od;
  atomic { assert(first_hash == 0 || first_hash == hash); first_hash = hash; hash = 0 }
}

mtype = { Locks, LocksTwice, LocksOnTheCarrier, Hashes, Notifies, Waits, WaitsBriefly };

proctype thread(mtype role) {
  bit acquired, locked, is_first, seen_held;
  byte to_unpark = NOBODY, chosen, hash, rounds;
  if
  :: role == Hashes -> identity_hash(); identity_hash()
  :: else ->
    do
    :: IF(role == LocksOnTheCarrier, atomic { !carrier_is_busy; carrier_is_busy = 1 });
      enter();
      // A waiter that takes a notification which was meant for the other passes it on.
      IF((role == Waits || role == WaitsBriefly) && !has_token, wait(role == WaitsBriefly));
      IF(role == Notifies || role == WaitsBriefly && was_notified[SELF], { has_token = 1; notify() });
      release();
      IF(role == LocksOnTheCarrier, carrier_is_busy = 0);
      if
      :: role == LocksTwice && rounds == 0 -> rounds++
      :: else -> break
      fi
    od
  fi
}

init {
  CHOOSE_FAULT;
  atomic {
    run store_buffer();
    if
    :: run thread(LocksTwice); run thread(Locks); run thread(Locks)
    :: run thread(Locks); run thread(Locks); run thread(Hashes)
    :: run thread(Notifies); run thread(WaitsBriefly); run thread(Waits)
    :: kind[2] = UNMOUNTED; run thread(Locks); run thread(LocksOnTheCarrier); run thread(LocksOnTheCarrier)
    fi
  };
  timeout;
  assert(!held && !inflated)
}

proctype store_buffer() {
end:
  do
  :: atomic { releaser != NOBODY -> drain() }
  od
}
