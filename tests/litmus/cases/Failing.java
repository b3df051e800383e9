import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class Failing {
    @JCStressTest
    @Outcome(id = "0", expect = ACCEPTABLE)
    @State
    public static class Undeclared {
        @Actor public void actor(I_Result r) { r.r1 = 1; }
    }

    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class Throws {
        @Actor public void calm(I_Result r) {}
        @Actor public void angry() { throw new IllegalStateException("no"); }
    }

    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class Hangs {
        @Actor public void calm(I_Result r) {}
        @Actor public synchronized void stuck() throws InterruptedException { while (true) wait(); }
    }

    @JCStressTest(Mode.Termination)
    @Outcome(id = "STALE", expect = FORBIDDEN)
    @State
    public static class NeverWakes {
        @Actor public synchronized void stuck() throws InterruptedException { while (true) wait(); }
        @Signal public void signal() {}
    }

    @JCStressTest
    @Outcome(expect = ACCEPTABLE)
    @State
    public static class Exits {
        @Actor public void actor(I_Result r) { Runtime.getRuntime().halt(7); }
    }
}
