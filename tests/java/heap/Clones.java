// modes: default interpreter eager stress colored tsan
// Object.clone copies the fields but not the lock or the identity hash, and each copy is finalized.
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

public class Clones {
    static final CountDownLatch finalized = new CountDownLatch(3);

    static class Plain {
        byte small = 1;
        long large = 2;
        Object held = new int[] {3};

        Plain copy() throws CloneNotSupportedException { return (Plain) clone(); }
    }

    static class Copyable extends Plain implements Cloneable {}

    static class Mortal extends Copyable {
        @Override @SuppressWarnings("removal") protected void finalize() { finalized.countDown(); }
    }

    static void makeMortals() throws CloneNotSupportedException { new Mortal().copy().copy(); }

    public static void main(String[] args) throws Exception {
        try {
            new Plain().copy();
            throw new AssertionError("cloned without Cloneable");
        } catch (CloneNotSupportedException e) {
            assert e.getMessage().equals("Clones$Plain") : e;
        }

        Plain original = new Copyable();
        int sameHashes = 0;
        for (int i = 0; i < 10; i++) {
            synchronized (original) {
                int hash = original.hashCode();
                Plain copy = original.copy();
                assert copy.getClass() == Copyable.class && copy.small == 1 && copy.large == 2 && copy.held == original.held;
                assert !Thread.holdsLock(copy);
                if (copy.hashCode() == hash) sameHashes++;
            }
        }
        assert sameHashes < 2;

        Object[] huge = new Object[2_000_000];
        for (int i = 0; i < huge.length; i += 1000) huge[i] = "element " + i;
        Object[] copy = huge.clone();
        System.gc();
        assert copy != huge && Arrays.equals(copy, huge);

        makeMortals();
        for (int i = 0; i < 500 && !finalized.await(10, TimeUnit.MILLISECONDS); i++) System.gc();
        assert finalized.getCount() == 0 : finalized;
    }
}
