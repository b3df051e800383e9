// Four threads that do nothing but long critical sections, of about 30 microseconds, under one monitor.
// flags: -Xms256m -Xmx256m

public class SaturatedMonitor {
    static final int THREADS = 4, SECTIONS_EACH = 3_000, STEPS = 16_000;
    static long state = 1;

    static synchronized void section() {
        long x = state;
        for (int i = 0; i < STEPS; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        state = x;
    }

    static void contend(int sections) throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            threads[i] = Thread.ofPlatform().start(() -> {
                for (int done = 0; done < sections; done++) section();
            });
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        contend(SECTIONS_EACH / 3);
        long start = System.nanoTime();
        contend(SECTIONS_EACH);
        double micros = (System.nanoTime() - start) / 1e3;
        System.out.println("checksum " + state);
        System.err.println("metric section " + micros / (THREADS * SECTIONS_EACH) + " us/op");
    }
}
