package weft.litmus;

/** Calls a class's constructor. Implemented by {@link Glue}. */
public interface Maker {
    Object make();

    Object[] make(int count);
}
