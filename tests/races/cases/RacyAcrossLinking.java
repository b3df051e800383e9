// race: value
// Between the two writes, both threads have the library link a VarHandle, number a thread and seed a generator.
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;

public class RacyAcrossLinking {
    static int value;

    static void keepBooks() {
        new AtomicLongArray(1).getOpaque(0);
        new Thread();
        new ThreadLocal<>();
        ThreadLocalRandom.current().nextInt();
    }

    public static void main(String[] args) {
        AtomicInteger done = new AtomicInteger();
        new Thread(() -> {
            value = 1;
            keepBooks();
            done.setOpaque(1);
        }).start();
        while (done.getOpaque() == 0) Thread.yield();
        keepBooks();
        value = 2;
    }
}
