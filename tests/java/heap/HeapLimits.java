// flags: -Xms8m -Xmx64m
// modes: default interpreter
// The heap grows by need, is usable almost to its limit in small objects or in one array, and shrinks when asked.
public class HeapLimits {
    static final int MIB = 1 << 20;
    static final Runtime RUNTIME = Runtime.getRuntime();
    static Object held;

    static long used() { return RUNTIME.totalMemory() - RUNTIME.freeMemory(); }

    static long fill() {
        long bytes = 0;
        try {
            for (;; bytes += 1000) held = new Object[] {held, new byte[1000]};
        } catch (OutOfMemoryError e) {
            held = null;
            assert e.getMessage().equals("Java heap space") : e;
            return bytes;
        }
    }

    public static void main(String[] args) {
        assert RUNTIME.maxMemory() == 64 * MIB : RUNTIME.maxMemory();
        assert RUNTIME.totalMemory() == 8 * MIB : RUNTIME.totalMemory();
        long filled = fill();
        assert filled > 56 * MIB : filled;

        held = new byte[56 * MIB];
        assert used() >= 56 * MIB && RUNTIME.totalMemory() <= RUNTIME.maxMemory();
        held = null;
        System.gc();
        assert used() < 4 * MIB : used();
        assert RUNTIME.totalMemory() <= 32 * MIB : RUNTIME.totalMemory();
    }
}
