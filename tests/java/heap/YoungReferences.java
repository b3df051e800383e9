// flags: -Xmx64m -Xmn2m -XX:+DisableExplicitGC
// modes: default interpreter tsan
// Young collections alone clear references, run finalizers and free large arrays.
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

public class YoungReferences {
    static volatile boolean finalized;
    static Object garbage;

    static class Mortal {
        @Override @SuppressWarnings("removal") protected void finalize() { finalized = true; }
    }

    static void collectYoung() {
        Reference<Object> canary = new WeakReference<>(new Object());
        while (!canary.refersTo(null)) garbage = new byte[10_000];
    }

    public static void main(String[] args) throws Exception {
        // Only a full collection would notice this one's death.
        garbage = new Object();
        Object tenured = garbage;
        Reference<Object> toOld = new WeakReference<>(tenured);
        for (int i = 0; i < 20; i++) collectYoung();
        Reference.reachabilityFence(tenured);
        tenured = null;

        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = new Object();
        Reference<Object> toKept = new WeakReference<>(kept, queue);
        Reference<Object> phantom = new PhantomReference<>(new Object(), queue);
        Reference<Object> toLarge = new WeakReference<>(new long[1_000_000]);
        new Mortal();
        collectYoung();
        assert queue.remove(30_000) == phantom;
        assert toLarge.refersTo(null);
        assert toKept.get() == kept;
        while (!finalized) Thread.sleep(1);

        for (int i = 0; i < 20; i++) garbage = new byte[10_000_000];
        assert !toOld.refersTo(null) : "there was a full collection";
    }
}
