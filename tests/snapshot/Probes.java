// The programs that check-snapshot starts.
// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.internal.misc.Unsafe;

/** Prints what the run decides, and what the boot layer holds. */
public class Probes {
    record Point(int x, String name) {}

    public static void main(String[] args) throws Throwable {
        new TreeMap<>(System.getProperties()).forEach((key, value) -> System.out.println(key + "=" + value));
        System.out.println(List.of(Locale.getDefault(), ZoneId.systemDefault(), Charset.defaultCharset(),
                "" + System.getenv("MARK"), Runtime.getRuntime().availableProcessors(), ForkJoinPool.getCommonPoolParallelism(),
                Path.of("").toAbsolutePath(), new File("").getCanonicalFile(), String.format("%,.2f%n", 1234.5)));
        System.out.println(List.of(new Thread().getName(), Executors.defaultThreadFactory().newThread(() -> {}).getName(),
                new Point(1, "a"), Integer.valueOf(1000) == Integer.valueOf(1000), "java.base" == Object.class.getModule().getName(),
                "java.lang.String" == String.class.getName(), Thread.State.valueOf("NEW") == Thread.State.NEW,
                Set.of() == Set.copyOf(List.of()), ModuleLayer.boot().parents().get(0) == ModuleLayer.empty(),
                MethodType.methodType(int.class) == MethodHandles.zero(int.class).type(), HasAssertions.inLibrary()));
        ModuleLayer.boot().modules().stream().map(Probes::describe).sorted().forEach(System.out::println);
        System.out.println(ServiceLoader.load(ToolProvider.class).stream().map(each -> each.get().name()).sorted().toList());
        System.out.println(Class.forName("java.sql.Date").getClassLoader().getName());
        System.out.println(ClassLoader.getSystemClassLoader().isRegisteredAsParallelCapable()
                + " " + ClassLoader.getPlatformClassLoader().isRegisteredAsParallelCapable());
        System.out.println(Arrays.toString(ClassLoader.getSystemClassLoader().getDefinedPackages()));
        System.out.println(ClassLoader.getSystemResource("weft/snapshot/Training.class"));
    }

    private static String describe(Module module) {
        Module own = Probes.class.getModule();
        ClassLoader loader = module.getClassLoader();
        return List.of(module.getName(), loader == null ? "boot" : loader.getName(), module.isNativeAccessEnabled(),
                module.canRead(own), own.isNativeAccessEnabled(),
                module.getPackages().stream().filter(name -> module.isExported(name, own)).count(),
                module.getPackages().stream().filter(name -> module.isOpen(name, own)).count(),
                module.getDescriptor().requires().stream()
                        .filter(each -> each.modifiers().contains(ModuleDescriptor.Requires.Modifier.MANDATED)).count())
                .toString();
    }
}

class HasAssertions {
    static boolean inLibrary() {
        Unsafe unsafe = Unsafe.getUnsafe();
        for (Field field : MethodType.class.getDeclaredFields()) {
            if (field.getName().equals("$assertionsDisabled"))
                return !unsafe.getBoolean(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field));
        }
        throw new AssertionError();
    }
}

/** Prints a line for each source of randomness. */
class Seeds {
    public static void main(String[] args) {
        System.out.println("random " + new Random().nextLong());
        System.out.println("local " + ThreadLocalRandom.current().nextLong());
        // These fill the table evenly, so that each is as likely to come first.
        Set<Integer> numbers = IntStream.range(0, 1 << 16).mapToObj(i -> 2 * i).collect(Collectors.toUnmodifiableSet());
        System.out.println("order " + numbers.iterator().next());
    }
}

/** Initialises the classes that a file names, and prints their statics. It knows nothing of how a snapshot is made. */
class Statics {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    public static void main(String[] args) throws Exception {
        for (String name : Files.readAllLines(Path.of(args[0]))) {
            if (name.contains("$Species_")) continue; // These are generated.
            for (Field field : Class.forName(name.replace('/', '.'), true, null).getDeclaredFields()) {
                boolean isCache = !Modifier.isFinal(field.getModifiers()) && name.contains("/invoke/");
                if (Modifier.isStatic(field.getModifiers()) && !isCache) System.out.println(field + " " + read(field));
            }
        }
    }

    private static Object read(Field field) {
        Object base = UNSAFE.staticFieldBase(field);
        long offset = UNSAFE.staticFieldOffset(field);
        return switch (field.getType().descriptorString()) {
            case "Z", "B" -> UNSAFE.getByte(base, offset);
            case "C", "S" -> UNSAFE.getShort(base, offset);
            case "I", "F" -> UNSAFE.getInt(base, offset);
            case "J", "D" -> UNSAFE.getLong(base, offset);
            default -> describe(UNSAFE.getReference(base, offset));
        };
    }

    private static Object describe(Object value) {
        return switch (value) {
            case null -> null;
            case String _, Enum<?> _, Class<?> _, Integer _, Long _, Boolean _ -> value;
            case List<?> elements -> elements.size();
            case int[] _, long[] _, byte[] _, char[] _ -> Arrays.deepHashCode(new Object[] {value});
            default -> value.getClass().isHidden() ? "lambda" : value.getClass();
        };
    }
}

/** Initialises the classes that a file names. One that a snapshot had left half done would fail. */
class InitializesAll {
    public static void main(String[] args) throws Exception {
        for (String name : Files.readAllLines(Path.of(args[0]))) Class.forName(name, true, null);
    }
}

/** Changes a property that the library reads late. */
class SetsProperty {
    public static void main(String[] args) {
        System.setProperty("java.util.Arrays.useLegacyMergeSort", "true");
        try {
            Arrays.sort(new Object[] {new Object(), new Object()});
        } catch (ClassCastException expected) {
            System.out.println(expected.getStackTrace()[0].getMethodName());
        }
    }
}
