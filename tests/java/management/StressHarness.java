// What jcstress needs of a VM besides its options: padded fields, and allocation counts that are exact.
// javac: --add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: -XX:-RestrictContended --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

public class StressHarness {
    static class PaddedFields {
        @Contended int first;
        @Contended Object second;
    }

    @Contended
    static class PaddedClass {
        int only;
    }

    static Object sink;

    public static void main(String[] args) {
        Unsafe unsafe = Unsafe.getUnsafe();
        long first = unsafe.objectFieldOffset(PaddedFields.class, "first");
        long second = unsafe.objectFieldOffset(PaddedFields.class, "second");
        assert Math.min(first, second) >= 64 && Math.abs(first - second) >= 64 : first + " and " + second;
        assert unsafe.objectFieldOffset(PaddedClass.class, "only") >= 64;

        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().threadId();
        threads.getThreadAllocatedBytes(self);
        for (int length : new int[] {1, 100, 10_000, 1_000_000}) {
            long before = threads.getThreadAllocatedBytes(self);
            sink = new int[length];
            long extra = threads.getThreadAllocatedBytes(self) - before - 4L * length;
            assert extra >= 0 && extra <= 1000 : "new int[" + length + "] counts " + extra + " bytes too many";
        }
    }
}
