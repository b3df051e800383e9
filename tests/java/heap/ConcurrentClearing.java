// flags: -Xmx64m -XX:+ExplicitGCInvokesConcurrent -XX:+VerifyMarking -Xlog:gc:file=gc.log
// flags: --add-opens java.base/java.lang.ref=ALL-UNNAMED
// modes: default interpreter eager tsan
// Marking cycles alone clear every kind of weak reference. Comparing a referent does not keep it alive; reading does.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

public class ConcurrentClearing {
    static native void holdWeakly(Object object);
    static native boolean isWeakGlobalCleared();
    static native Object weakGlobal();
    static native Object referentThroughJni(Reference<?> reference);

    static final VarHandle REFERENT = referentHandle();
    static final BlockingQueue<Object> finalized = new LinkedBlockingQueue<>();
    static volatile Object held;
    static volatile boolean isCollecting;
    static Object[] ballast;  // Makes a marking take a while.

    static VarHandle referentHandle() {
        try {
            return MethodHandles.privateLookupIn(Reference.class, MethodHandles.lookup())
                    .findVarHandle(Reference.class, "referent", Object.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Finalizable {
        final int[] contents = {42};

        @SuppressWarnings("removal")
        @Override protected void finalize() { finalized.add(this); }
    }

    // The object is old by then, so that no young pause can clear it.
    static void releaseOnceOld() {
        System.gc();
        held = null;
    }

    static void collectWhile(Runnable step) throws InterruptedException {
        isCollecting = true;
        Thread thread = Thread.ofPlatform().start(() -> {
            while (isCollecting) step.run();
        });
        System.gc();
        isCollecting = false;
        thread.join();
    }

    static void isClearedWhileAsked(BooleanSupplier isCleared) throws InterruptedException {
        releaseOnceOld();
        // Compiled code may have the object in a register when the marking begins.
        for (int i = 0; i < 20 && !isCleared.getAsBoolean(); i++) collectWhile(isCleared::getAsBoolean);
        assert isCleared.getAsBoolean();
    }

    static void comparingDoesNotKeepAlive() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(held = new Object(), queue);
        isClearedWhileAsked(() -> weak.refersTo(null));
        assert queue.remove() == weak;

        Reference<Object> phantom = new PhantomReference<>(held = new Object(), queue);
        isClearedWhileAsked(() -> phantom.refersTo(null));
        assert queue.remove() == phantom;

        holdWeakly(held = new Object());
        System.gc();
        assert weakGlobal() == held;
        isClearedWhileAsked(ConcurrentClearing::isWeakGlobalCleared);
        assert weakGlobal() == null;
    }

    // Each referent is read once, at some moment of a cycle, into an array that the marking takes for scanned.
    static void readingKeepsAlive(Function<Reference<?>, Object> read) throws InterruptedException {
        Reference<?>[] references = new Reference<?>[20_000];
        Object[] referents = new Object[references.length];
        for (int i = 0; i < references.length; i++) references[i] = new WeakReference<>(referents[i] = new int[] {i});
        for (Reference<?> reference : references) assert read.apply(reference) != null;
        System.gc();
        Arrays.fill(referents, null);
        int[] next = {0};
        collectWhile(() -> {
            if (next[0] < references.length) referents[next[0]] = read.apply(references[next[0]++]);
            for (long start = System.nanoTime(); System.nanoTime() - start < 2000;) Thread.onSpinWait();
        });
        for (int i = 0; i < references.length; i++)
            assert referents[i] == null || ((int[]) referents[i])[0] == i && references[i].get() == referents[i];
    }

    static void finalizerComesBetweenWeakAndPhantom() throws InterruptedException {
        held = new Finalizable();
        Reference<Object> weak = new WeakReference<>(held), phantom = new PhantomReference<>(held, null);
        releaseOnceOld();
        System.gc();
        held = finalized.take();
        assert weak.refersTo(null) && phantom.refersTo(held) && ((Finalizable) held).contents[0] == 42;
        isClearedWhileAsked(() -> phantom.refersTo(null));
    }

    static void internedStringsGo() {
        String text = "interned " + System.nanoTime();
        Reference<Object> weak = new WeakReference<>(held = new String(text).intern());
        System.gc();
        assert text.intern() == held;
        held = null;
        System.gc();
        assert weak.refersTo(null) && text.intern() == text;
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("ConcurrentClearing");
        comparingDoesNotKeepAlive();
        for (int i = 0; i < 300_000; i++) ballast = new Object[] {ballast};
        readingKeepsAlive(Reference::get);
        readingKeepsAlive(reference -> REFERENT.get(reference));
        readingKeepsAlive(ConcurrentClearing::referentThroughJni);
        ballast = null;
        finalizerComesBetweenWeakAndPhantom();
        internedStringsGo();
        String log = Files.readString(Path.of("gc.log"));
        assert log.contains("Pause Remark") && !log.contains("Pause Full") : log;
    }
}
