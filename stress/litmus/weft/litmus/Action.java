package weft.litmus;

/** Calls an actor, a signal or an arbiter with those of the arguments that it takes. Implemented by {@link Glue}. */
public interface Action {
    void call(Object test, Object state, Object result, Thread actor) throws Throwable;

    /** The arrays come from {@link Maker#make(int)}. */
    void callOnEach(Object test, Object[] states, Object[] results) throws Throwable;
}
