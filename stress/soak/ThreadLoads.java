import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** The loads that start threads and take locks. Every round makes its own, so all that they cost must come back. */
final class ThreadLoads {
    static final LongAdder VIRTUAL_THREADS = new LongAdder();
    private static final ThreadLocal<long[]> LOCAL = new ThreadLocal<>();
    private static final ScopedValue<Integer> SCOPED = ScopedValue.newInstance();

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static final class Account { long balance; }

    private static final class Turns {
        private int taken;

        synchronized void take(int player, int players) throws InterruptedException {
            while (taken % players != player) wait();
            taken++;
            notifyAll();
        }
    }

    private static final class Group {
        private final List<Thread> threads = new ArrayList<>();

        Thread start(Thread.Builder builder, Task task) {
            threads.add(builder.start(() -> {
                try {
                    task.run();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }));
            if (threads.getLast().isVirtual()) VIRTUAL_THREADS.increment();
            return threads.getLast();
        }

        void join() throws InterruptedException {
            for (Thread thread : threads) thread.join();
        }
    }

    private ThreadLoads() {}

    /** Both kinds of thread take new locks from biased to inflated, and wait on one. */
    static void transferUnderLocks(SplittableRandom random) throws InterruptedException {
        int players = 4, transfers = 2000, transfersPerTurn = 250;
        Account[] accounts = new Account[random.nextInt(2, 64)];
        Arrays.setAll(accounts, _ -> new Account());
        Account ledger = new Account();
        ReentrantLock ledgerLock = new ReentrantLock(random.nextInt(8) == 0);
        Turns turns = new Turns();
        Group group = new Group();
        for (int i = 0; i < players; i++) {
            int player = i;
            SplittableRandom own = random.split();
            group.start(random.nextBoolean() ? Thread.ofVirtual() : Thread.ofPlatform(), () -> {
                for (int done = 0; done < transfers; done++) {
                    int first = own.nextInt(accounts.length), second = own.nextInt(first, accounts.length);
                    synchronized (accounts[first]) {
                        accounts[first].balance -= done;
                        if (own.nextInt(500) == 0) LockSupport.parkNanos(1000);
                        synchronized (accounts[second]) { accounts[second].balance += done; }
                    }
                    ledgerLock.lock();
                    ledger.balance++;
                    ledgerLock.unlock();
                    if (done % transfersPerTurn == 0) turns.take(player, players);
                }
            });
        }
        group.join();
        Soak.require(Arrays.stream(accounts).mapToLong(account -> account.balance).sum() == 0, "a monitor let two in");
        Soak.require(ledger.balance == players * transfers, "a ReentrantLock let two in");
        Soak.require(turns.taken == players * transfers / transfersPerTurn, "a turn was lost");
    }

    /** Threads with stacks of many sizes are inspected, overflow, and end by an interrupt. */
    static void churnPlatformThreads(SplittableRandom random) throws InterruptedException {
        // The rare crowd fills the VM's cache of stacks, which would otherwise creep up to its limit all run long.
        int count = random.nextInt(64) == 0 ? 200 : random.nextInt(1, 32);
        CountDownLatch deep = new CountDownLatch(count);
        LongAdder interrupted = new LongAdder();
        Group group = new Group();
        for (int i = 0; i < count; i++) {
            int depth = random.nextInt(200);
            boolean overflows = random.nextInt(32) == 0;
            long stackSize = random.nextInt(2, 9) << 17;
            group.start(Thread.ofPlatform().name("brief-" + random.nextLong()).stackSize(stackSize), () -> {
                LOCAL.set(new long[] {depth});
                if (overflows) overflow();
                try {
                    descend(depth, () -> {
                        deep.countDown();
                        Thread.sleep(Long.MAX_VALUE);
                    });
                } catch (InterruptedException expected) {
                    if (LOCAL.get()[0] == depth) interrupted.increment();
                }
            });
        }
        deep.await();
        for (Thread thread : group.threads) {
            Soak.require(holdsDescent(thread), "a stack trace has lost its frames");
            thread.interrupt();
        }
        group.join();
        Soak.require(interrupted.sum() == count, "an interrupt or a thread-local value was lost");
    }

    /** Virtual threads yield and sleep at many depths, and two of them block on a pipe. */
    static void churnVirtualThreads(SplittableRandom random) throws InterruptedException, IOException {
        int count = random.nextInt(50, 400);
        CountDownLatch deep = new CountDownLatch(count), release = new CountDownLatch(1);
        Account total = new Account();
        Group group = new Group();
        for (int i = 0; i < count; i++) {
            int number = i, depth = random.nextInt(random.nextInt(16) == 0 ? 500 : 20);
            group.start(Thread.ofVirtual(), () -> descend(depth, () -> {
                deep.countDown();
                release.await();
                if (number % 8 == 0) Thread.sleep(1);
                ScopedValue.where(SCOPED, number).run(() -> {
                    synchronized (total) {
                        long before = total.balance;
                        if (number % 16 == 0) Thread.yield();
                        total.balance = before + SCOPED.get();
                    }
                });
            }));
        }
        deep.await();
        Soak.require(holdsDescent(group.threads.getFirst()), "a virtual thread's stack trace has lost its frames");
        release.countDown();
        sendThroughPipe(group, random.nextLong());
        group.join();
        Soak.require(total.balance == (long) count * (count - 1) / 2, "a virtual thread's work was lost");
    }

    private static void sendThroughPipe(Group group, long message) throws IOException {
        Pipe pipe = Pipe.open();
        group.start(Thread.ofVirtual(), () -> {
            try (Pipe.SourceChannel source = pipe.source()) {
                ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
                while (source.read(buffer) >= 0) Thread.yield();
                Soak.require(buffer.flip().getLong() == message, "a direct buffer has changed");
            }
        });
        group.start(Thread.ofVirtual(), () -> {
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(Long.BYTES).putLong(message).flip());
            }
        });
    }

    /** While `bottom` runs, each frame has the only reference to an object. */
    private static void descend(int depth, Task bottom) throws IOException, InterruptedException {
        RandomMutator.Item item = new RandomMutator.Item(depth);
        if (depth == 0) bottom.run();
        else descend(depth - 1, bottom);
        RandomMutator.checked(item, depth);
    }

    private static boolean holdsDescent(Thread thread) {
        return Arrays.stream(thread.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("descend"));
    }

    private static void overflow() throws IOException, InterruptedException {
        try {
            descend(Integer.MAX_VALUE, () -> {});
            Soak.require(false, "a stack has no end");
        } catch (StackOverflowError expected) {
            // The thread goes on to use the stack again.
        }
    }
}
