package weft.litmus;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a test did on the hardware. */
final class Tally {
    final Map<String, Long> counts = new HashMap<>();
    final List<Fault> faults = new ArrayList<>();
    long nanos;
    /** What the reader should know of how the test ran, if anything. */
    String note = "";

    void add(String outcome, long count) {
        counts.put(outcome, counts.getOrDefault(outcome, 0L) + count);
    }

    void send(Expectations expectations, Channel channel) throws IOException {
        for (Map.Entry<String, Long> entry : counts.entrySet()) {
            channel.send("seen", entry.getKey(), expectations.ruleFor(entry.getKey()), entry.getValue());
        }
        for (Fault fault : faults) {
            fault.send(channel);
        }
        channel.send("raced", nanos, note);
    }
}
