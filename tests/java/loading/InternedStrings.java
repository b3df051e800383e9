// Interned strings keep their identity across collections and threads, and go when nothing else holds them.
// flags: -Xmx16m
// modes: default interpreter cycles colored tsan tsan_colored
import java.lang.ref.WeakReference;

public class InternedStrings {
    static String fresh(int number) { return new StringBuilder(number % 2 == 0 ? "narrow\u00e9" : "wide\u20ac").append(number).toString(); }

    static String[] internMany(int salt) {
        String[] kept = new String[500];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = fresh(i).intern();
            // Together these are more than the heap holds.
            for (int j = 0; j < 10; j++) fresh(salt + 10 * i + j).repeat(200).intern();
        }
        return kept;
    }

    public static void main(String[] args) throws Exception {
        assert new String(new char[] {'a', 0, 0xe9}).intern() == "a\0\u00e9";
        assert new String(new char[] {0xd83d, 0xde00, 0xd800}).intern() == "\ud83d\ude00\ud800";
        assert "\u0201" != (Object) "\1\2" : "the same bytes in two encodings";

        String[][] results = new String[2][];
        Thread other = new Thread(() -> results[1] = internMany(2_000_000));
        other.start();
        results[0] = internMany(1_000_000);
        other.join();
        WeakReference<String> dropped = new WeakReference<>(fresh(-1).intern());
        System.gc();
        assert dropped.refersTo(null);
        for (int i = 0; i < results[0].length; i++) assert results[0][i] == results[1][i] && results[0][i] == fresh(i).intern() : i;
    }
}
