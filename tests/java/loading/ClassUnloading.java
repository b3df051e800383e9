// Many times more classes than metaspace holds come and go, and a program that does exhaust it can carry on.
// flags: -XX:MaxMetaspaceSize=24m -Xmx64m
import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class ClassUnloading {
    static final int ROUNDS = 2000;

    // About 50 KB of metadata, whichever way a VM keeps it.
    static byte[] bulkyClass(ClassDesc parent) {
        return ClassFile.of().build(ClassDesc.of("Bulky"), c -> c.withFlags(ACC_PUBLIC).withSuperclass(parent)
                .withMethodBody("pad", MTD_void, ACC_STATIC, b -> {
                    for (int i = 0; i < 50_000; i++) b.nop();
                    b.return_();
                }));
    }

    static final byte[] BULKY = bulkyClass(CD_Object);

    static class Loader extends ClassLoader {
        ClassLoader delegate;

        Class<?> define(byte[] bytes) { return defineClass("Bulky", bytes, 0, bytes.length); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (delegate == null) throw new ClassNotFoundException(name);
            return delegate.loadClass(name);
        }
    }

    static boolean survivesCollection(Reference<?> reference) {
        System.gc();
        return !reference.refersTo(null);
    }

    static WeakReference<ClassLoader> initiateFromNewLoader(Loader initiating) throws ClassNotFoundException {
        initiating.delegate = new Loader().define(BULKY).getClassLoader();
        Class.forName("Bulky", false, initiating);
        WeakReference<ClassLoader> defining = new WeakReference<>(initiating.delegate);
        initiating.delegate = null;
        return defining;
    }

    static void initiatingLoaderKeepsTheDefiningOne() throws ClassNotFoundException {
        Loader[] initiating = {new Loader()};
        WeakReference<ClassLoader> defining = initiateFromNewLoader(initiating[0]);
        assert survivesCollection(defining);
        assert defining.refersTo(Class.forName("Bulky", false, initiating[0]).getClassLoader());
        initiating[0] = null;
        assert !survivesCollection(defining);
    }

    static WeakReference<Class<?>> defineHidden(MethodHandles.Lookup.ClassOption... options) throws IllegalAccessException {
        return new WeakReference<>(MethodHandles.lookup().defineHiddenClass(BULKY, false, options).lookupClass());
    }

    static void expectRefusals(Loader loader, byte[] bytes, Class<? extends LinkageError> expected) {
        for (int i = 0; i < ROUNDS; i++) {
            try {
                throw new AssertionError("defined " + loader.define(bytes));
            } catch (LinkageError e) {
                assert e.getClass() == expected : e;
            }
        }
    }

    static int exhaust() {
        List<Class<?>> kept = new ArrayList<>();
        try {
            while (true) kept.add(new Loader().define(BULKY));
        } catch (OutOfMemoryError e) {
            int count = kept.size();
            kept.clear();
            assert e.getMessage().equals("Metaspace") : e;
            return count;
        }
    }

    public static void main(String[] args) throws Exception {
        initiatingLoaderKeepsTheDefiningOne();
        assert !survivesCollection(defineHidden());
        assert survivesCollection(defineHidden(MethodHandles.Lookup.ClassOption.STRONG));

        int capacity = exhaust();
        assert capacity > 50 && capacity < ROUNDS / 2 : capacity;
        for (int i = 0; i < ROUNDS; i++) new Loader().define(BULKY).arrayType();
        for (int i = 0; i < ROUNDS; i++) defineHidden();
        Loader lasting = new Loader();
        expectRefusals(lasting, bulkyClass(ClassDesc.of("Absent")), NoClassDefFoundError.class);
        expectRefusals(lasting, java.util.Arrays.copyOf(BULKY, BULKY.length - 1), ClassFormatError.class);
        lasting.define(BULKY);
        expectRefusals(lasting, BULKY, LinkageError.class);

        int afterwards = exhaust();
        assert afterwards > capacity * 8 / 10 : capacity + " classes fitted at first, and now " + afterwards;
        Reference.reachabilityFence(lasting);
    }
}
