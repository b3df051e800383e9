// Two threads race over fresh cells, and no outcome that the Java memory model forbids may appear.
// modes: default interpreter eager tsan
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

public class MemoryModelLitmus {
    static final int CELLS = 256;
    // A busy machine seldom runs both threads at once, so a case goes on until it has had enough such sweeps.
    static final int SWEEPS_IN_STEP = 200;
    static final long LONGEST_NANOS = 500_000_000;
    static final VarHandle X, Y;

    static {
        try {
            X = MethodHandles.lookup().findVarHandle(Cell.class, "x", int.class);
            Y = MethodHandles.lookup().findVarHandle(Cell.class, "y", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final class Frozen {
        final int[] values;

        Frozen(int value) {
            values = new int[] {value};
        }
    }

    static final class Cell {
        final AtomicInteger arrivals = new AtomicInteger();
        int x;
        volatile int volatileX;
        // Keeps the two variables on different cache lines, where a store stays buffered for longer.
        int pad0, pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8, pad9, pad10, pad11, pad12, pad13, pad14, pad15;
        int y;
        volatile int volatileY;
        volatile long wide;
        Frozen frozen;
        int first, second;
    }

    interface Actor { void act(Cell cell); }
    interface Outcome { boolean holds(Cell cell); }

    static void meet(AtomicInteger arrivals, int wanted) {
        arrivals.incrementAndGet();
        for (int spins = 0; arrivals.get() < wanted; spins++) {
            if (spins > 20_000) Thread.yield();
        }
    }

    // The threads line up before each cell for as long as both are running, and then start at varying offsets.
    static boolean sweep(Cell[] cells, Actor actor, int stagger) {
        boolean inStep = true, waited = false;
        for (int i = 0; i < CELLS; i++) {
            Cell cell = cells[i];
            cell.arrivals.incrementAndGet();
            for (int spins = 0; inStep && cell.arrivals.get() < 2; spins++) {
                inStep = spins < 2000;
                waited = true;
            }
            for (int delay = i / stagger % 16; delay > 0; delay--) cell.arrivals.get();
            actor.act(cell);
        }
        return inStep && waited;
    }

    static int count(Actor one, Actor other, Outcome outcome) throws InterruptedException {
        Cell[] cells = new Cell[CELLS];
        AtomicInteger arrivals = new AtomicInteger();
        Thread partner = Thread.ofPlatform().daemon().start(() -> {
            for (int meeting = 2; ; meeting += 4) {
                meet(arrivals, meeting);
                if (cells[0] == null) return;
                sweep(cells, other, 16);
                meet(arrivals, meeting + 2);
            }
        });
        int seen = 0, inStep = 0;
        long end = System.nanoTime() + LONGEST_NANOS;
        for (int round = 0; round < 3 || inStep < SWEEPS_IN_STEP && System.nanoTime() < end; round++) {
            for (int i = 0; i < CELLS; i++) cells[i] = new Cell();
            meet(arrivals, 4 * round + 2);
            if (sweep(cells, one, 1)) inStep++;
            meet(arrivals, 4 * round + 4);
            for (Cell cell : cells) seen += outcome.holds(cell) ? 1 : 0;
        }
        cells[0] = null;
        arrivals.incrementAndGet();
        partner.join();
        return seen;
    }

    static void forbid(String name, Actor one, Actor other, Outcome forbidden) throws InterruptedException {
        int seen = count(one, other, forbidden);
        if (seen > 0) throw new AssertionError(name + ": " + seen + " forbidden outcomes");
    }

    // A compiler that hoisted the load out of the loop would hang here.
    static void mustSee(Actor spinner, Actor signaller) throws InterruptedException {
        Cell cell = new Cell();
        Thread thread = Thread.ofPlatform().start(() -> spinner.act(cell));
        Thread.sleep(50);
        signaller.act(cell);
        thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        Outcome bothMissed = c -> c.first == 0 && c.second == 0;
        Outcome flagWithoutData = c -> c.first == 1 && c.second == 0;
        // The control. It is allowed, and shows how well this run can see a missing fence: on one core, not at all.
        System.out.println("store buffering without fences, times seen: " + count(
                c -> { c.x = 1; c.first = c.y; },
                c -> { c.y = 1; c.second = c.x; }, bothMissed));
        forbid("store buffering, volatile",
                c -> { c.volatileX = 1; c.first = c.volatileY; },
                c -> { c.volatileY = 1; c.second = c.volatileX; }, bothMissed);
        forbid("store buffering, volatile handles",
                c -> { X.setVolatile(c, 1); c.first = (int) Y.getVolatile(c); },
                c -> { Y.setVolatile(c, 1); c.second = (int) X.getVolatile(c); }, bothMissed);
        forbid("store buffering, full fences",
                c -> { X.setOpaque(c, 1); VarHandle.fullFence(); c.first = (int) Y.getOpaque(c); },
                c -> { Y.setOpaque(c, 1); VarHandle.fullFence(); c.second = (int) X.getOpaque(c); }, bothMissed);
        forbid("message passing, volatile",
                c -> { c.x = 1; c.volatileY = 1; },
                c -> { int early = c.x; c.first = c.volatileY; c.second = c.x | early; }, flagWithoutData);
        forbid("message passing, release and acquire",
                c -> { c.x = 1; Y.setRelease(c, 1); },
                c -> { int early = c.x; c.first = (int) Y.getAcquire(c); c.second = c.x | early; }, flagWithoutData);
        forbid("coherence, opaque",
                c -> X.setOpaque(c, 1),
                c -> { c.first = (int) X.getOpaque(c); c.second = (int) X.getOpaque(c); }, flagWithoutData);
        forbid("final field through a race",
                c -> c.frozen = new Frozen(1),
                c -> { Frozen seen = c.frozen; if (seen != null) { c.first = 1; c.second = seen.values[0]; } },
                flagWithoutData);
        forbid("torn volatile long",
                c -> c.wide = -1,
                c -> { long seen = c.wide; c.first = (int) seen; c.second = (int) (seen >> 32); },
                c -> c.first != c.second);
        forbid("one winner of a compare-and-set",
                c -> c.first = X.compareAndSet(c, 0, 1) ? 1 : 0,
                c -> c.second = X.compareAndSet(c, 0, 2) ? 1 : 0, c -> c.first == c.second);
        forbid("exclusion, with a hash set meanwhile",
                c -> { synchronized (c) { c.x++; c.first = c.hashCode(); } },
                c -> { c.second = c.hashCode(); synchronized (c) { c.x++; } }, c -> c.x != 2 || c.first != c.second);

        mustSee(c -> { while (c.volatileX == 0) {} }, c -> c.volatileX = 1);
        mustSee(c -> { while ((int) X.getOpaque(c) == 0) {} }, c -> X.setOpaque(c, 1));
        mustSee(c -> { while (read(c) == 0) {} }, MemoryModelLitmus::write);
    }

    static synchronized int read(Cell cell) { return cell.x; }
    static synchronized void write(Cell cell) { cell.x = 1; }
}
