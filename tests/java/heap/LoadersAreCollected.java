// flags: -Xmx32m -XX:MaxMetaspaceSize=24m
// modes: default interpreter eager stress colored
// A loader lives while an instance, a class or a running method of its own does, and its statics die with it.
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.util.function.IntSupplier;

public class LoadersAreCollected {
    public static class Guest implements IntSupplier {
        static final int[] BALLAST = new int[100_000];

        @Override public int getAsInt() { return ++BALLAST[99_999]; }

        public static Runnable collecting() {
            return () -> {
                System.gc();
                if (++BALLAST[0] != 1) throw new AssertionError();
            };
        }
    }

    static class Host extends ClassLoader {
        Host() { super(null); }

        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static byte[] bytes;
    static Object held;

    static IntSupplier newGuest() throws Exception {
        return (IntSupplier) new Host().define(bytes).getConstructor().newInstance();
    }

    static WeakReference<ClassLoader> hold(boolean onlyClass) throws Exception {
        Object guest = newGuest();
        held = onlyClass ? guest.getClass().arrayType() : guest;
        return new WeakReference<>(guest.getClass().getClassLoader());
    }

    public static void main(String[] args) throws Exception {
        try (InputStream in = Guest.class.getResourceAsStream("LoadersAreCollected$Guest.class")) {
            bytes = in.readAllBytes();
        }
        for (boolean onlyClass : new boolean[] {false, true}) {
            WeakReference<ClassLoader> loader = hold(onlyClass);
            System.gc();
            assert !loader.refersTo(null);
            held = null;
            for (int i = 0; i < 5 && !loader.refersTo(null); i++) System.gc();
            assert loader.refersTo(null);
        }
        ((Runnable) new Host().define(bytes).getMethod("collecting").invoke(null)).run();

        // Five times the heap, in static fields.
        IntSupplier survivor = newGuest();
        for (int i = 1; i <= 400; i++) {
            assert newGuest().getAsInt() == 1;
            assert survivor.getAsInt() == i;
        }
    }
}
