// The heap grows with need, and a program that goes quiet gives the memory back without a full collection.
// flags: -Xms16m -Xmx512m -XX:G1PeriodicGCInterval=50 -Xlog:gc:file=gc.log
// modes: default
import java.nio.file.Files;
import java.nio.file.Path;

public class IdleMemory {
    static final long MIB = 1 << 20;
    static long[][] chunks;

    static long residentBytes() throws Exception { return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096; }

    public static void main(String[] args) throws Exception {
        long[][] kept = new long[2000][];
        chunks = new long[200_000][];
        for (int i = 0; i < chunks.length; i++) (chunks[i] = new long[128])[127] = i;
        // Some survivors in every region, so that only evacuation can free them.
        for (int i = 0; i < kept.length; i++) kept[i] = chunks[100 * i];
        assert Runtime.getRuntime().totalMemory() > 200 * MIB;
        long busy = residentBytes();

        chunks = null;
        while (Runtime.getRuntime().totalMemory() > 64 * MIB) Thread.sleep(20);
        assert residentBytes() < busy - 100 * MIB : residentBytes() + " of " + busy;
        for (int i = 0; i < kept.length; i++) assert kept[i][127] == 100 * i;
        assert !Files.readString(Path.of("gc.log")).contains("Pause Full");
    }
}
