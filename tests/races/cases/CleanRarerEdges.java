// Fences around opaque accesses, an interrupt, two writers of one volatile field, and a clone.
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

public class CleanRarerEdges implements Cloneable {
    final AtomicInteger flag = new AtomicInteger();
    volatile boolean ready;
    int first;
    int second;

    void await(int value) {
        while (flag.getOpaque() != value) Thread.yield();
    }

    void useFences() {
        new Thread(() -> {
            first++;
            VarHandle.releaseFence();
            flag.setOpaque(1);
        }).start();
        await(1);
        VarHandle.acquireFence();
        first++;
    }

    void useInterrupt() throws InterruptedException {
        Thread sleeper = new Thread(() -> {
            try {
                flag.setOpaque(2);
                Thread.sleep(60_000);
            } catch (InterruptedException expected) {
                first++;
            }
        });
        sleeper.start();
        await(2);
        first++;
        sleeper.interrupt();
        sleeper.join();
    }

    void useTwoWriters() {
        new Thread(() -> {
            first++;
            ready = true;
            flag.setOpaque(3);
        }).start();
        await(3);
        new Thread(() -> {
            second++;
            ready = true;
            flag.setOpaque(4);
        }).start();
        await(4);
        if (ready) first += second;
    }

    // The copy has not been read by the other thread.
    void useClone() throws CloneNotSupportedException {
        new Thread(() -> flag.setOpaque(first == 0 ? 0 : 5)).start();
        await(5);
        ((CleanRarerEdges) clone()).first++;
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 40; round++) {
            CleanRarerEdges edges = new CleanRarerEdges();
            edges.useFences();
            edges.useInterrupt();
            edges.useTwoWriters();
            edges.useClone();
        }
    }
}
