// JNA and JNR call libc through libffi and generated stubs, and are called back, also on threads that C has made.
// flags: -Xmx64m --enable-native-access=ALL-UNNAMED -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni:/usr/lib/x86_64-linux-gnu
// jars: jna.jar jnr-ffi.jar jffi.jar jnr-x86asm.jar asm-all.jar

import com.sun.jna.*;
import com.sun.jna.ptr.LongByReference;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import jnr.ffi.LibraryLoader;
import jnr.ffi.annotations.Delegate;

public class Bindings {
    public interface ByJna extends Library {
        interface Comparison extends Callback { int invoke(Pointer first, Pointer second); }
        interface ThreadBody extends Callback { Pointer invoke(Pointer argument); }

        @Structure.FieldOrder({"quotient", "remainder"})
        class Division extends Structure implements Structure.ByValue { public long quotient, remainder; }

        void qsort(int[] values, long count, long size, Comparison comparison);
        int snprintf(byte[] text, long size, String format, Object... values);
        Division ldiv(long dividend, long divisor);
        int close(int file) throws LastErrorException;
        int pthread_create(LongByReference thread, Pointer attributes, ThreadBody body, Pointer argument);
        int pthread_join(long thread, Pointer result);
    }

    public interface ByJnr {
        interface Comparison { @Delegate int invoke(jnr.ffi.Pointer first, jnr.ffi.Pointer second); }

        void qsort(int[] values, long count, long size, Comparison comparison);
        long strlen(String text);
        int abs(int value);
    }

    static class Direct {
        static { Native.register("m"); }
        static native double pow(double base, double exponent);
        static native float fabsf(float value);
    }

    static final ByJna JNA = Native.load("c", ByJna.class);
    static final ByJnr JNR = LibraryLoader.create(ByJnr.class).load("c");

    static String work(int seed) {
        long sum = 0;
        byte[] text = new byte[64];
        for (int i = 0; i < 3000; i++) {
            JNA.snprintf(text, text.length, "%d %s %.1f", i, "é", i / 2.0);
            sum += Native.toString(text, "UTF-8").hashCode() + JNA.ldiv(i, 7).remainder;
            sum += (long) Direct.pow(i, 2) + (long) Direct.fabsf(-i) + JNR.abs(-i) + JNR.strlen("x".repeat(i % 50));
        }
        int[] first = new Random(seed).ints(2000).toArray(), second = first.clone();
        JNA.qsort(first, first.length, 4, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
        ByJnr.Comparison descending = (a, b) -> Integer.compare(b.getInt(0), a.getInt(0));
        JNR.qsort(second, second.length, 4, descending);
        return sum + " " + Arrays.hashCode(first) + " " + Arrays.hashCode(second);
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = IntStream.range(0, 3).mapToObj(seed -> threads.submit(() -> work(seed))).toList();
            System.out.println(work(9));
            for (Future<String> result : results) System.out.println(result.get());
        }
        try {
            JNA.close(-1);
        } catch (LastErrorException e) {
            System.out.println("errno " + e.getErrorCode());
        }
        AtomicInteger visits = new AtomicInteger();
        ByJna.ThreadBody body = argument -> {
            if (visits.incrementAndGet() % 50 == 0) System.gc();
            return null;
        };
        for (int i = 0; i < 200; i++) {
            LongByReference thread = new LongByReference();
            JNA.pthread_create(thread, null, body, null);
            JNA.pthread_join(thread.getValue(), null);
        }
        java.lang.ref.Reference.reachabilityFence(body);
        System.out.println(visits + " threads");
    }
}
