// Small programs that each need one more ability of the explorer. The argument names one.
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public class Troubles {
    static final class Box {
        int value = 1;
    }

    interface Job {
        void run() throws Exception;
    }

    record Frozen(Box box) {}

    static final AtomicInteger ATOMIC = new AtomicInteger();
    static boolean plainFlag;
    static volatile boolean flag;
    static int count;
    static Box box;
    static Frozen frozen;

    static void check(boolean holds) {
        if (!holds) throw new AssertionError();
    }

    static Runnable unchecked(Job job) {
        return () -> {
            try {
                job.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static void beside(Runnable theirs, Runnable ours) throws InterruptedException {
        Thread thread = new Thread(theirs);
        thread.start();
        ours.run();
        thread.join();
    }

    static void countOnVirtualThreads(Runnable increment) throws InterruptedException {
        Thread first = Thread.startVirtualThread(increment);
        Thread second = Thread.startVirtualThread(increment);
        first.join();
        second.join();
        check(count == 2);
    }

    static synchronized void increment() {
        int before = count;
        Thread.yield();
        count = before + 1;
    }

    static void handOver() throws Exception {
        try (var pool = Executors.newFixedThreadPool(2)) {
            List<Future<Box>> results = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                Box given = new Box();
                results.add(pool.submit(() -> given.value == 1 ? new Box() : null));
            }
            for (Future<Box> result : results) check(result.get(5, TimeUnit.SECONDS).value == 1);
        }
        Box given = new Box();
        check(CompletableFuture.supplyAsync(() -> given.value++).join() == 1 && given.value == 2);
    }

    static synchronized void awaitFlag(boolean inLoop) {
        try {
            count++;
            if (!flag) Troubles.class.wait();
            while (inLoop && !flag) Troubles.class.wait();
        } catch (InterruptedException e) {
            return;
        }
        check(flag);
    }

    static synchronized void raiseFlag(boolean forAll) {
        flag = true;
        if (forAll) Troubles.class.notifyAll(); else Troubles.class.notify();
    }

    static Thread startWaiting() throws InterruptedException {
        Thread waiter = new Thread(() -> awaitFlag(true));
        waiter.setDaemon(true);
        waiter.start();
        Thread.sleep(1000);
        return waiter;
    }

    // Far more wait for the monitor, and in it, than there are carriers. One is interrupted, and one times out.
    static void crowd() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        synchronized (Troubles.class) {
            for (int i = 0; i < 40; i++) threads.add(Thread.startVirtualThread(() -> awaitFlag(true)));
            Thread.startVirtualThread(() -> {}).join();
        }
        Thread.startVirtualThread(unchecked(() -> {
            synchronized (threads) {
                threads.wait(2000);
            }
        })).join();
        threads.getFirst().interrupt();
        threads.getFirst().join();
        Thread.startVirtualThread(() -> raiseFlag(true));
        for (Thread thread : threads) thread.join();
        check(count == 40);
    }

    static void lockCrosswise() throws InterruptedException {
        ReentrantLock lock = new ReentrantLock();
        Thread first = Thread.ofVirtual().name("first").start(() -> { lock.lock(); increment(); lock.unlock(); });
        Thread.ofVirtual().name("second").start(() -> {
            synchronized (Troubles.class) {
                lock.lock();
                lock.unlock();
            }
        }).join();
        first.join();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "plain-spin" -> beside(() -> plainFlag = true, () -> { while (!plainFlag) {} });
            case "volatile-spin" -> beside(() -> flag = true, () -> { while (!flag) {} });
            case "endless" -> beside(() -> {}, () -> { while (!flag) Thread.yield(); });
            case "publication" -> beside(() -> box = new Box(), () -> check(!(box instanceof Box b) || b.value == 1));
            case "final" -> beside(() -> frozen = new Frozen(new Box()),
                                   () -> check(!(frozen instanceof Frozen f) || f.box.value == 1));
            case "map" -> {
                Map<Integer, Integer> map = new HashMap<>();
                beside(() -> map.put(1, 1), () -> map.put(2, 2));
                check(map.size() == 2);
            }
            case "exit" -> beside(() -> flag = true, () -> System.exit(flag ? 3 : 0));
            case "sleep" -> {
                new Thread(() -> flag = true).start();
                Thread.sleep(10);
                check(flag);
            }
            case "hours" -> {
                long start = System.nanoTime();
                beside(() -> {}, () -> {});
                Thread.sleep(3_600_000);
                check(!new CountDownLatch(1).await(1, TimeUnit.HOURS));
                check(TimeUnit.NANOSECONDS.toMinutes(System.nanoTime() - start) == 120);
            }
            case "latch" -> new CountDownLatch(1).await();
            case "pools" -> handOver();
            case "virtual-race" -> countOnVirtualThreads(() -> count++);
            case "virtual-lock" -> countOnVirtualThreads(Troubles::increment);
            case "cleaner" -> {
                beside(() -> {}, () -> {});
                CountDownLatch cleaned = new CountDownLatch(1);
                Cleaner.create().register(new Object(), cleaned::countDown);
                System.gc();
                cleaned.await();
            }
            case "spurious-wait" -> beside(() -> raiseFlag(true), () -> awaitFlag(false));
            case "spurious-park" -> {
                Thread main = Thread.currentThread();
                beside(() -> { flag = true; LockSupport.unpark(main); }, () -> { LockSupport.park(); check(flag); });
            }
            case "weak-cas" -> beside(() -> {}, () -> check(ATOMIC.weakCompareAndSetVolatile(0, 1)));
            case "first-waiter" -> {
                Thread first = startWaiting();
                startWaiting();
                raiseFlag(false);
                first.join();
            }
            case "busy" -> beside(() -> {}, () -> { while (!flag) count++; });
            case "busy-in-library" -> beside(() -> {},
                                             () -> Collections.nCopies(1 << 30, 0).forEach(Objects::isNull));
            case "busy-for-a-minute" -> beside(() -> { while (!flag) count++; },
                                               unchecked(() -> { Thread.sleep(60_000); flag = true; }));
            case "crowd" -> crowd();
            case "virtual-deadlock" -> lockCrosswise();
            default -> System.out.println(args[0]);
        }
    }
}
