// The messages and causes of errors in loading, linking and initialisation. The expected output is HotSpot's.
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

public class LinkageMessages {
    public interface Face { void run(); }
    public static final class Final {}
    public static sealed class Sealed {}
    public static final class Permitted extends Sealed {}
    static class Shy {}
    public static class Token {}
    public static class Target {
        public static Token token;
        private static int secret;
        public final void finalMethod() {}
        public void accept(Token token) {}
        public static Token make() { return null; }
        protected static void guarded(int[] numbers, String text) {}
    }
    static class Failing { static int value = Integer.parseInt("x"); }
    static class Heir extends Failing { static int own; }

    static final ClassDesc PROBE = ClassDesc.of("Probe"), TARGET = nested("Target"), TOKEN = nested("Token");
    static ClassDesc nested(String name) { return ClassDesc.of("LinkageMessages$" + name); }

    static class Loader extends ClassLoader {
        final Map<String, byte[]> own = new HashMap<>();

        Loader() { super("test", LinkageMessages.class.getClassLoader()); }

        Loader with(String name, Consumer<ClassBuilder> contents) {
            own.put(name, ClassFile.of().build(ClassDesc.of(name), c -> contents.accept(c.withFlags(ACC_PUBLIC))));
            return this;
        }

        Class<?> define(String name) { return define(name, own.get(name)); }
        Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return own.containsKey(name) ? define(name) : super.loadClass(name, resolve);
        }

        Class<?> initialize() throws ClassNotFoundException { return Class.forName("Probe", true, this); }

        Object run(Consumer<CodeBuilder> body) throws ReflectiveOperationException {
            with("Probe", c -> c.withInterfaceSymbols(nested("Face"))
                    .withMethodBody(INIT_NAME, MTD_void, 0, b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                    .withMethodBody("probe", MTD_void, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::return_)));
            return initialize().getMethod("probe").invoke(null);
        }
    }

    static void show(Callable<Object> action) {
        StringBuilder line = new StringBuilder();
        try {
            line.append(action.call());
        } catch (Throwable thrown) {
            for (Throwable t = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown; t != null; t = t.getCause()) {
                line.append(line.isEmpty() ? "" : "\n  cause: ").append(t);
            }
        }
        System.out.println(line.toString().replaceAll("(@|0x)[0-9a-fx]+", "$1"));
    }

    static void derive(Consumer<ClassBuilder> contents) { show(() -> new Loader().with("Probe", contents).initialize()); }
    static void run(Consumer<CodeBuilder> body) { show(() -> new Loader().run(body)); }
    static Loader withOwnToken() { return new Loader().with(Token.class.getName(), c -> {}); }

    public static void main(String[] args) {
        derive(c -> c.withSuperclass(nested("Final")));
        derive(c -> c.withSuperclass(nested("Face")));
        derive(c -> c.withInterfaceSymbols(TARGET));
        derive(c -> c.withSuperclass(nested("Sealed")));
        derive(c -> c.withSuperclass(nested("Shy")));
        derive(c -> c.withSuperclass(ClassDesc.of("jdk.internal.misc.VM")));
        derive(c -> c.withSuperclass(ClassDesc.of("absent.Parent")));
        derive(c -> c.withSuperclass(PROBE));
        show(() -> {
            Loader loader = new Loader().with(Token.class.getName(), c -> c.withSuperclass(TOKEN));
            byte[] bytes = loader.own.remove(Token.class.getName());
            return loader.define(Token.class.getName(), bytes);
        });
        derive(c -> c.withSuperclass(TARGET).withMethodBody("finalMethod", MTD_void, ACC_PUBLIC, CodeBuilder::return_));
        show(() -> new Loader().with("Probe", c -> c.withSuperclass(ClassDesc.of("Ring"))).with("Ring", c -> c.withSuperclass(PROBE)).initialize());
        show(() -> {
            Loader loader = new Loader().with("Probe", c -> {});
            loader.define("Probe");
            return loader.define("Probe");
        });
        for (String name : new String[] {"absent.Name", "[Labsent.Name;", "[V", "int", "[[I", "[[Ljava.util.Map$Entry;"}) {
            show(() -> Class.forName(name, false, null));
        }

        run(b -> b.getstatic(TARGET, "absent", CD_String.arrayType()).pop());
        run(b -> b.invokestatic(TARGET, "absent", MTD_void));
        run(b -> b.getstatic(TARGET, "secret", CD_int).pop());
        run(b -> b.aconst_null().aconst_null().invokestatic(TARGET, "guarded", MethodTypeDesc.of(CD_void, CD_int.arrayType(), CD_String)));
        run(b -> b.ldc(nested("Shy").arrayType()).pop());
        run(b -> b.ldc(ClassDesc.of("jdk.internal.misc.VM")).pop());
        run(b -> b.aconst_null().invokevirtual(nested("Face"), "run", MTD_void));
        run(b -> b.aconst_null().invokeinterface(TARGET, "finalMethod", MTD_void));
        run(b -> b.ldc("text").invokeinterface(nested("Face"), "run", MTD_void));
        run(b -> b.new_(PROBE).dup().invokespecial(PROBE, INIT_NAME, MTD_void).invokeinterface(nested("Face"), "run", MTD_void));

        show(() -> withOwnToken().run(b -> b.ldc(TOKEN).pop().getstatic(TARGET, "token", TOKEN).pop()));
        show(() -> withOwnToken().run(b -> b.ldc(TOKEN).pop().invokestatic(TARGET, "make", MethodTypeDesc.of(TOKEN)).pop()));
        show(() -> withOwnToken().run(b -> b.invokestatic(TARGET, "make", MethodTypeDesc.of(TOKEN)).pop().ldc(TOKEN).pop()));
        show(() -> {
            Loader loader = withOwnToken().with("Probe", c -> c.withSuperclass(TARGET)
                    .withMethodBody("accept", MethodTypeDesc.of(CD_void, TOKEN), ACC_PUBLIC, CodeBuilder::return_));
            loader.define(Token.class.getName());
            return loader.initialize();
        });

        show(() -> Heir.own);
        show(() -> Heir.own);
        show(() -> Failing.value);
        show(() -> {
            Class<?> hidden = MethodHandles.lookup().defineHiddenClass(new Loader().with("Probe", c -> {}).own.get("Probe"), true,
                    MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
            return hidden.arrayType().getName() + " " + hidden.getNestHost() + " " + hidden.arrayType().getModifiers();
        });
    }
}
