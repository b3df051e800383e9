import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Each comment is the start of the message for its line. */
public class Malformed {
    @State
    public static class Other {}

    @JCStressTest
    @State
    public static class NoActor {} // NoActor has no @Actor method

    @JCStressTest
    public static class NoState { // NoState is not a @State class
        @Actor public void actor(I_Result r) {}
    }

    @JCStressTest
    @State
    public static class NoResult { // no actor or arbiter takes a result
        @Actor public void actor() {}
    }

    @JCStressTest
    @State
    public static class TwoResults {
        @Actor public void actor1(I_Result r) {}

        @Actor
        public void actor2(II_Result r) {} // actor2 takes II_Result, but the test's @Result class is I_Result
    }

    @JCStressTest
    @State
    public static class TwoStates {
        @Actor public void actor(Other s, I_Result r) {} // actor takes Other, but the test's @State class is TwoStates
    }

    @JCStressTest
    @State
    public static class OddParameter {
        @Actor public void actor(int r) {} // actor takes int, which is neither
    }

    @JCStressTest
    @State
    public static class PrivateActor {
        @Actor private void actor(I_Result r) {} // actor must not be private
    }

    @JCStressTest
    @State
    public static class TwoArbiters {
        @Actor public void actor() {}
        @Arbiter public void first(I_Result r) {}
        @Arbiter public void second(I_Result r) {} // a test has only one @Arbiter
    }

    @JCStressTest
    @State
    public static class StraySignal {
        @Actor public void actor(I_Result r) {}
        @Signal public void signal() {} // @Signal needs @JCStressTest(Mode.Termination)
    }

    @JCStressTest(Mode.Termination)
    public static class NoSignal { // a termination test needs a @Signal
        @Actor public void actor() {}
    }

    @JCStressTest(Mode.Termination)
    public static class TwoSpinners {
        @Actor public void actor1() {}
        @Actor public void actor2() {} // a termination test has only one @Actor
        @Signal public void signal() {}
    }

    @JCStressTest
    @State
    public class Inner { // Inner is a nested class, so it must be static
        @Actor public void actor(I_Result r) {}
    }

    @JCStressTest
    @State
    public static class NoConstructor { // NoConstructor needs a constructor without parameters
        public NoConstructor(int unused) {}
        @Actor public void actor(I_Result r) {}
    }

    @JCStressTest
    @Outcome(id = "[0", expect = ACCEPTABLE)
    @State
    public static class BadPattern { // the @Outcome id "[0" is not a regular expression
        @Actor public void actor(I_Result r) {}
    }
}
