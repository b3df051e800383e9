import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The command stress/fuzz-compiler; see docs/fuzzing.md. It runs on HotSpot, which is also the reference. */
public final class FuzzCompiler {
    private static final String USAGE = """
        Usage: stress/fuzz-compiler [OPTION=VALUE]...

          --first=1          The first seed
          --count=100        How many programs
          --home=build/jdk   Weft's JDK home
          --flags=           More options for Weft, such as -XX:+UseZGC
          --modes=.*         A regular expression of the modes to run
          --reduce=1         How many of the programs that differ to shrink
          --out=build/fuzz   Where their sources go
        """;
    private static final int BATCH_SIZE = 250;
    private static final String COMPILING = "-Xbatch -XX:+PrintCompilation -XX:CompileOnly=generated.* ";

    private final Path support = Path.of(System.getProperty("fuzz.support"));
    private final Map<String, String> options = new HashMap<>(Map.of("first", "1", "count", "100", "home", "build/jdk",
        "flags", "", "modes", ".*", "reduce", "1", "out", "build/fuzz"));
    private final Batch.Mode reference =
        mode("HotSpot", System.getProperty("java.home"), "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    private final Map<Batch.Mode, Tally> tallies = new LinkedHashMap<>();
    private long reductionsLeft;

    private static final class Tally {
        int differences, compiled, compilations, retirements;
    }

    private FuzzCompiler() {}

    public static void main(String[] args) throws InterruptedException {
        try {
            System.exit(new FuzzCompiler().run(args) ? 0 : 1);
        } catch (IllegalArgumentException | IOException e) {
            System.err.println("fuzz-compiler: " + e.getMessage());
            System.exit(2);
        }
    }

    private static Batch.Mode mode(String name, String home, String flags) {
        List<String> command =
            new ArrayList<>(List.of(Path.of(home, "bin", "java").toAbsolutePath().toString(), "-Xmx128m"));
        command.addAll(List.of(flags.strip().split("\\s+")));
        return new Batch.Mode(name, command);
    }

    private void addMode(String name, String flags) {
        if (name.matches(options.get("modes")))
            tallies.put(mode(name, options.get("home"), flags + " " + options.get("flags")), new Tally());
    }

    private long number(String option, long least) {
        String value = options.get(option);
        if (value.matches("\\d{1,18}") && Long.parseLong(value) >= least) return Long.parseLong(value);
        throw new IllegalArgumentException(
            "--" + option + " takes a whole number from " + least + " on, not '" + value + "'");
    }

    private boolean run(String[] args) throws IOException, InterruptedException {
        for (String argument : args) {
            if (argument.equals("--help")) {
                System.out.print(USAGE);
                return true;
            }
            String[] parts = argument.replaceFirst("^--", "").split("=", 2);
            if (parts.length < 2 || options.replace(parts[0], parts[1]) == null) {
                throw new IllegalArgumentException("cannot understand '" + argument + "'\n" + USAGE);
            }
        }
        long first = number("first", 0), count = number("count", 1);
        reductionsLeft = number("reduce", 0);
        addMode("interpreter", "-Xint");
        addMode("quick", COMPILING + "-XX:CompileThreshold=20 -XX:TieredStopAtLevel=1");
        addMode("full", COMPILING + "-XX:CompileThreshold=40 -XX:-TieredCompilation");
        addMode("tiered", COMPILING + "-XX:CompileThreshold=10 -XX:FullCompileFactor=10");
        addMode("guards", COMPILING + "-XX:CompileThreshold=40 -XX:-TieredCompilation -XX:DeoptimizeAtGuards=50");
        addMode("deoptimize",
            COMPILING + "-XX:CompileThreshold=40 -XX:-TieredCompilation -XX:StressDeoptimizeInterval=1009");
        if (tallies.isEmpty()) throw new IllegalArgumentException("no mode matches '" + options.get("modes") + "'");
        checkThatWeftStarts(tallies.keySet().iterator().next());

        for (long done = 0; done < count; done += BATCH_SIZE) {
            if (done > 0) System.out.println(done + " programs done");
            runBatch(first + done, Math.min(BATCH_SIZE, count - done));
        }
        return report(count);
    }

    private static void checkThatWeftStarts(Batch.Mode mode) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(mode.command());
        command.add("-version");
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        if (process.waitFor() != 0 || !output.contains("Weft"))
            throw new IOException(command + " does not start Weft:\n" + output);
    }

    private void runBatch(long first, long count) throws IOException, InterruptedException {
        Map<String, Generator.Source> programs = new LinkedHashMap<>();
        Map<String, String> sources = new LinkedHashMap<>();
        for (long seed = first; seed < first + count; seed++) programs.put("P" + seed, Generator.program(seed));
        programs.forEach((name, program) -> sources.put(name, program.text(name, Set.of())));
        try (Batch batch = new Batch(support, sources)) {
            Map<String, String> wanted = batch.run(reference).results();
            for (var entry : tallies.entrySet()) {
                Batch.Outcome outcome = batch.run(entry.getKey());
                Tally tally = entry.getValue();
                tally.compiled += outcome.compiled().size();
                tally.compilations += outcome.compilations();
                tally.retirements += outcome.retirements();
                for (String name : programs.keySet()) {
                    String found = outcome.results().get(name);
                    if (found.equals(wanted.get(name)) && found.matches("\\p{XDigit}+")) continue;
                    tally.differences++;
                    System.out.println(name + " in mode " + entry.getKey().name() + ": " + found
                        + "\n    HotSpot: " + wanted.get(name));
                    keep(name, programs.get(name), entry.getKey());
                }
            }
        }
    }

    private void keep(String name, Generator.Source program, Batch.Mode mode) throws IOException, InterruptedException {
        Path folder = Files.createDirectories(Path.of(options.get("out")));
        Path file = Files.writeString(folder.resolve(name + ".java"), program.text(name, Set.of()));
        if (reductionsLeft-- > 0) {
            Set<Statement> needless = new Reducer(support, program, reference, mode).needless();
            file = Files.writeString(folder.resolve(name + "_reduced.java"), program.text(name + "_reduced", needless));
        }
        System.out.println("    " + file);
    }

    /** Agreement means nothing unless the programs were compiled. */
    private boolean report(long count) {
        boolean passes = true;
        System.out.printf(
            "%-12s %11s %17s %12s %11s%n", "Mode", "Differences", "Programs compiled", "Compilations", "Retirements");
        for (var entry : tallies.entrySet()) {
            Tally tally = entry.getValue();
            boolean isTooCold = !entry.getKey().command().contains("-Xint") && tally.compiled < 0.9 * count;
            System.out.printf("%-12s %11d %17d %12d %11d%s%n", entry.getKey().name(), tally.differences, tally.compiled,
                tally.compilations, tally.retirements, isTooCold ? "  too few were compiled" : "");
            passes &= tally.differences == 0 && !isTooCold;
        }
        System.out.println(count + " programs: " + (passes ? "no difference from HotSpot" : "FAILED"));
        return passes;
    }
}
