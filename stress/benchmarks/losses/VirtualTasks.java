// Virtual threads that mostly wait: a tree of structured tasks, and many short sleeps. An op is a task or a sleep.
// flags: -Xms1g -Xmx1g --enable-preview
// javac: --enable-preview --release 25

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.StructuredTaskScope;
import java.util.concurrent.atomic.LongAdder;

public class VirtualTasks {
    static final int DEPTH = 14, SLEEPERS = 10_000, SLEEPS_EACH = 4, WARMUP_ROUNDS = 8, TIMED_ROUNDS = 8;

    static long tree(int depth) throws InterruptedException {
        if (depth == 0) return 1;
        try (var scope = StructuredTaskScope.<Long>open()) {
            var left = scope.fork(() -> tree(depth - 1));
            var right = scope.fork(() -> tree(depth - 1));
            scope.join();
            return 1 + left.get() + right.get();
        }
    }

    static long timers() {
        LongAdder sleeps = new LongAdder();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < SLEEPERS; i++) {
                threads.submit(() -> {
                    for (int sleep = 0; sleep < SLEEPS_EACH; sleep++) {
                        Thread.sleep(1);
                        sleeps.increment();
                    }
                    return null;
                });
            }
        }
        return sleeps.sum();
    }

    /** A round returns its number of ops. */
    static void measure(String name, Callable<Long> round) throws Exception {
        for (int i = 0; i < WARMUP_ROUNDS; i++) round.call();
        long ops = 0, start = System.nanoTime();
        for (int i = 0; i < TIMED_ROUNDS; i++) ops += round.call();
        double nanos = System.nanoTime() - start;
        System.out.println(name + " checksum " + ops);
        System.err.println("metric " + name + " " + nanos / ops + " ns/op");
    }

    public static void main(String[] args) throws Exception {
        measure("task_tree", () -> tree(DEPTH));
        measure("timers", VirtualTasks::timers);
    }
}
