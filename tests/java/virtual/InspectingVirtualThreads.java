// What other threads see of a virtual thread and of its carrier: stack traces, and the dump that jcmd writes.
// modes: default eager stress colored tsan
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.ThreadDumper;

public class InspectingVirtualThreads {
    static final int DEPTH = 100;
    static volatile boolean isOver;

    record Named(String name) {}

    static final Object held = new Named("held"), awaited = new Named("awaited"), blocker = new Named("blocker");

    static void descend(int depth, Runnable action) {
        if (depth > 1) {
            descend(depth - 1, action);
        } else {
            Thread.yield();
            action.run();
        }
    }

    static Thread start(String name, Thread.State state, Runnable action) throws InterruptedException {
        CountDownLatch isDeep = new CountDownLatch(1);
        Thread thread = Thread.ofVirtual().name(name).start(() -> descend(DEPTH, () -> { isDeep.countDown(); action.run(); }));
        isDeep.await();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    static void parkHolding() { synchronized (held) { while (!isOver) LockSupport.park(blocker); } }

    static void enter() { synchronized (held) { assert isOver; } }

    static void await() {
        synchronized (awaited) {
            try {
                while (!isOver) awaited.wait(600_000);
            } catch (InterruptedException e) {
                assert isOver;
            }
        }
    }

    static volatile boolean isSpinning;

    static void spin() { for (isSpinning = true; !isOver;) Thread.onSpinWait(); }

    static List<String> methodsOf(Thread thread) { return Arrays.stream(thread.getStackTrace()).map(StackTraceElement::getMethodName).toList(); }

    static void checkTrace(Thread thread, String method) {
        List<String> methods = methodsOf(thread);
        assert methods.contains(method) && !methods.contains("runContinuation") : methods;
        assert methods.stream().filter("descend"::equals).count() == DEPTH : methods;
    }

    static void checkDump(String dump, Thread thread, String state, String... parts) {
        int start = dump.indexOf("#" + thread.threadId() + " \"" + thread.getName() + "\" virtual " + state);
        assert start >= 0 : dump;
        String entry = dump.substring(start, dump.indexOf("\n\n", start));
        assert entry.split("\\.descend\\(").length == DEPTH + 1 : entry;
        for (String part : parts) assert entry.contains(part) : part + " is not in " + entry;
    }

    static String named(Object object) { return "<" + java.util.Objects.toIdentityString(object) + ">"; }

    public static void main(String[] args) throws Exception {
        Thread parked = start("parked", Thread.State.WAITING, InspectingVirtualThreads::parkHolding);
        Thread blocked = start("blocked", Thread.State.BLOCKED, InspectingVirtualThreads::enter);
        Thread waiting = start("waiting", Thread.State.TIMED_WAITING, InspectingVirtualThreads::await);
        Thread running = start("running", Thread.State.RUNNABLE, InspectingVirtualThreads::spin);
        while (!isSpinning) Thread.yield();
        checkTrace(parked, "parkHolding");
        checkTrace(blocked, "enter");
        checkTrace(waiting, "wait0");
        checkTrace(running, "spin");

        String carrierName = running.toString().replaceFirst(".*@", "");
        Thread carrier = Thread.getAllStackTraces().keySet().stream().filter(t -> t.getName().equals(carrierName)).findAny().orElseThrow();
        assert methodsOf(carrier).contains("runContinuation") && !methodsOf(carrier).contains("spin") : methodsOf(carrier);

        Path file = Path.of("threads");
        ThreadDumper.dumpThreads(file.toString(), true);
        String dump = Files.readString(file);
        checkDump(dump, parked, "WAITING", "parking to wait for " + named(blocker), "- locked " + named(held));
        checkDump(dump, blocked, "BLOCKED", "waiting to lock " + named(held));
        checkDump(dump, waiting, "TIMED_WAITING", "waiting on " + named(awaited));
        checkDump(dump, running, "RUNNABLE", "at InspectingVirtualThreads.spin(", "at java.base/java.lang.VirtualThread.run(");
        ThreadDumper.dumpThreadsToJson(file.toString(), true);
        String json = Files.readString(file);
        assert json.contains("\"carrier\": \"" + carrier.threadId() + "\"") : json;

        isOver = true;
        for (Thread thread : List.of(parked, blocked, waiting, running)) thread.interrupt();
        for (Thread thread : List.of(parked, blocked, waiting, running)) {
            thread.join();
            assert thread.getStackTrace().length == 0;
        }
    }
}
