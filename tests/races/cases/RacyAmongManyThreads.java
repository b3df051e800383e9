// race: last
// More platform threads are alive at once than there are clocks. They count in turn, and then two others race.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

public class RacyAmongManyThreads {
    static final int THREADS = 2100;
    static int count, last;

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch never = new CountDownLatch(1);
        for (int i = 0; i < THREADS; i++) {
            CountDownLatch counted = new CountDownLatch(1);
            Thread.ofPlatform().daemon().stackSize(64 << 10).start(() -> {
                count++;
                counted.countDown();
                try {
                    never.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            });
            counted.await();
        }
        AtomicInteger done = new AtomicInteger();
        new Thread(() -> {
            last = 1;
            done.setOpaque(1);
        }).start();
        while (done.getOpaque() == 0) Thread.yield();
        last = count;
    }
}
