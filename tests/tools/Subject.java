import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.rmi.server.RMISocketFactory;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The program that the tools look at. It answers each line of its input with one line, and ends when the input does.
 */
final class Subject {
    static final int MARKERS = 1234;
    static final String PARKED_NAME = "parked \ud83e\uddf5 \u00e9";

    static final class Marker {
        long first, second;
    }

    static final class Disposable {}

    static final class HeldByFrame {}

    static final class HeldSoftly {}

    /** A virtual thread stays mounted while it initialises a class. */
    static final class Pinning {
        static {
            synchronized (garbage = new BitSet()) {
                while (garbage != Pinning.class) LockSupport.park();
            }
        }
    }

    static final List<Object> kept = new ArrayList<>();
    static volatile Object garbage;
    static Graph graph;

    private Subject() {}

    public static void main(String[] args) throws Exception {
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) System.out.println("> " + answer(input.nextLine().split(" ", 2)));
    }

    private static Object answer(String[] words) throws Exception {
        switch (words[0]) {
            case "ready" -> {}
            case "populate" -> populate();
            case "deadlock" -> deadlock();
            case "graph" -> graph = new Graph(Long.parseLong(words[1]));
            case "churn" -> Thread.ofPlatform().daemon().start(Subject::churn);
            case "keep" -> kept.add(new byte[Integer.parseInt(words[1])]);
            case "collect-young" -> collectYoung();
            case "unload" -> unload();
            case "use-loopback" -> useLoopback();
            case "dump" -> ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(words[1], true);
            case "stay-full" -> stayFull();
            case "halt" -> Runtime.getRuntime().halt(7);
            case "exhaust" -> {
                return exhaust();
            }
            case "count" -> {
                return collections(words[1]);
            }
            case "classes" -> {
                return ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }

    private static void populate() {
        for (int i = 0; i < MARKERS; i++) kept.add(new Marker());
        for (int i = 0; i < MARKERS; i++) garbage = new Marker();
        garbage = null;
        kept.add(new SoftReference<>(new HeldSoftly()));
        await(Thread.ofPlatform().name("holder").daemon().start(Subject::holdInFrame), Thread.State.WAITING);
        await(Thread.ofVirtual().name("virtual sleeper").start(Subject::parkVirtually), Thread.State.WAITING);
        // Last, as it keeps its carrier.
        await(Thread.ofVirtual().start(() -> garbage = new Pinning()), Thread.State.WAITING);
    }

    private static void holdInFrame() {
        Object held = new HeldByFrame();
        while (garbage != held) LockSupport.park();
    }

    private static void parkVirtually() {
        while (true) LockSupport.park();
    }

    private static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) LockSupport.parkNanos(1_000_000);
    }

    private static void deadlock() throws InterruptedException {
        Object monitor = new StringBuilder();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch isLocked = new CountDownLatch(1);
        Thread parked = Thread.ofPlatform().name(PARKED_NAME).daemon().unstarted(() -> {
            synchronized (monitor) {
                lock.lock();
            }
        });
        Thread blocked = Thread.ofPlatform().name("blocked").daemon().start(() -> {
            lock.lock();
            isLocked.countDown();
            while (!lock.hasQueuedThreads()) LockSupport.parkNanos(1_000_000);
            synchronized (monitor) {
                lock.unlock();
            }
        });
        isLocked.await();
        parked.start();
        await(parked, Thread.State.WAITING);
        await(blocked, Thread.State.BLOCKED);
    }

    private static void churn() {
        while (true) {
            for (int i = 0; i < 200; i++) garbage = new byte[1000];
            LockSupport.parkNanos(1_000_000);
        }
    }

    private static long collections(String collector) {
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            if (bean.getName().equals(collector)) return bean.getCollectionCount();
        }
        throw new IllegalArgumentException(collector);
    }

    private static void collectYoung() {
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().getFirst();
        for (long before = young.getCollectionCount(); young.getCollectionCount() == before; ) garbage = new byte[1000];
    }

    private static void unload() throws Exception {
        try (var file = Subject.class.getResourceAsStream("Subject$Disposable.class")) {
            MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true);
        }
    }

    private static String exhaust() {
        List<long[]> hoard = new ArrayList<>();
        try {
            while (true) hoard.add(new long[4000]);
        } catch (OutOfMemoryError e) {
            int size = hoard.size();
            hoard.clear();
            return String.valueOf(size);
        }
    }

    /** Says "full", and then waits for an empty line. The first round links what the second has no room to. */
    private static void stayFull() throws IOException {
        FileOutputStream output = new FileOutputStream(FileDescriptor.out);
        FileInputStream input = new FileInputStream(FileDescriptor.in);
        byte[] message = {'f', 'u', 'l', 'l', '\n'}, line = new byte[1];
        garbage = OutOfMemoryError.class;
        for (int round = 0; round < 2; round++) {
            for (int length = 1024 * round; length > 0; ) {
                try {
                    Object[] link = new Object[length];
                    link[0] = garbage;
                    garbage = link;
                } catch (OutOfMemoryError e) {
                    length /= 32;
                }
            }
            output.write(message, 0, round * message.length);
            input.read(line, 0, round);
        }
        garbage = null;
    }

    /** By itself, the library's local connector listens everywhere, and turns strangers away only afterwards. */
    private static void useLoopback() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        System.setProperty("com.sun.management.jmxremote", "true");
        System.setProperty("com.sun.management.jmxremote.local.only", "false");
        System.setProperty("java.rmi.server.hostname", loopback.getHostAddress());
        RMISocketFactory.setSocketFactory(new RMISocketFactory() {
            @Override
            public Socket createSocket(String host, int port) throws IOException {
                return new Socket(loopback, port);
            }

            @Override
            public ServerSocket createServerSocket(int port) throws IOException {
                return new ServerSocket(port, 0, loopback);
            }
        });
    }
}
