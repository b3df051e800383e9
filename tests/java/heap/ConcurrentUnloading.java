// flags: -Xmx64m -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyMarking -Xlog:gc,class*:file=gc.log
// modes: default interpreter eager tsan
// Marking cycles alone unload classes, also those that profiles, inline caches and compiled code have met.
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

public class ConcurrentUnloading {
    static final int ROUNDS = 20, CALLS = 3000;

    public static class Guest implements IntSupplier {
        static int calls;

        @Override public int getAsInt() { return ++calls; }
    }

    static class Host extends ClassLoader {
        Host() { super(null); }

        Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
    }

    static byte[] bytes;
    static IntSupplier held;

    static int call(IntSupplier guest) { return guest.getAsInt(); }

    static WeakReference<Class<?>> holdNewGuest(boolean isHidden) throws Exception {
        Class<?> type = isHidden ? MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass() : new Host().define();
        held = (IntSupplier) type.getConstructor().newInstance();
        return new WeakReference<>(type);
    }

    // A new class may lie where a dead one did, and must not be taken for it.
    static void callHeld(int callsSoFar) {
        for (int i = 1; i <= CALLS; i++) assert call(held) == callsSoFar + i;
    }

    public static void main(String[] args) throws Exception {
        try (InputStream in = Guest.class.getResourceAsStream("ConcurrentUnloading$Guest.class")) {
            bytes = in.readAllBytes();
        }
        for (int round = 0; round < ROUNDS; round++) {
            WeakReference<Class<?>> type = holdNewGuest(round % 2 == 1);
            callHeld(0);
            System.gc();
            assert !type.refersTo(null);
            callHeld(CALLS);
            held = null;
            // A compilation that is under way holds its classes.
            for (int i = 0; i < 100 && !type.refersTo(null); i++) System.gc();
            assert type.refersTo(null);
        }
        System.gc();
        String log = Files.readString(Path.of("gc.log"));
        assert !log.contains("Pause Full") : log;
        assert log.lines().filter(line -> line.contains("unloading class ConcurrentUnloading$Guest")).count() == ROUNDS : log;
    }
}
