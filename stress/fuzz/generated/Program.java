package generated;

import driver.Inputs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The fields and classes that generated programs use. Each program gets a fresh copy. */
public abstract class Program extends Inputs {
    static final class Signal extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int value;

        Signal(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    static final class Cell implements Cloneable {
        int i;
        long j;
        byte b;
        char c;
        double d;
        volatile int v;
        Cell next;

        Cell(int i, Cell next) {
            this.i = i;
            this.next = next;
        }

        synchronized int bump(int by) {
            return i += by;
        }

        Cell copy() {
            try {
                return (Cell) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }

        long hash() {
            return (((i * 31L + j) * 31 + b) * 31 + c) * 31 + Double.hashCode(d) + v
                + (next == null ? 1 : next.i + next.j);
        }
    }

    record Pair(int first, long second) {}

    interface Scaler {
        int scale(int x);

        default int twice(int x) {
            return scale(scale(x));
        }
    }

    /** Its subclasses are loaded only when {@link #of} first makes one. */
    static class Shape implements Scaler {
        int size;

        /** The casts through Object keep the verifier from loading them. */
        static Shape of(int kind, int size) {
            Shape shape = switch (kind & 7) {
                case 1 -> (Shape) (Object) new Ring();
                case 2 -> (Shape) (Object) new Wedge();
                case 3 -> (Shape) (Object) new Spike();
                default -> new Shape();
            };
            shape.size = size;
            return shape;
        }

        int area(int x) {
            return size + x;
        }

        void touch(Cell cell) {}

        @Override
        public int scale(int x) {
            return x * 3;
        }
    }

    static class Ring extends Shape {
        Cell kept;

        @Override
        int area(int x) {
            return size++ ^ x + (kept == null ? 0 : kept.i);
        }

        @Override
        void touch(Cell cell) {
            kept = cell;
        }
    }

    static class Wedge extends Shape {
        @Override
        public int scale(int x) {
            return x - size;
        }

        @Override
        void touch(Cell cell) {
            cell.i -= size;
        }
    }

    static final class Spike extends Wedge {
        @Override
        int area(int x) {
            if ((x & 15) == 3) throw new Signal(x);
            return -x;
        }

        @Override
        public int twice(int x) {
            return x;
        }
    }

    static final class Views {
        static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

        private Views() {}
    }

    static int sharedInt;
    static long sharedLong;
    static double sharedDouble;

    Shape shape;
    Cell cell;
    Cell escaped;
    int[] escapedArray;
    Object escapedBox;
    /** An array of Rings when {@link #rare}, so that stores can fail. */
    Shape[] shapes;

    private MemorySegment heapMemory, rawMemory;

    protected Program() {}

    /** Like the arrays, the two may overlap or be short. They may also be misaligned. */
    MemorySegment segment(boolean isOnHeap, int which) {
        final int most = 2048;
        if (heapMemory == null) {
            byte[] bytes = new byte[2 * most];
            new java.util.Random(1).nextBytes(bytes);
            heapMemory = MemorySegment.ofArray(bytes);
            rawMemory = Arena.ofAuto().allocate(bytes.length, 8).copyFrom(heapMemory);
        }
        long start = which == 0 ? 64 : arrays[0] != arrays[1] ? most : 64 + (noise % 9) * (coin ? 8 : step & 3);
        long size = rare && coin ? Math.min(most, (n & 255) * (1 + (noise & 7))) : most;
        return (isOnHeap ? heapMemory : rawMemory).asSlice(start, size);
    }

    @Override
    protected void prepare() {
        shape = Shape.of(kind, n);
        shapes = rare && kind != 0 ? (Shape[]) (Object) new Ring[4] : new Shape[] {shape, shape, shape, shape};
        cell = lacksCell ? null : coin && escaped != null ? escaped : new Cell(low, null);
        sharedDouble = n;
    }

    @Override
    protected long leftovers() {
        long hash = (sharedInt * 31L + sharedLong) * 31 + Double.hashCode(sharedDouble) + shape.size;
        if (cell != null) hash = hash * 31 + cell.hash() + (Thread.holdsLock(cell) ? 1 : 0);
        if (escaped != null) hash = hash * 31 + escaped.hash() + (Thread.holdsLock(escaped) ? 1 : 0);
        if (heapMemory != null) {
            hash = hash * 31 + java.util.Arrays.hashCode(heapMemory.toArray(ValueLayout.JAVA_BYTE));
            hash = hash * 31 + java.util.Arrays.hashCode(rawMemory.toArray(ValueLayout.JAVA_BYTE));
        }
        if (escapedArray != null) hash = hash * 31 + java.util.Arrays.hashCode(escapedArray);
        return escapedBox == null ? hash : hash * 31 + escapedBox.hashCode();
    }
}
