// Platform threads that retake a lock as soon as they have released it do not keep a virtual thread out for good.
// modes: default
import java.util.ArrayList;
import java.util.List;

public class OvertakenVirtualThread {
    static final Object lock = new Object();
    static volatile boolean isOver;

    static void hog() {
        while (!isOver) {
            synchronized (lock) {
                for (long end = System.nanoTime() + 300_000; System.nanoTime() < end; ) Thread.onSpinWait();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> hogs = new ArrayList<>();
        for (int i = 0; i < 3; i++) hogs.add(Thread.ofPlatform().start(OvertakenVirtualThread::hog));
        int[] entries = {0};
        Thread.ofVirtual().start(() -> {
            for (int i = 0; i < 20; i++) {
                synchronized (lock) {
                    entries[0]++;
                }
                Thread.yield();
            }
        }).join();
        isOver = true;
        for (Thread hog : hogs) hog.join();
        assert entries[0] == 20;
    }
}
