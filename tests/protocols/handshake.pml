// threads/handshake.cpp and threads/thread_control.cpp: handshakes that cross, a safepoint, and threads that detach.
//
// Checked: a stack has one user at a time; a closure runs exactly once, before its requester goes on; nobody runs
// during a safepoint; a request of HandshakeOrder::kFirst comes before all else; no thread waits for ever.
//
// A requester's sleep is bounded, so here it simply waits for its condition. A thread that waits to resume sleeps
// without a bound, on an event count.
#include "faults.pml"

#define THREADS 3

mtype = { Running, Safe, Claimed };
mtype state[THREADS] = Safe;
bit handshake_bit[THREADS], stop_bit[THREADS], is_listed[THREADS] = 1;
// The mailbox has a bit for each requester.
byte mailbox[THREADS], runs[THREADS], stack_users[THREADS];
bit done[THREADS], first_request[THREADS];
bit safepoint_lock, in_safepoint, has_given_up, is_stopped[THREADS];
// Whether `claims_ended` has moved on since the thread took its ticket.
bit ticket_is_old[THREADS] = 1;

#define SELF (_pid - 1)

inline notify_claims_ended() { atomic { ticket_is_old[0] = 1; ticket_is_old[1] = 1; ticket_is_old[2] = 1 } }

inline begin_use(t) {
  stack_users[t]++;
  assert(stack_users[t] == 1)
}

inline enter_safe_region() { atomic { stack_users[SELF]--; state[SELF] = Safe } }

inline try_resume() {
  atomic {
    succeeded = state[SELF] == Safe || PLANTED(resumes_while_claimed);
    IF(succeeded, { state[SELF] = Running; begin_use(SELF); assert(!in_safepoint) })
  }
}

inline try_claim(t) {
  atomic {
    succeeded = state[t] == Safe;
    IF(succeeded, { state[t] = Claimed; begin_use(t) })
  }
}

inline end_claim(t) { atomic { stack_users[t]--; state[t] = Safe } }

inline serve_requests(t) {
  IF(!PLANTED(clears_the_bit_last), handshake_bit[t] = 0);
  atomic { taken = mailbox[t]; mailbox[t] = 0 };
  IF(PLANTED(clears_the_bit_last), handshake_bit[t] = 0);
  IF(!PLANTED(first_request_comes_last), first_request[t] = 0);
  atomic {
    assert(taken == 0 || !first_request[t]);
    first_request[t] = 0;
    IF(taken & 1, { runs[0]++; done[0] = 1 });
    IF(taken & 2, { runs[1]++; done[1] = 1 });
    taken = 0
  }
}

inline wait_to_resume() {
  do
  :: IF(!PLANTED(takes_its_ticket_late), ticket_is_old[SELF] = 0);
    if
    :: stop_bit[SELF] -> succeeded = 0
    :: else -> try_resume()
    fi;
    if
    :: succeeded -> ticket_is_old[SELF] = 1; break
    :: else -> IF(PLANTED(takes_its_ticket_late), ticket_is_old[SELF] = 0); ticket_is_old[SELF]
    fi
  od;
  IF(handshake_bit[SELF], serve_requests(SELF))
}

inline poll() {
  IF(handshake_bit[SELF], serve_requests(SELF));
  IF(stop_bit[SELF], { enter_safe_region(); wait_to_resume() })
}

inline leave_safe_region() {
  try_resume();
  if
  :: succeeded -> poll()
  :: else -> wait_to_resume()
  fi;
  assert(!first_request[SELF])
}

inline lock_safepoints() {
  enter_safe_region();
  atomic { !safepoint_lock; safepoint_lock = 1 };
  leave_safe_region()
}

inline handshake(t) {
  // Under the posting lock.
  atomic {
    posted = is_listed[t];
    IF(posted, mailbox[t] = mailbox[t] | 1 << SELF)
  };
  IF(posted, handshake_bit[t] = 1);
  do
  :: !posted || done[SELF] -> break
  :: else ->
    try_claim(t);
    if
    :: succeeded ->
      serve_requests(t);
      end_claim(t);
      IF(!PLANTED(claim_ends_in_silence), notify_claims_ended());
      break
    :: else ->
      IF(!PLANTED(requester_waits_running), enter_safe_region());
      done[SELF] || state[t] == Safe;
      IF(!PLANTED(requester_waits_running), leave_safe_region())
    fi
  od;
  assert(runs[SELF] == posted)
}

// A brief safepoint may be given up while a thread is late.
inline stop(t) {
  IF(is_listed[t], {
    try_claim(t);
    IF(!succeeded, {
      stop_bit[t] = 1;
      if
      :: atomic { state[t] == Safe; try_claim(t) }; stop_bit[t] = 0
      :: has_given_up = 1; IF(!PLANTED(gives_up_with_the_stop_bit_set), stop_bit[t] = 0)
      fi
    });
    is_stopped[t] = succeeded
  })
}

inline at_safepoint() {
  lock_safepoints();
  stop(0);
  stop(1);
  IF(!has_given_up, {
    in_safepoint = 1;
    atomic { MAYBE(IF(is_stopped[0], { first_request[0] = 1; handshake_bit[0] = 1 })) };
    in_safepoint = 0
  });
  IF(is_stopped[0], end_claim(0));
  IF(is_stopped[1], end_claim(1));
  notify_claims_ended();
  atomic { has_given_up = 0; is_stopped[0] = 0; is_stopped[1] = 0; safepoint_lock = 0 }
}

inline detach() {
  lock_safepoints();
  is_listed[SELF] = 0;
  IF(!PLANTED(detaches_with_requests_waiting), serve_requests(SELF));
  safepoint_lock = 0
}

mtype = { Asks, Computes, Blocks, StopsTheWorld };

proctype thread(mtype role; byte target) {
  bit succeeded, posted;
  byte taken;
  leave_safe_region();
  if
  :: role == Asks -> handshake(target); detach()
  :: role == StopsTheWorld -> at_safepoint(); enter_safe_region()
  :: role == Blocks -> enter_safe_region()
  :: role == Computes ->
end:
    do
    :: handshake_bit[SELF] || stop_bit[SELF] -> poll()
    od
  fi
}

init {
  CHOOSE_FAULT;
  atomic {
    if
    :: run thread(Asks, 1); run thread(Asks, 0); run thread(StopsTheWorld, 0)
    :: run thread(Asks, 2); run thread(Asks, 2); run thread(Computes, 0)
    :: run thread(Asks, 2); run thread(Asks, 2); run thread(Blocks, 0)
    fi
  }
}
