// Threads race for fresh objects, so that each is biased, revoked, hashed, inflated for the first time and deflated
// under their hands. Every round has a class of its own, which has not yet given up on bias.
// modes: default interpreter eager stress cycles colored tsan
// timeout: 60

import java.lang.invoke.MethodHandles;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicIntegerArray;

public class LockLadder {
    static final int ROUNDS = 24, THREADS = 4, OBJECTS = 48, VISITS = 3;

    public static class Cell {
        int count;
        boolean occupied;
    }

    public static class FreshCell extends Cell {}

    static void visit(Cell cell, int depth, int choice) throws InterruptedException {
        synchronized (cell) {
            if (depth > 0) {
                visit(cell, depth - 1, choice);
                return;
            }
            if (choice % 61 == 0) cell.wait(0, 1);
            assert !cell.occupied;
            cell.occupied = true;
            int before = cell.count;
            if (choice % 7 == 0) Thread.yield();
            cell.count = before + 1;
            cell.occupied = false;
            if (choice % 5 == 0) cell.notifyAll();
        }
    }

    static void work(int id, Cell[] cells, AtomicIntegerArray hashes) throws InterruptedException {
        for (int step = 0; step < VISITS * OBJECTS; step++) {
            int index = (id % 2 == 0 ? step : VISITS * OBJECTS - 1 - step) % OBJECTS;
            if ((index + id) % 6 == 0) {
                int hash = cells[index].hashCode(), earlier = hashes.getAndSet(index, hash);
                assert hash > 0 && (earlier == 0 || earlier == hash);
            }
            visit(cells[index], step % 3, step * THREADS + id);
            assert !Thread.holdsLock(cells[index]);
        }
    }

    static void round(Class<?> kind) throws Exception {
        Cell[] cells = new Cell[OBJECTS];
        for (int i = 0; i < OBJECTS; i++) cells[i] = (Cell) kind.getConstructor().newInstance();
        AtomicIntegerArray hashes = new AtomicIntegerArray(OBJECTS);
        CyclicBarrier start = new CyclicBarrier(THREADS);
        FutureTask<?>[] workers = new FutureTask<?>[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            workers[i] = new FutureTask<>((Callable<Void>) () -> {
                start.await();
                work(id, cells, hashes);
                return null;
            });
            new Thread(workers[i]).start();
        }
        for (FutureTask<?> worker : workers) worker.get();
        for (int i = 0; i < OBJECTS; i++) {
            assert cells[i].count == THREADS * VISITS;
            assert hashes.get(i) == 0 || hashes.get(i) == cells[i].hashCode();
        }
    }

    static volatile boolean entered;

    // The owner takes the lock again a few nanoseconds after each release.
    static void nobodyStarves() throws InterruptedException {
        Object lock = new Object();
        Thread latecomer = new Thread(() -> {
            synchronized (lock) {
                entered = true;
            }
        });
        for (boolean first = true; !entered; first = false) {
            synchronized (lock) {
                if (first) latecomer.start();
                Thread.sleep(1);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (var file = LockLadder.class.getResourceAsStream("LockLadder$FreshCell.class")) {
            bytes = file.readAllBytes();
        }
        for (int i = 0; i < ROUNDS; i++) round(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass());
        nobodyStarves();
    }
}
