import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Each of these has an undeclared outcome if objects are reused, or actors given their own results, unsoundly. */
public class Reused {
    @JCStressTest
    @Outcome(id = "0, 0.0, null", expect = ACCEPTABLE)
    @State
    public static class StateIsCleared {
        long count;
        double ratio;
        Object thing;

        @Actor public void counts(JDL_Result r) { r.r1 = count++; }
        @Actor public void scales(JDL_Result r) { r.r2 = ratio++; }

        @Actor public void keeps(JDL_Result r) {
            r.r3 = thing;
            thing = "old";
        }
    }

    @JCStressTest
    @Outcome(id = {"1, 0, 3", "0, 2, 3"}, expect = ACCEPTABLE)
    @State
    public static class ResultIsCleared {
        int turn;

        @Actor public synchronized void one(III_Result r) { if (turn++ == 0) r.r1 = 1; }
        @Actor public synchronized void two(III_Result r) { if (turn++ == 0) r.r2 = 2; }
        @Arbiter public void three(III_Result r) { r.r3 = 3; }
    }

    @JCStressTest
    @Outcome(id = "5", expect = ACCEPTABLE)
    @State
    public static class Initialised {
        int value = 5;

        @Actor public void actor(I_Result r) { r.r1 = value++; }
    }

    @JCStressTest
    @Outcome(id = "1", expect = ACCEPTABLE)
    @State
    public static class SharedField {
        boolean isTaken;

        @Actor public synchronized void one(I_Result r) { if (isTaken) r.r1 = 1; else isTaken = true; }
        @Actor public synchronized void two(I_Result r) { if (isTaken) r.r1 = 1; else isTaken = true; }
    }

    @JCStressTest
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    @State
    public static class ReadsTheOther {
        @Actor public synchronized void one(II_Result r) { r.r1 = r.r2 + 1; }
        @Actor public synchronized void two(II_Result r) { r.r2 = r.r1 + 1; }
    }

    @JCStressTest
    @Outcome(id = "1, 2, 3", expect = ACCEPTABLE)
    @State
    public static class Escapes {
        Object escaped;

        @Actor public void one(III_Result r) { r.r1 = 1; }

        @Actor public void two(III_Result r) {
            III_Result alias;
            (alias = r).r2 = 2;
            escaped = alias;
        }

        @Arbiter public void three() { ((III_Result) escaped).r3 = 3; }
    }
}
