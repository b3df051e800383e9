import java.io.File;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What this process holds, in KiB or as a count, and what it has done. */
final class Gauges {
    /** The Java heap lies here, and nothing else does: see docs/architecture.md. */
    private static final long HEAP_FROM = 2L << 30, HEAP_BELOW = 64L << 30;
    private static final Pattern MAPPING =
        Pattern.compile("(?ms)^([0-9a-f]+)-.*?^Rss: +(\\d+) kB.*?^Swap: +(\\d+) kB");
    private static final Pattern ALLOCATED = Pattern.compile("allocated (\\d+)K");

    private Gauges() {}

    static Map<String, Long> sample() throws IOException, JMException {
        Map<String, Long> figures = new LinkedHashMap<>();
        figures.put("heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024);
        Matcher mapping = MAPPING.matcher(Files.readString(Path.of("/proc/self/smaps")));
        while (mapping.find()) {
            long start = Long.parseUnsignedLong(mapping.group(1), 16);
            long resident = Long.parseLong(mapping.group(2)) + Long.parseLong(mapping.group(3));
            figures.merge("resident", start >= HEAP_FROM && start < HEAP_BELOW ? 0 : resident, Long::sum);
            figures.merge("mappings", 1L, Long::sum);
        }
        figures.put("malloc", mallocated());
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) figures.put("metaspace", pool.getUsage().getUsed() / 1024);
            if (pool.getName().equals("CodeCache")) figures.put("code", pool.getUsage().getUsed() / 1024);
        }
        figures.put("threads", (long) new File("/proc/self/task").list().length);
        figures.put("descriptors", (long) new File("/proc/self/fd").list().length);
        return figures;
    }

    private static long mallocated() throws JMException {
        Object report = ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "systemNativeHeapInfo", null, null);
        return Long.parseLong(ALLOCATED.matcher(report.toString()).results().findFirst().orElseThrow().group(1));
    }

    static Map<String, Long> totals() {
        return Map.of(
            "collections", ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(bean -> !bean.getName().endsWith("Pauses"))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum(),
            "classes-unloaded", ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount(),
            "platform-threads", ManagementFactory.getThreadMXBean().getTotalStartedThreadCount(),
            "virtual-threads", ThreadLoads.VIRTUAL_THREADS.sum());
    }
}
