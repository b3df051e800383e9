// Method handles of every kind reach the right method, or fail in the specified way.
// modes: default interpreter eager stress colored tsan
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.List;

public class HandleLinkage {
    interface Greeter {
        default String greet() { return "default"; }
        String name();
        private String secret() { return "private"; }
        static String shared() { return "static"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    abstract static class Base implements Greeter {
        static long counter = 7;
        final int fixed = Integer.parseInt("3");
        volatile short small;
        String describe() { return "base"; }
        abstract String title();
    }

    static class Derived extends Base {
        public String name() { return "derived"; }
        @Override String title() { return "title"; }
        @Override String describe() { return "override"; }
        @Override public String toString() { return "a Derived"; }
        static MethodHandles.Lookup lookup() { return MethodHandles.lookup(); }
    }

    static class Lazy {
        static { System.out.println("Lazy initialised"); }
        static int answer() { return 42; }
    }

    interface Attempt { Object run() throws Throwable; }

    static void show(String what, Attempt attempt) {
        try {
            System.out.println(what + ": " + attempt.run());
        } catch (Throwable t) {
            System.out.println(what + ": " + t.getClass().getName());
        }
    }

    static String mixed(byte a, long b, float c, double d, Object e, char f, long g, double h, short i, boolean j) {
        return List.of(a, b, c, d, e, f, g, h, i, j).toString();
    }

    static int sum(int[] values) { return java.util.Arrays.stream(values).sum(); }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        var text = methodType(String.class);
        Derived derived = new Derived();
        show("virtual", () -> lookup.findVirtual(Base.class, "describe", text).invoke(derived));
        show("inherited default", () -> lookup.findVirtual(Base.class, "greet", text).invoke(derived));
        show("inherited abstract", () -> lookup.findVirtual(Base.class, "name", text).invoke(derived));
        show("interface", () -> lookup.findVirtual(Greeter.class, "name", text).invoke(derived));
        show("Object's, by interface", () -> lookup.findVirtual(Greeter.class, "toString", text).invoke(derived));
        show("private interface", () -> Greeter.lookup().findVirtual(Greeter.class, "secret", text).invoke(derived));
        show("interface static", () -> lookup.findStatic(Greeter.class, "shared", text).invoke());
        show("special", () -> Derived.lookup().findSpecial(Base.class, "describe", text, Derived.class).invoke(derived));
        show("special of abstract", () -> Derived.lookup().findSpecial(Base.class, "title", text, Derived.class));
        show("constructor", () -> lookup.findConstructor(Derived.class, methodType(void.class)).invoke());
        show("abstract constructor", () -> lookup.findConstructor(Base.class, methodType(void.class)).invoke());
        show("array clone", () -> ((int[]) lookup.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[3])).length);
        show("unreflect", () -> lookup.unreflect(Greeter.class.getMethod("greet")).invoke(derived));
        show("reveal", () -> lookup.revealDirect(lookup.findVirtual(Base.class, "greet", text)));
        show("missing", () -> lookup.findVirtual(Base.class, "absent", text));
        show("static as virtual", () -> lookup.findVirtual(Lazy.class, "answer", methodType(int.class)));
        show("virtual as static", () -> lookup.findStatic(Base.class, "describe", text));
        show("inaccessible", () -> lookup.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        show("null receiver", () -> lookup.findVirtual(Base.class, "describe", text).invoke((Base) null));
        show("null handle", () -> ((MethodHandle) null).invoke(1));
        show("null variable handle", () -> ((VarHandle) null).get());
        show("inexact", () -> (Object) lookup.findVirtual(Base.class, "describe", text).invokeExact(derived));
        show("reflective invoke", () -> MethodHandle.class.getMethod("invoke", Object[].class)
                .invoke(MethodHandles.constant(int.class, 1), (Object) new Object[0]));
        show("static getter", () -> lookup.findStaticGetter(Derived.class, "counter", long.class).invoke());
        show("final setter", () -> lookup.findSetter(Base.class, "fixed", int.class));
        show("field of another type", () -> lookup.findGetter(Base.class, "fixed", long.class));

        MethodHandle lazy = lookup.findStatic(Lazy.class, "answer", methodType(int.class));
        System.out.println("found, and not yet initialised");
        show("first call", () -> lazy.invoke());

        VarHandle small = lookup.findVarHandle(Base.class, "small", short.class);
        MethodHandle mixed = lookup.unreflect(List.of(HandleLinkage.class.getDeclaredMethods()).stream()
                .filter(m -> m.getName().equals("mixed")).findFirst().orElseThrow());
        MethodHandle wide = lookup.findStatic(HandleLinkage.class, "sum", methodType(int.class, int[].class))
                .asCollector(int[].class, 250);
        MutableCallSite site = new MutableCallSite(MethodHandles.constant(int.class, 1));
        MethodHandle viaSite = site.dynamicInvoker();
        String last = null;
        int total = 0;
        for (int i = 0; i < 1500; i++) {
            small.getAndAdd((Base) derived, (short) 3);  // The result is dropped.
            last = (String) mixed.invokeExact((byte) -1, 2L << 40, 3.5f, -4.25, (Object) "five", '6', (long) i, 8.0, (short) -9, true);
            if (i == 1000) site.setTarget(MethodHandles.constant(int.class, 100));
            total += (int) viaSite.invokeExact();
        }
        System.out.println(derived.small + " " + last + " " + total);
        show("250 arguments", () -> wide.invokeWithArguments(Collections.nCopies(250, 2)));
    }
}
