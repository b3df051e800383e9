// Threads that load, define and initialise the same classes at once agree on the outcome.
// modes: default interpreter stress cycles colored tsan tsan_colored
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

public class ParallelLoading {
    static final int THREADS = 4;
    static final String SUBJECT = "ParallelLoading$Subject";
    public static final AtomicInteger initializations = new AtomicInteger();

    public static class Subject {
        static { initializations.incrementAndGet(); }
    }

    static List<Object> race(Callable<Object> action) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        List<FutureTask<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            tasks.add(new FutureTask<>(() -> { start.await(); return action.call(); }));
            new Thread(tasks.get(i)).start();
        }
        List<Object> results = new ArrayList<>();
        for (FutureTask<Object> task : tasks) results.add(task.get());
        return results;
    }

    static void expectAgreement(Callable<Object> action) throws Exception {
        List<Object> results = race(action);
        assert new HashSet<>(results).size() == 1 : results;
    }

    static byte[] subjectBytes() {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(SUBJECT + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    // Takes no lock of its own, and never looks whether it has the class already.
    static class Serial extends ClassLoader {
        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            assert Thread.holdsLock(this);
            byte[] bytes = subjectBytes();
            return name.equals(SUBJECT) ? defineClass(name, bytes, 0, bytes.length) : super.loadClass(name);
        }
    }

    // The barrier opens only if the VM lets every thread into loadClass together. They then all define the class.
    static class Parallel extends ClassLoader {
        static { registerAsParallelCapable(); }
        final CyclicBarrier inside = new CyclicBarrier(THREADS);
        final AtomicInteger duplicates = new AtomicInteger();

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (!name.equals(SUBJECT)) return super.loadClass(name);
            byte[] bytes = subjectBytes();
            try {
                inside.await();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (LinkageError e) {
                duplicates.incrementAndGet();
                return findLoadedClass(name);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int round = 1; round <= 10; round++) {
            Serial serial = new Serial();
            expectAgreement(() -> Class.forName(SUBJECT, true, serial).arrayType().arrayType());
            Parallel parallel = new Parallel();
            expectAgreement(() -> Class.forName(SUBJECT, true, parallel));
            assert parallel.duplicates.get() == THREADS - 1 : parallel.duplicates;
            assert initializations.get() == 2 * round : initializations;
        }
        for (String name : List.of("java.util.concurrent.ConcurrentSkipListMap", "java.util.concurrent.LinkedTransferQueue",
                "java.time.chrono.JapaneseDate", "java.util.logging.FileHandler", "[[Ljava.util.jar.JarOutputStream;")) {
            expectAgreement(() -> Class.forName(name, false, null));
        }
    }
}
