// An object that compiled code never allocated must exist after deoptimisation, even when the heap has no room for it.
// flags: -Xmx16m -Xbatch
// modes: default
public class DeoptimizeInFullHeap {
    static final class Pair { int first, second; }
    static Object[] hoard;

    static int work(int n, boolean rare) {
        Pair pair = new Pair();
        pair.first = n;
        synchronized (pair) {
            if (rare) pair.second = 1000;
        }
        return pair.first + pair.second;
    }

    static void fillHeap() {
        for (int length = 1 << 14; length > 0; length /= 4) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = hoard;
                    hoard = link;
                }
            } catch (OutOfMemoryError e) {
                // Go on with smaller links.
            }
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) work(i, false);
        fillHeap();
        int result = work(7, true);
        hoard = null;
        assert result == 1007;
    }
}
