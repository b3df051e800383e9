// Downcalls and upcalls of every shape that the System V convention has, on platform and virtual threads.
// modes: default interpreter deoptimize stress colored

import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.*;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;

@SuppressWarnings("restricted")
public class ForeignCalls {
    static {
        System.loadLibrary("ForeignCalls");
    }
    static final Linker LINKER = Linker.nativeLinker();
    static final SymbolLookup SYMBOLS = SymbolLookup.loaderLookup().or(LINKER.defaultLookup());
    static final FunctionDescriptor INT_TO_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final MethodHandle RELAY_INT = link("relayInt", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
    static final MethodHandle ABS = link("abs", INT_TO_INT);
    static final MethodHandle MEMSET = link("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG),
            Linker.Option.critical(true));

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SYMBOLS.findOrThrow(name), type, options);
    }

    static MemorySegment callback(IntUnaryOperator body, Arena arena) throws ReflectiveOperationException {
        MethodHandle apply = MethodHandles.publicLookup().findVirtual(IntUnaryOperator.class, "applyAsInt",
                MethodType.methodType(int.class, int.class));
        return LINKER.upcallStub(apply.bindTo(body), INT_TO_INT, arena);
    }

    static int relay(MemorySegment callback, int value) {
        try {
            return (int) RELAY_INT.invokeExact(callback, value);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void check(boolean holds, Object what) {
        if (!holds) throw new AssertionError(what);
    }

    static void structs(String name, MemoryLayout... members) throws Throwable {
        StructLayout struct = structLayout(members);
        FunctionDescriptor pick = FunctionDescriptor.of(struct, struct, struct);
        MemoryLayout[] late = {JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, struct};
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment first = arena.allocate(struct), second = arena.allocate(struct);
            for (int i = 0; i < struct.byteSize(); i++) second.set(JAVA_BYTE, i, (byte) (i + 1));
            // A struct that an upcall is passed dies with it, so this returns a copy.
            MemorySegment copy = arena.allocate(struct);
            MethodHandle copyFrom = MethodHandles.publicLookup().findVirtual(MemorySegment.class, "copyFrom",
                    MethodType.methodType(MemorySegment.class, MemorySegment.class)).bindTo(copy);
            MemorySegment back =
                    LINKER.upcallStub(MethodHandles.dropArguments(copyFrom, 0, MemorySegment.class), pick, arena);
            for (Object result : List.of(
                         link("second" + name, pick).invoke(arena, first, second),
                         link("late" + name, FunctionDescriptor.of(struct, late)).invoke(arena, 1, 2, 3, 4, 5, 6, second),
                         link("relay" + name, pick.insertArgumentLayouts(0, ADDRESS)).invoke(arena, back, first, second))) {
                check(((MemorySegment) result).mismatch(second) == -1, name);
            }
        }
    }

    static double weigh(Object... values) {
        double sum = 0;
        for (Object value : values) {
            sum = sum * 3 + (value instanceof Number n ? n.doubleValue() : value instanceof Character c ? c : 1);
        }
        return sum;
    }

    static void manyArguments(Arena arena) throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_DOUBLE, JAVA_CHAR, JAVA_FLOAT,
                JAVA_SHORT, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_BOOLEAN, JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT, JAVA_LONG,
                JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE, JAVA_BYTE, JAVA_FLOAT, JAVA_INT);
        Object[] values = {(byte) -1, 2.5, '\ufffe', 4.5f, (short) -5, 6.5, 1L << 33, 8.5f, true, 10.5, -11, 12.5f,
                -13L, 14.5, 15.5f, 16.5, (byte) -17, 18.5f, 19};
        check(link("weigh", type).invokeWithArguments(values).equals(weigh(values)), "down");
        MethodHandle inJava = MethodHandles.lookup().findStatic(ForeignCalls.class, "weigh",
                MethodType.methodType(double.class, Object[].class)).asType(type.toMethodType());
        MethodHandle relay = link("relayMany", type.insertArgumentLayouts(0, ADDRESS));
        check(relay.bindTo(LINKER.upcallStub(inJava, type, arena)).invokeWithArguments(values).equals(weigh(values)), "up");
    }

    static void variadic(Arena arena) throws Throwable {
        MethodHandle print = link("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_DOUBLE,
                JAVA_INT, ADDRESS, JAVA_DOUBLE), Linker.Option.firstVariadicArg(3));
        MemorySegment text = arena.allocate(64);
        int length = (int) print.invokeExact(text, 64L, arena.allocateFrom("%g %d %s %g"), 1.5, -2,
                arena.allocateFrom("three"), 4e10);
        check(length == 18 && text.getString(0).equals("1.5 -2 three 4e+10"), text.getString(0));
    }

    static void capturedErrno(Arena arena) throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(structLayout(JAVA_DOUBLE, JAVA_DOUBLE), JAVA_INT, ADDRESS);
        Linker.Option errno = Linker.Option.captureCallState("errno");
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout()), written = arena.allocate(JAVA_INT);
        MemorySegment result = (MemorySegment) link("failWith", type, errno).invoke(arena, state, 42, written);
        check(state.get(JAVA_INT, 0) == 42 && written.get(JAVA_INT, 0) == 43 && result.get(JAVA_DOUBLE, 8) == 2, "errno");
        int[] inHeap = new int[4];
        MemorySegment heap = MemorySegment.ofArray(inHeap);
        link("failWith", type, errno, Linker.Option.critical(true)).invoke(arena, heap.asSlice(4), 7, heap.asSlice(12));
        check(Arrays.equals(inHeap, new int[] {0, 7, 0, 8}), Arrays.toString(inHeap));
    }

    /** Long enough to be compiled, with objects that move between and during the calls. */
    static void hotLoop(Arena arena) throws Throwable {
        byte[][] kept = new byte[64][];
        MemorySegment allocating = callback(i -> (kept[i % kept.length] = new byte[500]).length + i, arena);
        for (int i = 0; i < 6000; i++) {
            byte[] bytes = new byte[16];
            check((int) ABS.invokeExact(-i) == i && relay(allocating, i) == 500 + i, "loop");
            MEMSET.invokeExact(MemorySegment.ofArray(bytes).asSlice(4), 9, 8L);
            check(bytes[3] == 0 && bytes[4] == 9 && bytes[11] == 9 && bytes[12] == 0, "critical");
        }
    }

    static void insideUpcall(Arena arena) throws Throwable {
        Thread caller = Thread.currentThread();
        String local = new String("survives");
        check(relay(callback(i -> {
            System.gc();
            Thread.yield();
            boolean seesCaller = StackWalker.getInstance().walk(s -> s.anyMatch(f -> f.getMethodName().equals("relay")));
            return seesCaller && Thread.currentThread() == caller ? 1 : 0;
        }, arena), 0) == 1 && local.equals("survives"), "stack");

        Arena inUse = Arena.ofShared();
        MemorySegment closing = callback(i -> {
            try {
                inUse.close();
                return 0;
            } catch (IllegalStateException acquired) {
                return 1;
            }
        }, inUse);
        check(relay(closing, 0) == 1, "closed under a downcall");
        check(relay(MemorySegment.ofAddress(closing.address()), 0) == 0 && !inUse.scope().isAlive(), "closes itself");
    }

    static void nativeThread(Arena arena) throws Throwable {
        Thread[] seen = new Thread[3];
        link("relayFromNewThread", FunctionDescriptor.ofVoid(ADDRESS)).invoke(callback(i -> {
            seen[i] = Thread.currentThread();
            return 0;
        }, arena));
        check(seen[0] == seen[1] && seen[0] != Thread.currentThread() && seen[0].isDaemon(), "attached once");
        check(!seen[0].isAlive() && !seen[2].isAlive(), "detached");
    }

    static void conventions(Arena arena) throws Throwable {
        MemorySegment subnormal = callback(i -> Double.MIN_NORMAL / (i + 2) > 0 ? 1 : 0, arena);
        check((int) link("relayFlushingToZero", FunctionDescriptor.of(JAVA_INT, ADDRESS)).invoke(subnormal) == 1, "mode");
        StructLayout large = structLayout(sequenceLayout(5, JAVA_LONG));
        MemorySegment constant = LINKER.upcallStub(MethodHandles.constant(MemorySegment.class, arena.allocate(large)),
                FunctionDescriptor.of(large), arena);
        check((boolean) link("returnsItsBuffer", FunctionDescriptor.of(JAVA_BOOLEAN, ADDRESS)).invoke(constant), "rax");
    }

    static void freedWithArena() throws Throwable {
        int[] captured = {5};
        var watch = new java.lang.ref.WeakReference<>(captured);
        Arena arena = Arena.ofConfined();
        MemorySegment stub = callback(reading(captured), arena);
        captured = null;
        System.gc();
        check(relay(stub, 0) == 5, "kept while open");
        arena.close();
        System.gc();
        check(watch.refersTo(null), "dropped once closed");
    }

    static IntUnaryOperator reading(int[] array) {
        return i -> array[i];
    }

    static Void onAnyThread() throws Exception {
        try (Arena arena = Arena.ofConfined()) {
            variadic(arena);
            capturedErrno(arena);
            hotLoop(arena);
            insideUpcall(arena);
            return null;
        } catch (Throwable e) {
            throw new Exception(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        structs("TwoLongs", JAVA_LONG, JAVA_LONG);
        structs("TwoDoubles", JAVA_DOUBLE, JAVA_DOUBLE);
        structs("DoubleAndLong", JAVA_DOUBLE, JAVA_LONG);
        structs("LongAndDouble", JAVA_LONG, JAVA_DOUBLE);
        structs("ThreeFloats", sequenceLayout(3, JAVA_FLOAT));
        structs("ThreeBytes", sequenceLayout(3, JAVA_BYTE));
        structs("FiveLongs", sequenceLayout(5, JAVA_LONG));
        onAnyThread();
        FutureTask<Void> virtual = new FutureTask<>(ForeignCalls::onAnyThread);
        Thread.startVirtualThread(virtual);
        virtual.get();
        freedWithArena();
        try (Arena arena = Arena.ofShared()) {
            manyArguments(arena);
            nativeThread(arena);
            conventions(arena);
        }
    }
}
