// Ten thousand threads are alive at once, each with its name and priority in the kernel too, and leave little behind.
// flags: -XX:ThreadPriorityPolicy=1
// modes: default

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

public class TenThousandThreads {
    static final int THREADS = 10_000;

    static String read(String path) {
        try {
            return Files.readString(Path.of(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static int niceValue() {
        String status = read("/proc/thread-self/stat");
        return Integer.parseInt(status.substring(status.lastIndexOf(')') + 2).split(" ")[16]);
    }

    // Without privilege a nice value can only grow.
    static void expectPriority(int priority, int inherited) {
        int nice = niceValue();
        assert nice == 5 - priority || nice == inherited && inherited > 5 - priority : nice;
    }

    static long mappings() { return read("/proc/self/maps").lines().count(); }

    public static void main(String[] args) throws Exception {
        int inherited = niceValue();
        long mappingsBefore = mappings();
        CountDownLatch arrived = new CountDownLatch(THREADS);
        Object gate = new Object();
        AtomicInteger passed = new AtomicInteger();
        Thread[] threads = new Thread[THREADS];
        synchronized (gate) {
            for (int i = 0; i < THREADS; i++) {
                boolean inspects = i % 1000 == 0;
                threads[i] = Thread.ofPlatform().name("worker-" + i).priority(inspects ? 3 : 5).start(() -> {
                    arrived.countDown();
                    synchronized (gate) {
                        if (inspects) {
                            Thread self = Thread.currentThread();
                            assert read("/proc/thread-self/comm").strip().equals(self.getName());
                            expectPriority(3, inherited);
                            self.setPriority(1);
                            expectPriority(1, inherited);
                        }
                        passed.incrementAndGet();
                    }
                });
            }
            arrived.await();
            assert Thread.getAllStackTraces().size() > THREADS;
        }
        for (Thread thread : threads) thread.join();
        assert passed.get() == THREADS;
        assert mappings() < mappingsBefore + THREADS / 2 : "the stacks are still mapped";
    }
}
