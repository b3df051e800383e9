package weft.snapshot;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;

/** Lambdas and string concatenation, in their common shapes. */
public final class Lambdas implements Runnable {
    private final PrintStream out = new PrintStream(OutputStream.nullOutputStream());

    public Lambdas() {}

    @Override
    public void run() {
        out.println("text");
        lambdas("", 1, 2, 0.5);
        concatenation("text", 1, 2, 0.5, 'c', true);
    }

    private void lambdas(Object a, int i, long j, double d) {
        Object b = a, c = a, e = a;
        List<Supplier<Object>> captures = List.of(() -> 0, () -> a, () -> i, () -> j, () -> d, () -> out,
                () -> List.of(a, b), () -> List.of(a, b, c), () -> List.of(a, b, c, e), () -> List.of(a, i),
                () -> List.of(i, a), () -> List.of(a, j), () -> List.of(j, a), () -> List.of(a, b, i),
                () -> List.of(a, i, b), () -> List.of(i, j), ArrayList::new, a::toString, captures()::size);
        for (Supplier<Object> each : captures) each.get();
        Function<Object, String> virtual = Object::toString;
        Function<Object, Integer> boxing = Object::hashCode;
        BiFunction<Long, Long, Long> unboxing = Long::sum;
        BiFunction<List<Object>, Object, Boolean> ofInterface = List::contains;
        IntBinaryOperator primitive = Math::max;
        Runnable action = () -> {};
        action.run();
        out.println(List.of(virtual.andThen(boxing).apply(a), unboxing.apply(j, j), ofInterface.apply(captures(), a),
                primitive.applyAsInt(i, i), Function.identity().apply(a)));
    }

    private static List<Object> captures() {
        return new ArrayList<>();
    }

    // Calls with the same erased types share a generated class.
    private void concatenation(Object s, int i, long j, double d, char c, boolean z) {
        out.println(List.of("a" + s, "a" + s + "b", "a" + i, "a" + j, "a" + d, "a" + c, "a" + z, s + "" + s,
                "a" + s + "b" + s, "a" + s + "b" + i, "a" + i + "b" + s, "a" + i + "b" + i, "a" + s + "b" + j,
                "a" + j + "b" + s, "a" + j + "b" + j, s + "a" + s + "b" + s, s + "a" + s + "b" + i,
                s + "a" + i + "b" + s, s + "a" + s + "b" + s + "c" + s));
    }
}
