// sync/bias.cpp, against a collector that moves the object, against hashing, and against the exit of the owner.
//
// Checked: one owner at a time; a hash is never replaced; nobody uses an old copy or a thread that has gone; no thread
// waits for ever.
//
// A thread's stack is free at its polls and while it waits, when a handshake or the collector may claim it: that is
// what handshake.pml shows. A thin lock is one bit that threads wait for, as monitor.pml shows.
#include "faults.pml"

#define THREADS 3
#define SLOTS 2
#define GENERATIONS 3

// A word is one of these, or a bias: a slot and a generation.
#define FRESH 0
#define FREE 1
#define HELD 2
#define MOVED 3
#define FIRST_BIAS 4
#define NO_BIAS 255
#define IS_BIAS(w) ((w) >= FIRST_BIAS)
#define SLOT(w) (((w) - FIRST_BIAS) % SLOTS)
#define IS_LIVE(w) (live_bias[SLOT(w)] == (w))

byte word[2], hash, current_copy;
byte live_bias[SLOTS], next_generation[SLOTS], slot_owner[SLOTS];
bit slot_is_taken[SLOTS];

mtype = { Running, Safe, Claimed, Gone };
mtype state[THREADS] = Safe;
// Each thread's bias, its root for the object, and its lock stack: a depth, and the flag of the oldest entry.
byte bias[THREADS] = NO_BIAS, root[THREADS], depth[THREADS];
bit releases[THREADS];
byte owners;

#define SELF (_pid - 1)
#define WORD word[root[SELF]]

inline resume() { atomic { state[SELF] == Safe; state[SELF] = Running } }

inline poll() {
  state[SELF] = Safe;
  resume()
}

// The caller has the stack of `t`.
inline revoke_if_biased(t, copy) {
  atomic {
    assert(word[copy] != MOVED);
    IF(word[copy] == bias[t], {
      releases[t] = depth[t] > 0;
      word[copy] = (depth[t] > 0 && !PLANTED(revocation_ignores_the_lock_stack) -> HELD : FREE)
    })
  }
}

inline retire(t) {
  IF(bias[t] != NO_BIAS, {
    IF(depth[t] > 0 && !PLANTED(retires_with_locks_held), revoke_if_biased(t, root[t]));
    live_bias[SLOT(bias[t])] = 0;
    atomic {
      IF(!PLANTED(bias_is_issued_twice), next_generation[SLOT(bias[t])]++);
      slot_is_taken[SLOT(bias[t])] = next_generation[SLOT(bias[t])] == GENERATIONS;
      bias[t] = NO_BIAS
    }
  })
}

inline issue_bias() {
  atomic {
    IF(bias[SELF] == NO_BIAS && !(slot_is_taken[0] && slot_is_taken[1]), {
      bias[SELF] = FIRST_BIAS + slot_is_taken[0] + SLOTS * next_generation[slot_is_taken[0]];
      slot_is_taken[SLOT(bias[SELF])] = 1;
      slot_owner[SLOT(bias[SELF])] = SELF;
      live_bias[SLOT(bias[SELF])] = bias[SELF]
    })
  }
}

// `seen` is the bias. A request to a thread that is leaving is served as it does so.
inline revoke_foreign_bias() {
  atomic {
    target = (IS_LIVE(seen) -> slot_owner[SLOT(seen)] : SELF);
    assert(state[target] != Gone);
    raw = (PLANTED(closure_keeps_a_raw_reference) -> root[SELF] : 0)
  };
  IF(target != SELF, {
    state[SELF] = Safe;
    atomic {
      state[SELF] == Safe && (state[target] == Safe || state[target] == Gone || PLANTED(no_handshake));
      state[SELF] = Running;
      claims = state[target] == Safe;
      IF(claims, state[target] = Claimed)
    };
    IF(bias[target] == seen, {
      raw = (PLANTED(closure_keeps_a_raw_reference) -> raw : root[SELF]);
      revoke_if_biased(target, raw);
      MAYBE(retire(target))
    });
    IF(claims, state[target] = Safe)
  });
  atomic { target = 0; raw = 0; claims = 0 }
}

inline enter() {
  do
  :: atomic { seen = WORD; assert(seen != MOVED) };
    if
    :: seen == bias[SELF] || seen == HELD && depth[SELF] > 0 -> break
    :: else ->
      if
      :: seen == FREE -> atomic { IF(WORD == FREE, { WORD = HELD; releases[SELF] = 1; break }) }
      :: seen == HELD -> state[SELF] = Safe; WORD != HELD; resume()
      :: IS_BIAS(seen) && IS_LIVE(seen) -> revoke_foreign_bias()
      :: else ->
        issue_bias();
        atomic {
          IF(WORD == seen, {
            if
            :: bias[SELF] != NO_BIAS -> WORD = bias[SELF]
            :: WORD = HELD; releases[SELF] = 1  // The class has given up.
            fi;
            break
          })
        }
      fi
    fi
  od;
  atomic {
    seen = 0;
    IF(depth[SELF] == 0, owners++);
    depth[SELF]++;
    assert(owners == 1)
  }
}

inline exit() {
  atomic {
    depth[SELF]--;
    IF(depth[SELF] == 0, owners--);
    IF(depth[SELF] == 0 && releases[SELF], { assert(WORD == HELD); WORD = FREE; releases[SELF] = 0 })
  }
}

inline identity_hash() {
  do
  :: seen = WORD;
    if
    :: !IS_BIAS(seen) || PLANTED(hash_replaces_a_bias) ->
      atomic {
        IF(WORD == seen, {
          WORD = (seen == HELD -> HELD : FREE);
          IF(hash == 0, hash = SELF + 1);
          break
        })
      }
    :: else ->
      if
      :: seen == bias[SELF] -> revoke_if_biased(SELF, root[SELF])
      :: seen != bias[SELF] && IS_LIVE(seen) -> revoke_foreign_bias()
      :: else -> atomic { IF(WORD == seen, WORD = FREE) }
      fi
    fi
  od;
  seen = 0
}

mtype = { Locks, LocksNested, Hashes };

proctype thread(mtype role) {
  byte seen, target, raw;
  bit claims;
  resume();
  if
  :: role == Hashes -> identity_hash()
  :: else ->
    enter();
    poll();
    IF(role == LocksNested, { enter(); MAYBE(identity_hash()); exit() });
    exit();
    // It may retire its bias, as a handshake about another object would.
    IF(role == LocksNested, { poll(); enter(); MAYBE(retire(SELF)); poll(); exit() })
  fi;
  IF(!PLANTED(exits_with_a_live_bias), retire(SELF));
  state[SELF] = Gone
}

#define STOPPED(t) (state[t] == Safe || state[t] == Gone)

proctype collector() {
  atomic {
    STOPPED(0) && STOPPED(1) && STOPPED(2);
    word[1] = word[0];
    word[0] = MOVED;
    current_copy = 1;
    root[0] = 1;
    root[1] = 1;
    root[2] = 1
  }
}

init {
  CHOOSE_FAULT;
  atomic {
    if
    :: run thread(LocksNested); run thread(Locks); run thread(Hashes)
    :: run thread(Locks); run thread(Locks); run thread(Locks)
    fi;
    run collector()
  };
  timeout;
  // The hash is in the word, so a later bias would have replaced it.
  assert(word[current_copy] != HELD && (hash == 0 || word[current_copy] == FREE))
}
