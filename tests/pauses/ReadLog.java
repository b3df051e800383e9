import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Sums a log with HdrHistogram's own reader, and prints for each tag: count, p50, p99 and max. */
public class ReadLog {
    public static void main(String[] arguments) throws Exception {
        Map<String, Histogram> sums = new TreeMap<>();
        HistogramLogReader reader = new HistogramLogReader(arguments[0]);
        for (Histogram next; (next = (Histogram) reader.nextIntervalHistogram()) != null; ) {
            if (Math.abs(next.getStartTimeStamp() - System.currentTimeMillis()) > 3_600_000) {
                throw new AssertionError("an interval began at " + next.getStartTimeStamp());
            }
            sums.computeIfAbsent(next.getTag(), tag -> new Histogram(3)).add(next);
        }
        sums.forEach((tag, sum) -> System.out.printf("%s %d %d %d %d%n", tag,
                sum.getTotalCount(), sum.getValueAtPercentile(50), sum.getValueAtPercentile(99), sum.getMaxValue()));
    }
}
