// A routine with much to do lets safepoints happen, and follows its arrays when they move.
// flags: -Xmx256m -XX:G1HeapRegionSize=4m -XX:StressMoveInterval=30000
// modes: default colored

import java.math.BigInteger;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class RoutinesPause {
    static volatile int moves;
    static volatile boolean isDone;
    static volatile Object garbage;

    static byte[] crypt(String name, int nonceSize, byte[] data) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[32], name.split("[/-]")[0]),
            new IvParameterSpec(new byte[nonceSize]));
        return cipher.doFinal(data);
    }

    static void checkWhileObjectsMove() throws Exception {
        byte[] data = new byte[600_005];
        new Random(1).nextBytes(data);
        int[] numbers = new Random(1).ints(200_000).toArray();
        String text = "a".repeat(data.length) + "b", wide = text + '\u3042';
        List<Callable<Object>> jobs = List.of(()
                                                  -> MessageDigest.getInstance("MD5").digest(data),
            ()
                -> crypt("AES/CTR/NoPadding", 16, data),
            ()
                -> crypt("ChaCha20-Poly1305", 12, data),
            ()
                -> Base64.getEncoder().encode(data),
            ()
                -> new BigInteger(1, data).shiftLeft(3),
            ()
                -> new int[] {text.compareTo(wide), wide.indexOf("aaab"), text.indexOf("abaa"), text.indexOf('b'),
                    Arrays.hashCode(data)},
            ()
                -> new String(text.toCharArray()).getBytes(StandardCharsets.UTF_8),
            ()
                -> {
                CRC32 crc = new CRC32();
                crc.update(data);
                return crc.getValue();
            },
            () -> {
                int[] sorted = numbers.clone();
                Arrays.sort(sorted);
                return sorted;
            });
        Object[] wanted = new Object[jobs.size()];
        for (int i = 0; i < wanted.length; i++) wanted[i] = jobs.get(i).call();
        Thread mover = Thread.ofPlatform().daemon().start(() -> {
            for (; !isDone; moves++) {
                for (int i = 0; i < 30_000; i++) garbage = new Object();
                LockSupport.parkNanos(100_000);
            }
        });
        for (int i = 0; i < wanted.length; i++) {
            for (int end = moves + 4; moves < end; ) assert Objects.deepEquals(jobs.get(i).call(), wanted[i]) : i;
        }
        isDone = true;
        mover.join();
    }

    /** Repeats the work until a handshake has been answered in the middle of it. Without pauses that never happens. */
    static void awaitHandshakeWithin(Runnable reset, Runnable work, BooleanSupplier hasBegun, BooleanSupplier hasEnded)
            throws InterruptedException {
        for (boolean wasWithin = false; !wasWithin; ) {
            reset.run();
            Thread worker = Thread.ofPlatform().start(work);
            while (!hasBegun.getAsBoolean()) Thread.yield();
            worker.getStackTrace();
            wasWithin = !hasEnded.getAsBoolean();
            worker.join();
        }
    }

    static void checkHandshakes() throws InterruptedException {
        // The kernel does all but the last few groups, so these two lie within its part.
        byte[] in = new byte[18 << 20], out = new byte[24 << 20];
        int late = out.length - 1000;
        awaitHandshakeWithin(() -> out[0] = out[late] = 0, () -> Base64.getEncoder().encode(in, out),
            () -> out[0] != 0, () -> out[late] != 0);

        int[] numbers = new int[1 << 21];
        int last = numbers.length - 1;
        awaitHandshakeWithin(()
                                 -> Arrays.setAll(numbers, i -> (i + 1) * 1_234_567 & last),
            ()
                -> Arrays.sort(numbers),
            ()
                -> numbers[0] != 1_234_567,
            () -> numbers[0] == 0 && numbers[last] == last && numbers[last / 2] == last / 2);
    }

    /** The routine faults and declines, and the library's own code then gets the error. */
    static void checkTruncatedMapping() throws Exception {
        var file = Files.createTempFile("mapped", null);
        try (var channel = FileChannel.open(
                 file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            channel.truncate(0);
            for (Runnable read :
                List.<Runnable>of(() -> new CRC32C().update(mapped.slice()), () -> mapped.mismatch(mapped.slice()))) {
                try {
                    read.run();
                    assert false;
                } catch (InternalError expected) {
                    assert expected.getMessage().contains("unsafe memory access");
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        checkTruncatedMapping();
        checkWhileObjectsMove();
        checkHandshakes();
    }
}
