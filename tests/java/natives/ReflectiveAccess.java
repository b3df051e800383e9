// flags: -Djdk.reflect.useNativeAccessorOnly=true
// javac: -parameters
// modes: default interpreter eager stress colored
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Reflection as the VM serves it, with the library's method-handle accessors turned off. */
public class ReflectiveAccess {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.RECORD_COMPONENT, ElementType.PARAMETER, ElementType.TYPE_USE})
    @interface Tag {
        long value() default 1L << 40;
        double weight() default 0.5;
    }

    sealed interface Shape {
        default String kind() { return "shape"; }
    }

    record Box<T>(@Tag(7) List<T> items, @Tag double size) implements Shape {
        Box {
            if (size < 0) throw new IllegalStateException();
        }
        @Override public String kind() { return "box"; }
    }

    enum Dot implements Shape {}

    static double sum(byte b, long l, float f, double d, char c, String s) { return b + l + f + d + c + s.length(); }

    public static void main(String[] arguments) throws Exception {
        declarations();
        invocation();
        arrays();
        stackWalks(300);
    }

    static Throwable thrown(Class<?> type, Callable<?> action) {
        try {
            action.call();
        } catch (Throwable t) {
            assert t.getClass() == type : t;
            return t;
        }
        throw new AssertionError("expected " + type);
    }

    static void declarations() throws Exception {
        RecordComponent[] components = Box.class.getRecordComponents();
        assert components[0].getGenericType().toString().equals("java.util.List<T>");
        assert components[0].getAnnotation(Tag.class).value() == 7;
        assert components[1].getAnnotatedType().getAnnotation(Tag.class).value() == 1L << 40;
        assert components[1].getAccessor().equals(Box.class.getMethod("size"));
        assert Box.class.getDeclaredField("size").getAnnotatedType().getAnnotation(Tag.class).weight() == 0.5;
        assert Box.class.getDeclaredConstructors()[0].getParameters()[1].getName().equals("size");
        assert Set.of(Shape.class.getPermittedSubclasses()).equals(Set.of(Box.class, Dot.class));
        assert Set.of(ReflectiveAccess.class.getDeclaredClasses()).equals(Set.of(Tag.class, Shape.class, Box.class, Dot.class));
        class Local {}
        assert Local.class.getEnclosingMethod().getName().equals("declarations") && Local.class.getDeclaringClass() == null;
        assert Local.class.getSimpleName().equals("Local") && new Object() {}.getClass().isAnonymousClass();
        for (Class<?> plain : List.of(int.class, void.class, int[].class, Box[][].class)) {
            assert plain.getDeclaredMethods().length + plain.getDeclaredFields().length == 0;
            assert plain.getDeclaredClasses().length + plain.getAnnotations().length == 0;
            assert plain.getDeclaringClass() == null && !plain.isSealed() && !plain.isRecord();
            assert plain.getSuperclass() == (plain.isArray() ? Object.class : null);
            assert Object.class.isAssignableFrom(plain) == plain.isArray();
        }
    }

    static void invocation() throws Exception {
        Method sum = Stream.of(ReflectiveAccess.class.getDeclaredMethods())
                .filter(method -> method.getName().equals("sum")).findAny().orElseThrow();
        assert sum.invoke(null, (byte) -1, 2, 3L, 4.5f, 'a', "xy").equals(107.5);
        thrown(IllegalArgumentException.class, () -> sum.invoke(null, 1, 2, 3, 4, 'a', ""));
        thrown(IllegalArgumentException.class, () -> sum.invoke(null, null, 2, 3, 4, 'a', ""));
        thrown(IllegalArgumentException.class, () -> sum.invoke(null, (byte) 1, 2, 3, 4, 'a', 5));
        thrown(IllegalArgumentException.class, () -> sum.invoke(null));

        var constructor = Box.class.getDeclaredConstructors()[0];
        Method kind = Shape.class.getMethod("kind");
        assert kind.invoke(constructor.newInstance(List.of(), 1)).equals("box");
        thrown(NullPointerException.class, () -> kind.invoke(null));
        thrown(IllegalArgumentException.class, () -> kind.invoke("not a shape"));
        assert thrown(InvocationTargetException.class, () -> constructor.newInstance(null, -1)).getCause()
                instanceof IllegalStateException;

        Method polymorphic = MethodHandle.class.getMethod("invokeExact", Object[].class);
        assert thrown(InvocationTargetException.class,
                () -> polymorphic.invoke(MethodHandles.zero(int.class), (Object) new Object[0])).getCause()
                instanceof UnsupportedOperationException;
        Object lookup = MethodHandles.class.getMethod("lookup").invoke(null);
        assert ((MethodHandles.Lookup) lookup).lookupClass() == ReflectiveAccess.class;
    }

    static void arrays() {
        long[] longs = (long[]) Array.newInstance(long.class, 2);
        Array.setByte(longs, 0, (byte) -3);
        Array.set(longs, 1, 'a');
        assert Arrays.equals(longs, new long[] {-3, 97}) && Array.getFloat(longs, 0) == -3f;
        assert Array.get(longs, 1).equals(97L) && Array.getLength(longs) == 2;
        thrown(IllegalArgumentException.class, () -> Array.getInt(longs, 0));
        thrown(IllegalArgumentException.class, () -> Array.getLength("text"));
        thrown(ArrayIndexOutOfBoundsException.class, () -> Array.get(longs, 2));
        thrown(IllegalArgumentException.class, () -> { Array.set(new String[1], 0, 1); return null; });
        assert ((String[][][]) Array.newInstance(String[].class, 2, 3))[1].length == 3;
        thrown(NegativeArraySizeException.class, () -> Array.newInstance(int.class, 0, -1));
        thrown(IllegalArgumentException.class, () -> Array.newInstance(void.class, 1));
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        thrown(IllegalArgumentException.class, () -> Array.newInstance(deepest, 1));
    }

    /** Walks many batches, with a collection between two of them. */
    static void stackWalks(int depth) {
        if (depth > 0) {
            stackWalks(depth - 1);
            return;
        }
        int[] seen = {0};
        List<String> names = StackWalker.getInstance().walk(frames -> frames.map(frame -> {
            if (++seen[0] == 100) System.gc();
            return frame.getMethodName();
        }).toList());
        assert names.size() == 302 && names.getFirst().equals("stackWalks") && names.getLast().equals("main");
    }
}
