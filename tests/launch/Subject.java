// The programs that check-launch and check-flags start.
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import jdk.internal.misc.Signal;
import jdk.internal.misc.Unsafe;

/** Prints the named system properties. */
public class Subject {
    public static void main(String[] names) {
        for (String name : names) System.out.println(name + "=[" + System.getProperty(name) + "]");
    }
}

class Hi {
    public static void main(String[] args) {
        System.out.println("hi " + String.join(",", args));
    }
}

class NoMain {}

class IntMain {
    public static int main(String[] args) {
        return 0;
    }
}

class InstanceMain {
    void main() {
        System.out.println("instance");
    }
}

class Throws {
    public static void main(String[] args) {
        throw new IllegalStateException("from main");
    }
}

class ThrowsInInitializer {
    static final int VALUE = Integer.parseInt("x");

    public static void main(String[] args) {}
}

class NeedsHi {
    public static void main(String[] args) {
        Hi.main(args);
    }
}

class Exits {
    public static void main(String[] args) {
        System.exit(42);
    }
}

class Asserts {
    public static void main(String[] args) {
        assert false : "asserted";
    }
}

class FillsHeap {
    public static void main(String[] args) {
        List<long[]> kept = new ArrayList<>();
        while (true) kept.add(new long[8192]);
    }
}

class Limits {
    public static void main(String[] args) {
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        System.out.println(runtime.availableProcessors() + " processors, " + (runtime.maxMemory() >> 20) + " MiB");
    }
}

/** Allocates 40 MB, keeps a little of it, and asks for a collection. */
class Churns {
    static final Object[] KEPT = new Object[100];

    public static void main(String[] args) {
        for (int i = 0; i < 10_000; i++) KEPT[i % KEPT.length] = new byte[4000];
        System.gc();
        if (args.length > 0) System.exit(Integer.parseInt(args[0]));
    }
}

/** Runs out of heap twice, and goes on. */
class SurvivesExhaustion {
    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try {
                System.out.println(new long[1 << 27].length);
            } catch (OutOfMemoryError e) {
                System.out.println("caught in " + ProcessHandle.current().pid());
            }
        }
    }
}

class FillsMetaspace extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of("Deadlocks.class"));
        List<Class<?>> kept = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) kept.add(new FillsMetaspace().defineClass(null, bytes, 0, bytes.length));
    }
}

class AllocatesDirect {
    public static void main(String[] args) {
        System.out.println(ByteBuffer.allocateDirect(2 << 20).capacity());
    }
}

/** Collects, which may give memory back, and prints the lines of a file of /proc/self that start with a text. */
class ReadsProc {
    public static void main(String[] args) throws Exception {
        System.gc();
        for (String line : Files.readAllLines(Path.of("/proc/self", args[0]))) {
            if (line.startsWith(args[1])) System.out.println(line);
        }
    }
}

/** Prints what it can tell of the flags that change what programs see. */
class Observes {
    static int[] absent;

    public static void main(String[] args) {
        System.out.println("depth " + depthAt(50) + ", shares 1000: " + (Integer.valueOf(1000) == Integer.valueOf(1000)));
        NullPointerException last = null;
        for (int i = 0; i < 20_000; i++) last = fail();
        System.out.println("hot frames " + last.getStackTrace().length + ", message " + last.getMessage());
    }

    static int depthAt(int calls) {
        return calls > 1 ? depthAt(calls - 1) : new Throwable().getStackTrace().length;
    }

    static NullPointerException fail() {
        try {
            throw new AssertionError(absent.length);
        } catch (NullPointerException e) {
            return e;
        }
    }
}

/** Prints each named option as the bean has it. NAME=VALUE sets it first. */
class ReadsOptions {
    public static void main(String[] args) {
        var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String arg : args) {
            String[] parts = arg.split("=");
            if (parts.length > 1) bean.setVMOption(parts[0], parts[1]);
            VMOption option = bean.getVMOption(parts[0]);
            System.out.println(option.getName() + "=" + option.getValue() + " " + option.getOrigin());
        }
        System.out.println(Observes.fail().getMessage());
    }
}

class TerminatesItself {
    public static void main(String[] args) throws Exception {
        new ProcessBuilder("sh", "-c", "kill " + ProcessHandle.current().pid()).start();
        Thread.currentThread().join();
    }
}

class HandlesSignal {
    public static void main(String[] args) throws InterruptedException {
        CountDownLatch handled = new CountDownLatch(1);
        Signal signal = new Signal("USR1");
        Signal.handle(signal, received -> handled.countDown());
        Signal.raise(signal);
        handled.await();
        System.out.println("handled " + signal.getNumber());
    }
}

/** Deadlocks two threads, prints "ready", and waits for a signal. */
class Deadlocks {
    public static void main(String[] args) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        Object left = new Object(), right = new Object();
        CountDownLatch bothHoldOne = new CountDownLatch(2);
        Thread first = new Thread(() -> lockBoth(left, right, bothHoldOne), "first");
        Thread second = new Thread(() -> lockBoth(right, left, bothHoldOne), "second");
        first.start();
        second.start();
        while (first.getState() != Thread.State.BLOCKED || second.getState() != Thread.State.BLOCKED) Thread.yield();
        System.out.println("ready");
        first.join();
    }

    static void lockBoth(Object outer, Object inner, CountDownLatch bothHoldOne) {
        synchronized (outer) {
            bothHoldOne.countDown();
            while (bothHoldOne.getCount() > 0) Thread.yield();
            synchronized (inner) {
                throw new AssertionError("the other thread holds this");
            }
        }
    }
}

class Crashes {
    public static void main(String[] args) throws InterruptedException {
        Thread thread = new Thread(() -> crashAfter(args.length * 200_000), "crasher");
        thread.start();
        thread.join();
    }

    static void crashAfter(int goodWrites) {
        long address = Unsafe.getUnsafe().allocateMemory(4);
        // No branch depends on the address, so compiled code has no reason to deoptimise before the bad write.
        for (long i = 0; ; i++) write(address & ((i - goodWrites) >> 63));
    }

    static void write(long address) {
        Unsafe.getUnsafe().putInt(null, address, 1);
    }
}
