// race: field counter handled byte[] double[] java.lang.Object[] long[] short[] afterUnlock second
// Each kind of access, in methods that have been compiled before they race.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

public class RacyWarmMethods {
    static final VarHandle HANDLED;
    static int counter;

    static {
        try {
            HANDLED = MethodHandles.lookup().findVarHandle(RacyWarmMethods.class, "handled", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    final byte[] bytes = new byte[21];
    final short[] shorts = new short[9];
    final double[] doubles = new double[3];
    final Object[] objects = new Object[5];
    final long[] longs = new long[40];
    long field;
    int handled;
    int afterUnlock;
    int second;

    void write(int i) {
        field = i;
        counter = i;
        HANDLED.set(this, i);
        bytes[19] = (byte) i;
        shorts[8] = (short) i;
        doubles[2] = i;
        objects[4] = "text";
        System.arraycopy(longs, 0, longs, 20, 10);
        synchronized (bytes) {
            afterUnlock = 0;
        }
        afterUnlock = i;
    }

    long read() {
        return field + counter + (int) HANDLED.get(this) + bytes[18] + bytes[19] + shorts[8] + (long) doubles[2]
                + (objects[4] == null ? 0 : 1) + longs[29] + afterUnlock;
    }

    static Thread finishUnjoined(Runnable work) {
        AtomicInteger done = new AtomicInteger();
        Thread thread = new Thread(() -> {
            work.run();
            done.setOpaque(1);
        });
        thread.start();
        while (done.getOpaque() == 0) Thread.yield();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 3000; i++) {
            RacyWarmMethods own = new RacyWarmMethods();
            own.read();
            own.write(i);
            own.read();
        }
        RacyWarmMethods shared = new RacyWarmMethods();
        finishUnjoined(() -> shared.write(7));
        shared.read();

        // Of two concurrent readers, only the one that read last is joined.
        finishUnjoined(() -> Integer.signum(shared.second));
        finishUnjoined(() -> Integer.signum(shared.second)).join();
        shared.second = 1;
    }
}
