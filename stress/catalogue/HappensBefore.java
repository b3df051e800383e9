import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.IntSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.Description;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** The happens-before rules of JLS 17.4.4 and 17.4.5. Each test passes the value 1 in a plain field along one edge. */
public final class HappensBefore {
    private HappensBefore() {}

    @Outcome(id = "-1", expect = ACCEPTABLE, desc = "The reader came first")
    @Outcome(id = "1", expect = ACCEPTABLE_INTERESTING, desc = "The data came along the edge")
    @Outcome(id = "0", expect = FORBIDDEN, desc = "The data is stale")
    static final class Racing {}

    @Outcome(id = "1", expect = ACCEPTABLE_INTERESTING, desc = "The data came along the edge")
    @Outcome(id = "0", expect = FORBIDDEN, desc = "The data is stale")
    static final class Waiting {}

    @JCStressTest
    @JCStressMeta(Racing.class)
    @Description("An unlock happens before each later lock of the same monitor")
    @State
    public static class Monitor {
        int data;
        boolean ready;

        @Actor
        public void writer() {
            data = 1;
            synchronized (this) {
                ready = true;
            }
        }

        @Actor
        public void reader(I_Result r) {
            boolean seen;
            synchronized (this) {
                seen = ready;
            }
            r.r1 = seen ? data : -1;
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("Object.wait unlocks the monitor and locks it again")
    @State
    public static class Wait {
        int data;
        boolean ready;

        @Actor
        public void writer() {
            data = 1;
            synchronized (this) {
                ready = true;
                notifyAll();
            }
        }

        @Actor
        public void reader(I_Result r) throws InterruptedException {
            synchronized (this) {
                while (!ready) {
                    wait();
                }
            }
            r.r1 = data;
        }
    }

    @JCStressTest
    @JCStressMeta(Racing.class)
    @Description("A volatile store happens before each later load of the same field")
    @State
    public static class Volatile {
        int data;
        volatile boolean ready;

        @Actor
        public void writer() {
            data = 1;
            ready = true;
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = ready ? data : -1;
        }
    }

    @JCStressTest
    @JCStressMeta(Racing.class)
    @Description("Edges join up: a volatile field, and then a monitor")
    @State
    public static class Transitivity {
        int data;
        volatile boolean ready;
        boolean relayed;

        @Actor
        public void writer() {
            data = 1;
            ready = true;
        }

        @Actor
        public void relay() {
            boolean seen = ready;
            synchronized (this) {
                relayed = seen;
            }
        }

        @Actor
        public void reader(I_Result r) {
            boolean seen;
            synchronized (this) {
                seen = relayed;
            }
            r.r1 = seen ? data : -1;
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("Thread.start happens before all that the thread does")
    @State
    public static class Start {
        int data;

        @Actor
        public void parent(I_Result r) throws InterruptedException {
            Thread child = new Thread(() -> r.r1 = data);
            data = 1;
            child.start();
            child.join();
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("All that a thread does happens before Thread.join returns")
    @State
    public static class Join {
        int data;

        @Actor
        public void parent(I_Result r) throws InterruptedException {
            Thread child = new Thread(() -> data = 1);
            child.start();
            child.join();
            r.r1 = data;
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("All that a thread does happens before Thread.isAlive returns false")
    @State
    public static class IsAlive {
        int data;

        @Actor
        public void parent(I_Result r) {
            Thread child = new Thread(() -> data = 1);
            child.start();
            while (child.isAlive()) {
                Thread.yield();
            }
            r.r1 = data;
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("Thread.interrupt happens before the thread finds that it was interrupted")
    @State
    public static class Interrupt {
        int data;

        @Actor
        public void parent(I_Result r) throws InterruptedException {
            Thread child = new Thread(() -> {
                while (!Thread.interrupted()) {
                    Thread.yield();
                }
                r.r1 = data;
            });
            child.start();
            data = 1;
            child.interrupt();
            child.join();
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("The end of a constructor happens before the object's finalizer starts")
    @State
    @SuppressWarnings("removal")
    public static class Finalizer {
        volatile int found = -1;

        final class Mortal {
            int data = 1;

            @Override
            protected void finalize() {
                found = data;
            }
        }

        @Actor
        public void maker() {
            new Mortal();
        }

        @Arbiter
        public void await(I_Result r) {
            while (found < 0) {
                System.gc();
                System.runFinalization();
            }
            r.r1 = found;
        }
    }

    @JCStressTest
    @JCStressMeta(Waiting.class)
    @Description("A class's initialisation happens before each use of it, whichever thread ran it")
    @State
    public static class ClassInitialization {
        final IntSupplier fresh = new FreshClasses().newUser();

        @Actor
        public void rival() {
            fresh.getAsInt();
        }

        @Actor
        public void reader(I_Result r) {
            r.r1 = fresh.getAsInt();
        }
    }

    static final class Lazy {
        static int data = 1;
    }

    /** Initialises {@link Lazy} when it is first called. */
    public static final class LazyUser implements IntSupplier {
        @Override
        public int getAsInt() {
            return Lazy.data;
        }
    }

    /** A class is initialised only once, so each run needs a copy of its own. */
    static final class FreshClasses extends ClassLoader {
        private static final byte[] LAZY = bytesOf(Lazy.class);
        private static final byte[] USER = bytesOf(LazyUser.class);

        IntSupplier newUser() {
            defineClass(null, LAZY, 0, LAZY.length);
            try {
                return (IntSupplier) defineClass(null, USER, 0, USER.length).getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        private static byte[] bytesOf(Class<?> type) {
            try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
                return in.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
