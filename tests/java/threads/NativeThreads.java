// A thread that attaches through JNI, and one that the kernel refuses.
// modes: default interpreter
public class NativeThreads {
    static final Object lock = new Object();
    static Thread attached;

    // Its thread locks `lock` twice, calls back and detaches without unlocking.
    static native void runAttachedThread(Object lock);
    static native void limitAddressSpace(boolean limited);

    static void calledBack() {
        if (Thread.holdsLock(lock) && Thread.getAllStackTraces().containsKey(Thread.currentThread())) {
            attached = Thread.currentThread();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("NativeThreads");
        runAttachedThread(lock);
        synchronized (lock) {
            assert attached.getName().startsWith("Thread-") && attached.isDaemon();
            assert attached.getState() == Thread.State.TERMINATED && !attached.isAlive();
        }

        boolean[] ran = new boolean[1];
        Thread thread = new Thread(null, () -> ran[0] = true, "refused", 900 << 20);
        String message = "";
        limitAddressSpace(true);
        try {
            thread.start();
        } catch (OutOfMemoryError e) {
            message = e.getMessage();
        }
        limitAddressSpace(false);
        assert message.startsWith("unable to create native thread") : message;
        assert !thread.isAlive() && thread.getState() == Thread.State.NEW;
        thread.start();
        thread.join();
        assert ran[0];
    }
}
