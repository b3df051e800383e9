// flags: -XX:MaxDirectMemorySize=4m --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: default interpreter eager stress colored
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.ToLongFunction;
import jdk.internal.misc.Unsafe;

/** Memory outside the heap: raw accesses, exhaustion, a truncated mapping and closing an arena that is in use. */
public class NativeMemory {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static int sink;

    public static void main(String[] arguments) throws Exception {
        misalignedAccesses();
        overlappingSwaps();
        exhaustion();
        truncatedMapping();
        for (int round = 0; round < 3; round++) {
            closeWhileReading(segment -> segment.asSlice(0, 1 << 16).mismatch(segment.asSlice(1 << 20, 1 << 16)));
            closeWhileReading(NativeMemory::sum);
        }
    }

    static void misalignedAccesses() {
        long address = UNSAFE.allocateMemory(16);
        for (int shift = 0; shift < 8; shift++) {
            UNSAFE.setMemory(address, 16, (byte) 0);
            UNSAFE.putLong(address + shift, 0x8807060504030201L);
            assert UNSAFE.getByte(address + shift) == 1 && UNSAFE.getByte(address + shift + 8) == 0;
            assert UNSAFE.getInt(address + shift + 1) == 0x05040302;
            assert UNSAFE.getShortUnaligned(null, address + shift + 6) == (short) 0x8807;
            assert UNSAFE.getCharUnaligned(null, address + shift + 6) == 0x8807;
        }
        UNSAFE.freeMemory(address);
    }

    static void overlappingSwaps() {
        byte[] original = new byte[5000];
        for (int i = 0; i < original.length; i++) original[i] = (byte) (i * 7 + i / 256);
        long base = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        for (int size : new int[] {2, 4, 8}) {
            for (int target : new int[] {3, 100, 117}) {
                byte[] bytes = original.clone();
                int length = 4096 + size;
                UNSAFE.copySwapMemory(bytes, base + 100, bytes, base + target, length, size);
                for (int i = 0; i < length; i++) assert bytes[target + i] == original[100 + (i ^ (size - 1))];
                assert bytes[target + length] == original[target + length];
            }
        }
    }

    static void exhaustion() {
        List<ByteBuffer> held = new ArrayList<>();
        try {
            while (held.size() < 10) held.add(ByteBuffer.allocateDirect(1 << 20));
            assert false;
        } catch (OutOfMemoryError e) {
            assert e.getMessage().contains("direct buffer memory") && held.size() <= 4;
        }
        held.clear();
        // Fits only if collections free the earlier ones.
        for (int i = 0; i < 12; i++) assert ByteBuffer.allocateDirect(1 << 20).get(i) == 0;
        try {
            UNSAFE.allocateMemory(1L << 60);
            assert false;
        } catch (OutOfMemoryError e) {
            assert e.getMessage().startsWith("Unable to allocate");
        }
    }

    static void truncatedMapping() throws Exception {
        Path file = Files.createTempFile("mapping", null);
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            VarHandle word = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
            byte[] copy = new byte[64];
            List<Runnable> accesses = List.of(() -> sink = mapped.getInt(8192), () -> mapped.put(8192, (byte) 1),
                    () -> mapped.get(8192, copy), () -> sink = (int) word.getAndBitwiseXor(mapped, 8192, 1));
            for (Runnable access : accesses) {
                for (int i = 0; i < 2000; i++) access.run();  // Enough to compile it, where that is on.
            }
            channel.truncate(4096);
            for (Runnable access : accesses) {
                try {
                    access.run();
                    Runtime.getRuntime().availableProcessors();  // The error may wait for a native call.
                    assert false;
                } catch (InternalError e) {
                    assert e.getMessage().contains("unsafe memory access");
                }
            }
            assert mapped.putInt(0, 7).getInt(0) == 7;
        }
    }

    /** A loop out of which a compiler would like to lift the check that the segment is open. */
    static long sum(MemorySegment segment) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += segment.getAtIndex(ValueLayout.JAVA_LONG, i);
        return sum;
    }

    /** The segment is large enough to be unmapped when freed, so a late access would crash. */
    static void closeWhileReading(ToLongFunction<MemorySegment> read) throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(40 << 20);
        CountDownLatch reading = new CountDownLatch(2);
        FutureTask<Boolean> reader = new FutureTask<>(() -> {
            try {
                while (read.applyAsLong(segment) <= 0) reading.countDown();
                return false;
            } catch (IllegalStateException closed) {
                return true;
            }
        });
        new Thread(reader).start();
        reading.await();
        arena.close();
        assert reader.get();
    }
}
