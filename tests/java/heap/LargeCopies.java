// Copies that take several chunks are right in both directions of overlap, while another thread asks for collections.
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: -Xmx128m --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default eager
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import jdk.internal.misc.Unsafe;

public class LargeCopies {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long BASE = Unsafe.ARRAY_INT_BASE_OFFSET;
    static final int COUNT = 600_001, SHIFT = 1001;
    static final int[] NUMBERS = new int[COUNT + SHIFT];
    static volatile boolean done;

    interface Copy {
        void run(int[] array, int from, int to);
    }

    static void checkOverlaps(IntUnaryOperator change, Copy copy) {
        for (int from : new int[] {0, SHIFT}) {
            int to = SHIFT - from;
            int[] array = NUMBERS.clone();
            copy.run(array, from, to);
            for (int i = 0; i < array.length; i++) {
                assert array[i] == (i >= to && i < to + COUNT ? change.applyAsInt(i - to + from) : i) : i;
            }
        }
    }

    static void checkReferences() {
        String[] words = {"a", "b", "c"};
        Object[] objects = new Object[COUNT + 1];
        Arrays.setAll(objects, i -> words[i % 3]);
        System.arraycopy(objects, 0, objects, 1, COUNT);
        for (int i = 0; i < COUNT; i++) assert objects[i + 1] == words[i % 3] : i;

        int misfit = COUNT - 10;
        objects[misfit] = 1;
        String[] strings = new String[COUNT];
        try {
            System.arraycopy(objects, 0, strings, 0, COUNT);
            throw new AssertionError("an Integer was stored");
        } catch (ArrayStoreException expected) {
            for (int i = 0; i < COUNT; i++) assert strings[i] == (i < misfit ? objects[i] : null) : i;
        }
    }

    static void checkFill() {
        int[] array = new int[COUNT + 2];
        UNSAFE.setMemory(array, BASE + 4, 4L * COUNT, (byte) -1);
        for (int i = 0; i < array.length; i++) assert array[i] == (i == 0 || i > COUNT ? 0 : -1) : i;
    }

    public static void main(String[] args) {
        Arrays.setAll(NUMBERS, i -> i);
        Thread.ofPlatform().daemon().start(() -> {
            for (int i = 0; i < 30 && !done; i++) System.gc();
        });
        checkOverlaps(i -> i, (array, from, to) -> System.arraycopy(array, from, array, to, COUNT));
        checkOverlaps(i -> i, (array, from, to) -> UNSAFE.copyMemory(array, BASE + 4L * from, array, BASE + 4L * to, 4L * COUNT));
        checkOverlaps(Integer::reverseBytes,
                (array, from, to) -> UNSAFE.copySwapMemory(array, BASE + 4L * from, array, BASE + 4L * to, 4L * COUNT, 4));
        checkReferences();
        checkFill();
        done = true;
    }
}
