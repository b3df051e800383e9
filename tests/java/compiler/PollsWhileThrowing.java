// A compiled recursion that has no loop and never returns normally still stops for a collection.
// flags: -Xbatch
// modes: default eager
// timeout: 60
public class PollsWhileThrowing {
    static final RuntimeException THROWN = new RuntimeException();
    static volatile int leaves;

    static void recurse(int depth, int[] carried) {
        if (depth == 0) {
            leaves += carried[0];
            throw THROWN;
        }
        try {
            recurse(depth - 1, carried);
        } catch (RuntimeException expected) {
            // The second call throws it again.
        }
        recurse(depth - 1, carried);
    }

    public static void main(String[] args) {
        Thread thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                recurse(14, new int[] {0});
            } catch (RuntimeException expected) {
                recurse(60, new int[] {1});
            }
        });
        for (int round = 1; round <= 5; round++) {
            for (int seen = leaves; leaves - seen < 10_000; Thread.yield()) assert thread.isAlive();
            System.gc();
        }
    }
}
