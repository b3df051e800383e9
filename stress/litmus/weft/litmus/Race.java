package weft.litmus;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Races a test's actors on real processors, a thread for each, in rounds:
 *
 * <ol>
 * <li>Each thread renews its {@link Batch} of states and results.
 * <li>For each batch, all meet, and then run their actors along it at once. They start level and drift apart, so the
 *     states of one batch see many different timings.
 * <li>All meet, and each runs the arbiter on its own batch and counts the results.
 * </ol>
 *
 * Only the meetings order the threads. Thread 0 plans the next round between a round's first meeting and its last, and
 * the others read the plan after the last.
 */
final class Race {
    /** Large enough to pay for a meeting, and small enough to stay in the second-level cache. */
    private static final int FULL_BATCH = 2048;
    /** Batches shrink while a round takes longer, so that slow actors are not taken for hung ones. */
    private static final long SLOW_ROUND_NANOS = 100_000_000;
    private static final int MAX_OUTCOMES = 1000;
    private static final int SPINS = 200;
    private static final int YIELDS = 10_000;
    /** Of {@link #arrivals}; the other elements keep its cache line free. */
    private static final int MIDDLE = 16;

    private final BoundTest test;
    private final long budgetNanos;
    private final int processors = Runtime.getRuntime().availableProcessors();
    private final boolean isCrowded;
    private final Racer[] racers;
    private final AtomicLongArray arrivals = new AtomicLongArray(2 * MIDDLE);
    private final long start = System.nanoTime();
    private Object receiver;
    /** The plan: the next round's batch size, or 0 to stop. */
    private int nextSize;
    private volatile boolean hasTooManyOutcomes;
    private volatile boolean isAbandoned;

    private Race(BoundTest test, Duration budget, Batch.Kind batches) {
        this.test = test;
        budgetNanos = budget.toNanos();
        isCrowded = test.actorCount() > processors;
        racers = new Racer[test.actorCount()];
        for (int actor = 0; actor < racers.length; actor++) {
            racers[actor] = new Racer(actor, new Batch(batches));
        }
    }

    /** Returns within {@code budget} plus {@code timeout}, leaving hung threads behind. */
    static Tally run(BoundTest test, Duration budget, Duration timeout)
            throws InterruptedException, IOException, ReflectiveOperationException {
        return new Race(test, budget, new Batch.Kind(test)).supervise(new Deadline(budget.plus(timeout)), timeout);
    }

    private Tally supervise(Deadline deadline, Duration timeout) throws InterruptedException {
        for (Racer racer : racers) {
            racer.start();
        }
        List<Racer> late = new ArrayList<>();
        for (Racer racer : racers) {
            if (!deadline.join(racer)) {
                late.add(racer);
            }
        }
        Tally tally = new Tally();
        tally.nanos = System.nanoTime() - start;
        for (Racer racer : late) {
            if (racer.activity instanceof String activity) {
                tally.faults.add(Fault.hung(activity, racer, timeout));
            }
        }
        isAbandoned = true;
        Deadline grace = new Deadline(Duration.ofMillis(200));
        for (Racer racer : racers) {
            if (grace.join(racer)) {
                racer.report(tally);
            }
        }
        if (!late.isEmpty() && tally.faults.isEmpty()) {
            tally.faults.add(new Fault("the actors did not finish their batch in time", List.of()));
        }
        if (!tally.faults.isEmpty()) {
            tally.note = "what a failed thread had counted is lost";
        } else if (hasTooManyOutcomes) {
            tally.note = "stopped early at more than " + MAX_OUTCOMES + " different outcomes";
        } else if (isCrowded) {
            tally.note = racers.length + " actors took turns on " + processors
                    + (processors == 1 ? " processor" : " processors");
        }
        return tally;
    }

    private final class Racer extends Thread {
        private final int actor;
        private final Histogram histogram = new Histogram();
        private final Batch batch;
        private long meetings;
        private long roundStart = start;
        private Tally counted = new Tally();
        private Fault fault;
        /** Which of the user's code runs; null at a meeting. */
        private volatile String activity;

        Racer(int actor, Batch batch) {
            super(test.actorName(actor));
            this.actor = actor;
            this.batch = batch;
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                if (actor == 0) {
                    activity = "a constructor";
                    receiver = test.newTest();
                }
                for (int size = 1; size > 0; ) {
                    size = runRound(size);
                }
                activity = "the result's toString";
                counted = histogram.spell();
            } catch (Throwable e) {
                fault = Fault.thrown(activity, e);
                isAbandoned = true;
            }
            activity = null;
        }

        /** Returns the plan for the next one. */
        private int runRound(int size) throws Throwable {
            activity = "a constructor";
            batch.renew(size);
            for (Racer owner : racers) {
                if (!meet()) {
                    return 0;
                }
                activity = test.actorName(actor);
                test.actors[actor].callOnEach(receiver, owner.batch.states, owner.batch.results[actor]);
            }
            if (actor == 0) {
                nextSize = plan(size);
            }
            if (!meet()) {
                return 0;
            }
            Object[] results = batch.gather();
            if (test.arbiter != null) {
                activity = test.declaration().arbiter().getName();
                test.arbiter.callOnEach(receiver, batch.states, results);
            }
            activity = "the result's hashCode, equals or toString";
            histogram.addAll(results, test.results);
            if (histogram.distinctOutcomes() > MAX_OUTCOMES) {
                hasTooManyOutcomes = true;
            }
            return nextSize;
        }

        private int plan(int size) {
            long now = System.nanoTime();
            boolean wasSlow = now - roundStart > SLOW_ROUND_NANOS;
            roundStart = now;
            if (now - start > budgetNanos || hasTooManyOutcomes) {
                return 0;
            }
            return wasSlow ? Math.max(size / 2, 1) : Math.min(size * 2, FULL_BATCH);
        }

        /** Waits for all the others. False if the race has been abandoned. */
        private boolean meet() {
            activity = null;
            long everyone = ++meetings * racers.length;
            arrivals.incrementAndGet(MIDDLE);
            for (int waited = isCrowded ? SPINS : 0; arrivals.get(MIDDLE) < everyone; waited++) {
                if (waited < SPINS) {
                    Thread.onSpinWait();
                } else if (isAbandoned) {
                    return false;
                } else if (waited < YIELDS) {
                    Thread.yield();
                } else {
                    LockSupport.parkNanos(100_000);
                }
            }
            return true;
        }

        void report(Tally tally) {
            counted.counts.forEach(tally::add);
            if (fault != null && !tally.faults.contains(fault)) {
                tally.faults.add(fault);
            }
        }
    }
}
