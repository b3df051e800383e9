import static org.openjdk.jcstress.annotations.Expect.*;
import static org.openjdk.jcstress.util.UnsafeHolder.UNSAFE;

import java.util.concurrent.atomic.AtomicInteger;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Tests that have one outcome each, and between them use every way to declare one. */
public class Passing {
    @Description("Shared")
    @Ref("JLS 17.4")
    @Outcome(id = "[0-9]+", expect = FORBIDDEN)
    @Outcome(expect = FORBIDDEN)
    static class Grading {}

    @State
    public static class Counter {
        final AtomicInteger count = new AtomicInteger();
    }

    @JCStressTest
    @JCStressMeta(Grading.class)
    @Ref("JLS 17.7")
    @Outcome(id = "111", expect = ACCEPTABLE_INTERESTING, desc = "Spelled out, so it beats the earlier pattern")
    public static class ThreeActors {
        @Actor public void ones(Counter s) { s.count.addAndGet(1); }
        @Actor long tens(Counter s) { return s.count.addAndGet(10); }
        @Actor static void hundreds(Counter s) { s.count.addAndGet(100); }
        @Arbiter public void arbiter(I_Result r, Counter s) { r.r1 = s.count.get(); }
    }

    @JCStressTest
    @Outcome(id = "true, -1, .*", expect = ACCEPTABLE)
    @State
    public static class SmallTypes {
        @Actor public void actor(ZBC_Result r) {
            r.r1 = true;
            r.r2 = -1;
            UNSAFE.storeFence();
        }
    }

    @JCStressTest
    @Outcome(id = "NaN, -9223372036854775808, <&>", expect = ACCEPTABLE)
    @State
    public static class WideTypes {
        @Actor public void actor(DJL_Result r) {
            r.r1 = Double.NaN;
            r.r2 = Long.MIN_VALUE;
            r.r3 = new StringBuilder("<&>"); // Equal only to itself.
            System.out.println("What a test prints stays out of the report");
        }
    }

    @Result
    public static class Own {
        public int value;

        @Override
        public String toString() {
            return "own " + value;
        }
    }

    @JCStressTest
    @Outcome(id = "own 7", expect = ACCEPTABLE)
    @State
    public static class OwnResult {
        @Actor public void actor(Own r) { r.value += 7; }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class Interrupted {
        @Actor public void actor() {
            while (!Thread.interrupted()) {}
        }

        @Signal public void signal(Thread actor) { actor.interrupt(); }
    }
}
