// What ten times the threads, classes or heap costs. Each load runs in a VM of its own at two sizes, and the metrics are
// the ratios of processor time and of peak memory, less what the same VM takes for a load of next to no size.
// Arguments: a regular expression of the loads to run, and a factor for all sizes.
// timeout: 900

import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.lang.constant.ConstantDescs.ofCallsiteBootstrap;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;

public class TenTimes {
    enum Load {
        PLATFORM_THREADS(1_000), VIRTUAL_THREADS(50_000), ONE_LOADER(10_000), MANY_LOADERS(10_000), HIDDEN_CLASSES(10_000),
        HOT_SUBCLASSES(10_000), HOT_CALL_SITES(4_000), HEAP(100);

        final int size; // The smaller one.

        Load(int size) { this.size = size; }

        boolean isHot() { return this == HOT_SUBCLASSES || this == HOT_CALL_SITES; }
    }

    /** All are alive at once, through collections. Each owns a lock that is later taken from it, and all wait on one. */
    static long threads(Thread.Builder builder, int count) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(count);
        Object gate = new Object();
        boolean[] open = {false};
        LongAdder sum = new LongAdder();
        List<Thread> threads = new ArrayList<>();
        int[][] owned = new int[count][1];
        for (int[] own : owned) {
            threads.add(builder.start(() -> {
                synchronized (own) { own[0]++; }
                try {
                    synchronized (gate) {
                        started.countDown();
                        while (!open[0]) gate.wait();
                    }
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                synchronized (own) { sum.add(own[0]); }
            }));
        }
        started.await();
        for (int[] own : owned) synchronized (own) { own[0]++; }
        System.gc();
        for (Thread thread : threads) sum.add(thread.getStackTrace().length > 0 ? 1 : 0);
        synchronized (gate) {
            open[0] = true;
            gate.notifyAll();
        }
        for (Thread thread : threads) thread.join();
        System.gc();
        return sum.sum();
    }

    public abstract static class Base implements IntUnaryOperator {
        public Base() {}

        public int one() { return 1; }

        public abstract int step(int value);

        @Override public int applyAsInt(int value) { return step(value); }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static final MethodHandle ONE = MethodHandles.constant(int.class, 1);

    /** As a dynamic language links a site: first to anything, and then to its real target. */
    public static CallSite link(MethodHandles.Lookup lookup, String name, MethodType type) {
        CallSite site = new MutableCallSite(type);
        site.setTarget(ONE);
        return site;
    }

    /** A subclass of Base called C0000000. Its compiled code relies on a call site's target, or on nobody overriding one(). */
    static byte[] template(boolean hasCallSite) {
        ClassDesc base = ClassDesc.of("TenTimes$Base");
        MethodTypeDesc one = MethodTypeDesc.of(CD_int);
        DynamicCallSiteDesc site = DynamicCallSiteDesc.of(ofCallsiteBootstrap(ClassDesc.of("TenTimes"), "link", CD_CallSite), one);
        return ClassFile.of().build(ClassDesc.of("C0000000"), c -> c.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(base)
                .withMethodBody("<init>", MTD_void, ClassFile.ACC_PUBLIC, code -> code.aload(0).invokespecial(base, "<init>", MTD_void).return_())
                .withMethodBody("step", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC,
                        code -> (hasCallSite ? code.invokedynamic(site) : code.aload(0).invokevirtual(base, "one", one)).iload(1).iadd().ireturn()));
    }

    /** All are subclasses of one type and alive at once, through a collection, and are then unloaded. */
    static long classes(Load load, int count) throws ReflectiveOperationException {
        byte[] file = template(load == Load.HOT_CALL_SITES);
        int lastDigit = new String(file, StandardCharsets.ISO_8859_1).indexOf("C0000000") + 7;
        Loader shared = new Loader();
        List<Base> instances = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < count; i++) {
            for (int at = lastDigit; ++file[at] > '9'; at--) file[at] = '0';
            Class<?> type = switch (load) {
                case MANY_LOADERS -> new Loader().define(file);
                case HIDDEN_CLASSES -> MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
                default -> shared.define(file);
            };
            Base instance = (Base) type.getConstructor().newInstance();
            instances.add(instance);
            for (int calls = load.isHot() ? 300 : 1; calls > 0; calls--) sum += instance.applyAsInt(i);
        }
        System.gc();
        for (Base instance : instances) sum += instance.applyAsInt(1);
        instances.clear();
        shared = null;
        System.gc();
        return sum;
    }

    record Node(Node next, long[] payload) {}

    /** Keeps about so many megabytes in short lists, and replaces lists at random until as much again has been dropped twice. */
    static long heap(int megabytes) {
        Node[] lists = new Node[megabytes * 1024];
        Random random = new Random(1);
        for (int i = 0; i < 3 * lists.length; i++) {
            Node list = null;
            for (int length = 0; length < 8; length++) list = new Node(list, new long[] {i, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
            lists[i < lists.length ? i : random.nextInt(lists.length)] = list;
        }
        long sum = 0;
        for (Node list : lists) sum += list.next.payload[0];
        return sum;
    }

    static void runHere(Load load, int size) throws Exception {
        long checksum = switch (load) {
            case PLATFORM_THREADS -> threads(Thread.ofPlatform(), size);
            case VIRTUAL_THREADS -> threads(Thread.ofVirtual(), size);
            case HEAP -> heap(size);
            default -> classes(load, size);
        };
        String[] stat = Files.readString(Path.of("/proc/self/stat")).split(" "); // Its times are in hundredths of a second.
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        System.out.println(checksum + " " + stat[13] + "0 " + stat[14] + "0 " + peak);
    }

    record Cost(long checksum, long user, long system, long kibibytes) {
        @Override public String toString() { return user + " + " + system + " ms and " + (kibibytes >> 10) + " MiB"; }
    }

    static Cost runApart(Load load, int size) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        if (load == Load.HEAP) command.add("-Xmx" + Math.max(32, 3 * size) + "m");
        // Or how many are compiled would depend on how far the compiler's thread gets.
        if (load.isHot()) command.addAll(List.of("-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=100"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "TenTimes", "here", load.name(), "" + size));
        Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String[] words = new String(child.getInputStream().readAllBytes()).strip().split(" ");
        if (child.waitFor() != 0) throw new IllegalStateException(load + " failed at " + size);
        return new Cost(Long.parseLong(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 3) {
            runHere(Load.valueOf(args[1]), Integer.parseInt(args[2]));
            return;
        }
        for (Load load : Load.values()) {
            String name = load.name().toLowerCase(Locale.ROOT);
            if (args.length > 0 && !name.matches(args[0])) continue;
            int size = (int) (load.size * (args.length > 1 ? Double.parseDouble(args[1]) : 1));
            Cost base = runApart(load, 1), small = runApart(load, size), large = runApart(load, 10 * size);
            System.out.println(name + " checksums " + small.checksum + " " + large.checksum);
            System.err.printf("%s: %d take %s, and %d take %s%n", name, size, small, 10 * size, large);
            BiConsumer<String, ToLongFunction<Cost>> report = (metric, cost) -> System.err.printf(Locale.ROOT, "metric %s_%s %.1f x%n",
                    name, metric, (double) (cost.applyAsLong(large) - cost.applyAsLong(base)) / (cost.applyAsLong(small) - cost.applyAsLong(base)));
            report.accept("time", cost -> cost.user + cost.system);
            report.accept("user_time", Cost::user);
            report.accept("memory", Cost::kibibytes);
        }
    }
}
