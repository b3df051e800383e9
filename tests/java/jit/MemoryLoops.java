import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Semaphore;

// Vector loops over memory outside the heap respect overlaps, byte order and the closing of their arena. Clones have
// the class of their original, whichever that is.
// modes: eager guards
public class MemoryLoops {
    static final int LENGTH = 100;

    static class Base implements Cloneable {
        long number;

        Base copy() throws CloneNotSupportedException {
            return (Base) clone();
        }
    }

    static class Derived extends Base {
        Object more;
    }

    static void halve(MemorySegment from, MemorySegment to) {
        for (long i = 0; i < LENGTH; i++) to.setAtIndex(JAVA_DOUBLE, i, from.getAtIndex(JAVA_DOUBLE, i) / 2 + 1);
    }

    static long fillAndSum(ByteBuffer buffer, long factor) {
        for (int i = 8 * LENGTH - 8; i >= 0; i -= 8) buffer.putLong(i, i * factor >> 3);
        long sum = 0;
        for (int i = 0; i + 4 <= 8 * LENGTH; i += 4) sum += buffer.getInt(i);
        return sum;
    }

    static void count(MemorySegment segment) {
        long length = segment.byteSize() / 4;
        for (long i = 0; i < length; i++) segment.setAtIndex(JAVA_INT, i, (int) i);
    }

    static void checkOverlap(MemorySegment memory, int distance) {
        double[] expected = new double[LENGTH + 16];
        Arrays.setAll(expected, i -> i * i);
        memory.copyFrom(MemorySegment.ofArray(expected));
        halve(memory.asSlice(8 * 8), memory.asSlice(8 * (8 + distance)));
        for (int i = 8; i < 8 + LENGTH; i++) expected[i + distance] = expected[i] / 2 + 1;
        assert Arrays.equals(memory.toArray(JAVA_DOUBLE), expected) : distance;
    }

    static void checkHalves(ByteBuffer buffer, long factor) {
        long sum = fillAndSum(buffer, factor);
        for (int i = 0; i < LENGTH; i++) {
            long value = 8 * i * factor >> 3;
            assert buffer.getLong(8 * i) == value : i;
            sum -= (value >> 32) + (int) value;
        }
        assert sum == 0;
    }

    /** The segment is large enough to be unmapped, so that a late store would crash. */
    static void closeWhileInUse() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(40 << 20, 8);
        Semaphore started = new Semaphore(0);
        boolean[] wasRefused = {false};
        Thread user = Thread.ofPlatform().start(() -> {
            for (int round = 0; round < 300; round++) count(segment.asSlice(0, 4 * LENGTH));
            started.release();
            try {
                while (true) count(segment);
            } catch (IllegalStateException e) {
                wasRefused[0] = true;
            }
        });
        started.acquire();
        while (segment.getAtIndex(JAVA_INT, 100_000) == 0) Thread.yield();
        arena.close();
        user.join();
        assert wasRefused[0];
    }

    public static void main(String[] args) throws Exception {
        MemorySegment memory = Arena.ofAuto().allocate(8 * (LENGTH + 16), 8);
        ByteBuffer buffer = ByteBuffer.allocateDirect(8 * LENGTH);
        for (int round = 0; round < 300; round++) {
            checkOverlap(memory, round % 17 - 8);
            checkHalves(buffer, round * 0x9e3779b97f4a7c15L);
            Base original = round % 2 == 0 ? new Base() : new Derived();
            original.number = round;
            if (original instanceof Derived derived) derived.more = buffer;
            Base copy = original.copy();
            assert copy != original && copy.getClass() == original.getClass() && copy.number == round;
            assert !(copy instanceof Derived derived) || derived.more == buffer;
        }
        closeWhileInUse();
    }
}
