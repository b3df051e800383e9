// Dynamic constants and call sites link once, keep their outcome, and agree between threads (JVMS 5.4.3.6).
// modes: default interpreter eager stress colored tsan
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

public class BootstrapMethods {
    static final ClassDesc SELF = ClassDesc.of("BootstrapMethods");
    static final AtomicInteger calls = new AtomicInteger();
    static final CyclicBarrier bothLinking = new CyclicBarrier(2);

    static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) throws Exception {
        calls.incrementAndGet();
        return switch (name) {
            case "nothing" -> null;
            case "wide" -> 1L << 50;
            case "fraction" -> 2.5f;
            case "letter" -> 'x';
            case "fails" -> throw new IllegalStateException();
            case "raced" -> { bothLinking.await(); yield new Object(); }
            default -> Arrays.deepToString(arguments);
        };
    }

    static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type) throws Exception {
        return new ConstantCallSite(MethodHandles.constant(Object.class, constant(lookup, name, Object.class)));
    }

    static DynamicConstantDesc<?> dynamic(String name, ClassDesc type, ConstantDesc... arguments) {
        return DynamicConstantDesc.ofNamed(ofConstantBootstrap(SELF, "constant", CD_Object, CD_Object.arrayType()), name, type, arguments);
    }

    static DynamicCallSiteDesc callSite(String name) {
        return DynamicCallSiteDesc.of(ofCallsiteBootstrap(SELF, "site", CD_CallSite), name, MethodTypeDesc.of(CD_Object));
    }

    static MethodHandle define(ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Probe"),
                c -> c.withMethodBody("run", MethodTypeDesc.of(result), ClassFile.ACC_STATIC, body));
        MethodHandles.Lookup hidden = MethodHandles.lookup().defineHiddenClass(bytes, true);
        return hidden.findStatic(hidden.lookupClass(), "run", MethodType.methodType(result.resolveConstantDesc(hidden)));
    }

    static Object outcome(MethodHandle probe) {
        try {
            return probe.invoke();
        } catch (Throwable t) {
            return t.getClass().getSimpleName();
        }
    }

    static void twice(String what, ClassDesc result, Consumer<CodeBuilder> body) throws Exception {
        MethodHandle probe = define(result, body);
        calls.set(0);
        System.out.println(what + ": " + outcome(probe) + ", " + outcome(probe) + ", bootstraps " + calls);
    }

    static void race(String what, Consumer<CodeBuilder> body) throws Exception {
        MethodHandle probe = define(CD_Object, body);
        Object[] other = new Object[1];
        Thread thread = Thread.ofPlatform().start(() -> other[0] = outcome(probe));
        Object own = outcome(probe);
        thread.join();
        System.out.println(what + ": " + own.getClass().getSimpleName() + ", same " + (own == other[0] && own == outcome(probe)));
    }

    public static void main(String[] args) throws Exception {
        twice("null", CD_Object, b -> b.ldc(dynamic("nothing", CD_Object)).areturn());
        twice("long", CD_long, b -> b.ldc(dynamic("wide", CD_long)).lreturn());
        twice("float", CD_float, b -> b.ldc(dynamic("fraction", CD_float)).freturn());
        twice("char", CD_char, b -> b.ldc(dynamic("letter", CD_char)).ireturn());
        twice("wrong type", CD_int, b -> b.ldc(dynamic("other", CD_int)).ireturn());
        twice("failure", CD_Object, b -> b.ldc(dynamic("fails", CD_Object)).areturn());
        twice("lone null argument", CD_Object, b -> b.ldc(dynamic("list", CD_Object, dynamic("nothing", CD_Object))).areturn());
        twice("arguments", CD_Object, b -> b.ldc(dynamic("list", CD_Object, 1, 2L, 3f, 4d, "five", CD_String, MTD_void,
                dynamic("wide", CD_long))).areturn());
        twice("type of a missing class", CD_Object, b -> b.ldc(MethodTypeDesc.of(ClassDesc.of("Absent"))).areturn());
        twice("each site links", CD_Object, b -> b.invokedynamic(callSite("list")).pop().invokedynamic(callSite("list")).areturn());
        twice("failed site", CD_Object, b -> b.invokedynamic(callSite("fails")).areturn());
        race("raced constant", b -> b.ldc(dynamic("raced", CD_Object)).areturn());
        race("raced site", b -> b.invokedynamic(callSite("raced")).areturn());
    }
}
