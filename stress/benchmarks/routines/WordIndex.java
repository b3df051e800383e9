// Lines in two scripts are decoded, searched and split, their words counted under record keys, and the counts sorted.
// Nearly all the strings are short.
// flags: -Xms256m -Xmx256m

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

public class WordIndex {
    static final int WARMUP_ROUNDS = 100, TIMED_ROUNDS = 150;

    record Key(String word, int column) {}

    static String[] words;
    static byte[][] lines;

    static void write(Random random) {
        words = new String[2_000];
        for (int i = 0; i < words.length; i++) {
            char[] letters = new char[random.nextInt(2, 14)];
            for (int j = 0; j < letters.length; j++)
                letters[j] = (char) ((i % 50 == 0 ? 0x430 : 'a') + random.nextInt(26));
            words[i] = new String(letters);
        }
        lines = new byte[3_000][];
        for (int i = 0; i < lines.length; i++) {
            StringBuilder line = new StringBuilder();
            for (int n = random.nextInt(1, 25); n > 0; n--)
                line.append(words[random.nextInt(words.length)]).append(' ');
            lines[i] = line.toString().getBytes(UTF_8);
        }
    }

    static long round(int seed) {
        Map<Key, Integer> counts = new HashMap<>();
        long found = 0;
        String last = "";
        for (byte[] bytes : lines) {
            String line = new String(bytes, UTF_8);
            found += line.indexOf(words[seed]);
            for (int from = 0, to, column = 0; (to = line.indexOf(' ', from)) >= 0; from = to + 1, column++) {
                String word = line.substring(from, to);
                counts.merge(new Key(word, column & 3), 1, Integer::sum);
                if (word.compareTo(last) > 0) last = word;
            }
        }
        long[] ranked = new long[counts.size()];
        int next = 0;
        for (var entry : counts.entrySet())
            ranked[next++] = (long) entry.getValue() << 32 | entry.getKey().word().hashCode() >>> 1;
        Arrays.sort(ranked);
        return found + Arrays.hashCode(ranked) + last.getBytes(UTF_8).length;
    }

    public static void main(String[] args) {
        write(new Random(1));
        long checksum = 0;
        for (int i = 0; i < WARMUP_ROUNDS; i++) checksum = checksum * 31 + round(i);
        long start = System.nanoTime();
        for (int i = 0; i < TIMED_ROUNDS; i++) checksum = checksum * 31 + round(WARMUP_ROUNDS + i);
        long elapsed = System.nanoTime() - start;
        System.out.println("checksum " + checksum);
        System.err.println("metric time " + elapsed / 1e6 + " ms");
    }
}
