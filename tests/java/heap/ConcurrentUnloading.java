// flags: -Xmx64m -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyMarking -Xlog:gc,class+unload:file=gc.log
// modes: default interpreter eager tsan
// Marking cycles alone unload classes, also those that profiles, inline caches and compiled code have met.
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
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
    static Object[] ballast;  // Makes a marking take a while.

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

    static long unloadedGuests() throws Exception {
        String log = Files.readString(Path.of("gc.log"));
        assert !log.contains("Pause Full") : log;
        return log.lines().filter(line -> line.contains("unloading class ConcurrentUnloading$Guest")).count();
    }

    static int callAndLinger(IntSupplier supplier, long nanos) {
        int result = supplier.getAsInt();
        LockSupport.parkNanos(nanos);
        return result;
    }

    static void callBoth(IntSupplier resident) {
        for (int i = 1; i <= CALLS / 3; i++) assert callAndLinger(held, 1) == i && callAndLinger(resident, 1) == -1;
    }

    // The method is compiled for two classes, and one of them dies. A frame that begins during the marking outlasts it.
    static void enterCodeThatKnowsADeadClass() throws Exception {
        IntSupplier resident = () -> -1;
        long unloaded = unloadedGuests();
        holdNewGuest(false);
        callBoth(resident);
        System.gc();
        held = null;
        Thread collector = Thread.ofPlatform().start(System::gc);
        while (collector.isAlive() && !Files.readString(Path.of("gc.log")).stripTrailing().endsWith("Mark Cycle"))
            Thread.onSpinWait();
        while (collector.isAlive()) assert callAndLinger(resident, 100_000_000) == -1;
        awaitUnloading(unloaded + 1);
    }

    // A compilation holds its classes, and may take one from a profile after its references have been cleared.
    static void awaitUnloading(long total) throws Exception {
        for (int i = 0; i < 1000 && unloadedGuests() < total; i++) System.gc();
        assert unloadedGuests() == total;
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
            awaitUnloading(round + 1);
            assert type.refersTo(null);
        }
        for (int i = 0; i < 200_000; i++) ballast = new Object[] {ballast};
        enterCodeThatKnowsADeadClass();
    }
}
