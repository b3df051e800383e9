// race: once again
// The earlier accesses are made at lines that their thread has visited thousands of times. One race recurs.
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class RacyHotLines {
    static final int WARM = 10_000, ROUNDS = 3;
    static final AtomicInteger TURN = new AtomicInteger();
    int once, again;

    static void await(int turn) {
        while (TURN.getOpaque() != turn) Thread.yield();
    }

    static void write(RacyHotLines[] objects, int i, Lock lock) {
        lock.lock();
        if (i <= WARM) objects[i].once = i;
        objects[i].again = i;
        lock.unlock();
    }

    public static void main(String[] args) throws InterruptedException {
        RacyHotLines[] objects = new RacyHotLines[WARM + ROUNDS];
        for (int i = 0; i < objects.length; i++) objects[i] = new RacyHotLines();
        // It unmounts, holding its lock, whenever it waits.
        Thread reader = Thread.ofVirtual().start(() -> {
            new ReentrantReadWriteLock().readLock().lock();
            for (int i = WARM; i < objects.length; i++) {
                await(i);
                TURN.setOpaque(-objects[i].again - objects[i].once);
            }
        });
        Lock lock = new ReentrantLock();
        for (int i = 0; i < objects.length; i++) {
            write(objects, i, lock);
            if (i < WARM) continue;
            TURN.setOpaque(i);
            while (TURN.getOpaque() > 0) Thread.yield();
        }
        reader.join();
    }
}
