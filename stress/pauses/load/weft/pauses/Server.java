package weft.pauses;

import java.util.concurrent.locks.LockSupport;

/** Serves every Nth request. Latency counts from when a request was due, so it includes the wait behind others. */
final class Server {
    /** How long requests are still served after the end. Those left count with the wait that they have had by then. */
    private static final long GRACE_NANOS = 1_000_000_000;

    private final Load.Settings settings;
    private final int index;
    private final Samples samples;
    private final Sessions sessions;
    private final double bytesPerRequest;
    private double bytesOwed;

    Server(Load.Settings settings, int index, Samples samples) {
        this.settings = settings;
        this.index = index;
        this.samples = samples;
        sessions = new Sessions(settings.liveSet() / settings.threads(), index);
        bytesPerRequest = (double) settings.allocationRate() / settings.requestRate();
    }

    void serveFrom(long first) {
        long end = first + settings.warmUp() + settings.duration();
        for (long number = index; ; number += settings.threads()) {
            long due = first + (long) (number * 1e9 / settings.requestRate());
            if (due >= end) {
                break;
            }
            serve(due, end + GRACE_NANOS);
        }
        samples.flush();
    }

    private void serve(long due, long deadline) {
        long now = System.nanoTime();
        for (; now < due; now = System.nanoTime()) {
            LockSupport.parkNanos(due - now);
        }
        if (now < deadline) {
            sessions.readOne();
            for (bytesOwed += bytesPerRequest; bytesOwed > 0; bytesOwed -= Sessions.SESSION_BYTES) {
                sessions.createOne();
            }
        }
        samples.add(due, System.nanoTime());
    }
}
