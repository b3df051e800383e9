package weft.pauses;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * The bundled load of {@code weft pauses}: a server whose requests arrive at a fixed rate, whether or not it keeps up.
 * Its arguments are the file for samples, then the members of {@link Settings} in order.
 */
public final class Load {
    /** Sizes are in bytes, rates for each second and for all threads together, and times in nanoseconds. */
    record Settings(long liveSet, long allocationRate, long requestRate, int threads, long warmUp, long duration) {}

    /** For the threads to start before their first request is due. */
    private static final long LEAD_NANOS = 10_000_000;
    /** For the command to read the threads' processor time before they are gone. */
    private static final long LINGER_NANOS = 30_000_000;

    private Load() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Settings settings = new Settings(Long.parseLong(arguments[1]), Long.parseLong(arguments[2]),
                Long.parseLong(arguments[3]), Integer.parseInt(arguments[4]), Long.parseLong(arguments[5]),
                Long.parseLong(arguments[6]));
        Thread.setDefaultUncaughtExceptionHandler(Load::fail);
        try (OutputStream pipe = new FileOutputStream(arguments[0])) {
            List<Server> servers = new ArrayList<>();
            for (int index = 0; index < settings.threads(); index++) {
                servers.add(new Server(settings, index, new Samples(pipe)));
            }
            long first = System.nanoTime() + LEAD_NANOS;
            new Samples(pipe).markStart(first + settings.warmUp());
            List<Thread> threads = new ArrayList<>();
            for (Server server : servers) {
                String name = "server-".concat(Integer.toString(threads.size()));
                threads.add(Thread.ofPlatform().name(name).start(() -> server.serveFrom(first)));
            }
            for (Thread thread : threads) {
                thread.join();
            }
            long end = first + settings.warmUp() + settings.duration();
            TimeUnit.NANOSECONDS.sleep(end + LINGER_NANOS - System.nanoTime());
        }
    }

    /** Without one of its threads, the load would no longer be the one that was asked for. */
    private static void fail(Thread thread, Throwable cause) {
        try {
            cause.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
