// race: note
// Two virtual threads race although one carrier runs them in turn.
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

public class RacyVirtualThreads {
    static int note;

    public static void main(String[] args) throws InterruptedException {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
        AtomicInteger written = new AtomicInteger();
        Thread reader = Thread.ofVirtual().name("reader").start(() -> {
            while (written.getOpaque() == 0) LockSupport.parkNanos(1_000_000);
            Integer.signum(note);
        });
        Thread writer = Thread.ofVirtual().name("writer").start(() -> {
            note = 1;
            written.setOpaque(1);
        });
        reader.join();
        writer.join();
    }
}
