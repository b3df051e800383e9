// Monitors, waiting and parking under contention, while collections move the locks.
// modes: default interpreter eager stress colored tsan
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

public class MonitorsAndParking {
    interface Work { void run(int index) throws Exception; }

    static List<Thread> start(int count, Work work) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            threads.add(Thread.ofPlatform().start(() -> {
                try {
                    work.run(index);
                } catch (Throwable e) {
                    e.printStackTrace();
                    Runtime.getRuntime().halt(1);
                }
            }));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void nestedLocksExclude() throws InterruptedException {
        int[][] accounts = {{100}, {100}, {100}, {100}};
        join(start(4, index -> {
            for (int i = 0; i < 3000; i++) {
                int[] low = accounts[i % 2], high = accounts[2 + (i + index) % 2];
                synchronized (low) {
                    synchronized (high) {
                        int balance = low[0];
                        if (i % 100 == 0) Thread.yield();
                        if (i == 700 * index) System.gc();
                        synchronized (low) { low[0] = balance - 1; }
                        high[0]++;
                    }
                }
            }
        }));
        assert accounts[0][0] == -5900 && accounts[1][0] == -5900 && accounts[2][0] == 6100 && accounts[3][0] == 6100;
    }

    static void noWakeUpIsLost() throws InterruptedException {
        ArrayDeque<Integer> buffer = new ArrayDeque<>();
        long[] sum = new long[1];
        join(start(6, index -> {
            boolean produces = index < 3;
            for (int item = 1; item <= 500; item++) {
                synchronized (buffer) {
                    while (produces ? buffer.size() == 2 : buffer.isEmpty()) buffer.wait();
                    if (produces) buffer.add(item);
                    else sum[0] += buffer.remove();
                    buffer.notifyAll();
                }
            }
        }));
        assert sum[0] == 3 * 500 * 501 / 2 : sum[0];
    }

    // JLS 17.2.4: whichever way the race goes, the notification reaches a thread and the interrupt is not lost.
    static void interruptDoesNotSwallowNotify() throws InterruptedException {
        for (int round = 0; round < 40; round++) {
            Object lock = new Object();
            int[] notified = new int[1];
            boolean[] sawInterrupt = new boolean[2];
            List<Thread> waiters = start(2, index -> {
                synchronized (lock) {
                    try {
                        lock.wait();
                        notified[0]++;
                        sawInterrupt[index] = Thread.interrupted();
                        lock.notify();
                    } catch (InterruptedException e) {
                        sawInterrupt[index] = true;
                    }
                }
            });
            for (Thread waiter : waiters) await(waiter, Thread.State.WAITING);
            synchronized (lock) {
                waiters.get(0).interrupt();
                if (round % 2 == 0) Thread.yield();
                lock.notify();
            }
            join(waiters);
            assert notified[0] >= 1 && sawInterrupt[0] && !sawInterrupt[1];
        }
    }

    static void timeoutsAreNotEarly() throws InterruptedException {
        Object lock = new Object();
        Thread.currentThread().interrupt();
        assert Thread.interrupted();
        long start = System.nanoTime();
        synchronized (lock) { lock.wait(10); }
        Thread.sleep(10);
        assert System.nanoTime() - start >= 20_000_000;
        LockSupport.parkUntil(-1);
        LockSupport.parkUntil(0);
        LockSupport.unpark(Thread.currentThread());
        LockSupport.parkNanos(Long.MAX_VALUE);
        LockSupport.unpark(Thread.currentThread());
        LockSupport.parkUntil(Long.MAX_VALUE);
    }

    static void wakingRacesWithExit() throws InterruptedException {
        for (int round = 0; round < 100; round++) {
            Thread brief = new Thread(LockSupport::park);
            LockSupport.unpark(brief);
            brief.start();
            while (brief.isAlive()) {
                if (round % 2 == 0) LockSupport.unpark(brief);
                else brief.interrupt();
                Thread.yield();
            }
            LockSupport.unpark(brief);
            assert brief.getState() == Thread.State.TERMINATED;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        nestedLocksExclude();
        noWakeUpIsLost();
        interruptDoesNotSwallowNotify();
        timeoutsAreNotEarly();
        wakingRacesWithExit();
    }
}
