// Closing a shared arena under threads that use it in every way, from the interpreter and then from compiled loops.
// The segment is unmapped as it closes, so that a late access would crash.
// modes: default eager colored

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

public class SharedArenas {
    static final int BYTES = 1 << 16;
    static final VarHandle WORD = JAVA_LONG.varHandle();
    static long sink;

    static final List<Consumer<MemorySegment>> USES = List.of(
            segment -> {
                for (long i = 0; i < BYTES / 8; i++) sink += segment.getAtIndex(JAVA_LONG, i);
            },
            segment -> {
                for (int i = 0; i < BYTES; i++) segment.set(JAVA_BYTE, i, (byte) i);
            },
            segment -> {
                for (long i = 0; i < BYTES; i += 64) WORD.getAndAdd(segment, i, 1L);
            },
            segment -> {
                ByteBuffer buffer = segment.asByteBuffer();
                while (buffer.hasRemaining()) sink += buffer.getInt();
            },
            segment -> segment.fill((byte) 1),
            segment -> MemorySegment.copy(segment, 0, segment, 8, BYTES - 8),
            segment -> sink += segment.mismatch(segment.asSlice(8)));

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
            for (int round = 0; round < 12 * USES.size(); round++) {
                Consumer<MemorySegment> use = USES.get(round % USES.size());
                Arena arena = Arena.ofShared();
                MemorySegment segment = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES, arena);
                Semaphore isUsing = new Semaphore(0);
                FutureTask<String> user = new FutureTask<>(() -> {
                    for (int i = 0; i < 10; i++) use.accept(segment);
                    isUsing.release();
                    try {
                        while (true) use.accept(segment);
                    } catch (IllegalStateException e) {
                        return e.getMessage();
                    }
                });
                (round % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(user);
                isUsing.acquire();
                arena.close();
                assert user.get().equals("Already closed") : user.get();
            }
        }
    }
}
