// Loops that are vectorised give what the same expressions give one at a time, for the values where instructions and
// Java differ. A handler that ignores its exception is reached without one.
// modes: eager guards
public class VectorCorners {
    static final float[] CORNERS = {0f, -0f, Float.NaN, 1.5f, -2.5f, 3e9f, -3e9f, Float.POSITIVE_INFINITY, Float.MIN_VALUE};
    static final int LENGTH = CORNERS.length * CORNERS.length;

    static void extremes(float[] a, float[] b, float[] least, float[] most) {
        for (int i = 0; i < LENGTH; i++) least[i] = Math.min(a[i], -b[i]);
        for (int i = 0; i < LENGTH; i++) most[i] = Math.max(Math.abs(a[i]), b[i]);
    }

    static int convertAndCount(float[] a, float[] b, int[] whole) {
        for (int i = 0; i < LENGTH; i++) whole[i] = (int) a[i] + (int) (float) i;
        int count = 0;
        for (int i = 0; i < LENGTH; i++) if (!(a[i] < b[i])) count++;
        return count;
    }

    static int lengthOr(Object[] things, int index) {
        try {
            return ((String) things[index]).length();
        } catch (ClassCastException e) {
            return e.getMessage().isEmpty() ? 0 : -1;
        } catch (NullPointerException | IndexOutOfBoundsException ignored) {
            return -2;
        }
    }

    public static void main(String[] args) {
        float[] a = new float[LENGTH], b = new float[LENGTH], least = new float[LENGTH], most = new float[LENGTH];
        int[] whole = new int[LENGTH];
        int notLess = 0;
        for (int i = 0; i < LENGTH; i++) {
            a[i] = CORNERS[i / CORNERS.length];
            b[i] = CORNERS[i % CORNERS.length];
            if (!(a[i] < b[i])) notLess++;
        }
        Object[] things = {"four", 1, null};
        for (int round = 0; round < 600; round++) {
            extremes(a, b, least, most);
            assert convertAndCount(a, b, whole) == notLess;
            assert lengthOr(things, round % 4) == new int[] {4, -1, -2, -2}[round % 4];
            for (int i = 0; i < LENGTH; i++) {
                assert Float.compare(least[i], Math.min(a[i], -b[i])) == 0 : i;
                assert Float.compare(most[i], Math.max(Math.abs(a[i]), b[i])) == 0 : i;
                assert whole[i] == (int) a[i] + i : i;
            }
        }
    }
}
