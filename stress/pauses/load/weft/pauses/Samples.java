package weft.pauses;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One thread's samples on their way to the command, as stress/pauses/delay_sample.h lays them out. */
final class Samples {
    private static final long START_MARK = -1;
    private static final int PIPE_BUF = 4096;
    private static final long NANOS_BETWEEN_WRITES = 50_000_000;

    private final OutputStream pipe;
    private final ByteBuffer buffer = ByteBuffer.allocate(PIPE_BUF).order(ByteOrder.nativeOrder());
    private long lastWrite = System.nanoTime();

    Samples(OutputStream pipe) {
        this.pipe = pipe;
    }

    void markStart(long time) {
        buffer.putLong(START_MARK).putLong(time);
        flush();
    }

    void add(long due, long done) {
        buffer.putLong(due).putLong(done - due);
        if (!buffer.hasRemaining() || done - lastWrite > NANOS_BETWEEN_WRITES) {
            flush();
            lastWrite = done;
        }
    }

    void flush() {
        try {
            pipe.write(buffer.array(), 0, buffer.position());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        buffer.clear();
    }
}
