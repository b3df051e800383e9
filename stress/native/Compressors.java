// Snappy, LZ4 and Zstandard work on pinned arrays and direct buffers, while other threads make the collector run.
// flags: -Xmx64m --enable-native-access=ALL-UNNAMED -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni:/usr/lib/x86_64-linux-gnu
// jars: snappy-java.jar lz4-java.jar zstd-jni.jar

import com.github.luben.zstd.*;
import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.Snappy;

public class Compressors {
    static long check(byte[] original, byte[] packed, byte[] unpacked) {
        if (!Arrays.equals(original, unpacked)) throw new AssertionError("the round trip differs");
        return XXHashFactory.nativeInstance().hash64().hash(packed, 0, packed.length, 0);
    }

    static long work(int seed) throws IOException {
        Random random = new Random(seed);
        LZ4Factory lz4 = LZ4Factory.nativeInstance();
        byte[] text = new byte[100_000];
        for (int i = 0; i < text.length; i++) text[i] = (byte) (i % 97 < 80 ? i % 13 : random.nextInt());
        ByteBuffer direct = ByteBuffer.allocateDirect(text.length), packed = ByteBuffer.allocateDirect(2 * text.length);
        long sum = 0;
        for (int round = 0; round < 400; round++) {
            byte[] data = Arrays.copyOf(text, 1 + random.nextInt(text.length));
            byte[] snappy = Snappy.compress(data), fast = lz4.fastCompressor().compress(data);
            sum = sum * 31 + check(data, snappy, Snappy.uncompress(snappy));
            sum = sum * 31 + check(data, fast, lz4.fastDecompressor().decompress(fast, data.length));
            ByteArrayOutputStream stream = new ByteArrayOutputStream();
            try (ZstdOutputStream out = new ZstdOutputStream(stream, 1)) {
                out.write(data);
            }
            try (ZstdInputStream in = new ZstdInputStream(new ByteArrayInputStream(stream.toByteArray()))) {
                sum = sum * 31 + check(data, stream.toByteArray(), in.readAllBytes());
            }
            sum += Snappy.compress(direct.clear().put(data).flip(), packed.clear());
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService threads = Executors.newFixedThreadPool(3)) {
            var results = IntStream.range(0, 3).mapToObj(seed -> threads.submit(() -> work(seed))).toList();
            for (Future<Long> result : results) System.out.println(result.get());
        }
        try {
            Snappy.uncompress(new byte[] {10, -1, -1, -1});
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }
}
