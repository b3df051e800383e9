package weft.litmus;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Runs a termination test on real threads: starts the actor, signals it, and waits for it, again and again. */
final class Termination {
    /** The signal's delay doubles up to 16 ms and starts over. The long ones let a loop be compiled. */
    private static final int DELAYS = 16;
    private static final long SHORTEST_DELAY_NANOS = 500;

    private Termination() {}

    /** Stops at the first STALE outcome, which takes {@code timeout} and leaves a thread behind. */
    static Tally run(BoundTest test, Duration budget, Duration timeout) throws InterruptedException {
        Tally tally = new Tally();
        long start = System.nanoTime();
        for (int sample = 0; sample == 0 || System.nanoTime() - start < budget.toNanos(); sample++) {
            Object run;
            try {
                run = test.newRun();
            } catch (Throwable e) {
                tally.faults.add(Fault.thrown("a constructor", e));
                break;
            }
            Party actor = new Party(test, run, 0, null, 0);
            Party signal = new Party(test, run, 1, actor, SHORTEST_DELAY_NANOS << sample % DELAYS);
            actor.start();
            signal.start();
            Deadline deadline = new Deadline(timeout);
            if (!deadline.join(signal)) {
                tally.faults.add(Fault.hung(signal.getName(), signal, timeout));
                break;
            }
            if (!deadline.join(actor)) {
                tally.add("STALE", 1);
                break;
            }
            Party failed = actor.thrown != null ? actor : signal;
            tally.add(failed.thrown == null ? "TERMINATED" : "ERROR", 1);
            if (failed.thrown != null) {
                tally.note = failed.getName() + " threw " + failed.thrown;
            }
        }
        tally.nanos = System.nanoTime() - start;
        return tally;
    }

    private static final class Party extends Thread {
        private final BoundTest test;
        private final Object run;
        private final int role;
        private final Party follows;
        private final long delayNanos;
        private volatile boolean hasStarted;
        private Throwable thrown;

        Party(BoundTest test, Object run, int role, Party follows, long delayNanos) {
            super(test.actorName(role));
            this.test = test;
            this.run = run;
            this.role = role;
            this.follows = follows;
            this.delayNanos = delayNanos;
            setDaemon(true);
        }

        @Override
        public void run() {
            while (follows != null && !follows.hasStarted) {
                Thread.yield();
            }
            LockSupport.parkNanos(delayNanos);
            hasStarted = true;
            try {
                test.act(run, role);
            } catch (Throwable e) {
                thrown = e;
            }
        }
    }
}
