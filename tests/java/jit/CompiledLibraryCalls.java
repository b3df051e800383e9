// Each case is a function of its input that the compiler expands in line. It is run once on every input while still
// interpreted, then made hot on the first input alone, and must then give the same results and exceptions again.
// modes: default stress colored
// flags: -Xbatch -XX:CompileThreshold=200
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Function;

public class CompiledLibraryCalls {
    static class Cell implements Cloneable {
        volatile long wide;
        boolean flag;
        short small;
        float real;
        CharSequence text = "a";

        @Override public Cell clone() {
            try {
                return (Cell) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }

        @Override public String toString() { return wide + " " + flag + " " + small + " " + real + " " + text; }
    }

    static final VarHandle FLAG, SMALL, REAL, TEXT, INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle ELEMENTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final MethodHandle LENGTH, PARSE;
    static final AtomicLongFieldUpdater<Cell> WIDE = AtomicLongFieldUpdater.newUpdater(Cell.class, "wide");
    static MethodHandle variable;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            FLAG = lookup.findVarHandle(Cell.class, "flag", boolean.class);
            SMALL = lookup.findVarHandle(Cell.class, "small", short.class);
            REAL = lookup.findVarHandle(Cell.class, "real", float.class);
            TEXT = lookup.findVarHandle(Cell.class, "text", CharSequence.class);
            variable = LENGTH = lookup.findVirtual(CharSequence.class, "length", MethodType.methodType(int.class));
            PARSE = MethodHandles.catchException(lookup.findStatic(Integer.class, "parseInt", MethodType.methodType(int.class, String.class)),
                    NumberFormatException.class, MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, Exception.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    interface Case<T> { Object apply(T input) throws Throwable; }

    static <T> String outcome(Case<T> action, T input) {
        try {
            return Arrays.deepToString(new Object[] {action.apply(input)});
        } catch (Throwable e) {
            return e + " in " + e.getStackTrace()[0];
        }
    }

    static <T> void check(List<T> inputs, Case<T> action) {
        List<String> expected = new ArrayList<>();
        for (T input : inputs) expected.add(outcome(action, input));
        for (int i = 0; i < inputs.size(); i++) {
            // Long enough to be compiled again after each trap.
            for (int call = 0; call < 700; call++) outcome(action, inputs.getFirst());
            for (int earlier = i; earlier >= 0; earlier--) {
                String actual = outcome(action, inputs.get(earlier));
                assert actual.equals(expected.get(earlier)) : actual + ", expected " + expected.get(earlier);
            }
        }
    }

    public static void main(String[] args) {
        List<Integer> ints = List.of(1, 0, -1, 3, 4, 200, Integer.MIN_VALUE, Integer.MAX_VALUE);
        List<Long> longs = List.of(1L, 0L, -1L, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE);
        List<Double> doubles = List.of(2.5, 0.0, -0.0, -3.5, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE);
        List<Object> objects = Arrays.asList("12", "\u20ac", null, 7, new StringBuilder("x"), new int[] {1}, new String[] {"s"}, new Object[] {2});
        List<Class<?>> classes = Arrays.asList(String.class, int.class, void.class, CharSequence.class, Object.class, Object[].class, null);

        check(ints, i -> new int[] {Math.abs(i), Math.min(i, 2), Integer.bitCount(i), Integer.numberOfLeadingZeros(i),
                Integer.numberOfTrailingZeros(i), Integer.reverseBytes(i), Integer.compareUnsigned(i, 3), Float.floatToRawIntBits(i)});
        check(longs, l -> new long[] {Math.abs(l), Math.max(l, 2), Long.bitCount(l), Long.numberOfLeadingZeros(l), Long.numberOfTrailingZeros(l),
                Long.reverseBytes(l), Long.compareUnsigned(l, 3), Math.multiplyHigh(l, -5), Math.unsignedMultiplyHigh(l, -5)});
        check(doubles, d -> new double[] {Math.abs(d), Math.min(d, 0.0), Math.max(-0.0, d), Math.sqrt(d), Math.floor(d), Math.ceil(d),
                Math.rint(d), Math.fma(d, d, 1), d % 2});
        check(ints, i -> Objects.checkIndex(i, 4) + Objects.checkIndex(0, i));
        check(ints, i -> "\u20acabc".charAt(i) + " " + i + (Integer.valueOf(i) == Integer.valueOf(i)));
        check(ints, i -> new int[i % 5][(i + 1) % 3]);
        check(ints, i -> {
            long[] array = {1, 2, 3, 4};
            System.arraycopy(array, 0, array, i, 3);
            return array.clone();
        });
        check(objects, o -> {
            String[] target = {"t"};
            System.arraycopy(o == "12" ? target : o, 0, target, 0, 1);
            return target;
        });
        check(objects, o -> o.getClass() == String.class ? "string" : o.getClass().getSuperclass());
        check(objects, o -> System.identityHashCode(o) + " " + o.hashCode());
        check(objects, o -> CharSequence.class.cast(o));
        check(objects, o -> Array.getLength(o == "12" ? new byte[3] : o));
        check(objects, o -> new WeakReference<Object>("12").refersTo(o));
        check(classes, c -> c.isInstance("s") + " " + c.isAssignableFrom(c) + c.isAssignableFrom(int.class) + Object.class.isAssignableFrom(c));
        check(classes, c -> Array.newInstance(c, 2));
        check(classes, c -> c.cast("s"));
        check(classes, c -> c.getSuperclass());
        check(ints, i -> MethodHandles.lookup().lookupClass());

        check(ints, i -> {
            Cell cell = new Cell();
            FLAG.setRelease(cell, i > 0);
            SMALL.getAndAdd(cell, (short) (int) i);
            REAL.compareAndSet(cell, 0f, (float) i);
            WIDE.getAndAdd(cell, i);
            WIDE.compareAndSet(cell, 3, WIDE.getAndSet(cell, 3) + 1);
            return cell.clone() + " " + (boolean) FLAG.getOpaque(cell) + (short) SMALL.get(cell);
        });
        check(objects, o -> {
            Cell cell = new Cell();
            return TEXT.compareAndExchange(cell, "a", o) + " " + cell.text;
        });
        check(objects, o -> ELEMENTS.getAndSet(new String[] {"s"}, 0, o));
        check(ints, i -> new AtomicIntegerArray(4).addAndGet(i, 5));
        check(ints, i -> {
            byte[] bytes = new byte[7];
            int before = bytes[4];
            INTS.set(bytes, (int) i, 0x01020384);
            return before + " " + bytes[4] + " " + (int) INTS.get(bytes, 1);
        });
        ByteBuffer direct = ByteBuffer.allocateDirect(12);
        check(ints, i -> direct.putLong(0, 0).putInt(8, 0).putLong(i, -2L).getShort(7) + " " + direct.get(10));
        check(objects, o -> (int) LENGTH.invoke(o));
        check(objects, o -> (int) variable.invokeExact((CharSequence) o));
        check(objects, o -> (int) PARSE.invoke(o));
        check(ints, i -> ((Function<Integer, Integer>) x -> x / i).andThen(Integer::signum).apply(7));
    }
}
