package driver;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * Usage: Driver FOLDER NAME...
 *
 * <p>Runs each program, whose name is P, its seed and perhaps _ and more, and prints "result NAME HASH". Each has a
 * class loader of its own, so no profile or class hierarchy carries over, and it behaves the same in any batch.
 */
public final class Driver {
    private static final int CALLS = 120, FIRST_DISTURBED = 30, LENGTH = 192;
    /** More than the compiler's loops take between two polls. */
    private static final int LONG_LENGTH = 17_000;
    private static final int POOL_LENGTH = 1024;
    private static final Map<Class<?>, Object> POOLS = new HashMap<>();
    private static final Map<String, byte[]> SHARED_CLASS_FILES = new HashMap<>();

    private enum Disturbance {
        ALIAS,
        SHORT_ARRAY,
        NULL_ARRAY,
        FAR,
        EMPTY,
        OFFSET,
        STEP,
        LIMITS,
        DIVISOR,
        KIND,
        RARE,
        CELL
    }

    private final Inputs program;
    private final SplittableRandom random;
    private final int[] onsets = new int[Disturbance.values().length];
    private final Object[] arrays;
    private Object shortArray;
    private int call;
    private long hash;

    private Driver(Inputs program, long seed) {
        this.program = program;
        random = new SplittableRandom(seed);
        arrays = new Object[2 * program.elementTypes().length];
        for (int i = 0; i < onsets.length; i++) {
            int fate = random.nextInt(12);
            onsets[i] = fate == 0 ? 0 : fate < 6 ? CALLS : random.nextInt(FIRST_DISTURBED, CALLS - 10);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (String name : Arrays.copyOfRange(args, 1, args.length)) {
            Class<?> type = loader(Path.of(args[0]), name).loadClass("generated.".concat(name));
            long seed = Long.parseLong(name.substring(1).split("_")[0]);
            long hash = new Driver((Inputs) type.getConstructor().newInstance(), seed).run();
            // In one write, so that the compiler's log cannot split the line.
            System.out.print(String.join(" ", "result", name, Long.toHexString(hash)).concat("\n"));
        }
    }

    private static ClassLoader loader(Path folder, String program) {
        return new ClassLoader(Driver.class.getClassLoader()) {
            @Override
            protected Class<?> findClass(String name) {
                byte[] bytes =
                    name.endsWith(program) ? read(name) : SHARED_CLASS_FILES.computeIfAbsent(name, this::read);
                return defineClass(name, bytes, 0, bytes.length);
            }

            private byte[] read(String name) {
                try {
                    return Files.readAllBytes(folder.resolve(name.replace('.', '/').concat(".class")));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    private long run() {
        boolean hasLongCall = random.nextInt(24) == 0;
        for (call = 0; call < CALLS; call++) {
            boolean isLong = hasLongCall && call == FIRST_DISTURBED - 1;
            if (call % 6 == 0 || isLong) renewArrays(isLong ? LONG_LENGTH * program.stretch() : LENGTH);
            chooseNumbers(isLong);
            chooseArrays();
            program.prepare();
            try {
                note(program.run());
            } catch (RuntimeException e) {
                note(Inputs.identify(e));
            }
            note(program.leftovers() + Arrays.deepHashCode(new Object[] {shortArray}));
        }
        renewArrays(0);
        return hash;
    }

    private void note(long value) {
        hash = (hash ^ value ^ hash >>> 29) * 0x9e3779b97f4a7c15L;
    }

    private boolean strikes(Disturbance disturbance) {
        return call >= onsets[disturbance.ordinal()] && random.nextInt(6) == 0;
    }

    private void chooseNumbers(boolean isLong) {
        int reach = Array.getLength(arrays[0]) / program.stretch(), calm = reach - Inputs.SLACK;
        program.n = isLong ? calm - random.nextInt(99) : random.nextInt(random.nextInt(3) == 0 ? calm : 40);
        if (strikes(Disturbance.FAR)) program.n = reach + 2 - random.nextInt(Inputs.SLACK / 2);
        if (strikes(Disturbance.EMPTY))
            program.n = random.nextInt(8) == 0 ? Integer.MIN_VALUE + 9 : random.nextInt(-2, 2);
        program.low = random.nextInt(strikes(Disturbance.OFFSET) ? -3 : 0, 8);
        program.offset = random.nextInt(8);
        if (strikes(Disturbance.OFFSET)) {
            program.offset = random.nextBoolean() ? random.nextInt(-4, 40) : Integer.MAX_VALUE + random.nextInt(-40, 4);
        }
        program.step = random.nextInt(strikes(Disturbance.STEP) ? -1 : 1, 4);
        program.divisor = strikes(Disturbance.DIVISOR) ? random.nextInt(-1, 1) : random.nextInt(-99, 99) | 1;
        int margin = strikes(Disturbance.LIMITS) ? random.nextInt(4) : random.nextInt(8, 70);
        program.top = Integer.MAX_VALUE - margin;
        program.bottom = Integer.MIN_VALUE + margin;
        long[] boundaries = {0, 1L << 31, 1L << 32, -1L << 31, Long.MAX_VALUE - Math.max(program.n, 0)};
        program.origin = boundaries[random.nextInt(boundaries.length)] - margin;
        program.noise = random.nextLong() >> random.nextInt(64);
        program.kind =
            strikes(Disturbance.KIND) ? random.nextInt(2 + (call - onsets[Disturbance.KIND.ordinal()]) / 12) : 0;
        program.rare = strikes(Disturbance.RARE);
        program.lacksCell = strikes(Disturbance.CELL);
        program.coin = random.nextBoolean();
    }

    private void chooseArrays() {
        program.arrays = arrays.clone();
        shortArray = null;
        int victim = random.nextInt(arrays.length);
        for (int i = 0; i < arrays.length; i += 2) {
            if (strikes(Disturbance.ALIAS) || strikes(Disturbance.ALIAS)) program.arrays[i + 1] = arrays[i];
        }
        if (strikes(Disturbance.SHORT_ARRAY)) {
            program.arrays[victim] = newArray(victim, Math.max(0, program.n + random.nextInt(-2, 10)));
            shortArray = program.arrays[victim];
        }
        if (strikes(Disturbance.NULL_ARRAY)) program.arrays[victim] = null;
    }

    private void renewArrays(int length) {
        note(Arrays.deepHashCode(arrays));
        for (int i = 0; i < arrays.length; i++) arrays[i] = newArray(i, length);
    }

    private Object newArray(int index, int length) {
        Class<?> type = program.elementTypes()[index / 2];
        Object pool = POOLS.computeIfAbsent(type, Driver::pool);
        Object array = Array.newInstance(type, length);
        for (int at = 0; at < length; at += LENGTH) {
            System.arraycopy(pool, random.nextInt(POOL_LENGTH - LENGTH), array, at, Math.min(LENGTH, length - at));
        }
        return array;
    }

    /** Values of every magnitude, with the corners of the type among them. */
    private static Object pool(Class<?> type) {
        SplittableRandom random = new SplittableRandom(0);
        long[] integers = {
            0, -1, Byte.MIN_VALUE, Short.MIN_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE};
        double[] reals = {0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, -0x1p31, 0x1p63, Float.MIN_VALUE, -0.5};
        Object pool = Array.newInstance(type, POOL_LENGTH);
        for (int i = 0; i < POOL_LENGTH; i++) {
            long bits = random.nextInt(9) == 0 ? integers[random.nextInt(integers.length)]
                                               : random.nextLong() >> random.nextInt(64);
            double real = random.nextInt(60) == 0 ? reals[random.nextInt(reals.length)] : random.nextDouble(-999, 999);
            switch (pool) {
                case byte[] array -> array[i] = (byte) bits;
                case short[] array -> array[i] = (short) bits;
                case char[] array -> array[i] = (char) bits;
                case int[] array -> array[i] = (int) bits;
                case long[] array -> array[i] = bits;
                case float[] array -> array[i] = (float) real;
                default -> Array.setDouble(pool, i, real);
            }
        }
        return pool;
    }
}
