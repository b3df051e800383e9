// Small loops, of kinds that Weft has compiled worse than HotSpot. An op is one element or one call.
// flags: -Xms256m -Xmx256m

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.LongSupplier;

public class Kernels {
    static final int SIZE = 4096;
    static final long WARM_UP_NANOS = 200_000_000, TIMED_NANOS = 50_000_000;

    static final Random RANDOM = new Random(1);
    static final int[] INTS = RANDOM.ints(SIZE).toArray(), SHIFTS = RANDOM.ints(SIZE, 0, 32).toArray();
    static final long[] LONGS = RANDOM.longs(SIZE).toArray();
    static final int[] RESULTS = new int[SIZE];
    static final byte[] BYTES = new byte[SIZE], DECODED = new byte[SIZE];
    static final float[] FLOATS = new float[SIZE];
    static final short[] HALVES = new short[SIZE];
    static final String[] WORDS = new String[SIZE];
    static final byte[] ENCODED;
    static byte[] lastCopy;

    static final MemoryLayout ENTRY =
            MemoryLayout.structLayout(JAVA_LONG.withName("key"), JAVA_INT.withName("count"), JAVA_INT);
    static final VarHandle KEY = ENTRY.arrayElementVarHandle(groupElement("key"));
    static final VarHandle COUNT = ENTRY.arrayElementVarHandle(groupElement("count"));
    static final MemorySegment ENTRIES = Arena.global().allocate(ENTRY, SIZE);

    static {
        RANDOM.nextBytes(BYTES);
        ENCODED = Base64.getEncoder().encode(BYTES);
        for (int i = 0; i < SIZE; i++) {
            FLOATS[i] = RANDOM.nextFloat(100);
            WORDS[i] = Long.toString(LONGS[i] >>> 8 + i % 40, 36);
            KEY.set(ENTRIES, 0L, (long) i, LONGS[i]);
            COUNT.set(ENTRIES, 0L, (long) i, INTS[i]);
        }
    }

    static long float16() {
        for (int i = 0; i < SIZE; i++) HALVES[i] = Float.floatToFloat16(FLOATS[i]);
        return HALVES[SIZE / 2];
    }

    static long shortStrings() {
        long sum = 0;
        for (int i = 1; i < SIZE; i++) {
            String word = WORDS[i], other = WORDS[i - 1];
            sum += word.indexOf('e') + word.compareTo(other) + word.indexOf("ab") + (word.equals(other) ? 1 : 0);
        }
        return sum;
    }

    static long structs() {
        long sum = 0;
        for (long i = 0; i < SIZE; i++) sum += (long) KEY.get(ENTRIES, 0L, i) + (int) COUNT.get(ENTRIES, 0L, i);
        return sum;
    }

    static long multiplyExact() {
        long sum = 0;
        for (int i = 0; i < SIZE; i++) sum += Math.multiplyExact((long) INTS[i], LONGS[i] >> 34);
        return sum;
    }

    static long decodeBase64() {
        return Base64.getDecoder().decode(ENCODED, DECODED) + DECODED[SIZE / 2];
    }

    static long smallFill() {
        for (int i = 0; i < SIZE; i++) Arrays.fill(RESULTS, i / 2, i / 2 + SHIFTS[i], i);
        return RESULTS[100];
    }

    static long smallCopy() {
        long sum = 0;
        for (int i = 0; i < SIZE; i++) sum += (lastCopy = Arrays.copyOf(BYTES, 1 + SHIFTS[i]))[0];
        return sum;
    }

    static long variableShifts() {
        for (int i = 0; i < SIZE; i++) RESULTS[i] = INTS[i] >>> SHIFTS[i];
        return RESULTS[SIZE / 2];
    }

    static long longMaximum() {
        long most = Long.MIN_VALUE;
        for (int i = 0; i < SIZE; i++) most = Math.max(most, LONGS[i]);
        return most;
    }

    static long bitCounts() {
        for (int i = 0; i < SIZE; i++) RESULTS[i] = Integer.bitCount(INTS[i]);
        return RESULTS[SIZE / 2];
    }

    static long mixedWidths() {
        for (int i = 0; i < SIZE; i++) RESULTS[i] = BYTES[i] * HALVES[i] + INTS[i];
        return RESULTS[SIZE / 2];
    }

    /** Repeats the kernel, whose result is always the same, and returns the nanoseconds of an op. */
    static double repeat(LongSupplier kernel, long result, long nanos) {
        long start = System.nanoTime(), elapsed, calls = 0;
        do {
            for (int i = 0; i < 50; i++, calls++) {
                if (kernel.getAsLong() != result) throw new AssertionError();
            }
        } while ((elapsed = System.nanoTime() - start) < nanos);
        return (double) elapsed / calls / SIZE;
    }

    static void measure(String name, LongSupplier kernel) {
        long result = kernel.getAsLong();
        repeat(kernel, result, WARM_UP_NANOS);
        System.out.println(name + " checksum " + result);
        System.err.println("metric " + name + " " + repeat(kernel, result, TIMED_NANOS) + " ns/op");
    }

    public static void main(String[] args) {
        measure("float16", Kernels::float16);
        measure("short_strings", Kernels::shortStrings);
        measure("struct_handles", Kernels::structs);
        measure("multiply_exact", Kernels::multiplyExact);
        measure("base64_decode", Kernels::decodeBase64);
        measure("small_fill", Kernels::smallFill);
        measure("small_copy", Kernels::smallCopy);
        measure("variable_shifts", Kernels::variableShifts);
        measure("long_maximum", Kernels::longMaximum);
        measure("bit_counts", Kernels::bitCounts);
        measure("mixed_widths", Kernels::mixedWidths);
    }
}
