package weft.snapshot;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Executors, futures, queues and locks, as far as one thread can take them. */
public final class Concurrency implements Runnable {
    public Concurrency() {}

    @Override
    public void run() {
        try {
            futures();
            synchronizers();
        } catch (Exception failure) {
            throw new IllegalStateException(failure);
        }
        Training.loadNests("java.util.concurrent.locks.AbstractQueuedSynchronizer",
                "java.util.concurrent.CompletableFuture", "java.util.concurrent.ForkJoinPool",
                "java.util.concurrent.ForkJoinWorkerThread");
    }

    private static void futures() throws Exception {
        for (ExecutorService pool : List.of(Executors.newFixedThreadPool(2), Executors.newSingleThreadExecutor(),
                Executors.newCachedThreadPool(), Executors.newScheduledThreadPool(1))) {
            pool.submit(() -> 1);
            pool.execute(() -> {});
            pool.shutdown();
            pool.awaitTermination(0, TimeUnit.SECONDS);
        }
        FutureTask<Integer> task = new FutureTask<>(() -> 1);
        task.run();
        task.get();
        Executor here = Runnable::run;
        CompletableFuture<Integer> first = new CompletableFuture<>();
        CompletableFuture<?> last = first.thenApply(n -> n).thenApplyAsync(n -> n, here)
                .thenCombine(CompletableFuture.supplyAsync(() -> 1, here), Integer::sum)
                .thenCompose(CompletableFuture::completedFuture).exceptionally(failure -> 0).thenAccept(n -> {});
        first.complete(1);
        CompletableFuture.allOf(last, CompletableFuture.runAsync(task, here)).join();
    }

    private static void synchronizers() throws InterruptedException {
        for (BlockingQueue<Integer> queue : List.<BlockingQueue<Integer>>of(new LinkedBlockingQueue<>(),
                new ArrayBlockingQueue<>(1))) {
            queue.poll(1, TimeUnit.NANOSECONDS);
            queue.put(1);
            queue.take();
        }
        ConcurrentLinkedQueue<Integer> queue = new ConcurrentLinkedQueue<>(new CopyOnWriteArrayList<>(List.of(1)));
        queue.add(queue.poll());
        CountDownLatch latch = new CountDownLatch(1);
        latch.countDown();
        latch.await();
        new Semaphore(1).acquire();
        new ReentrantReadWriteLock().readLock().lock();
        new AtomicBoolean().compareAndSet(false, true);
        new AtomicReference<>().compareAndSet(null, latch);
        new LongAdder().add(new AtomicLong().incrementAndGet());
        ThreadLocal.withInitial(ThreadLocalRandom::current).get();
        Thread thread = Thread.ofPlatform().start(() -> {});
        thread.join();
    }
}
