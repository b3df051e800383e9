import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;

/** Usage: HeapDumps COLLECTOR [SEED]. Reads HPROF files with VisualVM's library. */
final class HeapDumps {
    private HeapDumps() {}

    public static void main(String[] args) throws Exception {
        long seed = args.length > 1 ? Long.parseLong(args[1]) : new Random().nextLong();
        System.out.println("Seed " + seed);
        CollectorNames names = CollectorNames.of(args[0]);
        duringCollections(names, seed);
        onOutOfMemory(names);
    }

    static Heap open(Path file) throws Exception {
        Checks.isPrivate(file);
        if (!file.toString().endsWith(".gz")) return HeapFactory.createHeap(file.toFile());
        Path plain = Path.of(file + ".hprof");
        try (InputStream unpacked = new GZIPInputStream(Files.newInputStream(file))) {
            Files.copy(unpacked, plain);
        }
        return HeapFactory.createHeap(plain.toFile());
    }

    private static void duringCollections(CollectorNames names, long seed) throws Exception {
        try (RunningVm vm = new RunningVm(names.flag(), "-XX:+StressConcurrentCycles", "-Dcolour=teal")) {
            for (String step : List.of("populate", "graph " + seed, "churn")) vm.ask(step);
            Files.writeString(Path.of("old.hprof"), "precious");
            Checks.fails("old.hprof: File exists", () -> vm.command("GC.heap_dump old.hprof"));
            Checks.equal(Files.readString(Path.of("old.hprof")), "precious");
            Checks.fails("No such file or directory", () -> vm.command("GC.heap_dump missing/dump.hprof"));
            Checks.fails("out of range (1-9): 10", () -> vm.command("GC.heap_dump -gz=10 never.hprof"));

            vm.command("GC.heap_dump -all -overwrite old.hprof");
            vm.command("GC.heap_dump -all -gz=1 packed.hprof.gz");
            vm.ask("dump by the bean \ud83e\uddf5.hprof");
            vm.finish();
        }
        Graph graph = new Graph(seed);
        for (String file : List.of("old.hprof", "packed.hprof.gz", "by the bean \ud83e\uddf5.hprof")) {
            Heap heap = open(Path.of(file));
            checkPopulation(heap);
            checkGraph(heap, graph, seed);
            if (file.equals("old.hprof")) checkAllAreRooted(heap);
        }
    }

    private static void onOutOfMemory(CollectorNames names) throws Exception {
        Files.createDirectory(Path.of("dumps"));
        try (RunningVm vm = new RunningVm(names.flag(), "-Xmx24m", "-XX:+HeapDumpOnOutOfMemoryError",
                     "-XX:HeapDumpPath=dumps", "-XX:HeapDumpGzipLevel=1")) {
            int arrays = Integer.parseInt(vm.ask("exhaust"));
            Path file = Path.of("dumps", "java_pid" + vm.pid + ".hprof.gz");
            Checks.contains(vm.printed.toString(),
                    "java.lang.OutOfMemoryError: Java heap space\nDumping heap to " + file
                            + " ...\nHeap dump file created [" + Files.size(file) + " bytes in ");
            long found = open(file).getJavaClassByName("long[]").getInstances().stream()
                    .filter(array -> ((PrimitiveArrayInstance) array).getLength() == 4000).count();
            // The last may have been made, but have found no room in the list.
            Checks.check(arrays > 100 && (found == arrays || found == arrays + 1), found + " arrays of " + arrays);
            Files.delete(file);
            vm.tell("stay-full");
            vm.readUntil("full");
            Checks.check(Files.notExists(file), "Only the first error is dumped");
            // This is when the tools are wanted most.
            Checks.contains(vm.command("Thread.print"), "at Subject.stayFull");
            Checks.contains(vm.command("GC.class_histogram").lines().toList().get(2), "[Ljava.lang.Object;");
            Checks.contains(vm.command("GC.heap_dump -gz=1 full.hprof.gz"), "Heap dump file created");
            vm.ask("");

            Checks.equal(new ProcessBuilder("prlimit", "--pid", vm.pid, "--fsize=100000").start().waitFor(), 0);
            Checks.fails("Unable to write cut.hprof: File too large", () -> vm.command("GC.heap_dump cut.hprof"));
            Checks.check(Files.notExists(Path.of("cut.hprof")), "Half a dump is removed");
            vm.finish();
        }
    }

    static void checkPopulation(Heap heap) {
        Checks.equal(heap.getJavaClassByName("Subject$Marker").getInstancesCount(), Subject.MARKERS);
        Checks.equal(heap.getJavaClassByName("Subject$HeldSoftly").getInstancesCount(), 1);
        Checks.equal(heap.getSystemProperties().getProperty("colour"), "teal");
        Checks.contains(heap.getJavaClassByName("Subject").getClassLoader().getJavaClass().getName(), "AppClassLoader");
        Instance held = heap.getJavaClassByName("Subject$HeldByFrame").getInstances().getFirst();
        JavaFrameGCRoot root = (JavaFrameGCRoot) heap.getGCRoots(held).iterator().next();
        StackTraceElement frame = root.getThreadGCRoot().getStackTrace()[root.getFrameNumber()];
        Checks.check(frame.toString().matches("Subject.holdInFrame\\(Subject.java:\\d+\\)"), frame);
    }

    /** Traces the file: no reference dangles, and there is a path from a root to everything in it. */
    private static void checkAllAreRooted(Heap heap) {
        Set<Long> seen = new HashSet<>(Set.of(0L));
        Deque<Long> pending = new ArrayDeque<>();
        for (GCRoot root : heap.getGCRoots()) pending.push(root.getInstance().getInstanceId());
        while (!pending.isEmpty()) {
            long id = pending.pop();
            if (!seen.add(id)) continue;
            JavaClass type = heap.getJavaClassByID(id);
            Instance instance = heap.getInstanceByID(id);
            Checks.check(instance != null, "A dangling reference to " + id);
            pending.push(instance.getJavaClass().getJavaClassId());
            if (instance instanceof ObjectArrayInstance array) {
                for (Instance element : array.getValues()) pending.push(element == null ? 0 : element.getInstanceId());
            }
            for (FieldValue value : type != null ? type.getStaticFieldValues() : instance.getFieldValues()) {
                if (value instanceof ObjectFieldValue) pending.push(Long.valueOf(value.getValue()));
            }
        }
        for (Iterator<Instance> all = heap.getAllInstancesIterator(); all.hasNext(); ) {
            Instance instance = all.next();
            Checks.check(
                    seen.contains(instance.getInstanceId()), "No path leads to a " + instance.getJavaClass().getName());
        }
    }

    private static void checkGraph(Heap heap, Graph graph, long seed) throws Exception {
        Checks.equal(heap.getJavaClassByName("Graph").getValueOfStaticField("lastSeed"), seed);
        Instance dumped = (Instance) heap.getJavaClassByName("Subject").getValueOfStaticField("graph");
        Checks.check(describe(dumped.getValueOfField("large")).equals(describeLocal(graph.large)), "the large array");
        List<Instance> nodes = ((ObjectArrayInstance) dumped.getValueOfField("nodes")).getValues();
        Checks.equal(nodes.size(), graph.nodes.length);
        for (int i = 0; i < nodes.size(); i++) {
            List<FieldValue> values = nodes.get(i).getFieldValues();
            Checks.equal(values.size(),
                    Graph.Node.class.getDeclaredFields().length + Graph.Base.class.getDeclaredFields().length);
            for (FieldValue value : values) {
                Field field = Class.forName(value.getField().getDeclaringClass().getName())
                                      .getDeclaredField(value.getField().getName());
                Checks.equal(
                        describe(value instanceof ObjectFieldValue object ? object.getInstance() : value.getValue()),
                        describeLocal(field.get(graph.nodes[i])));
            }
        }
    }

    private static String describe(Object value) {
        return switch (value) {
            case PrimitiveArrayInstance array -> array.getJavaClass().getName() + new ArrayList<>(array.getValues());
            case ObjectArrayInstance array ->
                array.getJavaClass().getName() + array.getValues().stream().map(HeapDumps::describe).toList();
            case Instance node -> "node " + ownNumber(node);
            case null, default -> String.valueOf(value);
        };
    }

    private static String ownNumber(Instance node) {
        for (FieldValue value : node.getFieldValues()) {
            boolean isOwn = value.getField().getDeclaringClass().equals(node.getJavaClass());
            if (isOwn && value.getField().getName().equals("number")) return value.getValue();
        }
        throw new AssertionError("A node has no number");
    }

    private static String describeLocal(Object value) {
        if (value instanceof Graph.Node node) return "node " + node.number;
        if (value == null || !value.getClass().isArray()) return String.valueOf(value);
        String[] elements = new String[Array.getLength(value)];
        Arrays.setAll(elements, i -> describeLocal(Array.get(value, i)));
        return value.getClass().getTypeName() + Arrays.toString(elements);
    }
}
