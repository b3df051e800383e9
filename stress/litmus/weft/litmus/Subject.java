package weft.litmus;

/** A test as something to run: each run has a fresh state, on which every actor acts once. */
public interface Subject {
    String name();

    int actorCount();

    String actorName(int actor);

    /** If so, actor 0 is the {@code @Actor} and actor 1 the {@code @Signal}. */
    boolean isTermination();

    /** Makes a fresh state and result. */
    Object newRun() throws Throwable;

    void act(Object run, int actor) throws Throwable;

    /** Runs the arbiter, and formats the result as {@code @Outcome} spells it. */
    String outcome(Object run) throws Throwable;
}
