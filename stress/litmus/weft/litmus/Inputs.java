package weft.litmus;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/** The files, folders and jars that the user named, sorted into sources and classes. */
final class Inputs {
    final Set<Path> sources = new LinkedHashSet<>();
    final List<Path> classFiles = new ArrayList<>();
    final List<Path> classPath = new ArrayList<>();
    final List<Problem> problems = new ArrayList<>();
    private final Set<Path> known = new HashSet<>();

    /** A folder gives its sources if it has any, and a jar its classes. */
    void add(Path input) {
        try {
            if (!known.add(input.toRealPath())) {
                return;
            }
            if (Files.isDirectory(input)) {
                if (!addSources(input) && !addClasses(input, input)) {
                    refuse(input, "this folder has no .java or .class files");
                }
            } else if (hasSuffix(input, ".java")) {
                sources.add(input);
            } else {
                Path root = FileSystems.newFileSystem(input).getPath("/");
                if (!addClasses(root, input) && !addSources(root)) {
                    refuse(input, "this jar has no .class or .java files");
                }
            }
        } catch (ProviderNotFoundException | ZipException e) {
            refuse(input, "not a .java file, a folder or an intact jar");
        } catch (IOException | UncheckedIOException e) {
            refuse(input, Files.exists(input) ? "cannot be read: " + e : "no such file or folder");
        }
    }

    private void refuse(Path input, String reason) {
        problems.add(new Problem(input.toString(), 0, reason));
    }

    private boolean addSources(Path root) throws IOException {
        List<Path> found = filesUnder(root, ".java");
        for (Path source : found) {
            if (known.add(source.toRealPath())) {
                sources.add(source);
            }
        }
        return !found.isEmpty();
    }

    private boolean addClasses(Path root, Path classPathEntry) throws IOException {
        return classFiles.addAll(filesUnder(root, ".class")) && classPath.add(classPathEntry);
    }

    private static boolean hasSuffix(Path file, String suffix) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(suffix);
    }

    /** Leaves out module descriptors, and hidden files such as editors and macOS leave behind. */
    static List<Path> filesUnder(Path root, String suffix) throws IOException {
        // The dot makes the walk enter a root that is a symbolic link.
        try (Stream<Path> files = Files.walk(Files.isSymbolicLink(root) ? root.resolve(".") : root)) {
            return files.filter(file -> {
                String name = String.valueOf(file.getFileName());
                return hasSuffix(file, suffix) && !name.startsWith(".") && !name.startsWith("module-info.")
                        && Files.isRegularFile(file);
            }).sorted().toList();
        }
    }
}
