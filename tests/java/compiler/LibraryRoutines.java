// Library methods that compiled code replaces with routines of the VM agree with plain Java.
// flags: -Xbatch
// modes: default eager

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.CRC32C;

public class LibraryRoutines {
    static final Random RANDOM = new Random(1);

    static char[] randomChars() {
        char[] chars = new char[RANDOM.nextInt(70)];
        int oddOnes = RANDOM.nextInt(3), odd = RANDOM.nextBoolean() ? 0xe9 : 0x3061;
        for (int i = 0; i < chars.length; i++) chars[i] = RANDOM.nextInt(9) == 0 ? 'b' : 'a';
        while (chars.length > 0 && oddOnes-- > 0) chars[RANDOM.nextInt(chars.length)] = (char) odd;
        return chars;
    }

    static int find(char[] text, char[] pattern, int from) {
        for (int i = from; i + pattern.length <= text.length; i++) {
            int matched = 0;
            while (matched < pattern.length && text[i + matched] == pattern[matched]) matched++;
            if (matched == pattern.length) return i;
        }
        return -1;
    }

    static void checkStrings() {
        char[] a = randomChars(), b = RANDOM.nextInt(4) == 0 ? a.clone() : randomChars();
        String s = new String(a), t = new String(b);
        int common = 0, hash = 0;
        while (common < a.length && common < b.length && a[common] == b[common]) common++;
        boolean equal = common == a.length && common == b.length, ascii = true;
        for (char c : a) {
            hash = hash * 31 + c;
            ascii &= c < 0x80;
        }
        assert s.equals(t) == equal && Arrays.equals(a, b) == equal && s.hashCode() == hash;
        assert Arrays.mismatch(a, b) == (equal ? -1 : common);
        assert s.compareTo(t) == (common < Math.min(a.length, b.length) ? a[common] - b[common] : a.length - b.length);
        char[] pattern = Arrays.copyOf(b, Math.min(b.length, 1 + RANDOM.nextInt(6)));
        int from = RANDOM.nextInt(a.length + 1);
        assert s.indexOf(new String(pattern), from) == find(a, pattern, from);
        assert s.indexOf('b', from) == find(a, new char[] {'b'}, from);
        char[] back = s.toCharArray();
        byte[] latin1 = s.getBytes(StandardCharsets.ISO_8859_1);
        String wide = s + '\u3062';
        int signedHash = 1;
        for (int i = 0; i < a.length; i++) {
            assert back[i] == a[i] && wide.charAt(i) == a[i] && latin1[i] == (a[i] > 0xff ? '?' : (byte) a[i]);
            signedHash = signedHash * 31 + latin1[i];
        }
        assert Arrays.hashCode(latin1) == signedHash && wide.substring(0, a.length).equals(s);
        assert (s.getBytes(StandardCharsets.UTF_8).length == a.length) == ascii;
    }

    // Constant counts are copied inline. The ranges overlap, and sometimes lie outside the array.
    static void checkCopies() {
        short[] array = new short[12];
        for (short i = 0; i < array.length; i++) array[i] = i;
        int from = RANDOM.nextInt(-1, 11), to = RANDOM.nextInt(-1, 11), count = RANDOM.nextInt(-1, 10);
        boolean fits = count >= 0 && Math.min(from, to) >= 0 && Math.max(from, to) + count <= array.length;
        try {
            switch (count) {
                case 1 -> System.arraycopy(array, from, array, to, 1);
                case 3 -> System.arraycopy(array, from, array, to, 3);
                case 7 -> System.arraycopy(array, from, array, to, 7);
                case 8 -> System.arraycopy(array, from, array, to, 8);
                default -> System.arraycopy(array, from, array, to, count);
            }
            assert fits;
        } catch (IndexOutOfBoundsException e) {
            assert !fits;
        }
        for (int i = 0; i < array.length; i++) assert array[i] == (fits && i >= to && i < to + count ? i - to + from : i);
    }

    // The arrays do not escape, and their elements are read before and after the copy.
    static void checkLocalCopies(int value, int count) {
        int[] source = {value, value + 1}, target = new int[2];
        int before = target[1];
        System.arraycopy(source, 0, target, 0, 2);
        assert before == 0 && target[0] == value && target[1] == value + 1;
        System.arraycopy(source, 0, target, 1, count);
        assert target[1] == (count == 0 ? value + 1 : value);
    }

    static void checkChecksum() {
        byte[] bytes = new byte[1 + RANDOM.nextInt(40)];
        RANDOM.nextBytes(bytes);
        CRC32C whole = new CRC32C(), single = new CRC32C();
        whole.update(bytes, 1, bytes.length - 1);
        for (int i = 1; i < bytes.length; i++) single.update(bytes[i]);
        assert whole.getValue() == single.getValue();
    }

    static final double[] CORNERS = {0, -0.0, 1, -1, 2, -3, 0.5, Double.NaN, Double.POSITIVE_INFINITY,
                                     Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE};

    static double randomReal() {
        return RANDOM.nextBoolean() ? CORNERS[RANDOM.nextInt(CORNERS.length)] : RANDOM.nextDouble(-30, 30);
    }

    // Each is within an ulp of the truth, so they can be neighbours. Zeros, infinities and NaN must agree exactly.
    static boolean agrees(double actual, double strict) {
        if (strict == 0 || !Double.isFinite(strict)) return Double.compare(actual, strict) == 0;
        return Math.abs(actual - strict) <= Math.ulp(strict);
    }

    static void checkMath() {
        double x = randomReal(), y = randomReal();
        assert agrees(Math.sin(x), StrictMath.sin(x)) && agrees(Math.cos(x), StrictMath.cos(x)) : x;
        assert agrees(Math.tan(x), StrictMath.tan(x)) && agrees(Math.exp(x), StrictMath.exp(x)) : x;
        assert agrees(Math.log(x), StrictMath.log(x)) && agrees(Math.pow(x, 2), StrictMath.pow(x, 2)) : x;
        assert agrees(Math.pow(x, y), StrictMath.pow(x, y)) : x + " " + y;
    }

    static BigInteger randomNumber(int mostBits) {
        int bits = 2 + RANDOM.nextInt(mostBits);
        BigInteger allOnes = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return RANDOM.nextInt(4) == 0 ? allOnes : new BigInteger(bits, RANDOM).setBit(1);
    }

    // Division has no routine, so it is the witness.
    static void checkNumbers() {
        BigInteger a = randomNumber(RANDOM.nextInt(20) == 0 ? 12_000 : 1500), b = randomNumber(1500);
        assert Arrays.equals(a.multiply(b).divideAndRemainder(b), new BigInteger[] {a, BigInteger.ZERO});
        assert Arrays.equals(b.multiply(b).divideAndRemainder(b), new BigInteger[] {b, BigInteger.ZERO});
        BigInteger modulus = b.setBit(0), base = a.mod(modulus), power = BigInteger.ONE;
        int exponent = 1 + RANDOM.nextInt(12);
        for (int i = 0; i < exponent; i++) power = power.multiply(base).mod(modulus);
        assert a.modPow(BigInteger.valueOf(exponent), modulus).equals(power);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) checkStrings();
        for (int i = 0; i < 20_000; i++) checkCopies();
        for (int i = 0; i < 20_000; i++) checkLocalCopies(i, i & 1);
        for (int i = 0; i < 5000; i++) checkChecksum();
        for (int i = 0; i < 20_000; i++) checkMath();
        for (int i = 0; i < 3000; i++) checkNumbers();
    }
}
