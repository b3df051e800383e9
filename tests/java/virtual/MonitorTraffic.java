// Virtual and platform threads pass numbers through one small buffer with wait and notify, while another thread
// interrupts them and takes their stack traces. None may be lost, and no thread may be left waiting.
// modes: default eager cycles deoptimize colored tsan tsan_colored
// flags: -Xmx32m --add-opens=java.base/jdk.internal.vm=ALL-UNNAMED
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

public class MonitorTraffic {
    static final int PAIRS = 10, ITEMS = 300, CAPACITY = 2;

    final ArrayDeque<Long> buffer = new ArrayDeque<>();
    Thread inside;

    void await(long millis) {
        inside = null;
        try {
            wait(millis);
        } catch (InterruptedException e) {
            assert Thread.holdsLock(this);
        }
        claim();
    }

    void claim() {
        assert inside == null;
        inside = Thread.currentThread();
    }

    void leave(boolean yields) {
        notifyAll();
        if (yields) Thread.yield();
        assert inside == Thread.currentThread();
        inside = null;
    }

    synchronized void put(long value, long millis) {
        claim();
        while (buffer.size() == CAPACITY) await(millis);
        buffer.add(value);
        leave(value % 5 == 0);
    }

    long take(long millis) {
        synchronized (this) {
            claim();
            while (buffer.isEmpty()) await(millis);
            long value = buffer.remove();
            leave(value % 7 == 0);
            return value;
        }
    }

    public static void main(String[] args) throws Exception {
        int items = args.length > 0 ? Integer.parseInt(args[0]) : ITEMS;
        MonitorTraffic channel = new MonitorTraffic();
        AtomicLong sum = new AtomicLong();
        List<Thread> threads = new ArrayList<>();
        for (int pair = 0; pair < PAIRS; pair++) {
            Thread.Builder builder = pair == 0 ? Thread.ofPlatform() : Thread.ofVirtual();
            builder.uncaughtExceptionHandler((thread, failure) -> { failure.printStackTrace(); System.exit(1); });
            long millis = pair % 2;
            threads.add(builder.start(() -> { for (int i = 1; i <= items; i++) channel.put(i, millis); }));
            threads.add(builder.start(() -> { for (int i = 1; i <= items; i++) sum.addAndGet(channel.take(millis)); }));
        }
        Method snapshot = Class.forName("jdk.internal.vm.ThreadSnapshot").getDeclaredMethod("of", Thread.class);
        snapshot.setAccessible(true);
        // The second half runs undisturbed, so that an interrupt cannot make up for a lost wake-up.
        long expected = PAIRS * (items * (items + 1L) / 2);
        for (int turn = 0; sum.get() < expected / 4; turn++) {
            Thread thread = threads.get(turn % threads.size());
            StackTraceElement[] trace = thread.getStackTrace();
            assert trace.length == 0 || !thread.isVirtual() || trace[trace.length - 1].getClassName().startsWith("java.lang.VirtualThread");
            if (turn % 3 == 0) thread.interrupt();
            snapshot.invoke(null, thread);
        }
        for (Thread thread : threads) thread.join();
        assert sum.get() == expected : sum;
    }
}
