// modes: default
// flags: -XX:CompileThreshold=100
// A method that waits for the compiler does not keep its loader alive. Tomcat's search for leaks would report it.
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class QueuedCompilations {
    public static class Guest implements Runnable {
        static int calls;

        @Override public void run() { calls += String.valueOf(calls).replace('1', '2').toUpperCase().hashCode(); }
    }

    static final class Host extends ClassLoader {
        Runnable newGuest(byte[] bytes) throws Exception {
            return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    // The last calls follow each other far more quickly than the compiler works.
    static List<Reference<?>> flood(byte[] bytes) throws Exception {
        List<Runnable> guests = new ArrayList<>();
        List<Reference<?>> loaders = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
            guests.add(new Host().newGuest(bytes));
            loaders.add(new WeakReference<>(guests.getLast().getClass().getClassLoader()));
        }
        for (int call = 0; call < 110; call++) guests.forEach(Runnable::run);
        return loaders;
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes;
        try (InputStream in = Guest.class.getResourceAsStream("QueuedCompilations$Guest.class")) {
            bytes = in.readAllBytes();
        }
        // Later rounds put their methods where those of the dropped requests were.
        for (int round = 0; round < 3; round++) {
            List<Reference<?>> loaders = flood(bytes);
            System.gc();
            long alive = loaders.stream().filter(loader -> !loader.refersTo(null)).count();
            // The compiler may be at work on one of them, or on a caller that inlines two.
            assert alive <= 2 : alive + " loaders are alive";
        }
    }
}
