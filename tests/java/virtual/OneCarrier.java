// With a single carrier, a second virtual thread can run only if the first has really unmounted.
// modes: default interpreter eager stress deoptimize colored tsan tsan_colored
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1 -Xss256k
// flags: --add-opens=java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

public class OneCarrier {
    interface Action { void run() throws Exception; }

    record Task(Thread thread, FutureTask<Void> outcome) {
        Task reach(Thread.State state) throws Exception {
            while (thread.getState() != state) {
                if (outcome.isDone()) throw new AssertionError("ended before it was " + state + ": " + outcome.get());
                Thread.yield();
            }
            return this;
        }

        void join() throws InterruptedException, ExecutionException { outcome.get(); }
    }

    static Task start(Action action) {
        FutureTask<Void> outcome = new FutureTask<>(() -> { action.run(); return null; });
        return new Task(Thread.startVirtualThread(outcome), outcome);
    }

    static void carrierIsFree() throws Exception { start(() -> {}).join(); }

    static final Object lock = new Object();
    static double total;

    static synchronized void inMethod(double a, String b) { total += a + b.length(); }

    // The values are in registers while compiled code blocks.
    static void inBlock(double a, long b, int[] c) {
        double x = a * 2;
        long y = b * 3 + c[0];
        synchronized (OneCarrier.class) { total += x + y + c[1]; }
    }

    static void blocksOnEntry() throws Exception {
        for (int round = 0; round < 60; round++) {
            total = 0;
            double value = round;
            Task first, second;
            synchronized (OneCarrier.class) {
                first = start(() -> inMethod(value, "abc")).reach(Thread.State.BLOCKED);
                second = start(() -> inBlock(value, 5, new int[] {1, 2})).reach(Thread.State.BLOCKED);
                carrierIsFree();
                if (round % 20 == 19) System.gc();
            }
            first.join();
            second.join();
            assert total == value + 3 + value * 2 + 18 : total;
        }
    }

    static void parksInsideSynchronized() throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        List<String> order = new ArrayList<>();
        Task owner = start(() -> {
            synchronized (lock) {
                synchronized (lock) { go.await(); }
                order.add("owner");
            }
        }).reach(Thread.State.WAITING);
        Task rival = start(() -> {
            assert !Thread.holdsLock(lock);
            synchronized (lock) { order.add("rival"); }
        }).reach(Thread.State.BLOCKED);
        go.countDown();
        owner.join();
        rival.join();
        assert order.equals(List.of("owner", "rival")) : order;
    }

    static void waits(long millis, boolean interrupts) throws Exception {
        Object outer = new Object();
        boolean[] wasInterrupted = {false};
        Task waiter = start(() -> {
            synchronized (outer) {
                synchronized (lock) {
                    try {
                        synchronized (lock) { lock.wait(millis); }
                    } catch (InterruptedException e) {
                        assert e.getStackTrace()[0].getMethodName().equals("wait0");
                        wasInterrupted[0] = true;
                    }
                    assert Thread.holdsLock(lock) && Thread.holdsLock(outer) && !Thread.interrupted();
                }
            }
        }).reach(millis == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING);
        carrierIsFree();
        synchronized (lock) {
            if (interrupts) waiter.thread.interrupt();
            else lock.notify();
            waiter.reach(Thread.State.BLOCKED);
            carrierIsFree();
        }
        waiter.join();
        assert wasInterrupted[0] == interrupts;
    }

    static void waitTimesOut() throws Exception {
        start(() -> {
            long start = System.nanoTime();
            synchronized (lock) { lock.wait(5); }
            assert System.nanoTime() - start >= 5_000_000;
        }).join();
    }

    static volatile boolean hasRun;

    static void staysMounted() {
        hasRun = false;
        Thread.startVirtualThread(() -> hasRun = true);
        Thread.yield();
        LockSupport.parkNanos(2_000_000);
        try {
            synchronized (lock) { lock.wait(2); }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        assert !hasRun;
    }

    static final class Initializer {
        static { staysMounted(); }

        static void load() {}
    }

    static void pins(Action pinned) throws Exception {
        start(() -> {
            pinned.run();
            while (!hasRun) Thread.yield();
        }).join();
    }

    static final ScopedValue<String> NAME = ScopedValue.newInstance();

    static int recurse(int depth, int yieldEvery) {
        if (depth % yieldEvery == 0) Thread.yield();
        return recurse(depth + 1, yieldEvery) + 1;
    }

    // The error makes the library look for the bindings on the stack, where they are frozen.
    static void overflows(int yieldEvery) throws Exception {
        start(() -> ScopedValue.where(NAME, "outer").run(() -> atDepth(100, () -> {
            try {
                recurse(0, yieldEvery);
            } catch (StackOverflowError e) {
                Thread.yield();
                assert NAME.get().equals("outer");
            }
        }))).join();
    }

    static void atDepth(int depth, Runnable action) {
        if (depth == 0) action.run();
        else atDepth(depth - 1, action);
    }

    static void doesNotOwnItsCarriersLocks() throws Exception {
        Constructor<?> constructor = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder").getDeclaredConstructor(Executor.class);
        constructor.setAccessible(true);
        var runnable = new java.util.concurrent.LinkedBlockingQueue<Runnable>();
        var builder = (Thread.Builder) constructor.newInstance((Executor) runnable::add);
        List<Boolean> held = new ArrayList<>();
        Thread thread = builder.start(() -> {
            held.add(Thread.holdsLock(lock));
            synchronized (lock) { held.add(Thread.holdsLock(lock)); }
        });
        synchronized (lock) {
            runnable.take().run();
            assert Thread.holdsLock(lock) && thread.getState() == Thread.State.BLOCKED;
        }
        while (thread.isAlive()) runnable.take().run();
        assert held.equals(List.of(false, true)) : held;
    }

    public static void main(String[] args) throws Exception {
        blocksOnEntry();
        parksInsideSynchronized();
        for (long millis : new long[] {0, 600_000}) {
            waits(millis, false);
            waits(millis, true);
        }
        waitTimesOut();
        pins(Initializer::load);
        // The walker calls back from a native method.
        pins(() -> StackWalker.getInstance().walk(frames -> { staysMounted(); return null; }));
        overflows(Integer.MAX_VALUE);
        overflows(500);
        doesNotOwnItsCarriersLocks();
    }
}
