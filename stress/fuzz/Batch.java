import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Programs that one run of javac compiles, and one run of each VM runs. */
final class Batch implements AutoCloseable {
    /** A VM and its options. */
    record Mode(String name, List<String> command) {}

    /**
     * What a VM made of the programs.
     *
     * @param results a hash for each program, or how the VM ended while it ran
     * @param compiled the programs whose method `run` was compiled
     */
    record Outcome(Map<String, String> results, Set<String> compiled, int compilations, int retirements) {}

    private static final Pattern RESULT = Pattern.compile("result (\\S+) (\\S+)");
    private static final Pattern COMPILED = Pattern.compile("generated\\.(P\\w+)::run .*nodes=");
    private static final int SECONDS_WITHOUT_OUTPUT = 120;

    private final Path folder;
    private final List<String> names;

    /** The sources are by class name. `support` holds the folders driver and generated. */
    Batch(Path support, Map<String, String> sources) throws IOException {
        folder = Files.createTempDirectory("weft-fuzz");
        names = List.copyOf(sources.keySet());
        List<String> arguments =
            new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", folder.resolve("classes").toString(), "-sourcepath",
                support.toString(), support.resolve("driver/Driver.java").toString()));
        for (String name : names)
            arguments.add(Files.writeString(folder.resolve(name + ".java"), sources.get(name)).toString());
        StringWriter messages = new StringWriter();
        var log = new PrintWriter(messages);
        if (ToolProvider.findFirst("javac").orElseThrow().run(log, log, arguments.toArray(String[]::new)) != 0) {
            throw new IOException("a generated program does not compile:\n" + messages);
        }
        // The driver's own loader must not find the programs' classes.
        Files.move(folder.resolve("classes/driver"), Files.createDirectory(folder.resolve("path")).resolve("driver"));
    }

    /** A VM that crashes or hangs is started again for the programs after the one at fault. */
    Outcome run(Mode mode) throws IOException, InterruptedException {
        Map<String, String> results = new HashMap<>();
        Set<String> compiled = new HashSet<>();
        int compilations = 0, retirements = 0;
        Path output = folder.resolve("output");
        while (results.size() < names.size()) {
            List<String> command = new ArrayList<>(mode.command());
            command.addAll(List.of("-cp", "path", "driver.Driver", "classes"));
            command.addAll(names.subList(results.size(), names.size()));
            Process process = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true)
                .redirectOutput(output.toFile()).start();
            String ending = awaitEnd(process, output);
            List<String> messages = new ArrayList<>();
            for (String line : Files.readAllLines(output, StandardCharsets.ISO_8859_1)) {
                Matcher result = RESULT.matcher(line), compilation = COMPILED.matcher(line);
                if (result.matches()) {
                    results.put(result.group(1), result.group(2));
                } else if (line.contains("nodes=")) {
                    compilations++;
                    if (compilation.find()) compiled.add(compilation.group(1));
                } else if (line.contains("made not entrant")) {
                    retirements++;
                } else if (messages.size() < 8) {
                    messages.add(line);
                }
            }
            if (results.size() < names.size() || process.exitValue() != 0) {
                results.put(names.get(Math.min(results.size(), names.size() - 1)),
                    ending + ": " + String.join("\n    ", messages));
            }
        }
        return new Outcome(results, compiled, compilations, retirements);
    }

    private static String awaitEnd(Process process, Path output) throws IOException, InterruptedException {
        for (long size = 0; !process.waitFor(SECONDS_WITHOUT_OUTPUT, TimeUnit.SECONDS); size = Files.size(output)) {
            if (Files.size(output) == size) {
                process.destroyForcibly().waitFor();
                return "hung";
            }
        }
        return "exit status " + process.exitValue();
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.toList().reversed()) Files.delete(path);
        }
    }
}
