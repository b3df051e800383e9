// Objects that the compiler does without keep their identity, their fields and their locks, whether they escape late
// or the code deoptimises.
// modes: eager guards
public class EliminatedObjects {
    record Point(int x, long y) {
        Point moved(int by) { return new Point(x + by, y - by); }
    }

    static final class Cell implements Cloneable {
        int value;
        Object other;

        Cell(int value, Object other) {
            this.value = value;
            this.other = other;
        }

        @Override public Cell clone() {
            try {
                return (Cell) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final Point ORIGIN = new Point(0, 0);
    static Object escaped;

    static Point walk(int steps) {
        Point point = ORIGIN;
        for (int i = 0; i < steps; i++) point = point.moved(i);
        return point;
    }

    static int largest(int[] values, int floor) {
        Cell best = null;
        for (int value : values) {
            Cell candidate = value > floor ? new Cell(value, null) : null;
            if (candidate != null && (best == null || candidate.value > best.value)) best = candidate;
        }
        return best == null ? -1 : best.value;
    }

    static int publishRarely(int i) {
        Cell inner = new Cell(i, null), outer = new Cell(i + 1, inner);
        if (i % 16 == 0) {
            escaped = outer;
            ((Cell) ((Cell) escaped).other).value += 100;
            return inner.value + (escaped == outer ? 1 : 0);
        }
        outer.value++;
        return inner.value + outer.value;
    }

    static boolean changesThroughEitherName(int i) {
        Cell first = new Cell(1, null), chosen = i % 2 == 0 ? first : new Cell(2, null);
        chosen.value += 10;
        return first.value == 11;
    }

    static boolean isCached(int value) {
        Integer box = value;
        if (value % 32 == 0) escaped = box;
        return box == Integer.valueOf(value);
    }

    static long sumBoxed(int count) {
        Long sum = 0L;
        for (int i = 0; i < count; i++) sum += 50;
        return sum;
    }

    static boolean holdsLockWhenPublished(int i) {
        Cell cell = new Cell(i, null);
        synchronized (cell) {
            return i % 8 != 0 || Thread.holdsLock(escaped = cell);
        }
    }

    // The two blocks become one, which the failing division must leave.
    static int divideBetweenLocks(Cell cell, int divisor) {
        synchronized (cell) { cell.value = 60; }
        int quotient = 60 / divisor;
        synchronized (cell) { return cell.value + quotient; }
    }

    static long changeCopies(int i) {
        boolean[] flags = {true, false};
        boolean[] otherFlags = flags.clone();
        otherFlags[1] = true;
        Cell cell = new Cell(i, flags), other = cell.clone();
        other.value++;
        return flags[1] || !otherFlags[0] || other.other != flags ? -1 : cell.value + other.value;
    }

    static Cell chain(int length) { return length == 0 ? null : new Cell(length, chain(length - 1)); }

    public static void main(String[] args) {
        int[] values = {3, 9, 4, 7};
        Cell shared = new Cell(0, null);
        for (int i = 0; i < 4_000; i++) {
            int n = i % 7;
            Point point = walk(n);
            assert (point == ORIGIN) == (n == 0) && point.x() == n * (n - 1) / 2 && point.y() == -point.x() : point;
            assert largest(values, i % 11) == (i % 11 < 9 ? 9 : -1) : i;
            assert publishRarely(i) == (i % 16 == 0 ? i + 101 : 2 * i + 2) : i;
            assert changesThroughEitherName(i) == (i % 2 == 0) : i;
            int small = i % 2 * 1000 + i % 96;
            assert isCached(small) == (small < 128) && (small % 32 != 0 || escaped.equals(small)) : i;
            assert sumBoxed(n) == 50 * n && holdsLockWhenPublished(i) && divideBetweenLocks(shared, 6) == 70 : i;
            assert ((Cell) chain(3).other).value == 2 && changeCopies(i) == 2 * i + 1;
        }
        try {
            throw new AssertionError(divideBetweenLocks(shared, 0));
        } catch (ArithmeticException expected) {
            assert !Thread.holdsLock(shared);
        }
    }
}
