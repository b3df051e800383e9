// The processor time that this VM spends on `jmap -histo`, with ten million objects in its heap.
// flags: -Xms1g -Xmx1g

import java.lang.ref.Reference;
import java.nio.file.Path;
import java.time.Duration;

public class Histogram {
    static final int OBJECTS = 10_000_000, ROUNDS = 3;

    record Item(int value) {}

    static String countItems() throws Exception {
        String jmap = Path.of(System.getProperty("java.home"), "bin", "jmap").toString();
        Process tool = new ProcessBuilder(jmap, "-histo", Long.toString(ProcessHandle.current().pid())).start();
        String row = tool.inputReader().lines().filter(line -> line.endsWith(" Histogram$Item")).toList().getFirst();
        tool.waitFor();
        return row.strip().split(" +")[1];
    }

    static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    public static void main(String[] args) throws Exception {
        Item[] items = new Item[OBJECTS];
        for (int i = 0; i < OBJECTS; i++) items[i] = new Item(i);
        System.gc();
        countItems();
        Duration before = processorTime();
        for (int i = 0; i < ROUNDS; i++) System.out.println("items " + countItems());
        System.err.println("metric jmap " + (double) processorTime().minus(before).toMillis() / ROUNDS + " ms");
        Reference.reachabilityFence(items);
    }
}
