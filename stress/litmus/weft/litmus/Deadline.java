package weft.litmus;

import java.time.Duration;

/** A wait of limited length, in which the time that the process spends suspended hardly counts. */
final class Deadline {
    private static final long TICK_MILLIS = 20;

    private long ticksLeft;

    Deadline(Duration length) {
        ticksLeft = Math.ceilDiv(length.toMillis(), TICK_MILLIS);
    }

    /** Whether the thread ended in time. */
    boolean join(Thread thread) throws InterruptedException {
        while (ticksLeft > 0 && !thread.join(Duration.ofMillis(TICK_MILLIS))) {
            ticksLeft--;
        }
        return !thread.isAlive();
    }
}
