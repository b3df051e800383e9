import static org.openjdk.jcstress.annotations.Expect.*;

import java.nio.ByteBuffer;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** The search must say that it is not complete. */
public class BeyondTheModel {
    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class NativeMemory {
        static final ByteBuffer BUFFER = ByteBuffer.allocateDirect(8);
        @Actor public void actor(I_Result r) { r.r1 = BUFFER.getInt(0); }
    }

    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class VirtualThread {
        @Actor public void actor(I_Result r) throws InterruptedException { Thread.startVirtualThread(() -> {}).join(); }
    }

    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class EndlessCount {
        volatile boolean stop;
        @Actor public void counter(Z_Result r) {
            long turns = 0;
            while (!stop) turns++;
            r.r1 = turns > 2;
        }
        @Actor public void stopper() { stop = true; }
    }
}
