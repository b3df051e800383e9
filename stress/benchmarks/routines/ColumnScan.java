// Columns outside the heap are filled, scaled and summed through segments and a direct buffer, by loops with long
// counters and by do loops. Small snapshots of the totals are cloned and copied.
// flags: -Xms256m -Xmx256m

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

public class ColumnScan {
    static final int WARMUP_ROUNDS = 4_000, TIMED_ROUNDS = 6_000, ROWS = 16_384;

    static class Totals implements Cloneable {
        long sum;
        int[] buckets = new int[8];

        Totals snapshot() throws CloneNotSupportedException {
            Totals copy = (Totals) clone();
            copy.buckets = buckets.clone();
            return copy;
        }
    }

    static class NamedTotals extends Totals {
        List<String> names = new ArrayList<>(List.of("quantity", "price", "key"));
    }

    static MemorySegment quantities, prices;
    static ByteBuffer keys;
    static int[] deltas = new int[ROWS];

    static long scanSegments(int seed) {
        long rows = quantities.byteSize() / Integer.BYTES, sum = 0;
        for (long i = 0; i < rows; i++) quantities.setAtIndex(JAVA_INT, i, (int) i ^ seed);
        for (long i = 0; i < rows; i++)
            prices.setAtIndex(JAVA_DOUBLE, i, prices.getAtIndex(JAVA_DOUBLE, i) * 0.5 + seed);
        for (int i = 0; i < rows; i++) sum += quantities.getAtIndex(JAVA_INT, i);
        return sum + (long) prices.getAtIndex(JAVA_DOUBLE, seed % rows);
    }

    static long scanBuffer(int seed) {
        long sum = 0;
        for (int i = 0; i + Long.BYTES <= keys.limit(); i += Long.BYTES) keys.putLong(i, i * 31L + seed);
        for (int i = 0; i < keys.limit(); i += Integer.BYTES) sum += keys.getInt(i);
        int row = 0;
        do {
            sum += deltas[row];
        } while (++row < deltas.length);
        deltas[seed % ROWS] = seed;
        return sum;
    }

    static long round(int seed) throws CloneNotSupportedException {
        NamedTotals named = new NamedTotals();
        Totals totals = seed % 2 == 0 ? named : new Totals();
        totals.sum = scanSegments(seed) + scanBuffer(seed);
        for (int i = 0; i < 500; i++) {
            totals = totals.snapshot();
            totals.buckets[i & 7] += named.names.toArray(new String[0])[i % 3].length();
        }
        return totals.sum + totals.buckets[seed & 7];
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        try (Arena arena = Arena.ofConfined()) {
            quantities = arena.allocate(JAVA_INT, ROWS);
            prices = arena.allocate(JAVA_DOUBLE, ROWS);
            keys = ByteBuffer.allocateDirect(ROWS * Long.BYTES);
            long checksum = 0;
            for (int i = 0; i < WARMUP_ROUNDS; i++) checksum = checksum * 31 + round(i);
            long start = System.nanoTime();
            for (int i = 0; i < TIMED_ROUNDS; i++) checksum = checksum * 31 + round(WARMUP_ROUNDS + i);
            long elapsed = System.nanoTime() - start;
            System.out.println("checksum " + checksum);
            System.err.println("metric time " + elapsed / 1e6 + " ms");
        }
    }
}
