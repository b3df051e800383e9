package weft.snapshot;

import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.List;

/** Records, switches on patterns, handles, reflection and exceptions. */
public final class Language implements Runnable {
    private record Pair(Object first, Object second) {}

    private record Sample(String name, int count, long total, double mean, boolean isValid) {}

    private enum Light { RED, GREEN }

    private final PrintStream out = new PrintStream(OutputStream.nullOutputStream());
    private int number = 1;
    private long wide = 2;
    private Object reference = "";

    public Language() {}

    @Override
    public void run() {
        for (Object value : List.of(new Pair(1, 2), new Sample("", 1, 2, 3, true), Light.RED, 1)) {
            out.println(value + " " + value.hashCode() + value.equals(reference));
            out.println(switch (value) {
                case Pair(Integer first, Object second) -> first;
                case Light light when light == Light.GREEN -> Light.valueOf("RED");
                default -> value;
            });
        }
        try {
            Language.class.getDeclaredMethod("handles").invoke(this);
            Language.class.getDeclaredField("number").get(this);
            Language.class.getMethods();
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
        new IllegalArgumentException("", new ArithmeticException()).printStackTrace(out);
    }

    private void handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandle numberHandle = lookup.findVarHandle(Language.class, "number", int.class);
        VarHandle wideHandle = lookup.findVarHandle(Language.class, "wide", long.class);
        VarHandle referenceHandle = lookup.findVarHandle(Language.class, "reference", Object.class);
        numberHandle.compareAndSet(this, 1, 2);
        wideHandle.compareAndSet(this, 2L, 3L);
        referenceHandle.setRelease(this, referenceHandle.getAcquire(this));
        MethodHandles.arrayElementVarHandle(Object[].class).setVolatile(new Object[1], 0, reference);
        out.println((int) lookup.findVirtual(String.class, "length", MethodType.methodType(int.class)).invoke(reference));
    }
}
