// Packs its nested classes into jars, and runs them as agents in VMs of their own, with this VM's options.
// modes: default stress colored

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.*;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.jar.*;

public class Agents {
    static final String LATCH = "java/util/concurrent/CountDownLatch";

    public static class OnBootPath {}
    public static class LateOnBootPath {}
    public static class LateOnClassPath {}
    public static class LoadedByTransformer {}
    public static class Damaged {}
    public static class Nameless {}

    public static class Subject {
        static String text() { return "<>....."; }
    }

    public static class Native1 {
        static native void register();
        static native int found();
        static native int registered();
    }

    /** What the agent makes of Native1. */
    public static class Native2 {
        static native void register();
        static native int wrapped_found();
        static native int wrapped_registered();
        static int found() { return 10 + wrapped_found(); }
        static int registered() { return 20 + wrapped_registered(); }
    }

    /** Signs Subject with its letter, so that the order shows. */
    public static class Signer implements ClassFileTransformer {
        final String letter;
        final Map<String, List<Object>> seen = new ConcurrentHashMap<>();

        Signer(String letter) { this.letter = letter; }

        static byte[] replace(byte[] file, String text, String other) {
            return new String(file, ISO_8859_1).replace(text, other).getBytes(ISO_8859_1);
        }

        static byte[] read(String name) {
            try (var file = ClassLoader.getSystemResourceAsStream(name.concat(".class"))) {
                return file.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined,
                ProtectionDomain domain, byte[] file) {
            seen.put(String.valueOf(name), Arrays.asList(module, loader, redefined, domain));
            return "Agents$Subject".equals(name) ? replace(file, ">.", letter.concat(">")) : null;
        }
    }

    public static class First extends Signer {
        static final First TRANSFORMER = new First();
        static Instrumentation instrumentation;
        static String options;

        First() { super("a"); }

        public static void premain(String given, Instrumentation supplied) {
            options = given;
            instrumentation = supplied;
            supplied.addTransformer(new Signer("r"), true);
            supplied.addTransformer(new ClassFileTransformer() {
                @Override
                public byte[] transform(ClassLoader l, String n, Class<?> c, ProtectionDomain d, byte[] f) {
                    throw new IllegalStateException("ignored");
                }
            });
            supplied.addTransformer(TRANSFORMER);
            supplied.setNativeMethodPrefix(TRANSFORMER, "wrapped_");
        }

        @Override
        public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined,
                ProtectionDomain domain, byte[] file) {
            byte[] signed = super.transform(module, loader, name, redefined, domain, file);
            if (signed != null) new LoadedByTransformer();
            if ("Agents$Damaged".equals(name)) return new byte[3];
            if ("Agents$Native1".equals(name)) return replace(read("Agents$Native2"), "Native2", "Native1");
            if (LATCH.equals(name)) return replace(file, "count < 0", "changed!!");
            return "java/sql/Date".equals(name) ? file : signed;
        }
    }

    public static class Second {
        static final Signer TRANSFORMER = new Signer("b");
        static Instrumentation instrumentation;
        static String options = "unset";

        public static void premain(String given, Instrumentation supplied) {
            options = given;
            instrumentation = supplied;
            supplied.addTransformer(TRANSFORMER);
        }

        public static void agentmain(String given, Instrumentation supplied) { premain(given, supplied); }

        public static void main(String[] args) throws Exception {
            System.out.println(Subject.text() + Class.forName("Agents$OnBootPath").getClassLoader() + options);
            new TooManyListenersException();  // Not among the classes of the start-up snapshot.
            assert TRANSFORMER.seen.containsKey("java/util/TooManyListenersException");
        }
    }

    public static class Failing {
        public static void premain(String options) { throw new IllegalStateException("from premain"); }
    }

    public static class Program {
        interface Action {
            void run() throws Exception;
        }

        static String thrown(Class<? extends Throwable> type, Action action) {
            try {
                action.run();
            } catch (Throwable t) {
                return type.cast(t).getMessage();
            }
            throw new AssertionError("expected " + type);
        }

        @SuppressWarnings("restricted")
        static void transforming() throws Exception {
            Map<String, List<Object>> first = First.TRANSFORMER.seen, second = Second.TRANSFORMER.seen;
            assert Subject.text().equals("<abr>..") : Subject.text();
            assert first.get("Agents$Subject").equals(Arrays.asList(Subject.class.getModule(),
                    Subject.class.getClassLoader(), null, Subject.class.getProtectionDomain()));
            assert !first.containsKey("Agents$LoadedByTransformer") && second.containsKey("Agents$LoadedByTransformer");
            assert first.keySet().stream().noneMatch(name -> name.contains("$$Lambda"));
            thrown(ClassFormatError.class, () -> new Damaged());

            assert thrown(IllegalArgumentException.class, () -> new CountDownLatch(-1)).equals("changed!!");
            assert first.get(LATCH).equals(Arrays.asList(Object.class.getModule(), null, null, null));
            Module sql = java.sql.Date.class.getModule();
            assert first.get("java/sql/Date").subList(0, 2).equals(List.of(sql, ClassLoader.getPlatformClassLoader()));
            assert sql.canRead(Program.class.getModule()) && !java.util.logging.Level.class.getModule().canRead(sql);

            byte[] file = Signer.read("Agents$Nameless");
            new ClassLoader() {
                { defineClass(null, file, 0, file.length); }
            };
            MethodHandles.lookup().defineHiddenClass(file, false);
            assert first.containsKey("null") && !first.containsKey("Agents$Nameless");

            System.loadLibrary("Agents");
            Native1.register();
            assert Native1.found() == 11 && Native1.registered() == 22;

            assert Second.instrumentation.removeTransformer(Second.TRANSFORMER);
            new java.util.Stack<>();
            assert first.containsKey("java/util/Stack") && !second.containsKey("java/util/Stack");
        }

        static void inspecting(Instrumentation tool) throws Exception {
            Runnable lambda = () -> {};
            List<Class<?>> wanted = List.of(Object.class, int[].class, Subject.class, Subject[].class, lambda.getClass());
            List<?> all = List.of(tool.getAllLoadedClasses());
            assert all.containsAll(wanted) && !all.contains(int.class) && Set.copyOf(all).size() == all.size();
            List<?> boot = List.of(tool.getInitiatedClasses(null));
            List<?> application = List.of(tool.getInitiatedClasses(Subject.class.getClassLoader()));
            assert boot.contains(Object.class) && !boot.contains(Subject.class) && !application.contains(lambda.getClass());
            assert application.containsAll(List.of(Object.class, Subject.class)) && application.size() < boot.size();
            assert tool.getObjectSize(new long[1000]) == 8016 && tool.getObjectSize(new Object()) <= 16;
        }

        static void extending(Instrumentation tool) throws Exception {
            assert Class.forName("Agents$OnBootPath").getClassLoader() == null;
            thrown(ClassNotFoundException.class, () -> Class.forName("Agents$LateOnBootPath"));
            try (JarFile boot = new JarFile("late-boot.jar"); JarFile system = new JarFile("late.jar")) {
                tool.appendToBootstrapClassLoaderSearch(boot);
                tool.appendToSystemClassLoaderSearch(system);
            }
            assert Class.forName("Agents$LateOnBootPath").getClassLoader() == null;
            assert Class.forName("Agents$LateOnClassPath").getClassLoader() == Program.class.getClassLoader();
            Module base = Object.class.getModule(), own = Program.class.getModule();
            tool.redefineModule(base, Set.of(), Map.of(), Map.of("java.lang", Set.of(own)), Set.of(), Map.of());
            String.class.getDeclaredField("value").setAccessible(true);
        }

        static void refusing(Instrumentation tool, Instrumentation plain) {
            assert tool.isRetransformClassesSupported() && tool.isRedefineClassesSupported();
            assert !plain.isRetransformClassesSupported() && !plain.isRedefineClassesSupported();
            assert !plain.isNativeMethodPrefixSupported();
            if (!System.getProperty("java.vm.name").startsWith("Weft")) return;
            assert !tool.isModifiableClass(Subject.class);
            assert thrown(UnmodifiableClassException.class, () -> tool.retransformClasses(Subject.class))
                    .equals("Weft cannot retransform a class that is loaded: Agents$Subject");
            ClassDefinition again = new ClassDefinition(Subject.class, Signer.read("Agents$Subject"));
            assert thrown(UnmodifiableClassException.class, () -> tool.redefineClasses(again)).contains("redefine");
        }

        public static void main(String[] args) throws Exception {
            assert First.options.equals("a=b,c") && Second.options == null;
            transforming();
            inspecting(First.instrumentation);
            extending(First.instrumentation);
            refusing(First.instrumentation, Second.instrumentation);
            System.out.println("checked");
        }
    }

    static void pack(String jar, String manifest, String... classes) throws IOException {
        Files.createDirectories(Path.of(jar).toAbsolutePath().getParent());
        try (var out = new JarOutputStream(Files.newOutputStream(Path.of(jar)))) {
            out.putNextEntry(new JarEntry(JarFile.MANIFEST_NAME));
            out.write(manifest.getBytes(ISO_8859_1));
            for (String name : classes) {
                out.putNextEntry(new JarEntry("Agents" + name + ".class"));
                out.write(Signer.read("Agents" + name));
            }
        }
    }

    static void expect(int status, String toolOptions, List<String> arguments, String... texts) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        if (toolOptions != null) builder.environment().put("JAVA_TOOL_OPTIONS", toolOptions);
        Process child = builder.start();
        String output = new String(child.getInputStream().readAllBytes());
        assert child.waitFor() == status && Arrays.stream(texts).allMatch(output::contains) : arguments + "\n" + output;
    }

    public static void main(String[] args) throws Exception {
        pack("agent folder/boot path.jar", "", "$OnBootPath");
        pack("late-boot.jar", "", "$LateOnBootPath");
        pack("late.jar", "", "$LateOnClassPath");
        pack("agent folder/first.jar", """
                premain-class: Agents$First \r
                Boot-Class-Path: missing.jar boot%20p\r
                 ath.jar\r
                Can-Redefine-Classes: true\r
                Can-Retransform-Classes: TRUE\r
                Can-Set-Native-Method-Prefix: true\r
                """, "$First", "$First$1", "$Signer", "$Native2");
        pack("second.jar", "Premain-Class: Agents$Second\n", "$Second");
        pack("program.jar", "Main-Class: Agents$Program\n", "", "$Program", "$Program$1", "$Program$Action", "$Subject",
                "$LoadedByTransformer", "$Damaged", "$Nameless", "$Native1");
        expect(0, "'-javaagent:agent folder/first.jar=a=b,c'", List.of("-javaagent:second.jar", "-jar", "program.jar"),
                "checked");

        pack("launcher.jar", """
                Main-Class: Agents$Second
                Launcher-Agent-Class: Agents$Second
                Boot-Class-Path: agent%20folder/boot%20path.jar
                """, "", "$Second", "$Signer", "$Subject");
        expect(0, null, List.of("-jar", "launcher.jar"), "<b>....null\n");

        String notLoaded = "Error occurred during initialization of VM\nagent library failed Agent_OnLoad: instrument";
        expect(1, null, List.of("-javaagent:none.jar", "-version"), notLoaded,
                "Error opening zip file or JAR manifest missing : none.jar");
        expect(1, null, List.of("-javaagent:program.jar", "-version"), notLoaded,
                "Failed to find Premain-Class manifest attribute in program.jar");
        pack("failing.jar", "Premain-Class: Agents$Failing\nLauncher-Agent-Class: Absent\nMain-Class: Agents\n",
                "$Failing");
        expect(134, null, List.of("--limit-modules=java.base", "-javaagent:failing.jar", "-version"),
                "Caused by: java.lang.IllegalStateException: from premain",
                "FATAL ERROR in native method: processing of -javaagent failed");
        expect(1, null, List.of("-jar", "failing.jar"), "ClassNotFoundException: Absent", "error loading java agent");
    }
}
