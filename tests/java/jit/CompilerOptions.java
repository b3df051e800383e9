// Reads the logs of child VMs: which pipelines each option uses, what the diagnostic options print, and that a small
// code cache gives up cold code for new.
// modes: default
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

public class CompilerOptions {
    public static class Work implements IntUnaryOperator {
        final int[] table = new int[64];

        @Override public int applyAsInt(int seed) {
            for (int i = 0; i < 12; i++) table[seed + i * i & 63] += table[seed * i & 63] / (i + 1) + seed;
            return table[0];
        }
    }

    static void heat(IntUnaryOperator work, int calls) {
        for (int i = 0; i < calls; i++) work.applyAsInt(i);
    }

    // The copies stay loaded. Code is cold after a tenth of a second.
    static void heatCopies() throws Exception {
        byte[] bytes = ClassLoader.getSystemResourceAsStream("CompilerOptions$Work.class").readAllBytes();
        List<IntUnaryOperator> copies = new ArrayList<>();
        for (int i = 1; i <= 1800; i++) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            copies.add((IntUnaryOperator) copy.getConstructor().newInstance());
            heat(copies.getLast(), 30);
            if (i % 200 == 0) Thread.sleep(110);
        }
    }

    static List<String> runChild(String task, String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xbatch", "-XX:CompileThreshold=20", "-XX:+PrintCompilation", "-XX:CompileOnly=*Work*::applyAsInt"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "CompilerOptions", task));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = child.inputReader().lines().toList();
        assert child.waitFor() == 0 : lines;
        return lines;
    }

    static List<String> tiersUnder(String... options) throws Exception {
        return runChild("one", options).stream().map(line -> line.strip().split(" +")[2]).toList();
    }

    static boolean mentions(List<String> lines, String text) { return lines.stream().anyMatch(line -> line.contains(text)); }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            if (args[0].equals("one")) heat(new Work(), 5_000);
            else heatCopies();
            return;
        }
        assert tiersUnder().equals(List.of("1", "4"));
        assert tiersUnder("-XX:TieredStopAtLevel=1").equals(List.of("1"));
        assert tiersUnder("-XX:-TieredCompilation").equals(List.of("4"));

        List<String> dump = runChild("one", "-XX:+PrintAssembly", "-XX:PrintIRAfter=unroll*,hoist*", "-XX:DisablePasses=hoist*");
        assert mentions(dump, "after unroll_short_loops") && !mentions(dump, "after hoist") : dump;
        assert mentions(dump, "  ret") && mentions(dump, "; failed check at CompilerOptions$Work::applyAsInt @ ") : dump;

        int cacheBytes = 1 << 20;
        List<String> log = runChild("copies", "-XX:-TieredCompilation", "-XX:ReservedCodeCacheSize=" + cacheBytes);
        int compiledBytes = log.stream().filter(line -> line.contains("size="))
                .mapToInt(line -> Integer.parseInt(line.replaceAll(".*size=(\\d+).*", "$1"))).sum();
        assert compiledBytes > cacheBytes * 5 / 4 && mentions(log, "made not entrant: cold") : compiledBytes;
    }
}
