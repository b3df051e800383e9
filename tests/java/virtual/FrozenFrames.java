// What frozen frames keep alive and what they let go, through the library's own Continuation, which needs no scheduler.
// modes: default interpreter eager cycles colored
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED -Xmx32m
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class FrozenFrames {
    static final int WARM = 3000;
    static final ContinuationScope SCOPE = new ContinuationScope("inner"), OUTER = new ContinuationScope("outer");

    public static void pause() { Continuation.yield(SCOPE); }

    static Continuation suspended(Runnable body) {
        Continuation continuation = new Continuation(SCOPE, body);
        continuation.run();
        assert !continuation.isDone();
        return continuation;
    }

    static void finish(Continuation continuation) {
        continuation.run();
        assert continuation.isDone();
    }

    static boolean survives(WeakReference<?> reference) {
        System.gc();
        return !reference.refersTo(null);
    }

    static WeakReference<Object> watched;

    static void holdAcrossPause() {
        Object local = new int[] {42};
        watched = new WeakReference<>(local);
        pause();
        assert ((int[]) local)[0] == 42;
        java.lang.ref.Reference.reachabilityFence(local);
    }

    static void holdsOnlyWhatItsFramesDo() {
        Continuation continuation = suspended(() -> {
            holdAcrossPause();
            assert !survives(watched) : "the chunk has kept a thawed reference";
        });
        assert survives(watched);
        finish(continuation);

        suspended(FrozenFrames::holdAcrossPause);
        assert !survives(watched) : "an unreachable continuation was kept";
    }

    // Its frame is static and has no reference, so only the anchor keeps the class.
    public static class Guest {
        static final String ANSWER = new String("answer");

        public static int visit() {
            pause();
            return ANSWER.length();
        }
    }

    static MethodHandle guest;
    static int answer;

    static Class<?> defineCopy(String name) throws Exception {
        byte[] bytes;
        try (InputStream in = FrozenFrames.class.getResourceAsStream("FrozenFrames$" + name + ".class")) {
            bytes = in.readAllBytes();
        }
        return new ClassLoader(FrozenFrames.class.getClassLoader()) {
            Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
        }.define();
    }

    static WeakReference<Class<?>> defineGuest() throws Exception {
        Class<?> defined = defineCopy("Guest");
        guest = MethodHandles.lookup().findStatic(defined, "visit", MethodType.methodType(int.class));
        return new WeakReference<>(defined);
    }

    static int invoke(MethodHandle handle) {
        try {
            return (int) handle.invokeExact();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void keepsClassesLoaded(int warmUps) throws Exception {
        WeakReference<Class<?>> defined = defineGuest();
        Runnable body = () -> answer = invoke(guest);
        for (int i = 0; i < warmUps; i++) finish(suspended(body));
        Continuation continuation = suspended(body);
        guest = null;
        answer = 0;
        assert survives(defined) && survives(defined);
        finish(continuation);
        assert answer == 6;
        assert !survives(defined);
    }

    static class Base { int value() { return 1; } }

    static class Late extends Base {
        @Override int value() { return 2; }

        static Base make() { return new Late(); }
    }

    static Base current = new Base();
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 10));
    public static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int assuming(int depth) throws Throwable {
        int deeper = 0;
        if (depth > 1) deeper = assuming(depth - 1);
        else pause();
        return deeper + current.value() + (int) INVOKER.invokeExact();
    }

    // Compiles to some kilobytes, which depend on the call site.
    public static class Bulky implements IntConsumer {
        Object kept;

        @Override public void accept(int n) {
            try {
                n += (int) INVOKER.invokeExact();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
            kept = new Object[] {new int[n], new long[n], new byte[n], new char[n], new short[n], new float[n], new double[n],
                new boolean[n], new int[n][], new long[n][], new byte[n][], new char[n][], new short[n][], new float[n][]};
        }
    }

    static final List<IntConsumer> copies = new ArrayList<>();

    static void compileEnoughCodeForASweep() throws Exception {
        for (int i = 0; i < 300; i++) {
            IntConsumer copy = (IntConsumer) defineCopy("Bulky").getConstructor().newInstance();
            copies.add(copy);
            for (int call = 0; call < 60; call++) copy.accept(1);
        }
    }

    // The compiler has built the only implementation of value(), and the site's target, into every frozen frame.
    static void survivesInvalidation(Runnable change, int expectedForEach) {
        int depth = 40;
        Runnable body = () -> {
            try {
                answer = assuming(depth);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        };
        for (int i = 0; i < WARM; i++) finish(suspended(body));
        Continuation continuation = suspended(body);
        change.run();
        System.gc();
        // Fresh code would take the place of the old, were that freed.
        for (int i = 0; i < WARM; i++) finish(suspended(body));
        finish(continuation);
        assert answer == depth * expectedForEach : answer;
    }

    static void nests() {
        List<String> events = new ArrayList<>();
        Continuation outer = new Continuation(OUTER, () -> {
            Continuation inner = suspended(() -> {
                Continuation.yield(OUTER);
                events.add("inner");
                pause();
                throw new ArithmeticException();
            });
            try {
                inner.run();
            } catch (ArithmeticException e) {
                events.add("thrown " + inner.isDone());
            }
        });
        outer.run();
        assert Arrays.stream(outer.getStackTrace()).filter(e -> e.getMethodName().startsWith("lambda$nests")).count() == 2;
        events.add("between");
        finish(outer);
        assert events.equals(List.of("between", "inner", "thrown true")) : events;
    }

    static void expectPinned(String reason) {
        assert Continuation.isPinned(SCOPE);
        try {
            pause();
            throw new AssertionError("not pinned");
        } catch (IllegalStateException e) {
            assert e.getMessage().equals("Pinned: " + reason) : e;
        }
    }

    static void reportsPinning() {
        finish(new Continuation(SCOPE, () -> {
            synchronized (SCOPE) { expectPinned("MONITOR"); }
            Continuation.pin();
            expectPinned("CRITICAL_SECTION");
            Continuation.unpin();
            StackWalker.getInstance().walk(frames -> { expectPinned("NATIVE"); return null; });
            assert !Continuation.isPinned(SCOPE);
        }));
    }

    public static void main(String[] args) throws Exception {
        holdsOnlyWhatItsFramesDo();
        keepsClassesLoaded(0);
        keepsClassesLoaded(WARM);
        survivesInvalidation(() -> current = Late.make(), 12);
        compileEnoughCodeForASweep();
        survivesInvalidation(() -> SITE.setTarget(MethodHandles.constant(int.class, 20)), 22);
        nests();
        reportsPinning();
    }
}
