// Stack traces, snapshots, names and stack sizes of other threads.
// modes: default interpreter eager stress colored tsan
// flags: --add-opens java.base/jdk.internal.vm=ALL-UNNAMED --add-opens java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

public class InspectingThreads {
    static final Object outer = new Object(), inner = new Object(), gate = new Object();
    static volatile boolean spinning, stop;
    static int depth;

    static void spin(int levels) {
        if (levels > 1) {
            spin(levels - 1);
            return;
        }
        spinning = true;
        while (!stop) {}
    }

    static long count(StackTraceElement[] trace, String method) {
        return Arrays.stream(trace).filter(frame -> frame.getMethodName().equals(method)).count();
    }

    static void runningThread() throws InterruptedException {
        Thread spinner = new Thread(() -> spin(7));
        assert spinner.getStackTrace().length == 0;
        spinner.start();
        while (!spinning) Thread.yield();
        for (int i = 0; i < 20; i++) assert count(spinner.getStackTrace(), "spin") == 7;
        assert count(Thread.getAllStackTraces().get(spinner), "spin") == 7;
        assert count(Thread.getAllStackTraces().get(Thread.currentThread()), "runningThread") == 1;
        stop = true;
        spinner.join();
        assert spinner.getStackTrace().length == 0 && !Thread.getAllStackTraces().containsKey(spinner);
    }

    static void threadsThatComeAndGo() {
        for (int i = 0; i < 50; i++) {
            Thread brief = Thread.ofPlatform().start(Thread::yield);
            while (brief.isAlive()) assert count(brief.getStackTrace(), "threadsThatComeAndGo") == 0;
        }
    }

    static void takeOuter() {
        synchronized (outer) { takeClassAndInner(); }
    }

    static synchronized void takeClassAndInner() {
        synchronized (inner) {
            synchronized (gate) { stop = true; }
        }
    }

    static Object call(Object snapshot, String name, Class<?>[] types, Object... arguments) throws Exception {
        Method method = Class.forName("jdk.internal.vm.ThreadSnapshot").getDeclaredMethod(name, types);
        method.setAccessible(true);
        return method.invoke(snapshot, arguments);
    }

    static List<?> locksAt(Object snapshot, int frame) throws Exception {
        return ((Stream<?>) call(snapshot, "ownedMonitorsAt", new Class<?>[] {int.class}, frame)).toList();
    }

    static void snapshotOfLocks() throws Exception {
        Thread blocked = new Thread(InspectingThreads::takeOuter, "blocked");
        Object snapshot;
        synchronized (gate) {
            blocked.start();
            while (blocked.getState() != Thread.State.BLOCKED) Thread.yield();
            snapshot = call(null, "of", new Class<?>[] {Thread.class}, blocked);
        }
        assert call(snapshot, "threadName", null).equals("blocked");
        assert call(snapshot, "blockedOn", null) == gate;
        assert locksAt(snapshot, 0).size() == 2 && locksAt(snapshot, 0).containsAll(List.of(inner, InspectingThreads.class));
        assert locksAt(snapshot, 1).equals(List.of(outer));
        blocked.join();
    }

    static void virtualThreadsAreNotListed() throws InterruptedException {
        CountDownLatch end = new CountDownLatch(1);
        Thread virtual = Thread.startVirtualThread(() -> {
            try {
                end.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        assert !Thread.getAllStackTraces().containsKey(virtual);
        end.countDown();
        virtual.join();
    }

    static String nativeName() {
        try {
            return Files.readString(Path.of("/proc/thread-self/comm")).strip();
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static void names() throws InterruptedException {
        String[] seen = new String[2];
        Thread.ofPlatform().name("first").start(() -> {
            seen[0] = nativeName();
            Thread.currentThread().setName("a second name that is too long");
            seen[1] = nativeName();
        }).join();
        assert List.of(seen).equals(List.of("first", "a second name t")) : List.of(seen);
    }

    static void recurse() {
        depth++;
        recurse();
    }

    static int depthWithin(long stackSize) throws InterruptedException {
        depth = 0;
        Thread.ofPlatform().stackSize(stackSize).uncaughtExceptionHandler((thread, e) -> {})
                .start(InspectingThreads::recurse).join();
        return depth;
    }

    // The library falls back on this when a stack overflow has lost the bindings.
    static void bindingsAreFoundOnTheStack() throws Exception {
        Method forget = Thread.class.getDeclaredMethod("setScopedValueBindings", Object.class);
        forget.setAccessible(true);
        ScopedValue<Integer> value = ScopedValue.newInstance();
        for (int i = 0; i < 100; i++) {
            int found = ScopedValue.where(value, i).call(() -> {
                forget.invoke(null, (Object) null);
                return value.get();
            });
            assert found == i && !value.isBound();
        }
    }

    public static void main(String[] args) throws Exception {
        runningThread();
        threadsThatComeAndGo();
        snapshotOfLocks();
        virtualThreadsAreNotListed();
        names();
        assert depthWithin(1) > 100 && depthWithin(16 << 20) > 8 * depthWithin(256 << 10);
        bindingsAreFoundOnTheStack();
    }
}
