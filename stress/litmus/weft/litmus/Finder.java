package weft.litmus;

import java.io.File;
import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.openjdk.jcstress.annotations.JCStressTest;

/** Compiles the inputs, finds their tests and checks them, without running any of the user's code. */
final class Finder {
    private static final String ANNOTATIONS = "L" + JCStressTest.class.getPackageName().replace('.', '/') + "/";

    private final Channel channel;
    private final Positions positions = new Positions();
    /** The classes that mention one of jcstress's annotations. */
    private final Map<String, ClassModel> candidates = new TreeMap<>();
    private final List<Problem> problems = new ArrayList<>();

    Finder(Channel channel) {
        this.channel = channel;
    }

    void find(Path scratch, String filter, String libraries, List<Path> named) throws IOException {
        Inputs inputs = new Inputs();
        named.forEach(inputs::add);
        problems.addAll(inputs.problems);
        Pattern wanted = parseFilter(filter);
        List<Path> classPath = new ArrayList<>(inputs.classPath);
        for (String entry : libraries.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                classPath.addAll(expand(entry));
            }
        }

        if (problems.isEmpty() && !inputs.sources.isEmpty()) {
            SourceCompiler compiler = new SourceCompiler();
            problems.addAll(compiler.compile(inputs.sources, classPath, scratch, positions));
            classPath.addFirst(scratch);
            scan(Inputs.filesUnder(scratch, ".class"), compiler::wasNamed);
        }
        if (problems.isEmpty()) {
            scan(inputs.classFiles, name -> true);
            announceTests(new TestLoader(classPath), wanted);
        }
        for (Problem problem : problems) {
            channel.send("problem", problem.file(), problem.line(), problem.message());
        }
        channel.send("class-path", classPath);
        channel.send("model-options", Model.VM_OPTIONS);
    }

    private Pattern parseFilter(String filter) {
        try {
            return Pattern.compile(filter);
        } catch (PatternSyntaxException e) {
            problems.add(new Problem("", 0, "--tests " + filter + " is no regular expression: " + e.getDescription()));
            return null;
        }
    }

    /** As for {@code java -cp}, a folder's {@code *} is its jars. */
    private List<Path> expand(String entry) {
        File file = new File(entry);
        File[] jars = file.getName().equals("*")
                ? file.getAbsoluteFile().getParentFile().listFiles((folder, name) -> name.endsWith(".jar"))
                : file.exists() ? new File[] {file} : null;
        if (jars == null) {
            problems.add(new Problem(entry, 0, "this part of the class path does not exist"));
            return List.of();
        }
        return Arrays.stream(jars).map(File::toPath).sorted().toList();
    }

    private void scan(List<Path> classFiles, Predicate<String> isInput) throws IOException {
        for (Path file : classFiles) {
            try {
                byte[] bytes = Files.readAllBytes(file);
                if (new String(bytes, StandardCharsets.ISO_8859_1).contains(ANNOTATIONS)) {
                    ClassModel type = ClassFile.of().parse(bytes);
                    String name = type.thisClass().asInternalName().replace('/', '.');
                    if (isInput.test(name)) {
                        candidates.putIfAbsent(name, type);
                    }
                }
            } catch (IOException | IllegalArgumentException e) {
                problems.add(new Problem(file.toString(), 0, "not a readable class file: " + e.getMessage()));
            }
        }
    }

    private void announceTests(ClassLoader loader, Pattern wanted) throws IOException {
        int found = 0;
        int selected = 0;
        for (Map.Entry<String, ClassModel> candidate : candidates.entrySet()) {
            if (!isTest(candidate.getValue())) {
                continue;
            }
            found++;
            String name = candidate.getKey();
            if (!wanted.matcher(name).find() && !wanted.matcher(name.replace('$', '.')).find()) {
                continue;
            }
            selected++;
            try {
                announce(Declaration.read(Class.forName(name, false, loader)));
            } catch (Malformed e) {
                complain(e.className, e.methodName, e.getMessage());
            } catch (ClassNotFoundException | LinkageError | TypeNotPresentException e) {
                complain(name, "", "cannot load " + name + " (is the class path complete?): " + e);
            }
        }
        if (selected == 0 && problems.isEmpty()) {
            problems.add(new Problem("", 0, found == 0
                    ? "no class is annotated with @JCStressTest"
                    : "--tests " + wanted + " matches none of the " + found + " tests"));
        }
    }

    private static boolean isTest(ClassModel type) {
        return type.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .anyMatch(annotation -> annotation.className().equalsString(JCStressTest.class.descriptorString()));
    }

    private void complain(String className, String methodName, String message) {
        if (candidates.get(className) instanceof ClassModel type) {
            positions.add(className, type);
        }
        problems.add(positions.locate(className, methodName, message));
    }

    private void announce(Declaration test) throws IOException {
        channel.send("test", Declaration.nameOf(test.test()), test.test().getName(), test.description());
        channel.send("actors", test.actors().stream().map(Method::getName).toList());
        channel.send("references", test.references());
        for (Expectations.Rule rule : test.expectations().rules()) {
            channel.send("rule", rule.id(), rule.expect(), rule.description());
        }
    }
}
