package weft.litmus;

/** Resets some fields in arrays that come from {@link Maker#make(int)}. Implemented by {@link Glue}. */
public interface Recycler {
    void clear(Object[] objects);

    /** Copies the fields to the object at the same index, and then clears them. */
    void move(Object[] from, Object[] to);
}
