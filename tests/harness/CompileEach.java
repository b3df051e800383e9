import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * Usage: CompileEach OUTPUT SOURCE...
 *
 * <p>Compiles each changed source into a folder of its own, so that the programs' helper classes cannot clash. One warm
 * javac does this ten times quicker than a process for each.
 */
public final class CompileEach {
    private static final String OPTIONS_COMMENT = "// javac:";
    // Tests misuse locks, finalizers and serialisation on purpose.
    private static final String LINT = "-Xlint:cast,divzero,empty,fallthrough,overloads,overrides,static,text-blocks";

    private CompileEach() {}

    public static void main(String[] args) throws IOException {
        boolean allCompiled = true;
        for (String name : List.of(args).subList(1, args.length)) {
            Path source = Path.of(name);
            String className = source.getFileName().toString().replace(".java", "");
            allCompiled &= compileIfChanged(source, Path.of(args[0], className));
        }
        System.exit(allCompiled ? 0 : 1);
    }

    private static boolean compileIfChanged(Path source, Path folder) throws IOException {
        Path compiledCopy = folder.resolve("source.txt");
        if (Files.exists(compiledCopy) && Files.mismatch(source, compiledCopy) == -1) return true;
        delete(folder);
        Files.createDirectories(folder);

        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", LINT, "-Werror", "-d", folder.toString()));
        for (String line : Files.readAllLines(source)) {
            if (line.startsWith(OPTIONS_COMMENT)) {
                options.addAll(List.of(line.substring(OPTIONS_COMMENT.length()).trim().split(" +")));
            }
        }
        options.add(source.toString());
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        if (javac.run(System.out, System.err, options.toArray(String[]::new)) != 0) return false;
        Files.copy(source, compiledCopy);
        return true;
    }

    private static void delete(Path folder) throws IOException {
        if (!Files.exists(folder)) return;
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        }
    }
}
