// Parks a million virtual threads. The metric is the heap that each one keeps, with its thread object and its task.
// flags: -Xms2g -Xmx2g

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

public class ParkedMillion {
    static final int THREADS = 1_000_000;
    static volatile boolean released;

    static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[THREADS];
        CountDownLatch started = new CountDownLatch(THREADS);
        LongAdder sum = new LongAdder();
        long before = usedHeap();
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                while (!released) LockSupport.park();
                sum.add(id);
            });
        }
        started.await();
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) Thread.yield();
        }
        System.err.println("metric parked " + (double) (usedHeap() - before) / THREADS + " B/thread");
        released = true;
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        System.out.println("checksum " + sum.sum());
    }
}
