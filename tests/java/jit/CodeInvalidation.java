// Compiled code gives way when what it assumed stops being true, in every thread and in the middle of calls.
// modes: default eager stress colored
// flags: -Xbatch
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntSupplier;

public class CodeInvalidation {
    static final int HOT = 20_000;
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int readSite() throws Throwable { return (int) INVOKER.invokeExact(); }

    /** The spinner's loop holds the target as a constant, so only deoptimisation ends it. */
    static void callSites() throws Throwable {
        CountDownLatch isHot = new CountDownLatch(1);
        Thread spinner = Thread.ofPlatform().start(() -> {
            try {
                for (int i = 0; readSite() == 0; i++) {
                    if (i % (10 * HOT) == 10 * HOT - 1) isHot.countDown();
                }
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
        isHot.await();
        for (int target = 1; target < 20; target++) {
            SITE.setTarget(MethodHandles.constant(int.class, target));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
            spinner.join();
            for (int i = 0; i < HOT / 4; i++) assert readSite() == target;
        }
    }

    static class Greeter { String greet() { return "plain"; } }
    static class Loud extends Greeter { @Override String greet() { return "loud"; } }
    record Span(long from, double to, byte[] tag, Object owner) {}

    static Greeter greeter = new Greeter();

    /** Called through a variable handle, so that the caller is deoptimised with a call in progress and a reference as its result. */
    static Object replaceGreeter(int when) throws Exception {
        if (when == 0) greeter = (Greeter) Class.forName("CodeInvalidation$Loud").getDeclaredConstructor().newInstance();
        if (when == 0) System.gc();
        return when % 2 == 0 ? "even" : "odd";
    }

    static MethodHandle replacer;

    /** None of its objects escapes, so deoptimisation has to make them all. */
    static long withoutAllocating(int when, Object owner) throws Throwable {
        byte[] tag = {(byte) (when + 200), 2};
        Span span = new Span(when, 0.5, tag, owner);
        Span outer = new Span(-1, when, tag, span);
        String before = greeter.greet();
        Object parity = (Object) replacer.invokeExact(when);
        tag[1]++;
        assert outer.owner() == span && span.owner() == owner && outer.tag() == span.tag() && parity == (when % 2 == 0 ? "even" : "odd");
        return span.from() + (long) (span.to() * 2 + outer.to()) + span.tag()[0] + outer.tag()[1] + before.length() * 1000L + greeter.greet().length() * 100L;
    }

    static void hierarchy() throws Throwable {
        replacer = MethodHandles.lookup().findStatic(CodeInvalidation.class, "replaceGreeter", java.lang.invoke.MethodType.methodType(Object.class, int.class));
        Object owner = new Object();
        for (int when = HOT; when >= 0; when--) {
            long expected = 2L * when + 1 + (byte) (when + 200) + 3 + 5000 + (when == 0 ? 400 : 500);
            assert withoutAllocating(when, owner) == expected : when;
        }
    }

    static int ask(IntSupplier supplier) { return supplier.getAsInt(); }

    static WeakReference<Class<?>> runHiddenClass(int answer) throws Throwable {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Answer"), builder -> builder
                .withInterfaceSymbols(ClassDesc.of("java.util.function.IntSupplier"))
                .withMethodBody(ConstantDescs.INIT_NAME, ConstantDescs.MTD_void, 0,
                        code -> code.aload(0).invokespecial(ConstantDescs.CD_Object, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void).return_())
                .withMethodBody("getAsInt", MethodTypeDesc.of(ConstantDescs.CD_int), ClassFile.ACC_PUBLIC, code -> code.loadConstant(answer).ireturn()));
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        IntSupplier supplier = (IntSupplier) hidden.getDeclaredConstructor().newInstance();
        for (int i = 0; i < HOT; i++) assert ask(supplier) == answer;
        return new WeakReference<>(hidden);
    }

    /** Code that has inlined a class does not keep it loaded, and is not fooled when another takes its address. */
    static void unloading() throws Throwable {
        for (int answer = 0; answer < 8; answer++) {
            WeakReference<Class<?>> hidden = runHiddenClass(answer);
            System.gc();
            assert hidden.refersTo(null) : answer;
        }
    }

    public static void main(String[] args) throws Throwable {
        callSites();
        hierarchy();
        unloading();
    }
}
