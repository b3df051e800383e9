// race: state position first crc fastTime size seed java.lang.Object[]
// Two threads share objects of the library that are not thread-safe. They take turns, but nothing orders the turns.
import java.nio.ByteBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.SplittableRandom;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

public class RacyLibraryClasses {
    static void inTurns(Runnable first, Runnable second) throws InterruptedException {
        AtomicInteger done = new AtomicInteger();
        Thread other = new Thread(() -> {
            first.run();
            done.setOpaque(1);
        });
        other.start();
        while (done.getOpaque() == 0) Thread.yield();
        second.run();
        other.join();
    }

    public static void main(String[] args) throws InterruptedException {
        CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
        inTurns(decoder::reset, decoder::reset);
        ByteBuffer buffer = ByteBuffer.allocate(8);
        inTurns(buffer::get, buffer::position);
        Matcher matcher = Pattern.compile("a").matcher("a");
        inTurns(matcher::reset, matcher::hasMatch);
        CRC32 checksum = new CRC32();
        inTurns(checksum::reset, checksum::getValue);
        Date date = new Date(0);
        inTurns(() -> date.setTime(1), date::getTime);
        WeakHashMap<String, String> weak = new WeakHashMap<>();
        inTurns(weak::isEmpty, () -> weak.put("key", "value"));
        SplittableRandom random = new SplittableRandom(1);
        inTurns(random::nextLong, random::nextLong);
        // It is the library's streams that read the list.
        List<String> list = new ArrayList<>(List.of("a"));
        inTurns(() -> list.set(0, "b"), () -> list.stream().forEach(String::length));
    }
}
