// A thread whose frames cannot be frozen, for want of heap or because one is huge, blocks on its carrier instead.
// modes: default interpreter colored
// flags: -Xmx16m
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

public class CannotFreeze {
    static final Object lock = new Object();
    static Object[] ballast;
    static int stage;

    // The library parks on the carrier, and the VM waits there.
    static void block() {
        LockSupport.parkNanos(1_000_000);
        stage++;
        synchronized (lock) {
            try {
                lock.wait(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        stage++;
    }

    static int inFullHeap(int depth) {
        if (depth > 0) return inFullHeap(depth - 1) + 1;
        for (int size = 1 << 16; size > 0; size /= 4) {
            try {
                while (true) ballast = new Object[] {ballast, new byte[size]};
            } catch (OutOfMemoryError e) {
                // Go on with smaller pieces.
            }
        }
        block();
        ballast = null;
        return 0;
    }

    static Class<?> defineWide(int locals) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Wide"), type -> type.withMethodBody("call",
                MethodTypeDesc.of(ConstantDescs.CD_Object, ConstantDescs.CD_Object), ClassFile.ACC_STATIC | ClassFile.ACC_PUBLIC,
                code -> code.aload(0).astore(locals - 1).invokestatic(ClassDesc.of("CannotFreeze"), "blockAndCollect", ConstantDescs.MTD_void)
                        .aload(locals - 1).areturn()));
        return MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    }

    static void blockAndCollect() {
        System.gc();
        block();
        System.gc();
    }

    static <T> T onVirtualThread(FutureTask<T> task) throws Exception {
        stage = 0;
        Thread.startVirtualThread(task);
        T result = task.get();
        assert stage == 2;
        return result;
    }

    public static void main(String[] args) throws Exception {
        // The first can be frozen, though its references lie too far apart for a cached stack map.
        for (int locals : new int[] {1000, 5000}) {
            var call = defineWide(locals).getMethod("call", Object.class);
            Object passed = new Object();
            assert onVirtualThread(new FutureTask<>(() -> call.invoke(null, passed))) == passed;
        }
        assert onVirtualThread(new FutureTask<>(() -> inFullHeap(2000))) == 2000;
    }
}
