package weft.litmus;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles tests with javac. Like the launcher's source mode, it finds the other classes of a file's source tree. */
final class SourceCompiler {
    private static final List<String> OPTIONS = List.of("-g", "-proc:none", "-nowarn",
            "--add-exports", "java.base/jdk.internal.misc=ALL-UNNAMED",
            "--add-exports", "java.base/jdk.internal.vm.annotation=ALL-UNNAMED");

    /** A file that the user named, which may start with a byte order mark and need not be named for its class. */
    private static final class NamedSource extends ForwardingJavaFileObject<JavaFileObject> {
        NamedSource(JavaFileObject file) {
            super(file);
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
            String text = super.getCharContent(ignoreEncodingErrors).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        }

        @Override
        public Kind getKind() {
            return Kind.SOURCE;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return kind == Kind.SOURCE && (!simpleName.contains("-") || super.isNameCompatible(simpleName, kind));
        }
    }

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final StandardJavaFileManager files =
            javac.getStandardFileManager(diagnostics, Locale.ROOT, StandardCharsets.UTF_8);
    private final Set<String> generated = new HashSet<>();

    /** Returns the errors. */
    List<Problem> compile(Set<Path> sources, List<Path> classPath, Path output, Positions positions)
            throws IOException {
        List<JavaFileObject> named = new ArrayList<>();
        files.getJavaFileObjectsFromPaths(sources).forEach(file -> named.add(new NamedSource(file)));
        List<Path> searched = new ArrayList<>();
        files.getLocationAsPaths(StandardLocation.CLASS_PATH).forEach(searched::add);
        searched.addAll(classPath);
        files.setLocationFromPaths(StandardLocation.CLASS_PATH, searched);
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(output));

        JavacTask task = (JavacTask) javac.getTask(null, files, diagnostics, OPTIONS, null, named);
        Set<Path> roots = new LinkedHashSet<>();
        Set<URI> uris = new HashSet<>();
        for (CompilationUnitTree unit : task.parse()) {
            positions.add(unit, Trees.instance(task).getSourcePositions());
            addRoot(unit, roots);
            uris.add(unit.getSourceFile().toUri());
        }
        if (errors().isEmpty()) {
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, roots);
            task.addTaskListener(new TaskListener() {
                @Override
                public void finished(TaskEvent event) {
                    if (event.getKind() == TaskEvent.Kind.GENERATE && uris.contains(event.getSourceFile().toUri())) {
                        generated.add(task.getElements().getBinaryName(event.getTypeElement()).toString());
                    }
                }
            });
            task.generate();
        }
        return errors();
    }

    /** Whether the class comes from a named file, and not from one that such a file needed. */
    boolean wasNamed(String className) {
        return generated.contains(className);
    }

    private static void addRoot(CompilationUnitTree unit, Set<Path> roots) {
        if (!"file".equals(unit.getSourceFile().toUri().getScheme())) {
            return;
        }
        Path root = Path.of(unit.getSourceFile().toUri()).normalize().getParent();
        if (unit.getPackageName() != null) {
            Path packageFolder = Path.of(unit.getPackageName().toString().replace('.', '/'));
            if (!root.endsWith(packageFolder)) {
                return;
            }
            for (int depth = packageFolder.getNameCount(); depth > 0; depth--) {
                root = root.getParent();
            }
        }
        if (!Files.exists(root.resolve("module-info.java"))) { // javac would compile that module instead.
            roots.add(root);
        }
    }

    private List<Problem> errors() {
        List<Problem> errors = new ArrayList<>();
        for (Diagnostic<? extends JavaFileObject> diagnostic : diagnostics.getDiagnostics()) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(new Problem(diagnostic.getSource() == null ? "" : diagnostic.getSource().getName(),
                        Math.max(diagnostic.getLineNumber(), 0), diagnostic.getMessage(Locale.ROOT)));
            }
        }
        return errors;
    }
}
