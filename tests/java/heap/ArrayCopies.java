// modes: default interpreter eager stress colored
// System.arraycopy: every overlap of every element size, each failure's message, and what a failed copy leaves behind.
import java.lang.reflect.Array;
import java.util.Arrays;

public class ArrayCopies {
    static void attempt(Object source, int sourceIndex, Object target, int targetIndex, int length) {
        try {
            System.arraycopy(source, sourceIndex, target, targetIndex, length);
            System.out.println("copied");
        } catch (RuntimeException e) {
            System.out.println(e);
        }
    }

    static void overlaps(Class<?> element) {
        int size = 90;
        Object original = Array.newInstance(element, size), array = Array.newInstance(element, size);
        for (int i = 0; i < size; i++) Array.set(original, i, (byte) i);
        for (int length = 0; length <= 70; length += 1 + length / 12) {
            for (int to = 0; to <= 20; to += 1 + to % 3) {
                System.arraycopy(original, 0, array, 0, size);
                System.arraycopy(array, 10, array, to, length);
                for (int i = 0; i < size; i++) {
                    int expected = i >= to && i < to + length ? i - to + 10 : i;
                    assert ((Number) Array.get(array, i)).intValue() == expected : element + " " + length + " to " + to;
                }
            }
        }
    }

    public static void main(String[] args) {
        for (Class<?> element : new Class<?>[] {byte.class, short.class, float.class, long.class, Object.class}) {
            overlaps(element);
        }
        attempt(null, 0, "", 0, 0);
        attempt("", 0, null, 0, 0);
        attempt("", 0, "", 0, 0);
        attempt(new int[1], 0, "", 0, 0);
        attempt(new String[1], 0, 1, 0, 0);
        attempt(new int[1], -1, new long[1], 0, 0);
        attempt(new boolean[1], 0, new byte[1], 0, 1);
        attempt(new int[1], 0, new Object[1], 0, 0);
        attempt(new int[1][], 0, new int[1], 0, 0);
        for (Object[] pair : new Object[][] {{new char[5], new char[3]}, {new String[5], new Object[3]}}) {
            attempt(pair[0], -1, pair[1], -2, -3);
            attempt(pair[0], 0, pair[1], -2, -3);
            attempt(pair[0], 0, pair[1], 0, -3);
            attempt(pair[0], 3, pair[1], 1, 3);
            attempt(pair[0], 0, pair[1], 1, 3);
            attempt(pair[0], Integer.MAX_VALUE, pair[1], 0, Integer.MAX_VALUE);
            attempt(pair[0], 5, pair[1], 3, 0);
            attempt(pair[0], 6, pair[1], 3, 0);
        }
        String[] partial = {"a", "b", "c", "d"};
        attempt(new Object[] {"x", null, 3, "y"}, 0, partial, 0, 4);
        System.out.println(Arrays.toString(partial));
        attempt(new Integer[] {null}, 0, partial, 0, 1);
        attempt(new Integer[] {1}, 0, partial, 0, 1);
        attempt(new int[][] {{1}}, 0, new long[1][], 0, 1);
        attempt(new Object[] {new int[0]}, 0, new Cloneable[1], 0, 1);
    }
}
