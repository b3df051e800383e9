// Bugs as programs have them, each with its repair. The first argument names one, and a second asks for the repair.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Twins {
    static boolean repaired;

    static void expect(Object wanted, Object found) {
        if (!wanted.equals(found)) throw new AssertionError("expected " + wanted + " but found " + found);
    }

    static void together(Thread.Builder builder, Troubles.Job... jobs) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Troubles.Job job : jobs) threads.add(builder.start(Troubles.unchecked(job)));
        for (Thread thread : threads) thread.join();
    }

    static void together(Troubles.Job... jobs) throws InterruptedException {
        together(Thread.ofPlatform(), jobs);
    }

    // Producers and consumers wait on one monitor, so notify can wake the wrong kind.
    static final class Mailbox {
        private Integer letter;

        private void signal() {
            if (repaired) notifyAll(); else notify();
        }

        synchronized void put(int value) throws InterruptedException {
            while (letter != null) wait();
            letter = value;
            signal();
        }

        synchronized int take() throws InterruptedException {
            while (letter == null) wait();
            int value = letter;
            letter = null;
            signal();
            return value;
        }

        static void exercise() throws Exception {
            Mailbox box = new Mailbox();
            together(() -> box.put(1), () -> box.put(2), box::take, box::take);
        }
    }

    // The worker looks at the queue before it says that it is idle, and not again.
    static final class EventLoop {
        private final ConcurrentLinkedQueue<String> events = new ConcurrentLinkedQueue<>();
        private volatile Thread idle;

        void post(String event) {
            events.add(event);
            LockSupport.unpark(idle);
        }

        void run() {
            for (String event; !"quit".equals(event = events.poll()); ) {
                if (event != null) continue;
                idle = Thread.currentThread();
                if (!repaired || events.isEmpty()) LockSupport.park(this);
                idle = null;
            }
        }

        static void exercise() throws Exception {
            EventLoop loop = new EventLoop();
            together(loop::run, () -> List.of("click", "key", "quit").forEach(loop::post));
        }
    }

    // A counter is removed when it is seen at zero, though another thread may just have found it in the map.
    static final class Subscribers {
        private final ConcurrentHashMap<String, AtomicInteger> counts = new ConcurrentHashMap<>();

        void subscribe(String topic) {
            if (repaired) counts.merge(topic, new AtomicInteger(1), (old, one) -> new AtomicInteger(old.get() + 1));
            else counts.computeIfAbsent(topic, key -> new AtomicInteger()).incrementAndGet();
        }

        void unsubscribe(String topic) {
            if (repaired) counts.compute(topic, (key, count) -> count.decrementAndGet() == 0 ? null : count);
            else if (counts.get(topic).decrementAndGet() == 0) counts.remove(topic);
        }

        static void exercise() throws Exception {
            Subscribers all = new Subscribers();
            all.subscribe("news");
            together(() -> all.unsubscribe("news"), () -> all.subscribe("news"));
            expect("{news=1}", all.counts.toString());
        }
    }

    // Double-checked locking without volatile.
    static final class Settings {
        private static Settings plain;
        private static volatile Settings published;
        private int port = 8080;

        static Settings get() {
            Settings found = repaired ? published : plain;
            if (found != null) return found;
            synchronized (Settings.class) {
                if (plain == null) published = plain = new Settings();
                return plain;
            }
        }

        static void exercise() throws Exception {
            Troubles.Job read = () -> expect(8080, get().port);
            together(read, read, read);
        }
    }

    // The pool can shut down between the check and the submission.
    static final class AuditLog {
        private final ExecutorService writer = Executors.newSingleThreadExecutor();
        private final AtomicInteger written = new AtomicInteger(), refused = new AtomicInteger();

        void log() {
            try {
                if (writer.isShutdown()) refused.incrementAndGet();
                else writer.execute(written::incrementAndGet);
            } catch (RejectedExecutionException e) {
                if (!repaired) throw e;
                refused.incrementAndGet();
            }
        }

        static void exercise() throws Exception {
            AuditLog audit = new AuditLog();
            audit.log();
            together(() -> { audit.log(); audit.log(); }, audit.writer::shutdown);
            expect(true, audit.writer.awaitTermination(10, TimeUnit.SECONDS));
            expect(3, audit.written.get() + audit.refused.get());
        }
    }

    // It waits for the stages that compute, and not for those that depend on them.
    static void sumQuotes() {
        AtomicInteger total = new AtomicInteger();
        List<CompletableFuture<?>> awaited = new ArrayList<>();
        for (int price : new int[] {10, 20}) {
            CompletableFuture<Integer> quote = CompletableFuture.supplyAsync(() -> price);
            CompletableFuture<Void> added = quote.thenAccept(total::addAndGet);
            awaited.add(repaired ? added : quote);
        }
        CompletableFuture.allOf(awaited.toArray(CompletableFuture<?>[]::new)).join();
        expect(30, total.get());
    }

    // A virtual thread that is notified takes a connection that another may have taken first.
    static final class Connections {
        private final ArrayDeque<String> free = new ArrayDeque<>(List.of("first", "second"));

        synchronized String borrow() throws InterruptedException {
            if (free.isEmpty()) wait();
            while (repaired && free.isEmpty()) wait();
            return free.remove();
        }

        synchronized void giveBack(String connection) {
            free.add(connection);
            notify();
        }

        static void exercise() throws Exception {
            Connections pool = new Connections();
            Troubles.Job query = () -> {
                String connection = pool.borrow();
                Thread.sleep(5);
                pool.giveBack(connection);
            };
            together(Thread.ofVirtual().name("query-", 1), query, query, query, query);
        }
    }

    // Nothing is held between the read lock and the write lock, and the entry is not looked for again.
    static final class Carts {
        private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        private final Map<String, Object> byUser = new HashMap<>();

        Object of(String user) {
            lock.readLock().lock();
            Object cart = byUser.get(user);
            lock.readLock().unlock();
            if (cart != null) return cart;
            lock.writeLock().lock();
            if (!repaired || !byUser.containsKey(user)) byUser.put(user, new Object());
            cart = byUser.get(user);
            lock.writeLock().unlock();
            return cart;
        }

        static void exercise() throws Exception {
            Carts carts = new Carts();
            try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
                Future<Object> first = pool.submit(() -> carts.of("guest"));
                Future<Object> second = pool.submit(() -> carts.of("guest"));
                expect(first.get(), second.get());
            }
        }
    }

    // Each class's initialiser needs the other class.
    static class Shape {
        static final Shape UNIT = new Square();
    }

    static final class Square extends Shape {
        static void exercise() {}
    }

    static void drawShapes() throws Exception {
        if (repaired) Square.exercise();
        together(Shape::new, Square::exercise);
    }

    public static void main(String[] args) throws Exception {
        repaired = args.length > 1;
        switch (args[0]) {
            case "mailbox" -> Mailbox.exercise();
            case "event-loop" -> EventLoop.exercise();
            case "subscribers" -> Subscribers.exercise();
            case "settings" -> Settings.exercise();
            case "audit-log" -> AuditLog.exercise();
            case "quotes" -> sumQuotes();
            case "connections" -> Connections.exercise();
            case "carts" -> Carts.exercise();
            case "shapes" -> drawShapes();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
