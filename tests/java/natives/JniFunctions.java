// modes: default interpreter eager stress cycles colored
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Supplier;

/** The JNI function table and calls of native methods, with JniFunctions.cpp. */
public class JniFunctions {
    static class Base implements Supplier<String> {
        String label;

        Base(String label) { this.label = label; }
        @Override public String get() { return label; }

        boolean ownBoolean;
        static boolean sharedBoolean;
        boolean echo(boolean a, boolean b) { return a; }
        static boolean same(boolean a) { return a; }

        byte ownByte;
        static byte sharedByte;
        byte echo(byte a, byte b) { return a; }
        static byte same(byte a) { return a; }

        char ownChar;
        static char sharedChar;
        char echo(char a, char b) { return a; }
        static char same(char a) { return a; }

        short ownShort;
        static short sharedShort;
        short echo(short a, short b) { return a; }
        static short same(short a) { return a; }

        int ownInt;
        static int sharedInt;
        int echo(int a, int b) { return a; }
        static int same(int a) { return a; }

        long ownLong;
        static long sharedLong;
        long echo(long a, long b) { return a; }
        static long same(long a) { return a; }

        float ownFloat;
        static float sharedFloat;
        float echo(float a, float b) { return a; }
        static float same(float a) { return a; }

        double ownDouble;
        static double sharedDouble;
        double echo(double a, double b) { return a; }
        static double same(double a) { return a; }

        static Object noted;
        Object echo(Object a, Object b) { return a; }
        static Object same(Object a) { return a; }
        void note(Object a, Object b) { noted = a; }
        static void note(Object a) { noted = a; }
    }

    static class Derived extends Base {
        Derived() { super("derived"); }
        @Override boolean echo(boolean a, boolean b) { return b; }
        @Override byte echo(byte a, byte b) { return b; }
        @Override char echo(char a, char b) { return b; }
        @Override short echo(short a, short b) { return b; }
        @Override int echo(int a, int b) { return b; }
        @Override long echo(long a, long b) { return b; }
        @Override float echo(float a, float b) { return b; }
        @Override double echo(double a, double b) { return b; }
        @Override Object echo(Object a, Object b) { return b; }
        @Override void note(Object a, Object b) { noted = b; }
    }

    /** Defined a second time, in a loader of its own. */
    public static class Defined {
        @SuppressWarnings("restricted")
        public static void load(String library) { System.load(library); }
    }

    static native int failures();
    static native void watchTable();
    static native void checkAllWereCalled();
    static native void checkPrimitives(Derived object);
    static native void checkObjects();
    static native void checkObjectAndVoidCalls(Derived object);
    static native void checkFailedLookups();
    static native void checkStrings();
    static native void checkReferences(String argument);
    static native void checkPendingExceptionSurvives(Object lock, int[] array) throws IOException;
    static native Object rethrow(Runnable action);
    static native void describe(Throwable exception);
    static native void lock(Object object);
    static native void unlock(Object object);
    synchronized native boolean ownsItself();
    static native void fillWhileCritical(long[] array, ByteBuffer flag);
    static native ByteBuffer wrapMemory(ByteBuffer heapBuffer);
    static native Class<?> define(ClassLoader loader, byte[] file);
    static native boolean isVirtual(Thread thread);
    static native void setRegistered(boolean wanted);
    static native int registered(int value);
    static native String spill(byte b, double d1, char c, float f1, short s, double d2, long l, float f2, Object text,
            double d3, boolean z, float f3, int i, double d4, Object none, float f4, double d5, float f5, byte last);
    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native float half(float value);
    static native double half(double value);
    static native int odd_name$();
    static native void recurse();
    static native void runOnNativeThread(Runnable action);

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("JniFunctions");
        assert half(Double.MIN_NORMAL) > 0;
        watchTable();
        Derived object = new Derived();
        checkPrimitives(object);
        assert object.ownBoolean && object.ownByte == -128 && object.ownChar == 0xfffe && object.ownDouble == -2.25;
        assert Base.sharedLong == 13 && Base.sharedFloat == 3e30f;
        checkObjects();
        checkObjectAndVoidCalls(object);
        checkFailedLookups();
        checkStrings();
        checkReferences("argument");
        // Often enough for the methods to get their stubs.
        for (int i = 0; i < 1000; i++) callingConvention();
        exceptions();
        monitors();
        pinning();
        linking();
        unloading();
        threads();
        assert StandardCharsets.US_ASCII.decode(wrapMemory(ByteBuffer.allocate(1))).toString().equals("direct");
        checkAllWereCalled();
        assert failures() == 0;
    }

    static <T extends Throwable> T thrown(Class<T> type, Runnable action) {
        try {
            action.run();
        } catch (Throwable t) {
            return type.cast(t);
        }
        throw new AssertionError("expected " + type);
    }

    static void callingConvention() {
        String line = spill((byte) -1, 1, (char) 0xffff, 6, (short) -3, 2, 1L << 40, 7, "text", 3, true, 8, -5, 4, null,
                9, 5, 10, (byte) -7);
        assert line.equals("-1 65535 -3 1099511627776 text 1 -5 1 -7|1 2 3 4 5|6 7 8 9 10") : line;
        assert !asBoolean(0x7700) && asBoolean(2);
        assert asByte(0x1234_80) == -128 && asChar(-1) == 0xffff && asShort(0x77_8000) == Short.MIN_VALUE;
        assert half(3f) == 1.5f && half(5d) == 2.5 && odd_name$() == 5;
    }

    static void exceptions() {
        int[] array = new int[1];
        try {
            checkPendingExceptionSurvives(new Object(), array);
            assert false;
        } catch (IOException e) {
            assert e.getMessage().equals("kept") && array[0] == 42 && e.getStackTrace()[0].isNativeMethod();
        }
        RuntimeException original = new IllegalStateException();
        assert thrown(RuntimeException.class, () -> rethrow(() -> { throw original; })) == original;
        describe(new Throwable() {
            @Override public void printStackTrace() { array[0] = 7; }
        });
        assert array[0] == 7;
        thrown(StackOverflowError.class, JniFunctions::recurse);
    }

    static void monitors() {
        Object first = new Object(), second = new Object();
        lock(first);
        lock(second);
        unlock(first);
        assert !Thread.holdsLock(first) && Thread.holdsLock(second);
        unlock(second);
        JniFunctions receiver = new JniFunctions();
        assert receiver.ownsItself() && !Thread.holdsLock(receiver);
    }

    static void pinning() throws InterruptedException {
        VarHandle word = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
        ByteBuffer flag = ByteBuffer.allocateDirect(4);
        long[] array = new long[2];
        Thread critical = new Thread(() -> fillWhileCritical(array, flag));
        critical.start();
        while ((int) word.getVolatile(flag, 0) != 1) Thread.yield();
        System.gc();
        word.setVolatile(flag, 0, 2);
        critical.join();
        assert array[0] == 1 && array[1] == 2;
    }

    static void linking() {
        String message = thrown(UnsatisfiedLinkError.class, () -> registered(1)).getMessage();
        assert message.equals("'int JniFunctions.registered(int)'") : message;
        setRegistered(true);
        assert registered(21) == 42;
        setRegistered(false);
        thrown(UnsatisfiedLinkError.class, () -> registered(1));
        thrown(UnsatisfiedLinkError.class, () -> System.load(System.getProperty("java.home") + "/lib/jvm.cfg"));
    }

    static void loadInNewLoader(Path library) throws Exception {
        ClassLoader loader = new ClassLoader(JniFunctions.class.getClassLoader()) {};
        try (var file = JniFunctions.class.getResourceAsStream("JniFunctions$Defined.class")) {
            Class<?> defined = define(loader, file.readAllBytes());
            defined.getMethod("load", String.class).invoke(null, library.toString());
            assert isMapped(library) && defined.getClassLoader() == loader;
        }
    }

    static boolean isMapped(Path library) throws IOException {
        return Files.readString(Path.of("/proc/self/maps")).contains(library.getFileName().toString());
    }

    /** A library goes when its loader does. */
    static void unloading() throws Exception {
        Path original = Path.of(System.getProperty("java.library.path"), System.mapLibraryName("JniFunctions"));
        Path copy = Files.copy(original, Path.of("libUnloaded.so").toAbsolutePath(), StandardCopyOption.REPLACE_EXISTING);
        loadInNewLoader(copy);
        while (isMapped(copy)) System.gc();
        assert Boolean.getBoolean("unloaded");
        Files.delete(copy);
    }

    static void threads() {
        assert !isVirtual(Thread.currentThread()) && !isVirtual(null) && isVirtual(Thread.ofVirtual().unstarted(() -> {}));
        Thread[] seen = new Thread[1];
        runOnNativeThread(() -> seen[0] = Thread.currentThread());
        assert seen[0].getName().equals("attached") && seen[0].isDaemon() && !seen[0].isAlive();
    }
}
