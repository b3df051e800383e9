import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Links classes without running them, and prints a line for each: what it is, the class of its error or "ok", and the message.
 * stress/compare-verifiers runs this on two VMs. Arguments: "jdk", "jars FOLDER" or "mutations FOLDER SEED COUNT".
 */
public final class Verdicts {
    private static final int MUTATIONS_OF_A_CLASS = 50, LARGEST_MUTATED = 12000;
    private static final PrintWriter OUT = new PrintWriter(System.out);
    private static final List<ZipFile> JARS = new ArrayList<>();
    private static final Map<String, ZipFile> FIRST_JAR_WITH = new HashMap<>();

    private Verdicts() {}

    /** Takes a class from its own jar if it can, then from the JDK, and then from any jar. */
    private static final class JarLoader extends ClassLoader {
        private final ZipFile jar;

        JarLoader(ZipFile jar) {
            super(getPlatformClassLoader());
            this.jar = jar;
        }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.") || jar.getEntry(fileOf(name)) == null) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            return known != null ? known : define(name, jar);
        }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            ZipFile other = FIRST_JAR_WITH.get(fileOf(name));
            if (other == null) throw new ClassNotFoundException(name);
            return define(name, other);
        }

        private Class<?> define(String name, ZipFile source) {
            byte[] file = read(source, fileOf(name));
            return defineClass(name, file, 0, file.length);
        }
    }

    private static final class OneClassLoader extends ClassLoader {
        OneClassLoader(ClassLoader parent) { super(parent); }

        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    private interface Definition {
        Class<?> get() throws ClassNotFoundException;
    }

    private static String fileOf(String name) { return name.replace('.', '/') + ".class"; }

    private static String nameOf(String file) { return file.substring(0, file.length() - ".class".length()).replace('/', '.'); }

    private static List<String> classFiles(Stream<String> names) {
        return names.filter(name -> name.endsWith(".class") && !name.startsWith("META-INF/") && !name.endsWith("module-info.class"))
                .sorted().toList();
    }

    private static List<String> classFiles(ZipFile jar) { return classFiles(jar.stream().map(ZipEntry::getName)); }

    private static byte[] read(ZipFile jar, String file) {
        try (InputStream in = jar.getInputStream(jar.getEntry(file))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean judge(String what, Definition definition) {
        try {
            definition.get().getFields(); // Links it.
            OUT.println(what + "\tok");
            return true;
        } catch (LinkageError | SecurityException | ClassNotFoundException e) {
            String message = String.valueOf(e.getMessage()).replaceAll("[^ -~]+ *", " ");
            OUT.println(what + "\t" + e.getClass().getSimpleName() + "\t" + message.substring(0, Math.min(message.length(), 500)));
            return false;
        }
    }

    private static void judgeJdk() throws IOException {
        ModuleLayer layer = ModuleLayer.boot();
        for (ResolvedModule module : layer.configuration().modules().stream().sorted(Comparator.comparing(ResolvedModule::name)).toList()) {
            try (ModuleReader reader = module.reference().open()) {
                ClassLoader loader = layer.findLoader(module.name());
                for (String file : classFiles(reader.list())) judge(file, () -> Class.forName(nameOf(file), false, loader));
            }
        }
    }

    private static void openJars(Path folder) throws IOException {
        TreeSet<Path> distinct = new TreeSet<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".jar") && Files.isRegularFile(each)).toList()) {
                distinct.add(file.toRealPath());
            }
        }
        for (Path file : distinct) {
            ZipFile jar = new ZipFile(file.toFile());
            List<String> files = classFiles(jar);
            if (!files.isEmpty()) JARS.add(jar);
            for (String name : files) FIRST_JAR_WITH.putIfAbsent(name, jar);
        }
    }

    private static void judgeJars() {
        for (ZipFile jar : JARS) {
            ClassLoader loader = new JarLoader(jar);
            for (String file : classFiles(jar)) judge(jar.getName() + "!" + file, () -> Class.forName(nameOf(file), false, loader));
        }
    }

    /** Each class has a seed of its own, so one of them can be repeated without those before it. */
    private static void judgeMutations(long seed) {
        Random random = new Random(seed * 0x9e3779b97f4a7c15L);
        ZipFile jar = JARS.get(random.nextInt(JARS.size()));
        List<String> files = classFiles(jar);
        String name = files.get(random.nextInt(files.size())), what = seed + " " + jar.getName() + "!" + name;
        byte[] original = read(jar, name);
        ClassLoader parent = new JarLoader(jar);
        if (original.length > LARGEST_MUTATED) return;
        // Debian compiles for few versions, and the rules differ from one to the next.
        if (random.nextInt(3) == 0) original[7] = (byte) (45 + random.nextInt(random.nextBoolean() ? 8 : 25));
        // Which of two unrelated faults a VM reports is open, so there is only ever one.
        if (!judge(what + " version " + original[7], () -> new OneClassLoader(parent).define(original))) return;
        Mutator mutator = new Mutator(original);
        for (int i = 0; i < MUTATIONS_OF_A_CLASS; i++) {
            byte[] file = original.clone();
            judge(what + " " + mutator.damage(file, random), () -> new OneClassLoader(parent).define(file));
        }
    }

    /** Knows where in a sound class file the bytes of each kind are. */
    private static final class Mutator {
        private final List<Integer> constants = new ArrayList<>(), texts = new ArrayList<>(), outline = new ArrayList<>(),
                code = new ArrayList<>(), frames = new ArrayList<>(), handlers = new ArrayList<>();
        private final Map<Integer, String> names = new HashMap<>();
        private final ByteBuffer in;

        Mutator(byte[] file) {
            in = ByteBuffer.wrap(file).position(8);
            for (int index = 1, count = in.getChar(); index < count; index++) {
                int tag = take(constants, 1);
                if (tag == 1) names.put(index, new String(file, in.position() + 2, in.getChar(in.position())));
                if (tag == 5 || tag == 6) index++;
                switch (tag) {
                    case 1 -> take(texts, in.getChar());
                    case 5, 6 -> take(texts, 8);
                    case 7, 8, 16, 19, 20 -> take(constants, 2);
                    default -> take(constants, tag == 15 ? 3 : 4);
                }
            }
            take(outline, 6);
            take(outline, 2 * take(outline, 2));
            for (int table = 0; table < 2; table++) {
                for (int members = take(outline, 2); members > 0; members--) {
                    take(outline, 6);
                    attributes();
                }
            }
            attributes();
        }

        /** Notes where the next bytes are, and returns them as a number. */
        private int take(List<Integer> kind, int count) {
            int value = 0;
            for (int i = 0; i < count; i++) {
                kind.add(in.position());
                value = value << 8 | in.get() & 0xff;
            }
            return value;
        }

        private void attributes() {
            for (int left = take(outline, 2); left > 0; left--) {
                String name = names.get(take(outline, 2));
                int length = take(outline, 4);
                if (!name.equals("Code")) {
                    take(name.equals("StackMapTable") ? frames : outline, length);
                    continue;
                }
                take(handlers, 4); // The limits on operands and locals.
                take(code, take(outline, 4));
                take(handlers, 8 * take(outline, 2));
                attributes();
            }
        }

        /** Changes one byte, and says which. */
        String damage(byte[] file, Random random) {
            List<List<Integer>> kinds = List.of(constants, texts, outline, outline, code, code, code, code, frames, frames, handlers);
            List<Integer> kind = kinds.get(random.nextInt(kinds.size()));
            if (kind.isEmpty()) kind = outline;
            int at = kind.get(random.nextInt(kind.size()));
            int[] choices = {random.nextInt(), file[at] + 1, file[at] - 1, file[at] ^ 1 << random.nextInt(8), 0,
                    file[kind.get(random.nextInt(kind.size()))]};
            int value = choices[random.nextInt(choices.length)];
            file[at] = (byte) (value == file[at] ? value + 1 : value);
            return "[" + at + "]=" + (file[at] & 0xff);
        }
    }

    public static void main(String[] args) throws IOException {
        if (args.length > 1) openJars(Path.of(args[1]));
        switch (args[0]) {
            case "jdk" -> judgeJdk();
            case "jars" -> judgeJars();
            default -> {
                for (long i = 0; i < Long.parseLong(args[3]); i++) judgeMutations(Long.parseLong(args[2]) + i);
            }
        }
        OUT.flush();
    }
}
