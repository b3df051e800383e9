import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;

/** The programs that test_command.py measures. The first argument picks one. */
public class Subject {
    static volatile boolean spinning;
    static volatile Object kept;

    static native void volunteer();

    static native void plantStall(long nanos);

    static native long stalledNanos();

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "stall" -> stall(arguments[1]);
            case "churn" -> churn(Integer.parseInt(arguments[1]));
            case "sample" -> sample(Integer.parseInt(arguments[1]));
            case "echo" -> {
                List.of(arguments).forEach(System.out::println);
                System.getenv().forEach((name, value) -> System.out.println(name + "=" + value));
            }
            case "fail" -> {
                System.gc();
                System.exit(7);
            }
            case "wait" -> {
                if (arguments.length > 1) {
                    Runtime.getRuntime().addShutdownHook(new Thread(Subject::waitForever));
                }
                awaitMeter();
                System.gc();
                System.out.println(ProcessHandle.current().pid());
                System.in.read();
                Thread.sleep(200);
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    static void waitForever() {
        System.out.println("hook");
        new java.util.concurrent.Semaphore(0).acquireUninterruptibly();
    }

    static void awaitMeter() throws InterruptedException {
        while (Thread.getAllStackTraces().keySet().stream().noneMatch(t -> t.getName().equals("Hiccup Meter"))) {
            Thread.sleep(1);
        }
        Thread.sleep(20);
    }

    /** A test renames this in the class file. */
    static void spinInThisMethodWhoseNameIsLongEnoughToBeReplaced() {
        spinning = true;
        while (spinning) {}
    }

    static Thread startSpinner(String name, Runnable first) {
        Thread spinner = Thread.ofPlatform().name(name).start(() -> {
            first.run();
            spinInThisMethodWhoseNameIsLongEnoughToBeReplaced();
        });
        while (!spinning) {
            Thread.yield();
        }
        return spinner;
    }

    /** Prints how long the stall lasted, and how long the call took that met it. */
    static void stall(String name) throws InterruptedException {
        System.loadLibrary("planted_stall");
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        threads.findDeadlockedThreads();
        awaitMeter();
        Thread spinner = startSpinner(name, Subject::volunteer);
        // By then it is in compiled code, and in no part of the VM.
        Thread.sleep(50);
        plantStall(50_000_000);
        long start = System.nanoTime();
        threads.findDeadlockedThreads();
        long call = System.nanoTime() - start;
        spinning = false;
        spinner.join();
        Thread.sleep(100);
        System.out.println(stalledNanos() + " " + call);
    }

    /** Each stack trace of a running thread is a handshake. */
    static void sample(int count) throws InterruptedException {
        Thread spinner = startSpinner("sampled", () -> {});
        for (int i = 0; i < count; i++) {
            kept = spinner.getStackTrace();
        }
        spinning = false;
        spinner.join();
    }

    /** Keeps 20 MB, and replaces it all that many times. */
    static void churn(int rounds) {
        byte[][] live = new byte[20_000][];
        for (int round = 0; round < rounds; round++) {
            Arrays.setAll(live, i -> new byte[1000]);
        }
        kept = live;
        System.gc();
    }
}
