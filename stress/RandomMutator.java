// flags: -Xmx160m -XX:+StressConcurrentCycles -XX:+VerifyMarking
// modes: default interpreter eager colored tsan tsan_colored
// Usage: java [-Dfull=<mean milliseconds between full collections>] RandomMutator [seed [seconds [threads]]]
//
// Threads move objects between every kind of place that can hold one. Beside each reference the model keeps the
// object's number, which no collector touches. Most steps move the only reference, which is what a marking can miss.
// The seed fixes each thread's choices, but not how the threads interleave.
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

public class RandomMutator {
    static final int HOLDERS = 4000, ROW = 8, HUGE = 300_000, HUGE_STRIDE = 100, FEW = 256, GUESTS = 8;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Item[].class);
    static final Item[] shared = new Item[FEW];
    static final AtomicLong sharedSum = new AtomicLong();
    static final Queue<Item> resurrected = new ConcurrentLinkedQueue<>();
    static byte[] guestBytes;
    static long seed;

    static void require(boolean holds, String what) {
        if (holds) return;
        new AssertionError(what + ", with seed " + seed).printStackTrace();
        Runtime.getRuntime().halt(1);
    }

    static final class Item {
        final long id;
        final long[] payload;
        int hash;

        Item(long id) {
            this.id = id;
            payload = new long[1 + (int) (id % 5)];
            Arrays.fill(payload, ~id);
        }
    }

    static Item checked(Item item, long id) {
        require(item != null && item.id == id, "an object is not where it was put");
        require(item.payload.length == 1 + id % 5 && item.payload[item.payload.length - 1] == ~id, "a payload is lost");
        require(item.hash == 0 || item.hash == item.hashCode(), "an identity hash has changed");
        return item;
    }

    static final class Holder implements Cloneable {
        Item plain;
        volatile Item ordered;
        Item[] row = new Item[ROW];
        long plainId, orderedId;
        long[] rowIds = new long[ROW];

        Holder copy() throws CloneNotSupportedException { return (Holder) clone(); }
    }

    static final class Finalizable {
        final Item item;
        final long id;
        volatile boolean isReleased;

        Finalizable(Item item) {
            this.item = item;
            id = item.id;
        }

        @SuppressWarnings("removal")
        @Override protected void finalize() {
            require(isReleased, "a reachable object was finalized");
            resurrected.add(checked(item, id));
        }
    }

    static final class Watch extends PhantomReference<Item> {
        boolean isReleased;

        Watch(Item item, ReferenceQueue<Item> queue) { super(item, queue); }
    }

    // Defined again by each Host. Only its static field refers to the object.
    public static class Guest implements Supplier<Object> {
        static Object kept;

        public Guest() {}

        public Guest(Object item) { kept = item; }

        @Override public Object get() { return kept; }
    }

    static final class Host extends ClassLoader {
        Host() { super(null); }

        Class<?> define() { return defineClass(null, guestBytes, 0, guestBytes.length); }
    }

    static final class Mutator {
        final SplittableRandom random;
        long nextId, steps;
        Object garbage;

        // The one object that is in no place. Every step exchanges it for another.
        Item hand;
        long handId;

        final Holder[] holders = new Holder[HOLDERS];
        Object[] huge = new Object[HUGE];
        final long[] hugeIds = new long[HUGE / HUGE_STRIDE];
        final Reference<?>[] weak = new Reference<?>[FEW];
        final long[] weakIds = new long[FEW];
        final Item[] watched = new Item[FEW];
        final Reference<?>[] weakWatches = new Reference<?>[FEW];
        final Watch[] watches = new Watch[FEW], releasedWatches = new Watch[FEW];
        final long[] watchedIds = new long[FEW];
        final ReferenceQueue<Item> queue = new ReferenceQueue<>();
        final Finalizable[] finalizables = new Finalizable[FEW];
        final String[] interned = new String[FEW];
        final Object[] guests = new Object[GUESTS];
        final long[] guestIds = new long[GUESTS];

        Mutator(int index, SplittableRandom random) {
            this.random = random;
            nextId = (long) (index + 1) << 40;
            renewHand();
            for (int i = 0; i < HOLDERS; i++) {
                Holder holder = holders[i] = new Holder();
                holder.plain = new Item(holder.plainId = nextId++);
                holder.ordered = new Item(holder.orderedId = nextId++);
                for (int j = 0; j < ROW; j++) holder.row[j] = new Item(holder.rowIds[j] = nextId++);
            }
            for (int i = 0; i < hugeIds.length; i++) huge[i * HUGE_STRIDE] = new Item(hugeIds[i] = nextId++);
        }

        void take(Item item, long id) {
            hand = checked(item, id);
            handId = id;
        }

        void renewHand() { take(new Item(nextId), nextId++); }

        Holder anyHolder() { return holders[random.nextInt(HOLDERS)]; }

        void exchangeField() {
            Holder holder = anyHolder();
            Item found = holder.plain;
            long id = holder.plainId;
            holder.plain = holder.ordered;
            holder.plainId = holder.orderedId;
            holder.ordered = hand;
            holder.orderedId = handId;
            take(found, id);
        }

        void exchangeElement() {
            Holder holder = anyHolder();
            int i = random.nextInt(ROW);
            Item found = holder.row[i];
            long id = holder.rowIds[i];
            switch (random.nextInt(4)) {
                case 0 -> found = (Item) ELEMENT.getAndSet(holder.row, i, hand);
                case 1 -> require(ELEMENT.compareAndSet(holder.row, i, found, hand), "a compare-and-set has failed");
                case 2 -> ELEMENT.setRelease(holder.row, i, hand);
                default -> holder.row[i] = hand;
            }
            holder.rowIds[i] = handId;
            take(found, id);
        }

        // Two rows change places through a new array. One of type Object[] needs a check of each element.
        void copyRows() {
            Holder first = anyHolder(), second = anyHolder();
            Object[] spare = random.nextBoolean() ? first.row.clone() : Arrays.copyOf(first.row, ROW + 1, Object[].class);
            System.arraycopy(second.row, 0, first.row, 0, ROW);
            System.arraycopy(spare, 0, second.row, 0, ROW);
            long[] ids = first.rowIds;
            first.rowIds = second.rowIds;
            second.rowIds = ids;
        }

        void copyUntilMisfit() {
            Holder holder = anyHolder();
            Item found = holder.row[0];
            try {
                System.arraycopy(new Object[] {hand, "misfit"}, 0, holder.row, 0, 2);
                require(false, "a misfit was stored");
            } catch (ArrayStoreException expected) {
                long id = holder.rowIds[0];
                holder.rowIds[0] = handId;
                take(found, id);
            }
        }

        void cloneHolder() throws CloneNotSupportedException {
            int i = random.nextInt(HOLDERS);
            Holder old = holders[i];
            holders[i] = old.copy();
            old.plain = old.ordered = null;
            old.row = null;
        }

        void exchangeInHugeArray() {
            int i = random.nextInt(hugeIds.length);
            Item found = (Item) huge[i * HUGE_STRIDE];
            long id = hugeIds[i];
            huge[i * HUGE_STRIDE] = hand;
            hugeIds[i] = handId;
            take(found, id);
        }

        void moveHugeArray() {
            if (random.nextBoolean()) {
                huge = huge.clone();
                return;
            }
            Object first = huge[0];
            long firstId = hugeIds[0];
            System.arraycopy(huge, HUGE_STRIDE, huge, 0, HUGE - HUGE_STRIDE);
            System.arraycopy(hugeIds, 1, hugeIds, 0, hugeIds.length - 1);
            huge[HUGE - HUGE_STRIDE] = first;
            hugeIds[hugeIds.length - 1] = firstId;
        }

        void exchangeWithOtherThreads() {
            int i = random.nextInt(FEW);
            Item found;
            if (random.nextBoolean()) {
                found = (Item) ELEMENT.getAndSet(shared, i, hand);
            } else {
                do found = (Item) ELEMENT.getAcquire(shared, i);
                while (ELEMENT.compareAndExchange(shared, i, found, hand) != found);
            }
            sharedSum.addAndGet(handId - found.id);
            take(found, found.id);
        }

        // The referent may have gone. If not, it is whole, and strongly held from now on.
        void exchangeWeakly() {
            int i = random.nextInt(FEW);
            Item found = weak[i] == null ? null : (Item) weak[i].get();
            long id = weakIds[i];
            if (found != null && random.nextBoolean()) weak[i].clear();
            weak[i] = random.nextInt(4) == 0 ? new SoftReference<>(hand) : new WeakReference<>(hand);
            weakIds[i] = handId;
            if (found == null) renewHand();
            else take(found, id);
        }

        void checkWatched(int i) {
            if (watched[i] == null) return;
            require(weakWatches[i].get() == checked(watched[i], watchedIds[i]), "a weak reference was cleared early");
            require(watches[i].refersTo(watched[i]), "a phantom reference was cleared early");
        }

        void watch() {
            int i = random.nextInt(FEW);
            checkWatched(i);
            if (watches[i] != null) (releasedWatches[i] = watches[i]).isReleased = true;
            watches[i] = new Watch(watched[i] = hand, queue);
            weakWatches[i] = new WeakReference<>(hand);
            watchedIds[i] = handId;
            renewHand();
            for (Watch gone; (gone = (Watch) queue.poll()) != null;)
                require(gone.isReleased && gone.refersTo(null), "a phantom reference was enqueued early");
        }

        void leaveToFinalizer() {
            int i = random.nextInt(FEW);
            if (finalizables[i] != null) finalizables[i].isReleased = true;
            finalizables[i] = new Finalizable(hand);
            Item found = resurrected.poll();
            if (found == null) renewHand();
            else take(found, found.id);
        }

        void intern() {
            int i = random.nextInt(FEW);
            String text = "text " + i, found = text.intern();
            require(found.equals(text) && (interned[i] == null || interned[i] == found), "an interned string is lost");
            interned[i] = random.nextBoolean() ? found : null;
        }

        // Meanwhile each frame has the only reference to an object.
        void recurse(int depth) throws Exception {
            Item held = hand;
            long id = handId;
            renewHand();
            exchangeField();
            if (depth > 0) recurse(depth - 1);
            else for (int i = 0; i < 200; i++) garbage = new byte[4000];
            exchangeElement();
            take(held, id);
        }

        Item itemOfGuest(int i) throws Exception {
            Object guest = guests[i] instanceof Class<?> type ? type.getConstructor().newInstance() : guests[i];
            return checked((Item) ((Supplier<?>) guest).get(), guestIds[i]);
        }

        void callGuest() throws Exception {
            int i = random.nextInt(GUESTS);
            if (guests[i] instanceof Supplier) itemOfGuest(i);
        }

        void exchangeGuest() throws Exception {
            int i = random.nextInt(GUESTS);
            Item found = guests[i] == null ? null : itemOfGuest(i);
            long id = guestIds[i];
            Object guest = new Host().define().getConstructor(Object.class).newInstance(hand);
            guests[i] = random.nextBoolean() ? guest : guest.getClass();
            guestIds[i] = handId;
            if (found == null) renewHand();
            else take(found, id);
        }

        void hashAndInflate() throws InterruptedException {
            synchronized (hand) {
                hand.hash = hand.hashCode();
                if (random.nextInt(500) == 0) hand.wait(1);
            }
        }

        // What its barriers have reported must outlast the thread.
        void lendToShortThread() throws InterruptedException {
            Thread thread = new Thread(() -> {
                for (int i = 0; i < 20; i++) exchangeField();
            });
            thread.start();
            thread.join();
        }

        void rareStep() throws Exception {
            switch (random.nextInt(32)) {
                case 0 -> moveHugeArray();
                case 1 -> lendToShortThread();
                case 2, 3 -> recurse(random.nextInt(1500));
                case 4, 5, 6, 7 -> exchangeGuest();
                default -> copyUntilMisfit();
            }
        }

        void step() throws Exception {
            switch (random.nextInt(16)) {
                case 0, 1, 2 -> exchangeField();
                case 3, 4, 5 -> exchangeElement();
                case 6 -> copyRows();
                case 7 -> cloneHolder();
                case 8 -> exchangeInHugeArray();
                case 9 -> exchangeWithOtherThreads();
                case 10 -> callGuest();
                case 11 -> hashAndInflate();
                case 12 -> garbage = new byte[random.nextInt(500)];
                default -> {
                    // These are slow to come round, so that their objects are old by then.
                    switch (random.nextInt(64)) {
                        case 0, 1, 2, 3 -> exchangeWeakly();
                        case 4, 5, 6, 7 -> intern();
                        case 8 -> watch();
                        case 9 -> leaveToFinalizer();
                        case 10 -> rareStep();
                        default -> checkWatched(random.nextInt(FEW));
                    }
                }
            }
        }

        void checkAll() throws Exception {
            for (Holder holder : holders) {
                checked(holder.plain, holder.plainId);
                checked(holder.ordered, holder.orderedId);
                for (int j = 0; j < ROW; j++) checked(holder.row[j], holder.rowIds[j]);
            }
            for (int i = 0; i < hugeIds.length; i++) checked((Item) huge[i * HUGE_STRIDE], hugeIds[i]);
            for (int i = 0; i < FEW; i++) checkWatched(i);
            for (int i = 0; i < GUESTS; i++) if (guests[i] != null) itemOfGuest(i);
        }

        void round() throws Exception {
            for (int i = 0; i < 1000; i++) step();
            if ((steps += 1000) % 200_000 == 0) checkAll();
        }

        void runFor(long nanos) {
            try {
                for (long start = System.nanoTime(); System.nanoTime() - start < nanos;) round();
                checkAll();
            } catch (Throwable e) {
                e.printStackTrace();
                require(false, "a step has thrown");
            }
        }
    }

    static Mutator[] mutators;

    static SplittableRandom prepare(long chosenSeed) throws Exception {
        seed = chosenSeed;
        try (InputStream in = Guest.class.getResourceAsStream("RandomMutator$Guest.class")) {
            guestBytes = in.readAllBytes();
        }
        for (int i = 0; i < FEW; i++) sharedSum.addAndGet((shared[i] = new Item(i)).id);
        return new SplittableRandom(seed);
    }

    static void checkShared() {
        require(Arrays.stream(shared).mapToLong(item -> checked(item, item.id).id).sum() == sharedSum.get(),
                "a shared object is lost");
    }

    public static void main(String[] args) throws Exception {
        SplittableRandom random = prepare(args.length > 0 ? Long.parseLong(args[0]) : System.nanoTime());
        long nanos = (args.length > 1 ? Long.parseLong(args[1]) : 3) * 1_000_000_000;
        mutators = new Mutator[args.length > 2 ? Integer.parseInt(args[2]) : 3];
        System.out.println("seed " + seed);
        Thread[] threads = new Thread[mutators.length];
        for (int i = 0; i < threads.length; i++) {
            Mutator mutator = mutators[i] = new Mutator(i, random.split());
            threads[i] = Thread.ofPlatform().start(() -> mutator.runFor(nanos));
        }
        // A full collection may cut a cycle short at any point.
        long millisBetweenFull = Long.getLong("full", 3000);
        for (Thread thread : threads) {
            while (!thread.join(Duration.ofMillis(random.nextLong(2 * millisBetweenFull)))) System.gc();
        }
        checkShared();
        System.out.println(Arrays.stream(mutators).mapToLong(mutator -> mutator.steps).sum() + " steps");
    }
}
