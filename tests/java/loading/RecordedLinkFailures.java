// A link failure is repeated with the same class, message and cause, but keeps no loader of its first caller alive.
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.function.Consumer;

public class RecordedLinkFailures {
    static final ClassDesc THIS = ClassDesc.of("RecordedLinkFailures");

    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal() { super("refused"); }
    }

    static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    public static CallSite linkSite(MethodHandles.Lookup lookup, String name, MethodType type) { throw new Refusal(); }

    public static Object linkConstant(MethodHandles.Lookup lookup, String name, Class<?> type) {
        throw new IllegalStateException("no constant");
    }

    static byte[] classWithRun(String name, Consumer<CodeBuilder> body) {
        return ClassFile.of().build(ClassDesc.of(name), type -> type.withFlags(ACC_PUBLIC)
                .withMethodBody("run", MTD_void, ACC_PUBLIC | ACC_STATIC, body.andThen(CodeBuilder::return_)));
    }

    static Throwable failureOf(Class<?> type) throws ReflectiveOperationException {
        Method run = type.getMethod("run");
        try {
            run.invoke(null);
        } catch (InvocationTargetException e) {
            return e.getCause();
        }
        throw new AssertionError(type + " has linked");
    }

    static void check(String name, Class<?> firstCause, String laterCause, Consumer<CodeBuilder> body) throws Exception {
        Class<?> failing = MethodHandles.lookup().defineClass(classWithRun(name, body));
        Class<?> caller = new Loader().define(
                classWithRun("Caller", code -> code.invokestatic(ClassDesc.of(name), "run", MTD_void)));
        Throwable first = failureOf(caller);
        assert first.getCause().getClass() == firstCause : first.getCause();
        String text = first.toString();

        WeakReference<ClassLoader> loader = new WeakReference<>(caller.getClassLoader());
        caller = null;
        first = null;
        System.gc();
        assert loader.refersTo(null) : name + " keeps its first caller's loader";

        Throwable later = failureOf(failing);
        assert later.toString().equals(text) : later;
        assert later.getCause().toString().equals(laterCause) : later.getCause();
    }

    public static void main(String[] args) throws Exception {
        check("NamesMissing", ClassNotFoundException.class, "java.lang.ClassNotFoundException: Missing",
                code -> code.ldc(ClassDesc.of("Missing")).pop());
        check("CallsDynamic", Refusal.class, "java.lang.RuntimeException: RecordedLinkFailures$Refusal: refused",
                code -> code.invokedynamic(DynamicCallSiteDesc.of(ofCallsiteBootstrap(THIS, "linkSite", CD_CallSite), MTD_void)));
        check("LoadsDynamic", IllegalStateException.class, "java.lang.IllegalStateException: no constant",
                code -> code.ldc(DynamicConstantDesc.of(ofConstantBootstrap(THIS, "linkConstant", CD_Object))).pop());
    }
}
