// More virtual threads than the detector has clocks. They yield, sleep, block and wait, and are joined in two ways.
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

public class CleanVirtualThreads {
    final ReentrantLock lock = new ReentrantLock();
    final int[] results = new int[600];
    int locked;
    int turn;

    void work(int id) {
        try {
            results[id]++;
            Thread.yield();
            lock.lock();
            locked++;
            Thread.yield();
            lock.unlock();
            Thread.sleep(1);
            synchronized (this) {
                Thread.yield();
                if (++turn % 2 == 0) notifyAll();
                else wait();
            }
            results[id]++;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        CleanVirtualThreads shared = new CleanVirtualThreads();
        Thread[] threads = new Thread[shared.results.length];
        for (int i = 0; i < threads.length; i++) {
            int id = i;
            threads[i] = Thread.startVirtualThread(() -> shared.work(id));
        }
        for (Thread thread : threads) thread.join();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < threads.length; i++) {
                int id = i;
                pool.execute(() -> shared.work(id));
            }
        }
        for (int result : shared.results) {
            if (result != 4 || shared.locked != 2 * threads.length) throw new AssertionError(result);
        }
    }
}
