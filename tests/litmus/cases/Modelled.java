import static org.openjdk.jcstress.annotations.Expect.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** What the catalogue leaves out. A complete search must reach exactly the outcomes that are declared. */
public class Modelled {
    @JCStressTest
    @Outcome(id = {"0, 0", "0, 2", "1, 0", "1, 2"}, expect = ACCEPTABLE)
    @State
    public static class CopyIsNotAtomic {
        final int[] shared = new int[2];
        @Actor public void writer() { System.arraycopy(new int[] {1, 2}, 0, shared, 0, 2); }
        @Actor public void reader(II_Result r) {
            int[] copy = shared.clone();
            r.r1 = copy[0];
            r.r2 = copy[1];
        }
    }

    @JCStressTest
    @Outcome(id = {"0", "1", "4294967296", "4294967297"}, expect = ACCEPTABLE)
    @State
    public static class TwoPlainLongStoresMix {
        final long[] cell = {-1};
        @Actor public void low() { cell[0] = 1; }
        @Actor public void high() { cell[0] = 1L << 32; }
        @Arbiter public void arbiter(J_Result r) { r.r1 = Arrays.copyOf(cell, 1)[0]; }
    }

    @JCStressTest
    @Outcome(id = {"0", "2", "256", "258"}, expect = ACCEPTABLE)
    @State
    public static class BufferTearsIntoBytes {
        final ByteBuffer buffer = ByteBuffer.allocate(8);
        @Actor public void writer() { buffer.putShort(3, (short) 0x102); }
        @Actor public void reader(I_Result r) { r.r1 = buffer.getShort(3); }
    }

    @JCStressTest
    @Outcome(id = {"-1, -1", "3, 0", "3, 4"}, expect = ACCEPTABLE)
    @State
    public static class FinalFieldDoesNotCoverItsNeighbour {
        static class Pair { final int x; int y; Pair() { x = 3; y = 4; } }
        Pair pair;
        @Actor public void writer() { pair = new Pair(); }
        @Actor public void reader(II_Result r) {
            Pair seen = pair;
            r.r1 = seen == null ? -1 : seen.x;
            r.r2 = seen == null ? -1 : seen.y;
        }
    }

    @JCStressTest
    @Outcome(id = {"null", "a1b"}, expect = ACCEPTABLE)
    @State
    public static class RacyStringIsWhole {
        int one = 1;
        String text;
        @Actor public void writer() { text = "a" + one + "b"; }
        @Actor public void reader(L_Result r) { r.r1 = new StringBuilder().append(text).toString(); }
    }

    @JCStressTest
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    @State
    public static class StaticsStartAfresh {
        static final AtomicInteger COUNT = new AtomicInteger();
        static int plain;
        static synchronized int next() { return ++plain; }
        @Actor public void first(II_Result r) { COUNT.incrementAndGet(); r.r1 = next(); }
        @Actor public void second(II_Result r) { COUNT.incrementAndGet(); r.r2 = next(); }
        @Arbiter public void arbiter(II_Result r) { r.r1 += COUNT.get() - 2; }
    }

    @JCStressTest
    @Outcome(id = {"-128, 127, 127", "127, 126, 127"}, expect = ACCEPTABLE)
    @State
    public static class NarrowUpdates {
        static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
        final byte[] bytes = {127, 0};
        @Actor public void up(III_Result r) { r.r2 = (byte) BYTES.getAndAdd(bytes, 0, (byte) 1); }
        @Actor public void down(III_Result r) {
            r.r1 = (byte) BYTES.getAndAddAcquire(bytes, 0, (byte) -1);
            BYTES.getAndBitwiseOr(bytes, 1, (byte) 1);
        }
        @Arbiter public void arbiter(III_Result r) { r.r3 = bytes[0]; }
    }

    @JCStressTest
    @Outcome(id = {"-1", "1"}, expect = ACCEPTABLE)
    @State
    public static class TimedWaitMayEnd {
        final CountDownLatch latch = new CountDownLatch(1);
        int data;
        @Actor public void writer() { data = 1; latch.countDown(); }
        @Actor public void reader(I_Result r) throws InterruptedException {
            long start = System.nanoTime();
            boolean isOpen = latch.await(5, TimeUnit.SECONDS);
            r.r1 = isOpen ? data : System.nanoTime() - start >= 5_000_000_000L ? -1 : -2;
        }
    }

    @JCStressTest
    @Outcome(id = {"0", "1"}, expect = ACCEPTABLE)
    @State
    public static class NakedParkWakesSpuriously {
        volatile Thread sleeper;
        volatile int data;
        @Actor public void waker() {
            while (sleeper == null) Thread.onSpinWait();
            data = 1;
            LockSupport.unpark(sleeper);
        }
        @Actor public void sleeper(I_Result r) {
            sleeper = Thread.currentThread();
            LockSupport.park();
            r.r1 = data;
        }
    }

    @JCStressTest
    @Outcome(id = "7", expect = ACCEPTABLE)
    @State
    public static class FutureOnAChild {
        @Actor public void parent(I_Result r) throws Exception {
            FutureTask<int[]> task = new FutureTask<>(() -> new int[] {7});
            new Thread(task).start();
            r.r1 = task.get()[0];
        }
    }

    @JCStressTest
    @Outcome(id = {"-1", "5"}, expect = ACCEPTABLE)
    @State
    public static class QueuePublishes {
        final ConcurrentLinkedQueue<int[]> queue = new ConcurrentLinkedQueue<>();
        @Actor public void producer() { queue.add(new int[] {5}); }
        @Actor public void consumer(I_Result r) {
            int[] taken = queue.poll();
            r.r1 = taken == null ? -1 : taken[0];
        }
    }

    @JCStressTest
    @Outcome(id = "2", expect = ACCEPTABLE)
    @State
    public static class IdentityHashesRepeat {
        final Set<Object> set = new HashSet<>();
        @Actor public synchronized void first() { set.add(new Object()); }
        @Actor public synchronized void second() { set.add(new Object()); }
        @Arbiter public void arbiter(I_Result r) { r.r1 = set.size(); }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = {"TERMINATED", "STALE"}, expect = ACCEPTABLE)
    @State
    public static class CountingSpin {
        long stop;
        long wanted = 1;
        @Actor public void actor() throws InterruptedException {
            int turns = 0;
            while (wanted != stop) {
                turns++;
                Thread.sleep(1);
            }
        }
        @Signal public void signal() { stop = 1; }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = "ERROR", expect = ACCEPTABLE)
    @State
    public static class InterruptedWait {
        @Actor public synchronized void actor() throws InterruptedException {
            while (true) wait();
        }
        @Signal public void signal(Thread actor) { actor.interrupt(); }
    }
}
