package driver;

/**
 * What a generated program is called with. The comments give the calm values, with which nothing goes wrong;
 * {@link Driver} disturbs them once the program has been compiled.
 */
public abstract class Inputs {
    /** The length of the arrays exceeds the largest index that {@link #n} allows by this much. */
    public static final int SLACK = 24;

    /** How far loops count: not negative. */
    public int n;
    /** Where some start, and what some indices add: from 0 to 7. */
    public int low, offset;
    /** From 1 to 3. */
    public int step;
    /** Not zero. */
    public int divisor;
    /** Near the largest int and the smallest, but more than any stride away. */
    public int top, bottom;
    /** Where long counters start. */
    public long origin;
    /** Any value. */
    public long noise;
    /** Which class of shape is passed: 0. */
    public int kind;
    /** False. */
    public boolean rare, lacksCell;
    /** Either. */
    public boolean coin;
    /** Two distinct arrays for each of {@link #elementTypes}. */
    public Object[] arrays;

    protected abstract Class<?>[] elementTypes();

    /** The largest factor by which an index multiplies a counter. */
    protected abstract int stretch();

    /** Makes the arguments that are objects of the program's own classes. */
    protected abstract void prepare();

    protected abstract long run();

    /** A hash of what {@link #run} has left in fields. */
    protected abstract long leftovers();

    /** The failing index is part of an exception's identity. Other messages differ between VMs. */
    public static int identify(RuntimeException e) {
        String message = e instanceof ArrayIndexOutOfBoundsException ? e.getMessage() : null;
        return e.getClass().getName().hashCode() + (message == null ? 0 : message.hashCode());
    }
}
