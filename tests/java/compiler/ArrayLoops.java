// Loops that can be vectorised, and near misses, give what the same steps give one element at a time.
// Lengths and starts go round every remainder of a vector and across a strip, and the arrays sometimes coincide.
// flags: -Xbatch
// modes: default eager

import java.util.Arrays;
import java.util.Random;

public class ArrayLoops {
    static final class Data {
        byte[] b, c;
        char[] chars;
        int[] i, j;
        long[] l, m;
        float[] f, g;
        double[] d, e;

        Data(long seed, int length, boolean aliased) {
            Random random = new Random(seed);
            random.nextBytes(b = new byte[length]);
            chars = new char[length];
            f = new float[length];
            i = random.ints(length).toArray();
            l = random.longs(length).toArray();
            d = random.doubles(length, -9, 9).toArray();
            for (int k = 0; k < length; k++) {
                chars[k] = (char) random.nextInt();
                f[k] = random.nextFloat();
            }
            c = aliased ? b : b.clone();
            j = aliased ? i : i.clone();
            m = aliased ? l : l.clone();
            g = aliased ? f : f.clone();
            e = aliased ? d : d.clone();
        }

        Object[] arrays() { return new Object[] {b, c, chars, i, j, l, m, f, g, d, e}; }
    }

    interface Kernel { long run(Data data, int from, int to, long start); }

    static final Kernel[] KERNELS = {
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.d[k] += 1.5 * x.e[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.d[k] = Math.sqrt(x.e[k - 1]) / x.e[k + 1]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.d[k] = x.d[k - 1] - x.e[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.f[k + 1] = (x.g[k] - 2) * x.g[k] / 3; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.i[k] = x.j[k] << 35 ^ x.j[k] >> 3 | x.j[k] >>> 30; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.i[k] = Math.abs(x.b[k]) * x.chars[k] - 7; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.i[k] = k; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.l[k] = (x.m[k - 1] << 9 | x.m[k] >>> 7) - x.i[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.l[k] = x.i[k] + x.j[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.b[k] = (byte) (x.c[k + 1] + 200 ^ x.b[k]); return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.b[k] = (byte) (x.c[k] >> 2); return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.chars[k] = (char) (x.chars[k] * 77 - 5); return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) x.chars[k] = (char) (byte) x.chars[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k <= to - 1; k++) x.b[k] = (byte) s; return s; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t += x.i[k] * x.j[k]; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t = t - x.b[k] + x.i[k]; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t = x.i[k] - t; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t *= x.i[k] | 1; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t = Math.min(t, x.i[k]); return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t = t * 31 + x.i[k]; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) x.j[k] = t += x.i[k]; return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t = (byte) (t + x.b[k]); return t; },
        (x, from, to, s) -> { int t = (int) s; for (int k = from; k < to; k++) t += x.i[k] > 0 ? 1 : 0; return t; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) s += x.i[k]; return s; },
        (x, from, to, s) -> { for (int k = from; k < to; k++) s ^= x.l[k] + x.chars[k]; return s; },
        (x, from, to, s) -> {
            // More constants than there are vector registers.
            for (int k = from; k < to; k++) {
                int v = (((((((((x.j[k] + 11) * 13 ^ 17) + 19) * 23 ^ 29) + 31) * 37 ^ 41) + 43) * 47) ^ 53) + 59;
                x.i[k] = ((v * 61 ^ 67) + 71) * 73 ^ 79;
            }
            return s;
        },
    };

    public static void main(String[] args) {
        for (int n = 0; n < KERNELS.length; n++) {
            Kernel kernel = KERNELS[n];
            Data warm = new Data(0, 100, false);
            for (int round = 0; round < 3000; round++) kernel.run(warm, 1, 2 + round % 40, round);
            for (int count = 0; count <= 70; count++) {
                int length = count < 70 ? count + 4 : 17_000, from = 1 + count % 3;
                Data whole = new Data(count, length, count % 5 == 3), single = new Data(count, length, count % 5 == 3);
                long expected = 12345;
                for (int k = from; k < length - 1; k++) expected = kernel.run(single, k, k + 1, expected);
                long actual = kernel.run(whole, from, length - 1, 12345);
                assert actual == expected && Arrays.deepEquals(whole.arrays(), single.arrays()) : n + " at " + count;
            }
        }
    }
}
