package weft.litmus;

import java.util.Arrays;

/** A test that is ready to run, one state at a time as a {@link Subject}, or many at once through its parts. */
final class BoundTest implements Subject {
    private static final class Run {
        final Object test;
        final Object state;
        final Object result;
        volatile Thread actor;

        Run(Object test, Object state, Object result) {
            this.test = test;
            this.state = state;
            this.result = result;
        }
    }

    private final Declaration declaration;
    private final boolean isTermination;
    private final boolean signalTakesThread;
    final Glue glue;
    // Each of these is null if the test has no use for it.
    private final Maker tests;
    final Maker states;
    final Maker results;
    final Action arbiter;
    final Action[] actors;

    BoundTest(Declaration declaration) throws ReflectiveOperationException {
        this.declaration = declaration;
        isTermination = declaration.isTermination();
        signalTakesThread = Arrays.asList(declaration.actors().getLast().getParameterTypes()).contains(Thread.class);
        glue = new Glue(declaration);
        tests = declaration.test() == declaration.state() ? null : glue.maker(declaration.test());
        states = declaration.state() == null ? null : glue.maker(declaration.state());
        results = declaration.result() == null ? null : glue.maker(declaration.result());
        arbiter = declaration.arbiter() == null ? null : glue.action(declaration.arbiter());
        actors = new Action[declaration.actors().size()];
        for (int i = 0; i < actors.length; i++) {
            actors[i] = glue.action(declaration.actors().get(i));
        }
    }

    Declaration declaration() {
        return declaration;
    }

    /** What the actors are called on; null if that is the state. */
    Object newTest() {
        return make(tests);
    }

    private static Object make(Maker maker) {
        return maker == null ? null : maker.make();
    }

    @Override
    public String name() {
        return Declaration.nameOf(declaration.test());
    }

    @Override
    public int actorCount() {
        return actors.length;
    }

    @Override
    public String actorName(int actor) {
        return declaration.actors().get(actor).getName();
    }

    @Override
    public boolean isTermination() {
        return isTermination;
    }

    @Override
    public Object newRun() {
        return new Run(newTest(), make(states), make(results));
    }

    @Override
    public void act(Object opaqueRun, int actor) throws Throwable {
        Run run = (Run) opaqueRun;
        Thread thread = isTermination ? Thread.currentThread() : null;
        if (signalTakesThread && actor == 0) {
            run.actor = thread;
        } else if (signalTakesThread) {
            while ((thread = run.actor) == null) {
                Thread.onSpinWait();
            }
        }
        actors[actor].call(run.test, run.state, run.result, thread);
    }

    @Override
    public String outcome(Object opaqueRun) throws Throwable {
        Run run = (Run) opaqueRun;
        if (arbiter != null) {
            arbiter.call(run.test, run.state, run.result, null);
        }
        return String.valueOf(run.result);
    }
}
