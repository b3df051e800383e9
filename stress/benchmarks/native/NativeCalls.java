// Calls between Java and C that do next to nothing, so that the transition is what counts. An op is one call. The native
// methods are the library's: one returns a constant, and one reads a string and makes another. The upcalls are the
// comparisons of a qsort.
// flags: -Xms256m -Xmx256m --enable-native-access=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.Random;

@SuppressWarnings("restricted")
public class NativeCalls {
    static final int OPS = 100_000;
    static final Linker LINKER = Linker.nativeLinker();
    static final MemoryLayout QUOTIENT = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
    static final MethodHandle ABS = link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    static final MethodHandle CRITICAL_ABS =
            link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(false));
    static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    static final MethodHandle LDIV = link("ldiv", FunctionDescriptor.of(QUOTIENT, JAVA_LONG, JAVA_LONG));
    static final MethodHandle QSORT = link("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
    static final MethodHandle EVENT_SIZE = findEventSize();
    static long comparisons;

    interface Round {
        long run() throws Throwable;
    }

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    static MethodHandle findEventSize() {
        try {
            Class<?> holder = Class.forName("sun.nio.ch.EPoll");
            return MethodHandles.privateLookupIn(holder, MethodHandles.lookup())
                    .findStatic(holder, "eventSize", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static long jni() throws Throwable {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += (int) EVENT_SIZE.invokeExact();
        return sum;
    }

    static long jniStrings() {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += System.mapLibraryName("weft").length();
        return sum;
    }

    static long downcall() throws Throwable {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += (int) ABS.invokeExact(-i);
        return sum;
    }

    static long critical() throws Throwable {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += (int) CRITICAL_ABS.invokeExact(-i);
        return sum;
    }

    static long pointer(MemorySegment text) throws Throwable {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += (long) STRLEN.invokeExact(text);
        return sum;
    }

    static long struct(SegmentAllocator reused) throws Throwable {
        long sum = 0;
        for (int i = 0; i < OPS; i++) sum += ((MemorySegment) LDIV.invokeExact(reused, (long) i, 7L)).get(JAVA_LONG, 8);
        return sum;
    }

    static int compare(MemorySegment first, MemorySegment second) {
        comparisons++;
        return Integer.compare(first.get(JAVA_INT, 0), second.get(JAVA_INT, 0));
    }

    static long sort(MemorySegment values, MemorySegment scratch, MemorySegment comparator) throws Throwable {
        QSORT.invokeExact(scratch.copyFrom(values), values.byteSize() / 4, 4L, comparator);
        return scratch.getAtIndex(JAVA_INT, 100);
    }

    /** Reports the median timed round, so that one descheduled round does not move the figure. */
    static void measure(String name, int warmupRounds, int timedRounds, long opsPerRound, Round round)
            throws Throwable {
        long checksum = 0;
        for (int i = 0; i < warmupRounds; i++) checksum = checksum * 31 + round.run();
        double[] nanos = new double[timedRounds];
        for (int i = 0; i < timedRounds; i++) {
            long start = System.nanoTime();
            checksum = checksum * 31 + round.run();
            nanos[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        System.out.println(name + " checksum " + checksum);
        System.err.println("metric " + name + " " + nanos[timedRounds / 2] / opsPerRound + " ns/op");
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocateFrom("weft");
            SegmentAllocator reused = SegmentAllocator.prefixAllocator(arena.allocate(QUOTIENT));
            measure("jni", 100, 100, OPS, NativeCalls::jni);
            measure("jni-strings", 15, 15, OPS, NativeCalls::jniStrings);
            measure("downcall", 100, 100, OPS, NativeCalls::downcall);
            measure("critical", 200, 200, OPS, NativeCalls::critical);
            measure("pointer", 100, 100, OPS, () -> pointer(text));
            measure("struct", 40, 40, OPS, () -> struct(reused));

            var element = ADDRESS.withTargetLayout(JAVA_INT);
            FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, element, element);
            MemorySegment comparator = LINKER.upcallStub(
                    MethodHandles.lookup().findStatic(NativeCalls.class, "compare", type.toMethodType()), type, arena);
            MemorySegment values = arena.allocateFrom(JAVA_INT, new Random(1).ints(5000).toArray());
            MemorySegment scratch = arena.allocate(values.byteSize(), 4);
            sort(values, scratch, comparator);
            measure("upcall", 60, 60, comparisons, () -> sort(values, scratch, comparator));
        }
    }
}
