// flags: --enable-native-access=ALL-UNNAMED -XX:ParallelGCThreads=2 -Xms256m
// modes: default colored
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Phaser;

public class UpcallsAndCollections {
    static final Linker LINKER = Linker.nativeLinker();

    public static void main(String[] args) throws Throwable {
        collectUnderTheLinkersLock();
        callStubsOfSharedForms();
    }

    static int collect(MemorySegment library, long size, MemorySegment data) throws InterruptedException {
        Thread collector = Thread.ofPlatform().start(() -> {
            Object[] kept = new Object[500_000];
            Arrays.setAll(kept, i -> new int[4]);
            System.gc();
            assert kept[0] != null;
        });
        collector.join();
        return 7;
    }

    /** The process's first collection runs while this thread holds a lock of the dynamic linker. */
    static void collectUnderTheLinkersLock() throws Throwable {
        FunctionDescriptor visitor = FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS);
        MethodHandle target = MethodHandles.lookup().findStatic(UpcallsAndCollections.class, "collect", visitor.toMethodType());
        // This hides its checked exception from the linker.
        target = MethodHandles.catchException(target, InterruptedException.class,
                MethodHandles.dropArguments(MethodHandles.constant(int.class, -1), 0, InterruptedException.class));
        MethodHandle iterate = LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow("dl_iterate_phdr"),
                FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS));
        int result = (int) iterate.invokeExact(LINKER.upcallStub(target, visitor, Arena.global()), MemorySegment.NULL);
        assert result == 7;
    }

    static FunctionDescriptor takingInts(int count) {
        return FunctionDescriptor.of(JAVA_INT, Collections.nCopies(count, JAVA_INT).toArray(MemoryLayout[]::new));
    }

    /** Threads race to compile one lambda form, and the losers' classes are unloaded. */
    static void callStubsOfSharedForms() throws Throwable {
        MemorySegment[][] stubs = new MemorySegment[4][24];
        Phaser together = new Phaser(stubs.length);
        Thread[] threads = new Thread[stubs.length];
        Arrays.setAll(threads, thread -> Thread.ofPlatform().start(() -> Arrays.setAll(stubs[thread], count -> {
            MethodHandle target = MethodHandles.dropArguments(MethodHandles.constant(int.class, count), 0,
                    takingInts(count).toMethodType().parameterList());
            together.arriveAndAwaitAdvance();
            return LINKER.upcallStub(target, takingInts(count), Arena.global());
        })));
        for (Thread thread : threads) thread.join();
        System.gc();
        System.gc();
        for (MemorySegment[] ofThread : stubs) {
            for (int count = 0; count < ofThread.length; count++) {
                Object result = LINKER.downcallHandle(ofThread[count], takingInts(count))
                        .invokeWithArguments(Collections.nCopies(count, 1));
                assert result.equals(count) : count;
            }
        }
    }
}
