// Reads the log of a child VM: methods that keep failing their checks are compiled a few times and then stay compiled,
// and a VM whose code cache is too small goes on.
// modes: default
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

public class CompilationSettles {
    static class Broken {
        static int value = 1 / Integer.parseInt("0");
    }

    static final Object[] THINGS = {"a", 1, 2L, 'c', null, new int[0]};

    static int failEveryWay(int i) {
        int phase = i / 2_000;
        try {
            int[] array = new int[phase > 0 && i % 101 == 0 ? -1 : 4];
            Object thing = THINGS[i % Math.min(phase + 1, THINGS.length)];
            if (phase > 6 && i % 103 == 0) return Broken.value;
            return array[i % Math.min(phase + 1, 5)] + thing.hashCode() / (phase > 7 ? i & 7 : 1) + ((Comparable<?>) thing).toString().length();
        } catch (RuntimeException | LinkageError e) {
            return -1;
        }
    }

    static List<String> runChild(String... options) throws Exception {
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xbatch"));
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "CompilationSettles", "child"));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> lines = child.inputReader().lines().toList();
        assert child.waitFor() == 0 : lines;
        return lines;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += failEveryWay(i);
            System.out.println(String.format("sum %d", sum));
            return;
        }
        List<String> log = runChild("-XX:+PrintCompilation", "-XX:CompileOnly=*::failEveryWay");
        long compilations = log.stream().filter(line -> line.contains("nodes=")).count();
        assert compilations >= 3 && compilations <= 20 && log.get(log.size() - 2).contains("nodes=") : log;
        List<String> starved = runChild("-XX:ReservedCodeCacheSize=1m", "-XX:CompileThreshold=0", "-XX:StressDeoptimizeInterval=10007");
        assert starved.getLast().equals(log.getLast()) && log.getLast().equals(runChild("-Xint").getLast());
    }
}
